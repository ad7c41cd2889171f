//! The fast way through regular text, a piece on each thread.
//!
//! It gives up at anything unusual, and leaves the reading and the messages to the general way.

use linfa::Float;
use rustc_hash::FxHashMap;

use super::cell::{Decimal, Markers, number, trim};
use super::header::Head;
use super::plan::Plan;
use crate::data::{from_f64, to_f64};
use crate::memory::zeros;
use crate::parallel::Threads;

const PIECE_BYTES: usize = 1 << 18;
/// Whole numbers of this many digits are exact in an `f64`.
const EXACT_DIGITS: usize = 15;

/// What becomes of a cell.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Unread,
    /// It must be empty.
    Gap,
    Number,
    /// It becomes a [`Word`] of this feature or, if there is none, of the target.
    Word {
        feature: Option<usize>,
        is_number: bool,
    },
}

/// One spelling of a column within a piece. Only its first use is read the general way.
pub(super) struct Word<'a> {
    /// `None` for the target.
    pub(super) feature: Option<usize>,
    pub(super) cell: &'a [u8],
    /// Its first row within the piece.
    pub(super) row: usize,
    pub(super) uses: usize,
}

/// What some lines hold beside their features. A word stands as its position in `words`.
#[derive(Default)]
pub(super) struct Piece<'a> {
    pub(super) rows: usize,
    pub(super) words: Vec<Word<'a>>,
    pub(super) targets: Vec<f64>,
    pub(super) weights: Vec<f32>,
    pub(super) text: Vec<Vec<String>>,
}

/// How the lines of one table are read.
pub(super) struct Bulk<'a> {
    plan: &'a Plan,
    head: &'a Head,
    missing: &'a Markers,
    mark: Decimal,
    delimiter: u8,
    /// The cell of each feature.
    features: Vec<usize>,
    roles: Vec<Role>,
    /// The cells that are cut out before they are read: all but plain numbers, and the last.
    stops: Vec<usize>,
}

impl<'a> Bulk<'a> {
    /// `None` unless every column's kind is known.
    pub(super) fn new(
        plan: &'a Plan,
        head: &'a Head,
        missing: &'a Markers,
        (mark, delimiter): (Decimal, u8),
    ) -> Option<Self> {
        if head.has_trailing_separator || !b",;\t| ".contains(&delimiter) {
            return None;
        }
        let mut roles = vec![Role::Unread; head.offset + head.names.len()];
        plan.unnamed.iter().for_each(|&gap| roles[gap] = Role::Gap);
        let features = plan
            .features
            .iter()
            .enumerate()
            .map(|(index, field)| (Some(index), field));
        for (feature, field) in features.chain(plan.target.iter().map(|field| (None, field))) {
            roles[field.position] = match field.is_numeric()? {
                true if feature.is_some() => Role::Number,
                is_number => Role::Word { feature, is_number },
            };
        }
        plan.weights
            .iter()
            .for_each(|field| roles[field.position] = Role::Number);
        let is_stop = |&cell: &usize| roles[cell] != Role::Number || mark == Decimal::Comma;
        let mut stops: Vec<_> = (0..roles.len()).filter(is_stop).collect();
        stops.extend(plan.text.iter().map(|text| text.1).chain([roles.len() - 1]));
        stops.sort_unstable();
        stops.dedup();
        let features = plan.features.iter().map(|field| field.position).collect();
        Some(Self {
            plan,
            head,
            missing,
            mark,
            delimiter,
            features,
            roles,
            stops,
        })
    }

