//! Ranking features by gain ratio.

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

use super::grow::rate_features;
use super::{Criterion, Tree};
use crate::Result;
use crate::data::{Categories, TrainingSet};
use crate::model::Sample;

/// What one feature's best single split tells about the class.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureRating {
    /// The feature's column.
    pub feature: usize,
    /// Its name.
    pub name: String,
    /// The bits gained per row, less the cost of choosing the split; 0 if that leaves nothing.
    pub gain: f64,
    /// The gain over the entropy of the split itself.
    pub gain_ratio: f64,
}

/// Every feature, by falling gain ratio of the split that it offers the root of a gain-ratio tree.
///
/// ```
/// # use linfa_classify::prelude::*;
/// let ranking = rank_by_gain_ratio(&linfa_datasets::iris(), Categories::new())?;
/// assert_eq!(ranking[3].name, "sepal width");
/// # Ok::<(), linfa_classify::Error>(())
/// ```
pub fn rank_by_gain_ratio(
    dataset: &DatasetBase<
        ArrayBase<impl Data<Elem: Float>, Ix2>,
        impl AsSingleTargets<Elem: Label>,
    >,
    categorical: impl Into<Categories>,
) -> Result<Vec<FeatureRating>> {
    rank(&TrainingSet::classification(dataset)?.0, categorical.into())
}

fn rank(data: &TrainingSet<'_>, categorical: Categories) -> Result<Vec<FeatureRating>> {
    let params = Tree::params()
        .criterion(Criterion::GainRatio)
        .categorical(categorical)
        .0;
    let unrated = |feature| FeatureRating {
        feature,
        name: data.features().name(feature).into_owned(),
        gain: 0.0,
        gain_ratio: 0.0,
    };
    let mut ranking: Vec<_> = (0..data.features().count()).map(unrated).collect();
    for rating in rate_features(&params.settings, &params.encode(data)?, Sample::whole(data)) {
        let entry = &mut ranking[rating.cut.feature.index as usize];
        (entry.gain, entry.gain_ratio) = (rating.gain.max(0.0), rating.ratio().max(0.0));
    }
    ranking.sort_by(|a, b| b.gain_ratio.total_cmp(&a.gain_ratio));
    Ok(ranking)
}
