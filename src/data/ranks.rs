//! Columns as dense ranks, which every tree of an ensemble shares.

use super::{Rows, small_numbers};
use crate::Result;
use crate::memory::zeros;
use crate::parallel::Threads;

/// A rank for each row, in the narrowest type that holds them all, padded to a multiple of 64 rows.
#[derive(Debug)]
pub(crate) enum Ranks {
    Narrow(Vec<u8>),
    Medium(Vec<u16>),
    Wide(Vec<u32>),
}

/// Evaluates `$body` with `$ranks` bound to a column's ranks, of whichever width.
macro_rules! with_ranks {
    ($column:expr, $ranks:ident => $body:expr) => {
        match &$column.ranks {
            $crate::data::Ranks::Narrow($ranks) => $body,
            $crate::data::Ranks::Medium($ranks) => $body,
            $crate::data::Ranks::Wide($ranks) => $body,
        }
    };
}
pub(crate) use with_ranks;

/// A rank of any width.
pub(crate) trait Rank: Copy {
    fn widen(self) -> u32;
}

impl<R: Copy + Into<u32>> Rank for R {
    #[inline(always)]
    fn widen(self) -> u32 {
        self.into()
    }
}

/// One column: its distinct values, and each row's position among them.
#[derive(Debug)]
pub(crate) struct RankedColumn {
    /// Rising. If any cell is missing, NaN comes first.
    pub(crate) values: Vec<f64>,
    pub(crate) ranks: Ranks,
}

impl RankedColumn {
    fn new(cells: &[f64], ranks: &mut [u32]) -> Self {
        let keys = rank_few(cells, ranks).unwrap_or_else(|| rank_many(cells, ranks));
        Self {
            ranks: match keys.len() {
                0..=0x100 => Ranks::Narrow(ranks.iter().map(|&rank| rank as u8).collect()),
                0x101..=0x1_0000 => Ranks::Medium(ranks.iter().map(|&rank| rank as u16).collect()),
                _ => Ranks::Wide(ranks.to_vec()),
            },
            values: keys.into_iter().map(value_of).collect(),
        }
    }

    /// Whether rank 0 stands for a missing value.
    pub(crate) fn has_missing(&self) -> bool {
        self.values[0].is_nan()
    }
}

/// Checks the cells, which may be missing, and ranks every column. Row `i` of `rows` becomes row
/// `positions[i]` of the result.
pub(crate) fn rank_columns(rows: &Rows<'_>, positions: &[u32]) -> Result<Vec<RankedColumn>> {
    /// Columns copied at a time, so that a row-major matrix is read in whole cache lines.
    const GROUP: usize = 8;
    let ranked = small_numbers::rank(rows, positions)?;
    let rest: Vec<usize> = (0..ranked.len())
        .filter(|&it| ranked[it].is_none())
        .collect();
    let height = rows.nrows();
    let threads = Threads::for_nanoseconds(height * rest.len() * 10);
    let groups = rest.len().div_ceil(GROUP).next_multiple_of(threads.count());
    let step = rest.len().div_ceil(groups.max(1));
    let rank_group = |(cells, ranks): &mut (Vec<f64>, Vec<u32>), group: &[usize]| {
        let cells = &mut cells[..height * group.len()];
        rows.scatter_columns(group, positions, cells);
        let columns = cells.chunks_exact(height);
        columns
            .map(|cells| RankedColumn::new(cells, ranks))
            .collect::<Vec<_>>()
    };
    let scratch = || (zeros(height * step), zeros(height.next_multiple_of(64)));
    let groups = threads.map_with(rest.chunks(step.max(1)), scratch, rank_group);
    let mut rest = groups.into_iter().flatten();
    Ok(ranked
        .into_iter()
        .filter_map(|column| column.or_else(|| rest.next()))
        .collect())
}

/// An integer that sorts as the value does. NaN is 0, and both zeros are one key.
#[inline]
fn key_of(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    let key = bits ^ (((bits as i64 >> 63) as u64) | 1 << 63);
    if value.is_nan() { 0 } else { key }
}

fn value_of(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key ^ 1 << 63 } else { !key })
}

