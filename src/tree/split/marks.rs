//! A large node's rows as one bit each. Splitting them is a vector pass that moves nothing.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u32x8, u64x4};

use super::Item;
use crate::data::{RankedColumn, Ranks};
use crate::parallel::{PASS_ROWS, Threads};
use crate::simd::{self, dispatch};

/// A set of encoded rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks(Vec<u64>);

/// A borrowed set, which a loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct Bits<'a>(&'a [u64]);

impl Bits<'_> {
    /// 1 if the set holds `row`, else 0.
    #[inline(always)]
    pub(crate) fn get(self, row: u32) -> u64 {
        self.0[row as usize / 64] >> (row % 64) & 1
    }
}

/// A threshold on ranks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RankTest {
    /// 1 if missing rows go right, else 0. A row's key is its rank less this, so theirs wraps round
    /// to the top.
    pub(crate) lowered: u32,
    /// Keys up to this one go left.
    pub(crate) last: u32,
}

/// The keys that a split found on either side of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbours {
    pub(crate) below: u32,
    /// `None` if only missing rows went right.
    pub(crate) above: Option<u32>,
    pub(crate) missing_went_right: bool,
}

impl Marks {
    /// None of `rows` rows.
    pub(crate) fn none(rows: usize) -> Self {
        Self(vec![0; rows.div_ceil(64)])
    }

    /// Rows `0..rows`.
    pub(crate) fn all(rows: usize) -> Self {
        let word = |start: usize| u64::MAX >> (64 - (rows - start).min(64));
        Self((0..rows).step_by(64).map(word).collect())
    }

    /// The rows at which two lists of weights differ.
    pub(crate) fn where_differ(first: &[u64], second: &[u64]) -> Self {
        Self::from_chunks(first.chunks(64).zip(second.chunks(64)))
    }

    /// The rows that have any weight.
    pub(crate) fn where_weighted(weights: &[u64]) -> Self {
        Self::from_chunks(weights.chunks(64).map(|chunk| (chunk, &[0; 64][..])))
    }