    /// The features of `text`, after room for `head` rows of them, and all else piece by piece.
    pub(super) fn read<'t, F: Float>(
        &self,
        text: &'t [u8],
        head: usize,
        cell_limit: u64,
    ) -> Option<(Vec<F>, Vec<Piece<'t>>)> {
        let last_line = text.rsplit(|&byte| byte == b'\n').next()?;
        if last_line
            .windows(5)
            .any(|word| word.eq_ignore_ascii_case(b"total"))
        {
            return None;
        }
        let threads = Threads::for_nanoseconds(text.len());
        let pieces = threads.map(pieces(text), |piece| {
            let feeds = |run: &[u8]| run.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
            let lines: usize = piece.chunks(128).map(|run| usize::from(feeds(run))).sum();
            (piece, lines + usize::from(!piece.ends_with(b"\n")))
        });
        let (rows, width) = (
            pieces.iter().map(|(_, lines)| lines).sum::<usize>(),
            self.features.len(),
        );
        let count = (head + rows).checked_mul(width + self.plan.text.len())?;
        if count as u64 > cell_limit || rows.checked_mul(self.roles.len())? > text.len() + 1 {
            return None;
        }
        let mut cells = zeros((head + rows) * width);
        let mut free = &mut cells[head * width..];
        let jobs = pieces
            .into_iter()
            .map(|(piece, lines)| (piece, free.split_off_mut(..lines * width)));
        let pieces = threads.map(jobs, |(piece, cells)| self.read_piece(piece, cells?));
        Some((cells, pieces.into_iter().collect::<Option<_>>()?))
    }

    fn read_piece<'t, F: Float>(
        &self,
        mut text: &'t [u8],
        features: &mut [F],
    ) -> Option<Piece<'t>> {
        let mut piece = Piece {
            text: vec![Vec::new(); self.plan.text.len()],
            ..Piece::default()
        };
        let (mut values, mut cells) = (
            vec![f64::NAN; self.roles.len()],
            vec![&text[..0]; self.roles.len()],
        );
        let mut known = FxHashMap::default();
        for row in features.chunks_mut(self.features.len()) {
            let mut position = 0;
            for &stop in &self.stops {
                text = self.read_numbers(text, &mut values[position..stop])?;
                (cells[stop], text) = self.cut(text, stop + 1 == self.roles.len())?;
                values[stop] = self.value((stop, cells[stop]), &mut known, &mut piece)?;
                position = stop + 1;
            }
            let mut is_too_large = false;
            for (cell, &position) in row.iter_mut().zip(&self.features) {
                *cell = from_f64(values[position]);
                is_too_large |= cell.is_infinite();
            }
            if is_too_large || values.iter().all(|value| value.is_nan()) {
                return None;
            }
            if let Some(field) = &self.plan.target {
                piece
                    .targets
                    .push(Some(values[field.position]).filter(|it| !it.is_nan())?);
            }
            if let Some(field) = &self.plan.weights {
                let weight = values[field.position] as f32;
                piece
                    .weights
                    .push(Some(weight).filter(|it| (0.0..=f32::MAX).contains(it))?);
            }
            for (column, &(_, position)) in piece.text.iter_mut().zip(&self.plan.text) {
                column.push(str::from_utf8(cells[position]).ok()?.to_owned());
            }
            piece.rows += 1;
        }
        Some(piece)
    }

    /// Fills `values` from the next cells, none of which ends its line, and gives the text after them.
    #[inline]
    fn read_numbers<'t>(&self, mut text: &'t [u8], values: &mut [f64]) -> Option<&'t [u8]> {
        for value in values {
            (*value, text) = match text {
                [digit @ b'0'..=b'9', next, rest @ ..] if *next == self.delimiter => {
                    (f64::from(digit - b'0'), rest)
                }
                _ => match leading_number(text) {
                    Some((value, [next, rest @ ..])) if *next == self.delimiter => (value, rest),
                    _ => {
                        let (cell, rest) = self.cut(text, false)?;
                        (self.number(cell)?, rest)
                    }
                },
            };
        }
        Some(text)
    }

    /// The next cell, trimmed and unquoted, and the text after its delimiter or line end.
    fn cut<'t>(&self, text: &'t [u8], is_last: bool) -> Option<(&'t [u8], &'t [u8])> {
        let until = |text: &'t [u8], stop: u8| {
            let end = text.iter().position(|&byte| byte == stop || byte == b'\n');
            text.split_at(end.unwrap_or(text.len()))
        };
        let (cell, rest) = match text {
            [b'"', inside @ ..] => {
                let (cell, rest) = until(inside, b'"');
                (cell, rest.strip_prefix(b"\"")?)
            }
            _ => until(text, self.delimiter),
        };
        let rest = match rest {
            [next, rest @ ..] if !is_last && *next == self.delimiter => rest,
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | rest @ [] if is_last => rest,
            _ => return None,
        };
        Some((trim(cell), rest))
    }

    fn number(&self, cell: &[u8]) -> Option<f64> {
        match number(cell) {
            Some((value, mark)) => mark.is_none_or(|mark| mark == self.mark).then_some(value),
            None => self.missing.contains(cell).then_some(f64::NAN),
        }
    }

    /// What a cell stands as: NaN if it is missing or is not read.
    fn value<'t>(
        &self,
        (position, cell): (usize, &'t [u8]),
        known: &mut FxHashMap<(usize, &'t [u8]), usize>,
        piece: &mut Piece<'t>,
    ) -> Option<f64> {
        let repeats_header = || {
            self.head
                .header
                .as_ref()
                .is_some_and(|it| it.cell(position) == cell)
        };
        let (feature, is_number) = match self.roles[position] {
            Role::Number => return self.number(cell),
            Role::Unread => return (cell.is_empty() || !repeats_header()).then_some(f64::NAN),
            Role::Gap => return cell.is_empty().then_some(f64::NAN),
            Role::Word { feature, is_number } => (feature, is_number),
        };
        if let Some(&word) = known.get(&(position, cell)) {
            piece.words[word].uses += 1;
            return Some(word as f64);
        }
        if self.missing.contains(cell) {
            return Some(f64::NAN);
        }
        if (is_number && self.number(cell).is_none()) || (!is_number && repeats_header()) {
            return None;
        }
        known.insert((position, cell), piece.words.len());
        piece.words.push(Word {
            feature,
            cell,
            row: piece.rows,
            uses: 1,
        });
        Some((piece.words.len() - 1) as f64)
    }
}

/// Replaces the words in these `columns` of a piece's rows by what they mean.
pub(super) fn translate<F: Float>(
    rows: &mut [F],
    width: usize,
    columns: &[usize],
    meanings: &[f64],
) {
    for row in rows.chunks_exact_mut(width) {
        for &column in columns {
            if !row[column].is_nan() {
                row[column] = from_f64(meanings[to_f64(row[column]) as usize]);
            }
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
