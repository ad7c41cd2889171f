//! What is summed over a node's rows.

use std::ops::Range;

/// One row of a tree's sample.
///
/// Rows are numbered in order of class and a node keeps its items in order of row, so each class is
/// one run of items.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub(crate) struct Item {
    pub(crate) row: u32,
    /// The lane of the row's class or, in regression, its target's place in the node's range, in
    /// units of 2^-31.
    pub(crate) response: u32,
    /// A whole number. A tree's weights sum to less than 2^53, so every sum is exact, as an integer
    /// or as a float, in any order.
    pub(crate) weight: u64,
}

/// The targets, in the order of the encoded rows.
#[derive(Debug)]
pub(crate) enum Responses {
    /// Each row's class, and the row at which each class ends.
    Classes {
        of_row: Vec<u32>,
        ends: Vec<u32>,
    },
    Values(Vec<f64>),
}

/// The rows of each class.
pub(crate) fn class_ranges(ends: &[u32]) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(&0).chain(ends);
    starts
        .zip(ends)
        .map(|(&start, &end)| start as usize..end as usize)
}

/// The runs of `items` that share a class.
pub(crate) fn class_runs<'a>(
    mut items: &'a [Item],
    of_row: &'a [u32],
    ends: &'a [u32],
) -> impl Iterator<Item = (u32, &'a [Item])> {
    std::iter::from_fn(move || {
        let class = of_row[items.first()?.row as usize];
        Some((
            class,
            items.split_off(..run_length(items, ends[class as usize]))?,
        ))
    })
}

