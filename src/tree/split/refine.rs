//! The search inside the buckets that may hide a large node's best cut.

use std::ops::Range;

use super::buckets::{Member, PARTS, Panel};
use super::histogram::HistogramSearch;
use super::scan::{Scan, Table, reaches};
use super::statistic::{Item, Statistic};
use super::{Best, Cut, Feature, Floor, Marks, MissingGo, Splitter};
use crate::simd::{self, dispatch};

/// A bucket of several values that may hide the best cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Opening {
    pub(super) bound: f64,
    /// Its field's place in the panel.
    pub(super) field: u8,
    pub(super) bucket: u16,
    pub(super) missing: MissingGo,
    /// Where its sums start in [`Openings::bases`].
    pub(super) base: u32,
}

#[derive(Debug, Default)]
pub(super) struct Openings {
    pub(super) list: Vec<Opening>,
    /// The lane sums to the left of each bucket.
    pub(super) bases: Vec<u64>,
}

/// The buffers of one thread's refining.
#[derive(Debug, Default)]
pub(super) struct Refiner {
    queue: Vec<Opening>,
    table: Vec<u64>,
    scan: Scan,
    items: Vec<Item>,
    base: Vec<u64>,
    splitter: Splitter,
}

impl Refiner {
    /// The best cut inside the buckets, if it reaches `floor`.
    pub(super) fn search<'a>(
        &mut self,
        tree: &HistogramSearch<'_>,
        (node, rows): (&Statistic, &Marks),
        (panel, openings, bases): (&Panel, impl Iterator<Item = &'a Opening>, &[u64]),
        floor: &Floor,
    ) -> Best {
        let mut best = Best::default();
        let is_open = |opening: &Opening| reaches(opening.bound, floor.get());
        self.queue.clear();
        self.queue.extend(openings.copied().filter(is_open));
        self.queue
            .sort_unstable_by(|a, b| a.bound.total_cmp(&b.bound));
        while let Some(opening) = self.queue.pop().filter(is_open) {
            let (field, missing) = (&panel.fields[usize::from(opening.field)], opening.missing);
            let feature = Feature::in_order(field.feature);
            let (parts, members) = (
                field.parts(opening.bucket.into()),
                field.members(opening.bucket.into()),
            );
            self.tabulate(tree, (node, rows), members);
            let table = Table {
                sums: &self.table,
                stride: PARTS,
                slots: parts.count(),
                base: &bases[opening.base as usize..],
            };
            self.scan.run(node, table, parts.hide_cuts());
            if let Some((part, gain)) = self.scan.best(floor.get()) {
                best.offer(Cut {
                    gain,
                    feature,
                    missing,
                    rank: parts.last_rank(part),
                    left_share: self.scan.left_share(node, part),
                });
                floor.raise(&best);
            }
            let mut from = 0;
            while let Some(open) = self.scan.next_open(from, PARTS, floor.get()) {
                from = open.end;
                self.base.clear();
                self.base.extend(self.scan.sums_before(node, open.start));
                let count = self.list(tree, rows, members, open);
                if count > 1 {
                    let column = (feature, &tree.columns[field.feature as usize], missing);
                    (self.splitter).refine(
                        node,
                        &self.items[..count],
                        column,
                        &self.base,
                        &mut best,
                    );
                    floor.raise(&best);
                }
            }
        }
        best
    }

    /// Sums the node's rows in each part of the bucket.
    fn tabulate(
        &mut self,
        tree: &HistogramSearch<'_>,
        (node, rows): (&Statistic, &Marks),
        members: &[Member],
    ) {
        self.table.clear();
        self.table.resize(node.lanes() * PARTS, 0);
        let (table, weights, rows) = (&mut self.table[..], tree.weights, rows.bits());

        dispatch!(simd::level(), _ => {
            for member in members {
                let row = member.row;
                table[usize::from(member.cell)] += weights[row as usize] * rows.get(row);
            }
        });
        if node.counts_rows() {
            let counts = &mut table[node.totals.len() * PARTS..];
            for member in members {
                counts[member.part()] += rows.get(member.row);
            }
        }
    }

    /// Lists the node's rows in some parts of the bucket, and counts them.
    fn list(
        &mut self,
        tree: &HistogramSearch<'_>,
        rows: &Marks,
        members: &[Member],
        parts: Range<usize>,
    ) -> usize {
        if self.items.len() < members.len() {
            self.items.resize(members.len(), Item::default());
        }
        let (items, rows, mut count) = (&mut self.items[..], rows.bits(), 0);
        for member in members {
            (items[count].row, items[count].response) = (member.row, member.class());
            count += rows.get(member.row) as usize & usize::from(parts.contains(&member.part()));
        }
        for item in &mut items[..count] {
            item.weight = tree.weights[item.row as usize];
        }
        count
    }
}
