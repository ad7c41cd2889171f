//! Columns of small whole numbers, such as indicators and counts, which are ranked by table.

use super::{Missing, RankedColumn, Ranks, Rows};
use crate::Result;
use crate::parallel::Threads;
use crate::simd::{self, dispatch};

/// Columns that hold anything else this early are not tried.
const SAMPLE_ROWS: usize = 16;
/// The cells that one task reads.
const TASK_CELLS: usize = 1 << 17;

/// Some rows of the columns that are tried.
struct Stripe {
    /// Column after column.
    numbers: Vec<i16>,
    /// Each column's least and greatest number, or `None` if it has another kind of cell.
    extents: Vec<Option<(i16, i16)>>,
}

/// Checks the cells, and ranks the columns that hold only small whole numbers. Row `i` of `rows`
/// becomes row `positions[i]`.
pub(super) fn rank(rows: &Rows<'_>, positions: &[u32]) -> Result<Vec<Option<RankedColumn>>> {
    let (height, width) = (rows.nrows(), rows.ncols());
    let mut buffer = Vec::new();
    let sample = rows.block(0..height.min(SAMPLE_ROWS), Missing::Allowed, &mut buffer)?;
    let tried: Vec<usize> = (0..width)
        .filter(|&column| {
            sample
                .rows()
                .all(|row| f64::from(wrapped(row[column])) == row[column])
        })
        .collect();

    let threads = Threads::for_nanoseconds(height * (width / 4 + tried.len()));
    let step = (TASK_CELLS / width).clamp(64, 4096);
    let read = |buffer: &mut Vec<f64>, start: usize| {
        Stripe::read(rows, start..height.min(start + step), &tried, buffer)
    };
    let stripes = threads.map_with((0..height).step_by(step), Vec::new, read);
    let stripes = stripes.into_iter().collect::<Result<Vec<_>>>()?;

    let mut columns: Vec<_> = (0..width).map(|_| None).collect();
    let ranked = threads.map(0..tried.len(), |index| {
        rank_column(&stripes, index, positions)
    });
    for (&column, ranked) in tried.iter().zip(ranked) {
        columns[column] = ranked;
    }
    Ok(columns)
}

/// The cell itself if it is a small whole number, and else some other number. Unlike a cast, it
/// takes no clamping.
#[inline(always)]
fn wrapped(cell: f64) -> i16 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (cell + ROUNDER).to_bits() as i16
}

impl Stripe {
    fn read(
        rows: &Rows<'_>,
        range: std::ops::Range<usize>,
        tried: &[usize],
        buffer: &mut Vec<f64>,
    ) -> Result<Self> {
        let (height, width) = (range.len(), rows.ncols());
        let mut numbers = vec![0; height * tried.len()];
        let mut is_other = vec![false; width];
        let (step, mut tile) = ((4096 / width).max(16), Vec::new());
        for first in (0..height).step_by(step) {
            let part = range.start + first..range.end.min(range.start + first + step);
            let block = rows.block(part, Missing::Allowed, buffer)?;
            if tried.is_empty() {
                continue;
            }
            tile.resize(block.cells().len(), 0);
            let inexact = dispatch!(simd::level(), _ => {
                let mut gaps = 0;
                for (number, &cell) in tile.iter_mut().zip(block.cells()) {
                    *number = wrapped(cell);
                    gaps |= (cell - f64::from(*number)).to_bits() << 1;
                }
                gaps != 0
            });
            for (&column, numbers) in tried.iter().zip(numbers.chunks_exact_mut(height)) {
                let numbers = &mut numbers[first..][..block.nrows()];
                for (row, number) in numbers.iter_mut().enumerate() {
                    *number = tile[row * width + column];
                }
                let differs = |(row, &number)| block.row(row)[column] != f64::from(number);
                is_other[column] |= inexact && numbers.iter().enumerate().any(differs);
            }
        }
        let extent = |(&column, numbers): (&usize, &[i16])| {
            let widen = |(low, high): (i16, i16), &next: &i16| (low.min(next), high.max(next));
            (!is_other[column]).then(|| numbers.iter().fold((i16::MAX, i16::MIN), widen))
        };
        let extents = tried
            .iter()
            .zip(numbers.chunks_exact(height))
            .map(extent)
            .collect();
        Ok(Self { numbers, extents })
    }

    fn column(&self, index: usize) -> &[i16] {
        let height = self.numbers.len() / self.extents.len();
        &self.numbers[index * height..][..height]
    }
}

fn rank_column(stripes: &[Stripe], index: usize, positions: &[u32]) -> Option<RankedColumn> {
    let (mut low, mut high) = (i16::MAX, i16::MIN);
    for stripe in stripes {
        let extent = stripe.extents[index]?;
        (low, high) = (low.min(extent.0), high.max(extent.1));
    }
    let slot = |number: i16| usize::from(number.wrapping_sub(low) as u16);
    if slot(high) > 8 * positions.len() {
        return None;
    }
    // Both ends are present, so indicators need no search.
    let mut table = vec![u16::from(slot(high) < 2); slot(high) + 1];
    for stripe in stripes.iter().filter(|_| slot(high) >= 2) {
        for &number in stripe.column(index) {
            table[slot(number)] = 1;
        }
    }
    let mut values = Vec::new();
    for (entry, number) in table.iter_mut().zip(low..=high) {
        if std::mem::replace(entry, values.len() as u16) == 1 {
            values.push(f64::from(number));
        }
    }
    let columns = stripes.iter().map(|stripe| stripe.column(index));
    let ranks = match u8::try_from(values.len() - 1) {
        Ok(_) => Ranks::Narrow(placed(columns, positions, |it| table[slot(it)] as u8)),
        Err(_) => Ranks::Medium(placed(columns, positions, |it| table[slot(it)])),
    };
    Some(RankedColumn { values, ranks })
}

/// The rank of each number, at its row's position.
fn placed<'a, R: Clone + Default>(
    parts: impl Iterator<Item = &'a [i16]>,
    mut positions: &[u32],
    rank_of: impl Fn(i16) -> R,
) -> Vec<R> {
    let mut ranks = vec![R::default(); positions.len().next_multiple_of(64)];
    for numbers in parts {
        for (&number, &position) in numbers.iter().zip(positions) {
            ranks[position as usize] = rank_of(number);
        }
        positions = &positions[numbers.len()..];
    }
    ranks
}
