//! The search of a large node on all features at once, from class sums by bucket.
//!
//! Sums are exact, so a node's histogram less one child's is the other child's.

use super::buckets::{Buckets, Field, PANEL_BYTES, Panel};
use super::scan::{Scan, Table, reaches};
use super::statistic::{Item, Statistic, class_runs};
use super::{Best, Cut, Feature, Marks, MissingGo, Splitter};
use crate::data::RankedColumn;
use crate::parallel::{Pool, Threads};
use crate::simd::{self, dispatch};

/// For each panel, for each lane, a sum for each bucket.
#[derive(Debug, Default)]
pub(crate) struct Histogram(Vec<Vec<u64>>);

/// A bucket that may hide the best cut.
struct Opening<'a> {
    bound: f64,
    field: &'a Field,
    bucket: usize,
    missing: MissingGo,
    /// The lane sums to the left of the bucket.
    base: &'a [u64],
}

/// What the histograms of one tree share.
pub(crate) struct HistogramSearch<'a> {
    pub(crate) buckets: &'a Buckets,
    pub(crate) columns: &'a [RankedColumn],
    pub(crate) class_of_row: &'a [u32],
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

    refiners: Pool<(Splitter, Vec<Item>)>,
}

impl HistogramSearch<'_> {
    fn lanes(&self) -> usize {
        self.class_ends.len() + usize::from(self.counts_rows)
    }

    /// Makes `histogram` that of `items`, and takes it off `parent`, which becomes their sibling's.
    pub(crate) fn fill(
        &self,
        histogram: &mut Histogram,
        items: &[Item],
        parent: Option<&mut Histogram>,
    ) {
        histogram.0.resize_with(self.buckets.panels.len(), Vec::new);
        let mut parents = parent.into_iter().flat_map(|parent| &mut parent.0);
        let tasks = self
            .buckets
            .panels
            .iter()
            .zip(&mut histogram.0)
            .map(|task| (task, parents.next()));
        self.threads.map(tasks, |((panel, sums), parent)| {
            sums.clear();
            sums.resize(self.lanes() * panel.buckets, 0);
            self.add(panel, items, sums, self.counts_rows);
            if let Some(parent) = parent {
                dispatch!(simd::level(), _ => parent.iter_mut().zip(&*sums).for_each(|(all, part)| *all -= part));
            }
        });
    }

    /// Brings `kept` up to date with `changes` of weight, in two's complement, to rows that it
    /// holds, and copies it to `histogram`.
    pub(crate) fn update(&self, kept: &mut Histogram, changes: &[Item], histogram: &mut Histogram) {
        histogram.0.resize_with(self.buckets.panels.len(), Vec::new);
        let tasks = self
            .buckets
            .panels
            .iter()
            .zip(&mut kept.0)
            .zip(&mut histogram.0);
        self.threads.map(tasks, |((panel, kept), sums)| {
            self.add(panel, changes, kept, false);
            sums.clone_from(kept);
        });
    }

    fn add(&self, panel: &Panel, items: &[Item], sums: &mut [u64], count_rows: bool) {
        let lane = |index: usize| index * panel.buckets..(index + 1) * panel.buckets;
        for (class, run) in class_runs(items, self.class_of_row, self.class_ends) {
            add_to_lane(
                panel,
                run,
                |item| item.weight,
                &mut sums[lane(class as usize)],
            );
        }
        if count_rows {
            add_to_lane(panel, items, |_| 1, &mut sums[lane(self.class_ends.len())]);
        }
    }

    /// The best cut of a node on any bucketed feature.
    pub(crate) fn search(&self, node: &Statistic, rows: &Marks, histogram: &Histogram) -> Best {
        let mut bases = vec![Vec::new(); histogram.0.len()];
        let panels = self.buckets.panels.iter().zip(&histogram.0).zip(&mut bases);
        let (bests, openings): (Vec<_>, Vec<_>) = self
            .threads
            .map(panels, |((panel, sums), bases)| {
                self.scratch
                    .scans
                    .lend(|scan| self.scan_panel(node, panel, sums, bases, scan))
            })
            .into_iter()
            .unzip();
        let best: Best = bests.into_iter().collect();
        let mut openings: Vec<_> = openings.iter().flatten().collect();
        openings.retain(|opening| reaches(opening.bound, best.floor()));
        if openings.is_empty() {
            return best;
        }
        openings.sort_unstable_by(|a, b| b.bound.total_cmp(&a.bound));

        let cost = openings.len() * (300 + self.weights.len() / 256);
        let threads = if cost > 8_000 {
            self.threads
        } else {
            Threads::One
        };
        let shares = threads.count();
        let bests = threads.map(0..shares, |share| {
            self.refine(
                node,
                openings.iter().copied().skip(share).step_by(shares),
                rows,
                best,
            )
        });
        bests.into_iter().collect()
    }

    /// The best cut between the buckets of a panel, and the buckets that may hide a better one.
    fn scan_panel<'b>(
        &self,
        node: &Statistic,
        panel: &'b Panel,
        sums: &[u64],
        bases: &'b mut Vec<u64>,
        scan: &mut Scan,
    ) -> (Best, Vec<Opening<'b>>) {
        let (mut best, mut openings) = (Best::default(), Vec::new());
        for field in panel.fields() {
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
                scan.run(node, table, field.members.is_some());
                if let Some((slot, gain)) = scan.best(best.floor()) {
                    let (rank, left_share) =
                        (field.last_ranks[first + slot], scan.left_share(node, slot));
                    best.offer(Cut {
                        gain,
                        feature,
                        missing,
                        rank,
                        left_share,
                    });
                }
                let mut from = 0;
                while let Some(open) = scan.next_open(from, 1, best.floor()) {
                    from = open.end;
                    let (bucket, bound) = (first + open.start, scan.bound(open.start));
                    let first_rank = bucket
                        .checked_sub(1)
                        .map_or(0, |lower| field.last_ranks[lower] + 1);
                    if first_rank < field.last_ranks[bucket] {
                        bases.extend(scan.sums_before(node, open.start));
                        openings.push(Opening {
                            bound,
                            field,
                            bucket,
                            missing,
                            base: &[],
                        });
                    }
                }
            }
        }
        openings
            .iter_mut()
            .zip(bases.chunks_exact(node.lanes()))
            .for_each(|(opening, base)| opening.base = base);
        (best, openings)
    }

    /// Searches inside the buckets, which come in order of falling bound.
    fn refine<'b>(
        &self,
        node: &Statistic,
        openings: impl Iterator<Item = &'b Opening<'b>>,
        in_node: &Marks,
        mut best: Best,
    ) -> Best {
        self.scratch.refiners.lend(|(splitter, items)| {
            for &Opening {
                bound,
                field,
                bucket,
                missing,
                base,
            } in openings
            {
                if !reaches(bound, best.floor()) {
                    break;
                }
                let rows = field
                    .members
                    .as_ref()
                    .map_or(&[][..], |members| members.of(bucket));
                items.resize(items.len().max(rows.len()), Item::default());
                let (items, mut count) = (items.as_mut_slice(), 0);
                for &row in rows {
                    items[count].row = row;
                    count += in_node.bit(row);
                }
                if count < 2 {
                    continue;
                }
                for item in &mut items[..count] {
                    (item.response, item.weight) = (
                        self.class_of_row[item.row as usize],
                        self.weights[item.row as usize],
                    );
                }
                let feature = (
                    Feature::in_order(field.feature),
                    &self.columns[field.feature as usize],
                    missing,
                );
                splitter.refine(node, &items[..count], feature, base, &mut best);
            }
            best
        })
    }
}

