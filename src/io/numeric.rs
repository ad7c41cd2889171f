//! The fast way through text that is nothing but plain numbers, a piece on each thread.
//!
//! It gives up at anything else, and leaves the reading and the messages to the general way.

use linfa::Float;

use crate::data::from_f64;
use crate::parallel::Threads;

const PIECE_BYTES: usize = 1 << 18;
/// Whole numbers of this many digits are exact in an `f64`.
const EXACT_DIGITS: usize = 15;

/// Which cell of a line goes where.
pub(super) struct NumericRows {
    pub(super) delimiter: u8,
    pub(super) width: usize,
    pub(super) features: Vec<usize>,
    pub(super) target: Option<usize>,
}

impl NumericRows {
    /// The features and targets of `text`, after room for `head` rows of features. Empty cells are
    /// missing. There is one target for each line, and it is zero if the rows have none.
    pub(super) fn read<F: Float>(
        &self,
        text: &[u8],
        head: usize,
        cell_limit: u64,
    ) -> Option<(Vec<F>, Vec<f64>)> {
        let threads = Threads::for_nanoseconds(text.len());
        let pieces = threads.map(pieces(text), |piece| {
            let feeds = |run: &[u8]| run.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
            let lines: usize = piece.chunks(128).map(|run| usize::from(feeds(run))).sum();
            (piece, lines + usize::from(!piece.ends_with(b"\n")))
        });
        let rows: usize = pieces.iter().map(|(_, lines)| lines).sum();
        let count = (head + rows).checked_mul(self.features.len())?;
        if count as u64 > cell_limit || rows.checked_mul(self.width)? > text.len() + 1 {
            return None;
        }
        let (mut cells, mut targets) = (vec![F::zero(); count], vec![0.0; rows]);
        let mut free = (&mut cells[head * self.features.len()..], &mut targets[..]);
        let mut jobs = Vec::new();
        for (piece, lines) in pieces {
            let cells = free.0.split_off_mut(..lines * self.features.len())?;
            jobs.push((piece, cells, free.1.split_off_mut(..lines)?));
        }
        let done = threads.map(jobs, |(piece, cells, targets)| {
            self.fill(piece, cells, targets)
        });
        done.iter().all(Option::is_some).then_some((cells, targets))
    }

    fn fill<F: Float>(&self, mut text: &[u8], cells: &mut [F], targets: &mut [f64]) -> Option<()> {
        let mut values = vec![0.0; self.width];
        for (row, target) in cells.chunks_mut(self.features.len()).zip(targets) {
            text = self.read_line(text, &mut values)?;
            let mut is_too_large = false;
            for (cell, &position) in row.iter_mut().zip(&self.features) {
                *cell = from_f64(values[position]);
                is_too_large |= cell.is_infinite();
            }
            *target = self.target.map_or(0.0, |position| values[position]);
            if is_too_large || target.is_nan() || values.iter().all(|value| value.is_nan()) {
                return None;
            }
        }
        Some(())
    }

    /// Fills `values` from the first line, and returns the text after it.
    fn read_line<'a>(&self, mut text: &'a [u8], values: &mut [f64]) -> Option<&'a [u8]> {
        let (last, others) = values.split_last_mut()?;
        for value in others {
            (*value, text) = match text {
                [digit @ b'0'..=b'9', next, rest @ ..] if *next == self.delimiter => {
                    (f64::from(digit - b'0'), rest)
                }
                _ => {
                    let (value, rest) = leading_number(text)?;
                    (value, rest.strip_prefix(&[self.delimiter])?)
                }
            };
        }
        (*last, text) = leading_number(text)?;
        match text {
            [] => Some(text),
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
            _ => None,
        }
    }
}

/// The number at the start of `text`, or NaN if there is none, and what follows it.
#[inline]
fn leading_number(text: &[u8]) -> Option<(f64, &[u8])> {
    let (mut whole, mut digits) = (0_i64, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(digits).filter(|_| digits < EXACT_DIGITS) {
        (whole, digits) = (10 * whole + i64::from(digit - b'0'), digits + 1);
    }
    if let Some(b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E') = text.get(digits) {
        let (value, length): (f64, _) = fast_float2::parse_partial(text).ok()?;
        return value.is_finite().then(|| (value, &text[length..]));
    }
    let value = if digits > 0 { whole as f64 } else { f64::NAN };
    Some((value, &text[digits..]))
}

/// Runs of whole lines.
fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let feed = text
            .iter()
            .skip(PIECE_BYTES)
            .position(|&byte| byte == b'\n');
        let length = feed.map_or(text.len(), |feed| PIECE_BYTES + feed + 1);
        text.split_off(..length).filter(|piece| !piece.is_empty())
    })
}
