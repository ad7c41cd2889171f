//! From neighbours to votes and means.

use ndarray::Array2;

use super::cells::Cells;
use super::points::Selection;
use super::{Euclidean, Index, KnnValidParams, Neighbor, NeighborWeights, Search};
use crate::data::{Block, Missing, Rows, Targets, TrainingSet};
use crate::error::{check_model, check_parameter};
use crate::model::{Scorer, for_each_block};
use crate::{Error, Result};

/// What the stored rows say.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Answers {
    Classes { count: usize, indices: Vec<u32> },
    Values(Vec<f64>),
}

/// Everything but the cells. The lists have an item for each training row of weight above zero.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Voters {
    k: usize,
    neighbor_weights: NeighborWeights,
    weights_as_copies: bool,
    /// Positions in the training set.
    rows: Vec<u32>,
    weights: Vec<f64>,
    answers: Answers,
}

impl Voters {
    /// How many of the `k` places a row takes up.
    fn places(&self, weight: f64) -> f64 {
        if self.weights_as_copies {
            weight.max(1.0)
        } else {
            1.0
        }
    }

    /// The largest `k` that the rows can fill.
    fn largest_k(&self) -> usize {
        let places = self.weights.iter().map(|&weight| self.places(weight));
        places.sum::<f64>() as usize
    }

    /// Adds the outputs of the first `k` places of `neighbors` to `totals`. `says` is scratch.
    fn add(&self, neighbors: &[Neighbor], k: usize, says: &mut Vec<f64>, totals: &mut [f64]) {
        let nearest = neighbors[0].distance;
        let mut free = k as f64;
        says.clear();
        for neighbor in neighbors {
            let weight = self.weights[neighbor.row as usize];
            let places = self.places(weight);
            let closeness = match self.neighbor_weights {
                NeighborWeights::Distance if neighbor.distance > nearest => {
                    nearest / neighbor.distance
                }
                _ => 1.0,
            };
            says.push(weight / places * places.min(free) * closeness);
            free -= places;
            if free <= 0.0 {
                break;
            }
        }
        let whole: f64 = says.iter().sum();
        let voters = neighbors.iter().map(|neighbor| neighbor.row as usize);
        match &self.answers {
            Answers::Values(values) => {
                let terms = voters
                    .zip(&*says)
                    .map(|(row, say)| say / whole * values[row]);
                totals[0] += terms.sum::<f64>();
            }
            Answers::Classes { count, indices } => {
                // Summing before dividing keeps equal votes exactly equal.
                let heard = says.len();
                says.resize(heard + count, 0.0);
                let (says, tallies) = says.split_at_mut(heard);
                for (row, say) in voters.zip(says) {
                    tallies[indices[row] as usize] += *say;
                }
                for (total, tally) in totals.iter_mut().zip(tallies) {
                    *total += *tally / whole;
                }
            }
        }
    }
}

/// The core of a fitted nearest-neighbour model, and a member of an ensemble of them.
#[derive(Clone, Debug, PartialEq)]
pub struct KnnScorer<S = Euclidean> {
    search: S,
    voters: Voters,
    index: Index,
}

impl<S: Search> KnnScorer<S> {
    pub(super) fn fit<Task>(
        params: &KnnValidParams<S, Task>,
        data: &TrainingSet<'_>,
        cells: &Cells,
        weights: &[f64],
        weights_as_copies: bool,
    ) -> Result<Self> {
        let kept: Vec<usize> = (0..weights.len())
            .filter(|&row| weights[row] > 0.0)
            .collect();
        let voters = Voters {
            k: params.k,
            neighbor_weights: params.weights,
            weights_as_copies,
            rows: kept.iter().map(|&row| row as u32).collect(),
            weights: kept.iter().map(|&row| weights[row]).collect(),
            answers: match data.targets().select(&kept) {
                Targets::Classes { indices, names } => Answers::Classes {
                    count: names.len(),
                    indices,
                },
                Targets::Values(values) => Answers::Values(values),
            },
        };
        if voters.largest_k() < params.k {
            return Err(Error::TooFewRows {
                purpose: "a search for `k` neighbours",
                needed: params.k,
                found: voters.largest_k(),
            });
        }
        let cells = cells.of(data.rows());
        let index = params.search.build(Selection {
            cells: cells.as_slice().expect("the layout is standard"),
            width: cells.ncols(),
            rows: &voters.rows,
        })?;
        Ok(Self {
            search: params.search.clone(),
            voters,
            index,
        })
    }

    pub(super) fn k(&self) -> usize {
        self.voters.k
    }

    /// Calls `task` with each row's number in the block and enough neighbours to fill `k` places.
    fn for_each_row(&self, block: &Block<'_>, k: usize, mut task: impl FnMut(usize, &[Neighbor])) {
        let k = k.min(self.voters.rows.len());
        let found = self.index.nearest_in_block(block.cells(), k);
        for (row, neighbors) in found.chunks_exact(k).enumerate() {
            task(row, neighbors);
        }
    }

