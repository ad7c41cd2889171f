//! Every point's weighted sum of distances from each cluster, measuring most pairs only once.

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::{f64x8, prelude::*};

use super::points::{BATCHES, Lanes, Points, TASK_QUERIES, TILE, squared_distances};
use crate::parallel::Threads;
use crate::simd::{self, dispatch};

/// The groups whose distances are measured at a time, on either side.
const BLOCK: usize = TASK_QUERIES;
/// The groups of one task, on either side.
const BAND: usize = 4 * BLOCK;
/// The sums that are held at a time, unless a few bands have more.
const HELD_SUMS: usize = if cfg!(test) { 1 } else { 1 << 23 };

/// One number for each group of a block.
type Strip = [Lanes; BATCHES];

/// Groups of rows that are the same point with the same labels, sorted by their labels. Distances
/// are summed along a run of equal labels, and only that sum is added to each labelling.
pub(super) struct Groups {
    pub(super) points: Vec<u32>,
    pub(super) weights: Vec<f64>,
    /// The run of each group.
    pub(super) runs: Vec<u32>,
    /// For each run, the sum that it adds to in each labelling.
    pub(super) slots: Vec<Vec<usize>>,
    /// The clusters of all labellings together.
    pub(super) n_slots: usize,
}

/// Neighbouring groups, with their sums so far.
struct Band {
    groups: Range<usize>,
    batches: Vec<Lanes>,
    /// For each block, each slot.
    sums: Vec<Strip>,
}

impl Groups {
    /// What `report` makes of each group, given its position and its sum in any slot. The order of
    /// the additions does not depend on the threads.
    pub(super) fn sum_distances<R: Send>(
        &self,
        points: &Points,
        report: impl Fn(usize, &dyn Fn(usize) -> f64) -> R + Sync,
    ) -> Vec<R> {
        let count = self.points.len();
        let pairs = count.saturating_mul(count);
        let threads = Threads::for_nanoseconds(pairs.saturating_mul(points.width() + 16) / 32);
        let bands = (0..count).step_by(BAND);
        let bands: Vec<_> = bands.map(|start| start..count.min(start + BAND)).collect();
        let meet = |own: &mut Band, others: &Range<usize>, mirror: Option<&mut [Strip]>| {
            dispatch!(simd::level(), simd => self.meet(simd, points, own, others, mirror));
        };
        let mut reports = Vec::with_capacity(count);
        for window in bands.chunks((HELD_SUMS / (BAND * self.n_slots)).max(4)) {
            let held = threads.map(window, |groups| {
                let mut band = Band {
                    groups: groups.clone(),
                    batches: points.batches(&self.points[groups.clone()]),
                    sums: vec![Strip::default(); groups.len().div_ceil(BLOCK) * self.n_slots],
                };
                let (before, after) = (0..window[0].start, window[window.len() - 1].end..count);
                for others in [&before, groups, &after] {
                    meet(&mut band, others, None);
                }
                Mutex::new(band)
            });
            let lock = |band: usize| held[band].lock().expect("no task panicked");
            // In each round a band meets at most one other, so no task waits.
            threads.enter(|| {
                for round in 0..held.len() {
                    let pairs =
                        (0..held.len()).map(|it| (it, (held.len() + round - it) % held.len()));
                    threads.map(
                        pairs.filter(|(first, second)| first < second),
                        |(first, second)| {
                            meet(
                                &mut lock(first),
                                &window[second],
                                Some(&mut lock(second).sums),
                            );
                        },
                    );
                }
            });
            let parts = threads.map(0..held.len(), |band| {
                let Band { groups, sums, .. } = &*lock(band);
                let report = |(place, group): (usize, usize)| {
                    let sums = &sums[place / BLOCK * self.n_slots..];
                    report(group, &|slot| sums[slot].as_flattened()[place % BLOCK])
                };
                groups.clone().enumerate().map(report).collect::<Vec<_>>()
            });
            reports.extend(parts.into_iter().flatten());
        }
        reports
    }

    /// Adds the distances from `others` to the sums of `own`, and perhaps to theirs in `mirror`.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        own: &mut Band,
        others: &Range<usize>,
        mut mirror: Option<&mut [Strip]>,
    ) {
        let block_at = |start: usize, all: &Range<usize>| start..all.end.min(start + BLOCK);
        let [mut distances, mut transposed] = [[Strip::default(); BLOCK]; 2];
        let blocks = own.batches.chunks(BATCHES * points.width());
        for (index, (batches, sums)) in blocks.zip(own.sums.chunks_mut(self.n_slots)).enumerate() {
            let queries = block_at(own.groups.start + index * BLOCK, &own.groups);
            for (index, start) in others.clone().step_by(BLOCK).enumerate() {
                let targets = block_at(start, others);
                measure(
                    simd,
                    points,
                    batches,
                    &self.points[targets.clone()],
                    &mut distances,
                );
                self.add(simd, targets, &distances, sums);
                if let Some(mirror) = &mut mirror {
                    for (target, strip) in distances.iter().enumerate() {
                        for (to, &distance) in transposed.iter_mut().zip(strip.as_flattened()) {
                            to.as_flattened_mut()[target] = distance;
                        }
                    }
                    self.add(
                        simd,
                        queries.clone(),
                        &transposed,
                        &mut mirror[index * self.n_slots..],
                    );
                }
            }
        }
    }

    /// Adds the weighted `distances` of each of `groups` to the sums in its slots.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, groups: Range<usize>, distances: &[Strip], sums: &mut [Strip]) {
        let mut start = 0;
        for run in self.runs[groups.clone()].chunk_by(|a, b| a == b) {
            let mut totals = [f64x8::splat(simd, 0.0); BATCHES];
            let weights = &self.weights[groups.start + start..][..run.len()];
            for (strip, &weight) in distances[start..].iter().zip(weights) {
                for (total, lanes) in totals.iter_mut().zip(strip) {
                    *total = f64x8::load_array(simd, *lanes).mul_add(weight, *total);
                }
            }
            for &slot in &self.slots[run[0] as usize] {
                for (sum, &total) in sums[slot].iter_mut().zip(&totals) {
                    (f64x8::load_array(simd, *sum) + total).store_array(sum);
                }
            }
            start += run.len();
        }
    }
}

/// Writes each target's distances from the queries in `batches`.
#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    points: &Points,
    batches: &[Lanes],
    targets: &[u32],
    distances: &mut [Strip; BLOCK],
) {
    for (tile, strips) in targets
        .chunks(TILE)
        .zip(distances.as_chunks_mut::<TILE>().0)
    {
        let cells = points.tile(tile);
        for (index, batch) in batches.chunks_exact(points.width()).enumerate() {
            for (strip, squares) in strips.iter_mut().zip(squared_distances(simd, batch, cells)) {
                squares.sqrt().store_array(&mut strip[index]);
            }
        }
    }
}
