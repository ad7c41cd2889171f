//! Predicting each training row from the members that did not draw it.

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2, s};

use super::draw::Urn;
use super::{Bag, Bagging, SampleSize};
use crate::data::TrainingSet;
use crate::ensemble::committee::{Committee, Scratch};
use crate::model::{Sample, Scorer, decide, for_each_block};
use crate::parallel::Threads;
use crate::{Error, Result};

/// What the members that did not draw a training row say about it.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfBag<T> {
    /// Each row's prediction, or `None` if every member drew it.
    pub predictions: Array1<Option<T>>,
    /// Each row's class probabilities, or its one predicted value; NaN if every member drew it.
    pub outputs: Array2<f64>,
    /// The weighted accuracy, or R² in regression, of the rows that have a prediction. `None` if it
    /// is undefined.
    pub score: Option<f64>,
}

impl<L: Label, M: Scorer> Bagging<L, M> {
    /// The out-of-bag predictions and accuracy. `train` must be the dataset that was fitted on: the
    /// model keeps no rows, and draws each member's sample again. A model from
    /// [`ReduceErrorPruning`](crate::ensemble::ReduceErrorPruning) was fitted on only a part, and has none.
    pub fn out_of_bag(
        &self,
        train: &DatasetBase<ArrayBase<impl Data<Elem: Float>, Ix2>, impl AsSingleTargets<Elem = L>>,
    ) -> Result<OutOfBag<L>> {
        let data = self.training_set(train)?;
        let outputs = self.model.scorer.out_of_bag(&data)?;
        let cells = outputs
            .as_slice()
            .expect("the outputs are contiguous")
            .chunks_exact(outputs.ncols());
        let votes: Vec<_> = cells
            .map(|row| (!row[0].is_nan()).then(|| decide(row, self.model.scorer.costs()) as usize))
            .collect();
        let (mut right, mut judged) = (0.0, 0.0);
        for ((vote, &class), &weight) in votes.iter().zip(data.classes()?.0).zip(data.weights()) {
            right += if *vote == Some(class as usize) {
                weight
            } else {
                0.0
            };
            judged += if vote.is_some() { weight } else { 0.0 };
        }
        let predictions = votes
            .iter()
            .map(|vote| vote.map(|vote| self.model.classes[vote].clone()))
            .collect();
        Ok(OutOfBag {
            predictions,
            outputs,
            score: (judged > 0.0).then(|| right / judged),
        })
    }
}

impl<M: Scorer> Committee<M, Bag> {
    /// Each row's mean answer from the members that did not draw it, or NaN.
    pub(super) fn out_of_bag(&self, data: &TrainingSet<'_>) -> Result<Array2<f64>> {
        let urn = Urn::new(data, Sample::whole(data));
        for bag in self.seats.iter().map(|seat| &seat.record) {
            if bag.source != urn.fingerprint {
                return Err(Error::incompatible(
                    "out-of-bag results need the rows, targets and weights that every member was fitted on, in the same order, with none held out for pruning",
                ));
            }
            urn.draws(SampleSize::Rows(bag.size), bag.replacement)?;
        }
        let threads = Threads::for_nanoseconds(self.seats.len() * data.nrows() * 3);
        let drawn: Vec<Vec<u64>> = threads.map_with(&self.seats, Vec::new, |weights, seat| {
            let bits = |weights: &[f64]| {
                weights
                    .iter()
                    .rev()
                    .fold(0, |bits, &weight| bits << 1 | u64::from(weight > 0.0))
            };
            urn.draw(&seat.record, weights)
                .weights
                .chunks(64)
                .map(bits)
                .collect()
        });

        // The last column sums the weights of the members that were heard.
        let width = self.width();
        let mut totals = Array2::zeros((data.nrows(), width + 1));
        let cells = totals.as_slice_mut().expect("a new array is contiguous");
        for_each_block(
            self,
            data.rows(),
            cells,
            width + 1,
            &|block, totals: &mut [f64]| {
                let (mut answers, mut scratch) =
                    (vec![0.0; block.nrows() * width], Scratch::default());
                for (seat, drawn) in self.seats.iter().zip(&drawn) {
                    answers.fill(0.0);
                    seat.add(self.voting, block, &mut answers, &mut scratch);
                    let rows = totals
                        .chunks_exact_mut(width + 1)
                        .zip(answers.chunks_exact(width));
                    for (row, (totals, answer)) in (block.first_row()..).zip(rows) {
                        let heard = (!drawn[row / 64] >> (row % 64) & 1) as f64;
                        totals
                            .iter_mut()
                            .zip(answer)
                            .for_each(|(total, answer)| *total += heard * answer);
                        totals[width] += heard * seat.weight;
                    }
                }
            },
        )?;
        let heard = totals.slice(s![.., width]);
        Ok(Array2::from_shape_fn(
            (data.nrows(), width),
            |(row, output)| totals[(row, output)] / heard[row],
        ))
    }
}