    fn from_chunks<'a>(chunks: impl ExactSizeIterator<Item = (&'a [u64], &'a [u64])>) -> Self {
        let mut words = vec![0; chunks.len()];
        dispatch!(simd::level(), simd => {
            for (word, (first, second)) in words.iter_mut().zip(chunks) {
                let (Ok(first), Ok(second)) = (<&[u64; 64]>::try_from(first), <&[u64; 64]>::try_from(second)) else {
                    *word = first.iter().zip(second).enumerate().map(|(bit, (a, b))| u64::from(a != b) << bit).sum();
                    continue;
                };
                let mut equal = 0;
                for bit in (0..64).step_by(4) {
                    let (first, second) = (u64x4::from_slice(simd, &first[bit..][..4]), u64x4::from_slice(simd, &second[bit..][..4]));
                    equal |= first.simd_eq(second).to_bitmask() << bit;
                }
                *word = !equal;
            }
        });
        Self(words)
    }

    pub(crate) fn count(&self) -> usize {
        dispatch!(simd::level(), _ => self.0.iter().map(|word| word.count_ones() as usize).sum())
    }

    /// Joins the sets of runs of rows, each but the last a multiple of 64 long.
    pub(crate) fn joined<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        Self(parts.map(|part| &part.0[..]).collect::<Vec<_>>().concat())
    }

    #[inline(always)]
    pub(crate) fn bits(&self) -> Bits<'_> {
        Bits(&self.0)
    }

    /// The words that cover `rows`, with their positions, and cleared of other rows.
    #[inline(always)]
    fn words_in(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        let (first, end) = (rows.start / 64, rows.end.div_ceil(64));
        let masks = (
            u64::MAX << (rows.start % 64),
            u64::MAX >> (end * 64 - rows.end),
        );
        (first..end)
            .zip(&self.0[first..end])
            .map(move |(index, &word)| {
                let word = if index == first { word & masks.0 } else { word };
                (
                    index,
                    if index + 1 == end {
                        word & masks.1
                    } else {
                        word
                    },
                )
            })
    }

    pub(crate) fn any_in(&self, rows: Range<usize>) -> bool {
        self.words_in(rows).any(|(_, word)| word != 0)
    }

    #[inline(always)]
    pub(crate) fn for_each_in(&self, rows: Range<usize>, visit: impl FnMut(usize)) {
        visit_bits(self.words_in(rows), visit);
    }

    /// The sum of the `weights` of those of `rows` that the set holds.
    pub(crate) fn weight_in(&self, rows: Range<usize>, weights: &[u64]) -> u64 {
        dispatch!(simd::level(), _ => {
            let mut sum = 0;
            self.for_each_in(rows, |row| sum += weights[row]);
            sum
        })
    }

    #[inline(always)]
    pub(crate) fn for_each(&self, visit: impl FnMut(usize)) {
        visit_bits(self.0.iter().copied().enumerate(), visit);
    }

    /// Visits the rows that `other` lacks.
    pub(crate) fn for_each_outside(&self, other: &Self, visit: impl FnMut(usize)) {
        visit_bits(
            self.0
                .iter()
                .zip(&other.0)
                .map(|(own, other)| own & !other)
                .enumerate(),
            visit,
        );
    }

    /// The rows that are in all of `sets`, and those that are in all but one.
    pub(crate) fn failing_none_or_one<'a>(
        &self,
        sets: impl Iterator<Item = &'a Self>,
    ) -> (Self, Self) {
        let (mut none, mut one) = (self.0.clone(), vec![0; self.0.len()]);
        for set in sets {
            for ((none, one), held) in none.iter_mut().zip(&mut one).zip(&set.0) {
                (*none, *one) = (*none & held, (*one & held) | (*none & !held));
            }
        }
        (Self(none), Self(one))
    }

    /// Writes one item for each row, in lane 0.
    pub(crate) fn list(&self, items: &mut [Item], weights: &[u64]) {
        let mut items = items.iter_mut();
        self.for_each(|row| {
            *items.next().expect("there is an item for each row") = Item {
                row: row as u32,
                response: 0,
                weight: weights[row],
            };
        });
    }

    /// Takes out the rows that are `wanted`, and gives them.
    pub(crate) fn split_off_where(&mut self, wanted: impl Fn(usize) -> bool) -> Self {
        let mut taken = vec![0; self.0.len()];
        self.for_each(|row| taken[row / 64] |= u64::from(wanted(row)) << (row % 64));
        self.0
            .iter_mut()
            .zip(&taken)
            .for_each(|(word, taken)| *word ^= taken);
        Self(taken)
    }

    /// Takes out the rows that go left, and gives them.
    pub(crate) fn split_off_left(
        &mut self,
        column: &RankedColumn,
        test: RankTest,
    ) -> (Self, Neighbours) {
        let mut left = vec![0; self.0.len()];
        let threads = Threads::for_nanoseconds(self.0.len() * 20);
        let parts = self
            .0
            .chunks_mut(PASS_ROWS / 64)
            .zip(left.chunks_mut(PASS_ROWS / 64));
        let parts = threads.map(parts.zip((0..).step_by(PASS_ROWS)), |((rest, left), first)| {
            dispatch!(simd::level(), simd => match &column.ranks {
                Ranks::Narrow(ranks) => sift::<_, u8x32<_>>(simd, &ranks[first..], test, rest, left),
                Ranks::Medium(ranks) => sift::<_, u16x16<_>>(simd, &ranks[first..], test, rest, left),
                Ranks::Wide(ranks) => sift::<_, u32x8<_>>(simd, &ranks[first..], test, rest, left),
            })
        });
        let neighbours = Neighbours {
            below: parts.iter().map(|part| part.below).max().unwrap_or(0),
            above: parts.iter().filter_map(|part| part.above).min(),
            missing_went_right: parts.iter().any(|part| part.missing_went_right),
        };
        (Self(left), neighbours)
    }
}

#[inline(always)]
fn visit_bits(words: impl Iterator<Item = (usize, u64)>, mut visit: impl FnMut(usize)) {
    for (index, mut word) in words {
        while word != 0 {
            visit(index * 64 + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

#[inline(always)]
fn sift<S: Simd, V>(
    simd: S,
    ranks: &[V::Element],
    test: RankTest,
    rest: &mut [u64],
    left: &mut [u64],
) -> Neighbours
where
    V: SimdInt<S, Element: Into<u32> + TryFrom<u32, Error: std::fmt::Debug>>,
{
    let splat = |value: u32| V::splat(simd, value.try_into().expect("a rank fits its column"));
    let (zero, lowered, last) = (splat(0), splat(test.lowered), splat(test.last));
    let (mut below, mut above, mut top) = (zero, !zero, zero);
    for ((ranks, rest), left) in ranks.as_chunks::<64>().0.iter().zip(rest).zip(left) {
        if *rest == 0 {
            continue;
        }
        let mut passing = 0;
        for bit in (0..64).step_by(V::LEN) {
            let keys = V::from_slice(simd, &ranks[bit..][..V::LEN]) - lowered;
            let (held, passes) = (
                V::Mask::from_bitmask(simd, *rest >> bit),
                keys.simd_le(last),
            );
            let own = held.select(keys, zero);
            below = below.max(passes.select(own, zero));
            above = above.min((held & !passes).select(keys, !zero));
            top = top.max(own);
            passing |= passes.to_bitmask() << bit;
        }
        *left = *rest & passing;
        *rest ^= *left;
    }
    let missing = (test.lowered == 1).then(|| (!zero)[0].into());
    Neighbours {
        below: below.reduce_max().into(),
        above: Some(above.reduce_min().into()).filter(|&key| Some(key) != missing),
        missing_went_right: Some(top.reduce_max().into()) == missing,
    }
}
