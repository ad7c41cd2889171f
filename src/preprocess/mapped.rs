//! The inside of every fitted step, and the one loop that feeds it rows.

use linfa::Float;
use ndarray::Array2;

use super::renumber_rows;
use crate::data::{Block, Features, Missing, Rows, convert};
#[cfg(feature = "serde")]
use crate::error::check_model;
use crate::memory::{task_rows, try_fill};
use crate::parallel::Threads;
use crate::{Error, Result};

/// The numbers of a fitted step.
pub(super) trait RowMap: Send + Sync {
    /// Whether blocks may hold NaN.
    const MISSING: Missing;

    /// The number of columns that come out.
    fn width(&self) -> usize;

    /// Their names, or none, given the columns that go in.
    fn names(&self, input: &Features) -> Vec<String>;

    /// Writes the new rows, one after another, over zeros. An error counts rows from the start of the block.
    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()>;

    /// Whether no use on rows of `n_features` columns can panic or yield a number that is not one.
    fn is_sound(&self, n_features: usize) -> bool;
}

/// A map with the columns that it was fitted on. Loading one checks it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(super) struct Mapped<M> {
    pub(super) features: Features,
    pub(super) map: M,
}

impl<M: RowMap> Mapped<M> {
    /// Refuses a map whose fitting overflowed.
    pub(super) fn new(features: &Features, map: M) -> Result<Self> {
        if !map.is_sound(features.count()) {
            return Err(overflow());
        }
        let features = features.clone();
        Ok(Self { features, map })
    }

    pub(super) fn transform<F: Float>(&self, rows: &Rows<'_>) -> Result<Array2<F>> {
        self.features.check_width(rows)?;
        let apply = |block: &Block<'_>, out: &mut [f64]| self.map.apply(block, out);
        map_blocks(rows, M::MISSING, self.map.width(), &apply)
    }

    pub(super) fn output_features(&self, input: &Features) -> Result<Features> {
        self.features.check_columns(input.count(), input.names())?;
        let named = if input.names().is_empty() {
            &self.features
        } else {
            input
        };
        Features::new(self.map.width(), self.map.names(named))
    }
}

pub(super) fn overflow() -> Error {
    Error::Numerical {
        routine: "fitting the step",
        reason: "the cells are too large or too small for its sums: rescale them".to_owned(),
    }
}

type BlockTask<'a> = dyn Fn(&Block<'_>, &mut [f64]) -> Result<()> + Sync + 'a;

/// Fills `width` new columns, from one checked block of `rows` at a time.
pub(crate) fn map_blocks<F: Float>(
    rows: &Rows<'_>,
    missing: Missing,
    width: usize,
    task: &BlockTask<'_>,
) -> Result<Array2<F>> {
    let height = rows.nrows();
    let step = task_rows(rows.ncols().max(width)).next_multiple_of(16);

    let run = |(buffer, mapped): &mut (Vec<f64>, Vec<f64>), index: usize, out: &mut [F]| {
        let start = index * step;
        let block = rows.block(start..height.min(start + step), missing, buffer)?;
        mapped.clear();
        mapped.resize(out.len(), 0.0);
        task(&block, mapped).map_err(|error| renumber_rows(error, |row| Some(start + row)))?;
        convert(mapped, out);
        Ok::<_, Error>(())
    };
    let threads = Threads::for_nanoseconds(height.saturating_sub(step) * (rows.ncols() + width));
    let cells = try_fill((height * width, step * width), threads, run)?;
    Ok(Array2::from_shape_vec((height, width), cells).expect("the cells were sized to fit"))
}

/// Whether there are `count` values, all finite.
pub(super) fn all_finite<'a>(
    values: impl IntoIterator<Item = &'a f64, IntoIter: ExactSizeIterator>,
    count: usize,
) -> bool {
    let mut values = values.into_iter();
    values.len() == count && values.all(|value| value.is_finite())
}

#[cfg(feature = "serde")]
impl<'de, M: RowMap + serde::Deserialize<'de>> serde::Deserialize<'de> for Mapped<M> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Mapped<M> {
            features: Features,
            map: M,
        }
        let Mapped::<M> { features, map } = serde::Deserialize::deserialize(deserializer)?;
        let sound = map.is_sound(features.count());
        check_model(sound, "a step's numbers do not match its features")
            .map_err(serde::de::Error::custom)?;
        Ok(Self { features, map })
    }
}
