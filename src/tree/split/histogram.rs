//! The search of a large node on all features at once, from class sums by bucket.
//!
//! Sums are exact, so a node's histogram less one child's is the other child's.

use std::ops::Range;

use super::buckets::{Buckets, CODES, Field, PANEL_BYTES, Panel};
use super::refine::{Opening, Openings, Refiner};
use super::scan::{Scan, Table};
use super::statistic::{Statistic, class_ranges};
use super::{Best, Cut, Feature, Floor, Marks, MissingGo};
use crate::data::RankedColumn;
use crate::parallel::{Pool, Threads};
use crate::simd::{self, dispatch};

/// A node's sums, panel by panel.
#[derive(Debug, Default)]
pub(crate) struct Histogram(Vec<Sheet>);

/// One panel's part of a histogram. It is aligned so that no two threads write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Sheet {
    /// For each lane, a sum for each bucket.
    sums: Vec<u64>,
    /// What the last search of it found.
    openings: Openings,
}

impl Histogram {
    fn sheets(&mut self, buckets: &Buckets) -> &mut [Sheet] {
        self.0.resize_with(buckets.panels.len(), Sheet::default);
        &mut self.0
    }
}

/// What the histograms of one tree share.
pub(crate) struct HistogramSearch<'a> {
    pub(crate) buckets: &'a Buckets,
    pub(crate) columns: &'a [RankedColumn],
    pub(crate) class_ends: &'a [u32],
    /// The weight of every encoded row.
    pub(crate) weights: &'a [u64],
    /// Whether there is a last lane that counts rows.
    pub(crate) counts_rows: bool,
    pub(crate) threads: Threads,
    pub(crate) scratch: &'a HistogramScratch,
}

#[derive(Debug, Default)]
pub(crate) struct HistogramScratch {
    scans: Pool<Scan>,
    refiners: Pool<Box<Refiner>>,
}