    /// Each row's `k` nearest training rows and their distances.
    pub(super) fn neighbors(&self, rows: &Rows<'_>, k: usize) -> Result<Array2<(usize, f64)>> {
        check_k("k", k, self.voters.rows.len())?;
        let mut found = vec![(0, 0.0); rows.nrows() * k];
        for_each_block(self, rows, &mut found, k, &|block, found| {
            self.for_each_row(block, k, |row, neighbors| {
                for (to, neighbor) in found[row * k..].iter_mut().zip(neighbors) {
                    let position = self.voters.rows[neighbor.row as usize];
                    *to = (position as usize, neighbor.distance);
                }
            });
        })?;
        Ok(Array2::from_shape_vec((rows.nrows(), k), found).expect("it was sized to fit"))
    }

    /// For each row and each of `ks`, the `width` items that `reduce` makes of the outputs.
    pub(super) fn sweep<T: Clone + Default + Send>(
        &self,
        rows: &Rows<'_>,
        ks: &[usize],
        width: usize,
        reduce: fn(&[f64], &mut [T]),
    ) -> Result<Vec<Array2<T>>> {
        let limit = self.voters.largest_k();
        ks.iter().try_for_each(|&k| check_k("ks", k, limit))?;
        let Some(&largest) = ks.iter().max() else {
            return Ok(Vec::new());
        };
        let row_items = ks.len() * width;
        let mut items = vec![T::default(); rows.nrows() * row_items];
        for_each_block(self, rows, &mut items, row_items, &|block, items| {
            let (mut says, mut outputs) = (Vec::new(), vec![0.0; self.width()]);
            self.for_each_row(block, largest, |row, neighbors| {
                for (&k, to) in ks.iter().zip(items[row * row_items..].chunks_mut(width)) {
                    outputs.fill(0.0);
                    self.voters.add(neighbors, k, &mut says, &mut outputs);
                    reduce(&outputs, to);
                }
            });
        })?;
        let of_k = |at: usize| {
            Array2::from_shape_fn((rows.nrows(), width), |(row, item)| {
                items[row * row_items + at * width + item].clone()
            })
        };
        Ok((0..ks.len()).map(of_k).collect())
    }
}

fn check_k(name: &'static str, k: usize, limit: usize) -> Result<()> {
    let expected = format_args!("from 1 to {limit}, the number of training rows");
    check_parameter((1..=limit).contains(&k), name, k, expected)
}

impl<S: Search> Scorer for KnnScorer<S> {
    fn width(&self) -> usize {
        match self.voters.answers {
            Answers::Classes { count, .. } => count,
            Answers::Values(_) => 1,
        }
    }

    fn missing(&self) -> Missing {
        Missing::Refused
    }

    fn row_cost(&self) -> usize {
        self.index.query_cost()
    }

    fn block_rows(&self) -> usize {
        self.index.block_rows()
    }

    fn add_outputs(&self, block: &Block<'_>, totals: &mut [f64]) {
        let (k, width, mut says) = (self.voters.k, self.width(), Vec::new());
        self.for_each_row(block, k, |row, neighbors| {
            let totals = &mut totals[row * width..][..width];
            self.voters.add(neighbors, k, &mut says, totals);
        });
    }

    fn validate(&self, n_features: usize) -> Result<()> {
        check_model(
            self.index.points().width() == n_features,
            "its rows have the wrong width",
        )
    }
}

#[cfg(feature = "serde")]
mod saved {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::*;

    /// The rows as they were given. The index is rebuilt from them.
    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Saved<S, V> {
        search: S,
        voters: V,
        cells: Vec<f64>,
    }

    impl<S: Search> Saved<S, Voters> {
        fn load(self) -> Result<KnnScorer<S>> {
            let Self {
                search,
                voters,
                cells,
            } = self;
            let count = voters.rows.len();
            let answered = match &voters.answers {
                Answers::Classes {
                    count: classes,
                    indices,
                } => indices.len() == count && indices.iter().all(|&at| (at as usize) < *classes),
                Answers::Values(values) => {
                    values.len() == count && values.iter().all(|value| value.is_finite())
                }
            };
            check_model(answered, "its targets do not fit its rows")?;
            check_model(
                voters.weights.len() == count
                    && voters.weights.iter().all(|&weight| weight > 0.0)
                    && voters.weights.iter().sum::<f64>().is_finite(),
                "its weights are not one positive number for each row",
            )?;
            check_model(
                (1..=voters.largest_k()).contains(&voters.k),
                "its k does not fit its rows",
            )?;
            check_model(
                !cells.is_empty()
                    && cells.len() % count == 0
                    && cells.iter().all(|cell| cell.is_finite()),
                "its cells are not whole rows of finite numbers",
            )?;
            let index = search.build(Selection {
                cells: &cells,
                width: cells.len() / count,
                rows: &(0..count as u32).collect::<Vec<_>>(),
            })?;
            Ok(KnnScorer {
                search,
                voters,
                index,
            })
        }
    }

    impl<S: Serialize> Serialize for KnnScorer<S> {
        fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
            let saved = Saved {
                search: &self.search,
                voters: &self.voters,
                cells: self.index.points().to_rows(),
            };
            saved.serialize(serializer)
        }
    }

    impl<'de, S: Search + Deserialize<'de>> Deserialize<'de> for KnnScorer<S> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let saved = Saved::<S, Voters>::deserialize(deserializer)?;
            saved.load().map_err(D::Error::custom)
        }
    }
}
