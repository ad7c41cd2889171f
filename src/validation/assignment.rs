//! Sharing rows out among the parts of a split.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use ndarray::ArrayView1;
use rand::seq::SliceRandom;

use crate::data::Random;
use crate::{Error, Result};

/// The rows to share out, with what a split must respect.
pub(super) struct Population {
    /// The rows of each class, in the classes' order; or all rows as one.
    strata: Vec<Vec<usize>>,
    groups: Option<Arc<[usize]>>,
    nrows: usize,
}

/// The rows of each distinct target, in the targets' order.
pub(super) fn strata_of<T: PartialOrd>(targets: ArrayView1<'_, T>) -> Result<Vec<Vec<usize>>> {
    if let Some(row) = targets.iter().position(|it| it.partial_cmp(it).is_none()) {
        return Err(Error::InvalidTarget {
            row,
            value: f64::NAN,
        });
    }
    let mut rows: Vec<usize> = (0..targets.len()).collect();
    rows.sort_by(|&a, &b| {
        targets[a]
            .partial_cmp(&targets[b])
            .unwrap_or(Ordering::Equal)
    });
    let strata = rows.chunk_by(|&a, &b| targets[a] == targets[b]);
    Ok(strata.map(<[usize]>::to_vec).collect())
}

fn shuffled(mut items: Vec<usize>, random: &mut Option<Random>) -> Vec<usize> {
    if let Some(random) = random {
        items.shuffle(random);
    }
    items
}

impl Population {
    pub(super) fn new(
        nrows: usize,
        strata: Option<Vec<Vec<usize>>>,
        groups: Option<Arc<[usize]>>,
    ) -> Self {
        let strata = strata.unwrap_or_else(|| vec![(0..nrows).collect()]);
        Self {
            strata,
            groups,
            nrows,
        }
    }

    /// The number of groups; or of rows, if there are no groups.
    pub(super) fn units(&self) -> usize {
        match &self.groups {
            Some(groups) => groups.iter().max().map_or(0, |last| last + 1),
            None => self.nrows,
        }
    }

    /// Refuses to fill more parts than there are units.
    pub(super) fn check_enough(&self, purpose: &'static str, needed: usize) -> Result<()> {
        match (self.units(), &self.groups) {
            (found, _) if found >= needed => Ok(()),
            (found, None) => Err(Error::TooFewRows {
                purpose,
                needed,
                found,
            }),
            (found, Some(_)) => Err(Error::incompatible(format!(
                "{purpose} needs at least {needed} groups, but got {found}"
            ))),
        }
    }

    /// Each row's part, when each unit is a part.
    pub(super) fn one_each(&self) -> Vec<usize> {
        match &self.groups {
            Some(groups) => groups.to_vec(),
            None => (0..self.nrows).collect(),
        }
    }

    /// Each row's part, among `count` parts that are as equal as can be.
    pub(super) fn equal_parts(&self, count: usize, mut random: Option<Random>) -> Vec<usize> {
        if let Some(groups) = &self.groups {
            return self.pack(groups, &vec![1.0; count], random);
        }
        // Places are dealt round the parts without a break between classes, so that both the parts'
        // sizes and each class's counts differ by one at most.
        let mut deck: Vec<usize> = (0..count).collect();
        let (mut parts, mut dealt) = (vec![0; self.nrows], 0);
        for stratum in &self.strata {
            if dealt % count == 0 {
                // With a numeric target each row is a stratum, so only this tells seeds apart.
                deck = shuffled(deck, &mut random);
            }
            let places = dealt..dealt + stratum.len();
            let mut hand: Vec<usize> = places.map(|place| deck[place % count]).collect();
            hand.sort_unstable();
            for (&row, part) in stratum.iter().zip(shuffled(hand, &mut random)) {
                parts[row] = part;
            }
            dealt += stratum.len();
        }
        largest_first(parts, count)
    }