impl HistogramSearch<'_> {
    fn lanes(&self) -> usize {
        self.class_ends.len() + usize::from(self.counts_rows)
    }

    /// The weight of each class among `rows`.
    pub(crate) fn class_weights(&self, rows: &Marks) -> Vec<u64> {
        let weigh = |class| rows.weight_in(class, self.weights);
        class_ranges(self.class_ends).map(weigh).collect()
    }

    /// Makes `histogram` that of `rows`, and takes it off `parent`, which becomes their sibling's.
    pub(crate) fn fill(
        &self,
        histogram: &mut Histogram,
        rows: &Marks,
        parent: Option<&mut Histogram>,
    ) {
        let mut parents = parent.into_iter().flat_map(|parent| &mut parent.0);
        let tasks = self
            .buckets
            .panels
            .iter()
            .zip(histogram.sheets(self.buckets))
            .map(|task| (task, parents.next()));
        self.threads.map(tasks, |((panel, Sheet { sums, .. }), parent)| {
            sums.clear();
            sums.resize(self.lanes() * panel.buckets, 0);
            let weights = self.weights;
            self.add(panel, rows, |row| weights[row], sums);
            if self.counts_rows {
                let counts = &mut sums[self.class_ends.len() * panel.buckets..];
                add_to_lane(panel, (rows, 0..weights.len()), |_| 1, counts);
            }
            if let Some(parent) = parent {
                dispatch!(simd::level(), _ => parent.sums.iter_mut().zip(&*sums).for_each(|(all, part)| *all -= part));
            }
        });
    }

    /// Brings `kept` up to date with the rows that have `changed` from their `former` weights, and
    /// copies it to `histogram`.
    pub(crate) fn update(
        &self,
        kept: &mut Histogram,
        (changed, former): (&Marks, &[u64]),
        histogram: &mut Histogram,
    ) {
        let tasks = self
            .buckets
            .panels
            .iter()
            .zip(&mut kept.0)
            .zip(histogram.sheets(self.buckets));
        self.threads.map(tasks, |((panel, kept), sheet)| {
            let weights = self.weights;
            self.add(
                panel,
                changed,
                |row| weights[row].wrapping_sub(former[row]),
                &mut kept.sums,
            );
            sheet.sums.clone_from(&kept.sums);
        });
    }

    /// An `amount` may be negative, in two's complement.
    fn add(
        &self,
        panel: &Panel,
        rows: &Marks,
        amount: impl Fn(usize) -> u64 + Copy,
        sums: &mut [u64],
    ) {
        for (class, lane) in class_ranges(self.class_ends).zip(sums.chunks_mut(panel.buckets)) {
            if rows.any_in(class.clone()) {
                add_to_lane(panel, (rows, class), amount, lane);
            }
        }
    }

    /// The best cut of a node on any bucketed feature.
    pub(crate) fn search(&self, node: &Statistic, rows: &Marks, histogram: &mut Histogram) -> Best {
        let (floor, panels) = (Floor::default(), &self.buckets.panels);
        let bests = self
            .threads
            .map(panels.iter().zip(&mut histogram.0), |(panel, sheet)| {
                let scans = &self.scratch.scans;
                scans.lend(|scan| self.scan_panel((node, &floor), panel, sheet, scan))
            });

        // A panel's buckets tend to stay with the thread that has them in its cache, unless they are
        // worth sharing.
        let (mut tasks, mut cost) = (Vec::new(), 0);
        for (panel, Sheet { openings, .. }) in panels.iter().zip(&histogram.0) {
            let bucket_rows = self.weights.len() * panel.fields.len() / panel.buckets;
            let nanoseconds = openings.list.len() * (60 + bucket_rows);
            let shares = nanoseconds.div_ceil(50_000).min(self.threads.count());
            tasks.extend((0..shares).map(|share| (panel, openings, share, shares)));
            cost += nanoseconds;
        }
        let threads = if cost > 8_000 {
            self.threads
        } else {
            Threads::One
        };
        let refined = threads.map(tasks, |(panel, openings, share, shares)| {
            let own = openings.list.iter().skip(share).step_by(shares);
            self.scratch.refiners.lend(|refiner| {
                refiner.search(self, (node, rows), (panel, own, &openings.bases), &floor)
            })
        });
        bests.into_iter().chain(refined).collect()
    }

    /// The best cut between the buckets of a panel. Lists the buckets that may hide a better one.
    fn scan_panel(
        &self,
        (node, floor): (&Statistic, &Floor),
        panel: &Panel,
        Sheet { sums, openings }: &mut Sheet,
        scan: &mut Scan,
    ) -> Best {
        let mut best = Best::default();
        openings.list.clear();
        openings.bases.clear();
        for (place, field) in panel.fields.iter().enumerate() {
            let (feature, stride) = (Feature::in_order(field.feature), panel.buckets);
            let has_missing = self.columns[feature.index as usize].has_missing();
            let any_missing = has_missing
                && sums[field.offset..]
                    .iter()
                    .step_by(stride)
                    .any(|&sum| sum > 0);
            // Left out of the scan, the bucket of missing values stays on the right.
            let routes = [
                (MissingGo::Right, usize::from(has_missing)),
                (MissingGo::Left, 0),
            ];
            for (missing, first) in routes.into_iter().take(1 + usize::from(any_missing)) {
                let slots = field.last_ranks.len() - first;
                let table = Table {
                    sums: &sums[field.offset + first..],
                    stride,
                    slots,
                    base: &[],
                };
                scan.run(node, table, field.hides_cuts());
                if let Some((slot, gain)) = scan.best(floor.get()) {
                    let (rank, left_share) =
                        (field.last_ranks[first + slot], scan.left_share(node, slot));
                    best.offer(Cut {
                        gain,
                        feature,
                        missing,
                        rank,
                        left_share,
                    });
                    floor.raise(&best);
                }
                for (slot, bound) in scan.open_slots(floor.get()) {
                    let bucket = first + slot;
                    if !field.members(bucket).is_empty() {
                        openings.list.push(Opening {
                            bound,
                            field: place as u8,
                            bucket: bucket as u16,
                            missing,
                            base: openings.bases.len() as u32,
                        });
                        openings.bases.extend(scan.sums_before(node, slot));
                    }
                }
            }
        }
        best
    }
}

