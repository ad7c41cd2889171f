//! Tree parameters as a learner, alone or in an ensemble.

use super::grow::{Encoded, Workspace, grow};
use super::{TreeModel, TreeParams, TreeValidParams, prune};
use crate::data::{Targets, TrainingSet};
use crate::model::{Learner, Sample, Task, votes};
use crate::{Error, Result};

impl<K: Task> TreeValidParams<K> {
    pub(super) fn encode(&self, data: &TrainingSet<'_>) -> Result<Encoded> {
        self.validate()?;
        match data.targets() {
            Targets::Classes { .. } if !K::CLASSIFIES => {
                return Err(Error::incompatible(
                    "a regression tree cannot fit class labels",
                ));
            }
            Targets::Values(_) if K::CLASSIFIES => drop(data.classes()?),
            _ => {}
        }
        Encoded::new(&self.settings, data)
    }

    fn grow(&self, data: &Encoded, workspace: &mut Workspace, sample: Sample<'_>) -> TreeModel {
        let graph = grow(&self.settings, data, workspace, sample);
        let graph = prune::apply(self.settings.pruning, &graph, &data.verdict).unwrap_or(graph);
        TreeModel::new(graph, data.verdict.clone())
    }

    pub(super) fn fit_model(&self, data: &TrainingSet<'_>) -> Result<TreeModel> {
        Ok(self.grow(
            &self.encode(data)?,
            &mut Workspace::default(),
            Sample::whole(data),
        ))
    }
}

impl<K: Task> Learner for TreeParams<K> {
    type Member = TreeModel;
    type Prepared = Encoded;
    type Workspace = Workspace;

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<Encoded> {
        self.0.encode(data)
    }

    fn fit_member(
        &self,
        _: &TrainingSet<'_>,
        encoded: &Encoded,
        workspace: &mut Workspace,
        sample: Sample<'_>,
    ) -> Result<TreeModel> {
        Ok(self.0.grow(encoded, workspace, sample))
    }

    fn training_votes(
        &self,
        data: &TrainingSet<'_>,
        encoded: &Encoded,
        _: &Workspace,
        tree: &TreeModel,
        out: &mut [u32],
    ) -> Result<()> {
        if tree.nodes().len() <= Encoded::MOST_NODES_TO_SIFT {
            encoded.write_votes(tree, out);
        } else {
            out.copy_from_slice(&votes(tree, data.rows())?);
        }
        Ok(())
    }
}