fn run_length(items: &[Item], end: u32) -> usize {
    match items.last() {
        Some(last) if last.row < end => items.len(),
        _ => items.partition_point(|item| item.row < end),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Impurity {
    #[default]
    Gini,
    Entropy,
}

/// Up to this many rows to a class, measuring looks at each row's class rather than search for the
/// end of each run.
const SHORT_RUN: usize = 16;
/// Above this many rows to a class, a table is filled one lane at a time.
const LONG_RUN: usize = 128;

/// The lanes of one node, and their totals.
///
/// Squared error is the Gini impurity of two lanes among which each row divides its weight by its
/// target's place in the node's range. So regression needs no search of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statistic {
    pub(super) impurity: Impurity,
    pub(super) totals: Vec<f64>,
    pub(super) weight: f64,
    pub(super) rows: usize,
    /// The fewest rows on either side of a cut. Above 1, an extra last lane counts rows.
    pub(super) min_rows: usize,
    /// The node's weighted impurity, in the units of its lanes.
    pub(super) scale: f64,
    /// One over the weight, and over the scale.
    pub(super) inverses: (f64, f64),
    /// The width of the targets' range, if rows divide their weight between two lanes.
    span: Option<f64>,
}

impl Statistic {
    pub(crate) fn configure(&mut self, impurity: Impurity, min_rows: usize) {
        (self.impurity, self.min_rows) = (impurity, min_rows);
    }

    /// Sums a node that is not pure, and points its items at their lanes. Only the classes that are
    /// present get one.
    pub(crate) fn measure(&mut self, items: &mut [Item], responses: &Responses) {
        self.totals.clear();
        self.span = None;
        match responses {
            Responses::Classes { of_row, ends } => self.sum_classes(items, of_row, ends),
            Responses::Values(values) => self.sum_values(items, values),
        }
        self.finish(items.len());
    }

    /// Takes the sums of a node whose lanes are all the classes, as in a histogram.
    pub(crate) fn adopt(&mut self, class_weights: &[u64], rows: usize) {
        self.totals.clear();
        self.span = None;
        self.totals
            .extend(class_weights.iter().map(|&weight| weight as f64));
        self.finish(rows);
    }

    fn finish(&mut self, rows: usize) {
        self.rows = rows;
        self.weight = self.totals.iter().sum();
        let present = self.totals.iter().filter(|&&total| total > 0.0);
        self.scale = match self.impurity {
            Impurity::Gini => {
                present
                    .map(|total| total * (self.weight - total))
                    .sum::<f64>()
                    / self.weight
            }
            Impurity::Entropy => present
                .map(|total| total * (self.weight / total).ln())
                .sum(),
        };
        self.inverses = (self.weight.recip(), self.scale.recip());
    }

    fn sum_classes(&mut self, mut items: &mut [Item], of_row: &[u32], ends: &[u32]) {
        if items.len() <= SHORT_RUN * ends.len() {
            self.totals.resize(ends.len().min(items.len()), 0.0);
            let (mut class, mut lane, mut sum) = (of_row[items[0].row as usize], 0, 0);
            for item in items {
                let own = of_row[item.row as usize];
                lane += u32::from(own != class);
                sum = sum * u64::from(own == class) + item.weight;
                (class, item.response, self.totals[lane as usize]) = (own, lane, sum as i64 as f64);
            }
            return self.totals.truncate(lane as usize + 1);
        }
        while let Some(first) = items.first() {
            let length = run_length(items, ends[of_row[first.row as usize] as usize]);
            let run = items
                .split_off_mut(..length)
                .expect("a run is part of the items");
            let lane = self.totals.len() as u32;
            if run[0].response != lane {
                run.iter_mut().for_each(|item| item.response = lane);
            }
            self.totals
                .push(run.iter().map(|item| item.weight).sum::<u64>() as f64);
        }
    }

    fn sum_values(&mut self, items: &mut [Item], values: &[f64]) {
        // Quartered, so that neither the range nor the next power of two overflows.
        let quarter = |item: &Item| values[item.row as usize] / 4.0;
        let (low, high) = items
            .iter()
            .map(quarter)
            .fold((f64::MAX, f64::MIN), |(low, high), value| {
                (low.min(value), high.max(value))
            });
        // A power of two keeps whole-numbered targets exact.
        let span = f64::from_bits((high - low).to_bits().div_ceil(1 << 52).clamp(1, 2046) << 52);
        let mut totals = [0, 0];
        for item in items {
            item.response = ((quarter(item) - low) / span * 2f64.powi(31)) as u32;
            let upper = upper_part(item);
            totals = [totals[0] + item.weight - upper, totals[1] + upper];
        }
        self.totals.extend(totals.map(|total| total as f64));
        self.span = Some(4.0 * span);
    }

    /// What a gain of 1 comes to: weight times Gini impurity, bits or squared error.
    pub(crate) fn gain_unit(&self) -> f64 {
        match (self.span, self.impurity) {
            (Some(span), _) => self.scale / 2.0 * span * span,
            (None, Impurity::Gini) => self.scale,
            (None, Impurity::Entropy) => self.scale / std::f64::consts::LN_2,
        }
    }

    pub(crate) fn weight(&self) -> f64 {
        self.weight
    }

    #[inline(always)]
    pub(super) fn counts_rows(&self) -> bool {
        self.min_rows > 1
    }

    /// The number of lanes in a table, that of the row counts included.
    #[inline(always)]
    pub(super) fn lanes(&self) -> usize {
        self.totals.len() + usize::from(self.counts_rows())
    }

    /// Makes `table` the sums of `items` in `width` slots for each lane. An item's slot is
    /// `slot_of` its key.
    #[inline(always)]
    pub(super) fn tabulate(
        &self,
        table: &mut Vec<u64>,
        width: usize,
        items: &[Item],
        keys: &[u32],
        slot_of: impl Fn(u32) -> u32,
    ) {
        table.clear();
        table.resize(self.lanes() * width, 0);
        let table = table.as_mut_slice();
        let slot = |key| slot_of(key) as usize;
        if self.span.is_some() {
            let (lower, upper) = table.split_at_mut(width);
            let upper = &mut upper[..width];
            let read = |key, item: &Item| (slot(key), item.weight, upper_part(item));
            interleaved(keys, items, read, |(slot, weight, part)| {
                lower[slot] += weight - part;
                upper[slot] += part;
            });
        } else if items.len() > LONG_RUN * self.totals.len() {
            let mut start = 0;
            while let Some(&Item { response, .. }) = items.get(start) {
                let end = start + items[start..].partition_point(|item| item.response == response);
                let lane = &mut table[response as usize * width..][..width];
                let read = |key, item: &Item| (slot(key), item.weight);
                interleaved(
                    &keys[start..end],
                    &items[start..end],
                    read,
                    |(slot, weight)| lane[slot] += weight,
                );
                start = end;
            }
        } else {
            let read = |key, item: &Item| (item.response as usize * width + slot(key), item.weight);
            interleaved(keys, items, read, |(cell, weight)| table[cell] += weight);
        }
        if self.counts_rows() {
            let counts = &mut table[self.totals.len() * width..];
            interleaved(keys, items, |key, _| slot(key), |slot| counts[slot] += 1);
        }
    }

    /// The items that add to a lane, and writes what each adds. The last lane's items ended at `start`.
    #[inline(always)]
    pub(super) fn amounts_in(
        &self,
        lane: usize,
        items: &[Item],
        start: usize,
        amounts: &mut [f64],
    ) -> Range<usize> {
        if lane == self.totals.len() {
            amounts.fill(1.0);
            return 0..items.len();
        }
        if self.span.is_some() {
            for (amount, item) in amounts.iter_mut().zip(items) {
                let upper = upper_part(item);
                *amount = if lane == 0 {
                    item.weight - upper
                } else {
                    upper
                } as i64 as f64;
            }
            return 0..items.len();
        }
        let run = items[start..]
            .iter()
            .take_while(|item| item.response as usize == lane);
        let written = amounts
            .iter_mut()
            .zip(run)
            .map(|(amount, item)| *amount = item.weight as i64 as f64);
        start..start + written.count()
    }

    /// The node's sum in each lane of a table.
    pub(super) fn lane_totals(&self) -> impl Iterator<Item = u64> {
        let rows = self.counts_rows().then_some(self.rows as u64);
        self.totals.iter().map(|&total| total as u64).chain(rows)
    }
}

/// Visits four stretches of the items in turn. Neighbouring rows often share a slot, and in plain
/// order each would wait for the last one's sum.
#[inline(always)]
fn interleaved<T>(
    keys: &[u32],
    items: &[Item],
    read: impl Fn(u32, &Item) -> T,
    mut add: impl FnMut(T),
) {
    let quarter = if items.len() < 24 { 0 } else { items.len() / 4 };
    let part = |index: usize| {
        keys[index * quarter..][..quarter]
            .iter()
            .zip(&items[index * quarter..][..quarter])
    };
    for (((a, b), c), d) in part(0).zip(part(1)).zip(part(2)).zip(part(3)) {
        // Reading all four first keeps the loads from waiting on the stores.
        let (a, b, c, d) = (
            read(*a.0, a.1),
            read(*b.0, b.1),
            read(*c.0, c.1),
            read(*d.0, d.1),
        );
        add(a);
        add(b);
        add(c);
        add(d);
    }
    for (&key, item) in keys[4 * quarter..].iter().zip(&items[4 * quarter..]) {
        add(read(key, item));
    }
}

/// The part of a regression row's weight that goes to the second lane.
#[inline(always)]
fn upper_part(item: &Item) -> u64 {
    ((u128::from(item.weight) * u128::from(item.response)) >> 31) as u64
}