    /// Each row's part: 1 for about `wanted` rows, and 0 for the rest.
    pub(super) fn two_parts(&self, wanted: usize, mut random: Option<Random>) -> Vec<usize> {
        if let Some(groups) = &self.groups {
            return self.pack(
                groups,
                &[(self.nrows - wanted) as f64, wanted as f64],
                random,
            );
        }
        // Each class gets its quota rounded down, and the largest remainders get one more.
        let (quotas, remainders): (Vec<usize>, Vec<u64>) = (self.strata.iter())
            .map(|stratum| stratum.len() as u64 * wanted as u64)
            .map(|share| {
                (
                    (share / self.nrows as u64) as usize,
                    share % self.nrows as u64,
                )
            })
            .unzip();
        let mut order = shuffled((0..quotas.len()).collect(), &mut random);
        order.sort_by_key(|&stratum| Reverse(remainders[stratum]));
        let spare = wanted - quotas.iter().sum::<usize>();
        let mut parts = vec![0; self.nrows];
        for (rank, stratum) in order.into_iter().enumerate() {
            let rows = shuffled(self.strata[stratum].clone(), &mut random);
            for &row in rows
                .iter()
                .rev()
                .take(quotas[stratum] + usize::from(rank < spare))
            {
                parts[row] = 1;
            }
        }
        parts
    }

    /// Gives each group in turn to the part that is least full of its classes, for its `share`.
    fn pack(&self, groups: &[usize], shares: &[f64], mut random: Option<Random>) -> Vec<usize> {
        // For each group, its number of rows in each stratum that it touches.
        let mut contents: Vec<Vec<(usize, f64)>> = vec![Vec::new(); self.units()];
        for (stratum, rows) in self.strata.iter().enumerate() {
            for &row in rows {
                match contents[groups[row]].last_mut() {
                    Some((last, count)) if *last == stratum => *count += 1.0,
                    _ => contents[groups[row]].push((stratum, 1.0)),
                }
            }
        }
        let size = |group: usize| contents[group].iter().map(|&(_, count)| count).sum::<f64>();
        // Groups that could unbalance a part go first, so that the small ones can make up for them.
        // The small ones stay in random order, so that no size favours any part.
        let smallest_share = shares.iter().copied().fold(f64::INFINITY, f64::min);
        let grain = smallest_share / shares.iter().sum::<f64>() * self.nrows as f64 / 20.0;
        let mut order = shuffled((0..contents.len()).collect(), &mut random);
        order.sort_by_cached_key(|&group| Reverse((size(group) / grain) as usize));

        let count = shares.len();
        let (mut held, mut sizes) = (vec![0.0; self.strata.len() * count], vec![0.0; count]);
        let mut part_of = vec![0; contents.len()];
        let mean_stratum = self.nrows as f64 / self.strata.len() as f64;
        let mut empty_parts = count;
        for (left, group) in (1..=order.len()).rev().zip(order) {
            // What the group adds to the sum of squared fullness, by class and overall.
            let fullness = |part: usize| {
                let overlaps = contents[group].iter().map(|&(stratum, rows)| {
                    rows * (held[stratum * count + part] + rows / 2.0)
                        / self.strata[stratum].len() as f64
                });
                let overall = size(group) * (sizes[part] + size(group) / 2.0) / mean_stratum;
                // The last groups go to any parts that are still empty.
                let must_wait = left <= empty_parts && sizes[part] > 0.0;
                (
                    must_wait,
                    (overlaps.sum::<f64>() + overall) / shares[part],
                    part,
                )
            };
            let emptiest = (0..count)
                .map(fullness)
                .reduce(|a, b| if b < a { b } else { a });
            let (_, _, part) = emptiest.expect("there are parts");
            empty_parts -= usize::from(sizes[part] == 0.0);
            for &(stratum, rows) in &contents[group] {
                held[stratum * count + part] += rows;
                sizes[part] += rows;
            }
            part_of[group] = part;
        }
        groups.iter().map(|&group| part_of[group]).collect()
    }
}

/// Numbers the parts anew, by falling size.
fn largest_first(parts: Vec<usize>, count: usize) -> Vec<usize> {
    let mut sizes = vec![0; count];
    parts.iter().for_each(|&part| sizes[part] += 1);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&part| Reverse(sizes[part]));
    let mut numbers = vec![0; count];
    for (number, part) in order.into_iter().enumerate() {
        numbers[part] = number;
    }
    parts.into_iter().map(|part| numbers[part]).collect()
}
