//! Scoring blocks of rows, and the one loop that feeds them.

use ndarray::Array2;

use crate::Result;
use crate::data::{Block, Missing, Rows};
use crate::memory::zeros;
use crate::parallel::Threads;

/// The most cells and outputs of a block, which may be copied, whatever its scorer would like.
const BLOCK_CELLS: usize = 1 << 20;

/// The core of a fitted model, with no float or label type.
///
/// A row's outputs never depend on the other rows of its block.
pub trait Scorer: Send + Sync {
    /// The number of outputs for each row: one per class, or one value.
    fn width(&self) -> usize;

    /// Whether blocks may hold NaN.
    fn missing(&self) -> Missing;

    /// Roughly the nanoseconds that a row takes, which decides whether threads are worth waking.
    fn row_cost(&self) -> usize;

    /// The most rows that it is best to score at a time.
    fn block_rows(&self) -> usize {
        256
    }

    /// Adds each row's class probabilities, or its predicted value, to that row of `totals`.
    fn add_outputs(&self, block: &Block<'_>, totals: &mut [f64]);

    /// Writes each row's most probable class; a tie goes to the first.
    fn vote(&self, block: &Block<'_>, votes: &mut [u32]) {
        let mut outputs = vec![0.0; block.nrows() * self.width()];
        self.add_outputs(block, &mut outputs);
        for (vote, row) in votes.iter_mut().zip(outputs.chunks_exact(self.width())) {
            *vote = arg_max(row) as u32;
        }
    }

    /// The cost of giving each true class (row) each class (column); empty if every mistake costs 1.
    /// Outputs and votes ignore it: it is applied once, to the final probabilities.
    fn costs(&self) -> &[f64] {
        &[]
    }

    /// Checks a loaded model, so that no use of it on rows of `n_features` columns can panic.
    fn validate(&self, n_features: usize) -> Result<()>;
}

/// Runs `task` on each checked block of `rows`, with the `width` items of `out` for each row.
pub(crate) fn for_each_block<T: Send>(
    scorer: &(impl Scorer + ?Sized),
    rows: &Rows<'_>,
    out: &mut [T],
    width: usize,
    task: &(dyn Fn(&Block<'_>, &mut [T]) + Sync),
) -> Result<()> {
    let height = rows.nrows();
    let threads = match height {
        0 | 1 => Threads::One,
        _ => Threads::for_nanoseconds(height.saturating_mul(scorer.row_cost() + rows.ncols())),
    };
    let most_rows = (BLOCK_CELLS / (rows.ncols() + scorer.width()).max(1)).max(256);
    let blocks = height
        .div_ceil(scorer.block_rows().min(most_rows))
        .next_multiple_of(threads.count());
    let step = height.div_ceil(blocks.max(1)).max(1);
    let missing = scorer.missing();
    let run = |buffer: &mut Vec<f64>, (index, out): (usize, &mut [T])| {
        let start = index * step;
        task(
            &rows.block(start..height.min(start + step), missing, buffer)?,
            out,
        );
        Ok(())
    };
    threads
        .map_with(
            out.chunks_mut(step * width.max(1)).enumerate(),
            Vec::new,
            run,
        )
        .into_iter()
        .collect()
}

/// Each row's outputs. The caller has checked the width of `rows`.
pub(crate) fn outputs(scorer: &dyn Scorer, rows: &Rows<'_>) -> Result<Array2<f64>> {
    let width = scorer.width();
    let mut totals = zeros(rows.nrows() * width);
    for_each_block(scorer, rows, &mut totals, width, &|block, totals| {
        scorer.add_outputs(block, totals);
    })?;
    Ok(
        Array2::from_shape_vec((rows.nrows(), width), totals)
            .expect("the totals were sized to fit"),
    )
}

/// Each row's most probable class. The caller has checked the width of `rows`.
pub(crate) fn votes(scorer: &dyn Scorer, rows: &Rows<'_>) -> Result<Vec<u32>> {
    let mut votes = vec![0; rows.nrows()];
    for_each_block(scorer, rows, &mut votes, 1, &|block, votes| {
        scorer.vote(block, votes)
    })?;
    Ok(votes)
}

/// The position of the first largest score.
#[inline]
pub(crate) fn arg_max(scores: &[f64]) -> usize {
    let mut best = (0, f64::NEG_INFINITY);
    for (index, &score) in scores.iter().enumerate() {
        let is_greater = score > best.1;
        best.0 = std::hint::select_unpredictable(is_greater, index, best.0);
        best.1 = if is_greater { score } else { best.1 };
    }
    best.0
}

/// The first class of least expected cost; see [`Scorer::costs`].
pub(crate) fn decide(probabilities: &[f64], costs: &[f64]) -> u32 {
    if costs.is_empty() {
        return arg_max(probabilities) as u32;
    }
    let mut savings = vec![0.0; probabilities.len()];
    for (costs, probability) in costs.chunks_exact(savings.len()).zip(probabilities) {
        savings
            .iter_mut()
            .zip(costs)
            .for_each(|(saving, cost)| *saving -= probability * cost);
    }
    arg_max(&savings) as u32
}
