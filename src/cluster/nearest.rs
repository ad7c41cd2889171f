//! The search for the clusters that are cheapest to merge with.

use fearless_simd::{f64x8, prelude::*};

use super::points::{BATCHES, LANES, Points, TASK_QUERIES, TILE, squared_distances};
use crate::parallel::Threads;
use crate::simd::{self, dispatch};

/// Keeping several neighbours spares most clusters a new search when their nearest is merged away.
pub(super) const KEPT: usize = 8;

/// A cluster's cheapest partners, in rising order of cost. No other costs less than `bound`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbors {
    list: [(u32, f64); KEPT],
    length: usize,
    pub bound: f64,
}

impl Neighbors {
    pub fn none(bound: f64) -> Self {
        Self {
            list: [(0, 0.0); KEPT],
            length: 0,
            bound,
        }
    }

    pub fn list(&self) -> &[(u32, f64)] {
        &self.list[..self.length]
    }

    /// The cost of the cheapest partner, or a lower bound on it if that partner is not known.
    pub fn least_cost(&self) -> f64 {
        self.list().first().map_or(self.bound, |nearest| nearest.1)
    }

    pub fn offer(&mut self, cluster: u32, cost: f64) {
        if cost > self.bound {
            return;
        }
        self.length = KEPT.min(self.length + 1);
        let mut place = self.length - 1;
        while place > 0 && self.list[place - 1].1 > cost {
            self.list[place] = self.list[place - 1];
            place -= 1;
        }
        self.list[place] = (cluster, cost);
        if self.length == KEPT {
            self.bound = self.list[KEPT - 1].1;
        }
    }
}

/// The neighbours of each query among the other `targets`, which are sorted.
///
/// Merging a and b costs |a − b|² / (1/wₐ + 1/w_b), and `lightness` holds each point's 1/w.
pub(super) fn search(
    points: &Points,
    lightness: &[f64],
    queries: &[u32],
    targets: &[u32],
) -> Vec<Neighbors> {
    let pairs = queries.len().saturating_mul(targets.len());
    let threads = Threads::for_nanoseconds(pairs.saturating_mul(points.width() + 4) / 16);
    let task =
        |queries| dispatch!(simd::level(), simd => scan(simd, points, lightness, queries, targets));
    threads.map(queries.chunks(TASK_QUERIES), task).concat()
}

#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    points: &Points,
    lightness: &[f64],
    queries: &[u32],
    targets: &[u32],
) -> Vec<Neighbors> {
    let batches = points.batches(queries);
    let mut found = vec![Neighbors::none(f64::INFINITY); queries.len()];
    let (mut bounds, mut own) = ([[0.0; LANES]; BATCHES], [[0.0; LANES]; BATCHES]);
    for (place, &query) in queries.iter().enumerate() {
        bounds.as_flattened_mut()[place] = f64::INFINITY;
        own.as_flattened_mut()[place] = lightness[query as usize];
    }
    // Points that are close in sorted order tend to be close, and tighten the bounds at once.
    let (before, after) = targets.split_at(targets.partition_point(|&target| target < queries[0]));
    for tile in after.chunks(TILE).chain(before.rchunks(TILE)) {
        let cells = points.tile(tile);
        for (index, batch) in batches.chunks_exact(points.width()).enumerate() {
            let distances = squared_distances(simd, batch, cells);
            let (bound, own) = (
                f64x8::load_array(simd, bounds[index]),
                f64x8::load_array(simd, own[index]),
            );
            for (place, distances) in distances.into_iter().enumerate() {
                let Some(&target) = tile.get(place) else {
                    break;
                };
                let divisors = own + lightness[target as usize];
                let closer = distances.simd_lt(bound * divisors);
                if closer.any_true() {
                    let (mut lanes, costs) =
                        (closer.to_bitmask(), (distances / divisors).to_array());
                    while lanes != 0 {
                        let lane = lanes.trailing_zeros() as usize;
                        let query = index * LANES + lane;
                        if queries[query] != target {
                            found[query].offer(target, costs[lane]);
                            bounds[index][lane] = found[query].bound;
                        }
                        lanes &= lanes - 1;
                    }
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::points::random_dataset;
    use super::*;

    #[test]
    fn the_search_agrees_with_sorting_every_cost() {
        let dataset = random_dataset(75, 11);
        let data = crate::data::TrainingSet::unlabelled(&dataset).unwrap();
        let (points, lightness) = (Points::of(&data).unwrap().0, data.weights());
        let all: Vec<u32> = (0..75).collect();
        simd::on_every_level(|| {
            for (query, found) in (0..).zip(search(&points, lightness, &all, &all)) {
                let cost = |other: u32| {
                    points.squared_distance(query, other)
                        / (lightness[query as usize] + lightness[other as usize])
                };
                let mut others: Vec<u32> = (0..75).filter(|&other| other != query).collect();
                others.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
                assert_eq!(found.list.map(|neighbor| neighbor.0), others[..KEPT]);
                approx::assert_relative_eq!(
                    found.bound,
                    cost(others[KEPT - 1]),
                    max_relative = 1e-13
                );
            }
        });
    }
}