/// Ranks by hashing, and gives the sorted distinct keys; gives up if there are many.
fn rank_few(cells: &[f64], ranks: &mut [u32]) -> Option<Vec<u64>> {
    /// The key of a NaN, which `key_of` never gives.
    const VACANT: u64 = u64::MAX;
    let most = (cells.len() / 4).clamp(2, 1 << 13);
    let size = (4 * most).next_power_of_two();
    let shift = u64::BITS - size.ilog2();
    let mut slots = vec![VACANT; size];
    let (ranks, mut distinct) = (&mut ranks[..cells.len()], Vec::new());
    for (rank, &cell) in ranks.iter_mut().zip(cells) {
        let key = key_of(cell);
        let mut slot = ((key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize;
        while slots[slot] != key {
            if slots[slot] != VACANT {
                slot = (slot + 1) & (size - 1);
            } else if distinct.len() < most {
                slots[slot] = key;
                distinct.push((key, slot));
            } else {
                return None;
            }
        }
        *rank = slot as u32;
    }
    distinct.sort_unstable();
    for (rank, &(_, slot)) in distinct.iter().enumerate() {
        slots[slot] = rank as u64;
    }
    ranks
        .iter_mut()
        .for_each(|rank| *rank = slots[*rank as usize] as u32);
    Some(distinct.into_iter().map(|(key, _)| key).collect())
}

/// Ranks by sorting, and gives the sorted distinct keys.
fn rank_many(cells: &[f64], ranks: &mut [u32]) -> Vec<u64> {
    // Plain integers sort fastest, so each row rides in the low bits of its key. Keys that differ
    // only in those bits are put in order afterwards.
    let row_bits = cells.len().next_power_of_two() as u64 - 1;
    let row_of = |packed: u64| (packed & row_bits) as usize;
    let pack = |(row, &cell): (usize, &f64)| key_of(cell) & !row_bits | row as u64;
    let mut packed: Vec<u64> = cells.iter().enumerate().map(pack).collect();
    packed.sort_unstable();
    let mut keys = Vec::with_capacity(cells.len());
    for run in packed.chunk_by_mut(|a, b| a ^ b <= row_bits) {
        if run.len() > 1 {
            run.sort_unstable_by_key(|&packed| key_of(cells[row_of(packed)]));
        }
        for &packed in &*run {
            let key = key_of(cells[row_of(packed)]);
            if keys.last() != Some(&key) {
                keys.push(key);
            }
            ranks[row_of(packed)] = keys.len() as u32 - 1;
        }
    }
    keys.shrink_to_fit();
    keys
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::Rng;

    use super::*;
    use crate::data::seeded;
    use crate::simd::on_every_level;

    #[test]
    fn ranks_point_at_the_sorted_distinct_values() {
        let mut random = seeded(1);
        let odd = [f64::NAN, -0.0, 0.0, f64::MIN, f64::MAX, 5e-324, -5e-324];
        let height = 70_000;
        let cells = Array2::from_shape_fn((height, 10), |(row, column)| match column {
            0 => odd[random.gen_range(0..odd.len())],
            1 => random.gen_range(-300..300) as f64,
            2 => 1.0 + f64::EPSILON * random.gen_range(0..40_000) as f64,
            3 if random.gen_bool(0.01) => odd[random.gen_range(0..odd.len())],
            5 => [-0.0, 1.0][random.gen_range(0..2)],
            6 => f64::from(random.r#gen::<i16>()),
            7..=9 if row == 50_000 => [f64::NAN, 0.5, 65_536.0][column - 7],
            7..=9 => random.gen_range(0..9).into(),
            _ => random.gen_range(-1.0..1.0),
        });
        let positions: Vec<u32> = (0..height as u32).rev().collect();
        on_every_level(|| check(&cells, &positions));
    }

    fn check(cells: &Array2<f64>, positions: &[u32]) {
        let columns = rank_columns(&Rows::new(cells.view()), positions).unwrap();
        assert_eq!(columns.len(), cells.ncols());
        for (column, cells) in columns.iter().zip(cells.columns()) {
            let present = &column.values[usize::from(column.has_missing())..];
            assert!(present.is_sorted_by(|a, b| a < b));
            for (cell, &position) in cells.iter().zip(positions) {
                let rank = with_ranks!(column, ranks => ranks[position as usize].widen());
                let value = column.values[rank as usize];
                assert!(value == *cell || (value.is_nan() && cell.is_nan()));
            }
        }
    }
}