/// Adds the `amount` of each marked row of a range to its bucket of each of the panel's fields.
fn add_to_lane(
    panel: &Panel,
    rows: (&Marks, Range<usize>),
    amount: impl Fn(usize) -> u64,
    sums: &mut [u64],
) {
    match panel.bytes.len() {
        0 => add_fine(panel, rows, amount, sums),
        1 => add_bytes::<1>(panel, rows, amount, sums),
        2 => add_bytes::<2>(panel, rows, amount, sums),
        3 => add_bytes::<3>(panel, rows, amount, sums),
        4 => add_bytes::<4>(panel, rows, amount, sums),
        5 => add_bytes::<5>(panel, rows, amount, sums),
        6 => add_bytes::<6>(panel, rows, amount, sums),
        7 => add_bytes::<7>(panel, rows, amount, sums),
        _ => add_bytes::<PANEL_BYTES>(panel, rows, amount, sums),
    }
}

fn add_fine(
    panel: &Panel,
    (rows, range): (&Marks, Range<usize>),
    amount: impl Fn(usize) -> u64,
    sums: &mut [u64],
) {
    let (codes, fields) = (panel.codes.as_slice(), panel.fields.len());
    rows.for_each_in(range, |row| {
        let (amount, codes) = (amount(row), codes[row]);
        for &code in codes.as_chunks().0.iter().take(fields) {
            let sum = &mut sums[usize::from(u16::from_ne_bytes(code))];
            *sum = sum.wrapping_add(amount);
        }
    });
}

fn add_bytes<const BYTES: usize>(
    panel: &Panel,
    (rows, range): (&Marks, Range<usize>),
    amount: impl Fn(usize) -> u64,
    sums: &mut [u64],
) {
    let mut by_code = [[0u64; CODES]; BYTES];
    let codes = panel.codes.as_slice();
    rows.for_each_in(range, |row| {
        let (amount, codes) = (amount(row), codes[row]);
        for (by_code, code) in by_code.iter_mut().zip(codes) {
            by_code[usize::from(code)] = by_code[usize::from(code)].wrapping_add(amount);
        }
    });
    for (by_code, fields) in by_code.iter_mut().zip(&panel.bytes) {
        unpack(by_code, &panel.fields[fields.clone()], sums);
    }
}

/// Adds sums by code to the buckets of the fields that share the byte, folding each field away.
fn unpack(by_code: &mut [u64; CODES], fields: &[Field], sums: &mut [u64]) {
    let add = |to: &mut [u64], from: &[u64]| {
        to.iter_mut()
            .zip(from)
            .for_each(|(to, from)| *to = to.wrapping_add(*from));
    };
    let total = |part: &[u64]| {
        part.iter()
            .fold(0, |total: u64, sum| total.wrapping_add(*sum))
    };
    for field in fields.iter().rev() {
        let sums = &mut sums[field.offset..][..field.last_ranks.len()];
        if let Some(common) = field.common {
            sums[common] = sums[common].wrapping_add(total(&by_code[Field::ALIASES]));
        }
        if field.shift == 0 {
            return add(sums, by_code);
        }
        let (lower, higher) = by_code.split_at_mut(1 << field.shift);
        sums[0] = sums[0].wrapping_add(total(lower));
        for (sum, part) in sums[1..].iter_mut().zip(higher.chunks(lower.len())) {
            *sum = sum.wrapping_add(total(part));
            add(lower, part);
        }
    }
}