/// Adds the `amount` of each item to its bucket of each of the panel's fields.
fn add_to_lane(panel: &Panel, items: &[Item], amount: impl Fn(&Item) -> u64, sums: &mut [u64]) {
    match panel.bytes.len() {
        1 => add_bytes::<1>(panel, items, amount, sums),
        2 => add_bytes::<2>(panel, items, amount, sums),
        3 => add_bytes::<3>(panel, items, amount, sums),
        4 => add_bytes::<4>(panel, items, amount, sums),
        5 => add_bytes::<5>(panel, items, amount, sums),
        6 => add_bytes::<6>(panel, items, amount, sums),
        7 => add_bytes::<7>(panel, items, amount, sums),
        _ => add_bytes::<PANEL_BYTES>(panel, items, amount, sums),
    }
}

fn add_bytes<const BYTES: usize>(
    panel: &Panel,
    items: &[Item],
    amount: impl Fn(&Item) -> u64,
    sums: &mut [u64],
) {
    let mut by_code = [[0u64; 256]; BYTES];
    let codes = panel.codes.as_slice();
    for item in items {
        let (codes, amount) = (&codes[item.row as usize], amount(item));
        for (by_code, &code) in by_code.iter_mut().zip(codes) {
            by_code[usize::from(code)] = by_code[usize::from(code)].wrapping_add(amount);
        }
    }
    for (by_code, fields) in by_code.iter_mut().zip(&panel.bytes) {
        unpack(by_code, fields, sums);
    }
}

/// Adds sums by code to the buckets of the fields that share the byte, folding each field away.
fn unpack(by_code: &mut [u64; 256], fields: &[Field], sums: &mut [u64]) {
    let add = |to: &mut [u64], from: &[u64]| {
        to.iter_mut()
            .zip(from)
            .for_each(|(to, from)| *to = to.wrapping_add(*from));
    };
    for field in fields.iter().rev() {
        let sums = &mut sums[field.offset..][..field.last_ranks.len()];
        if field.shift == 0 {
            return add(sums, by_code);
        }
        let total = |part: &[u64]| {
            part.iter()
                .fold(0, |total: u64, sum| total.wrapping_add(*sum))
        };
        let (lower, higher) = by_code.split_at_mut(1 << field.shift);
        sums[0] = sums[0].wrapping_add(total(lower));
        for (sum, part) in sums[1..].iter_mut().zip(higher.chunks(lower.len())) {
            *sum = sum.wrapping_add(total(part));
            add(lower, part);
        }
    }
}
