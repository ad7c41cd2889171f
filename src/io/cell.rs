//! What one cell holds.

use super::source::{fault, quoted};
use crate::{Error, Result};

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// As in `12.5`.
    Point,
    /// As in `12,5`.
    Comma,
}

/// The cell without the spaces around it, no-break spaces and padding NULs included.
pub(super) fn trim(cell: &[u8]) -> &[u8] {
    match cell {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => match str::from_utf8(cell) {
            Ok(text) => text
                .trim_matches(|c: char| c.is_whitespace() || c == '\0')
                .as_bytes(),
            Err(_) => cell.trim_ascii(),
        },
    }
}

/// The finite number in a trimmed cell, and its decimal mark if it has one.
pub(super) fn number(cell: &[u8]) -> Option<(f64, Option<Decimal>)> {
    if let Some(value) = plain_number(cell) {
        return Some((value, cell.contains(&b'.').then_some(Decimal::Point)));
    }
    if let Some(magnitude) = cell.strip_prefix("\u{2212}".as_bytes()) {
        let unsigned = magnitude.first().is_some_and(u8::is_ascii_digit);
        let (value, mark) = unsigned.then(|| number(magnitude))??;
        return Some((-value, mark));
    }
    let comma = cell.iter().position(|&byte| byte == b',')?;
    let (mut short, mut long) = ([0; 32], Vec::new());
    let pointed = short.get_mut(..cell.len()).unwrap_or_else(|| {
        long.resize(cell.len(), 0);
        &mut long
    });
    pointed.copy_from_slice(cell);
    pointed[comma] = b'.';
    Some((plain_number(pointed)?, Some(Decimal::Comma)))
}

fn plain_number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell)
        .ok()
        .filter(|v: &f64| v.is_finite())
}

/// Whether a cell that is no number was meant as one, like `1,234.5`, `$5`, `12%` or `(3)`.
pub(super) fn is_formatted_number(text: &str) -> bool {
    let inner = text.trim_matches(|c| "+-\u{2212}()%$€£¥ \u{a0}".contains(c));
    let is_part = |c: char| c.is_numeric() || ".,' \u{a0}\u{202f}".contains(c);
    inner.chars().any(char::is_numeric) && inner.chars().all(is_part)
}

/// Whether the comma in a number such as `1,234` could separate thousands.
fn could_be_thousands(cell: &[u8]) -> bool {
    let digits = cell.iter().position(u8::is_ascii_digit).unwrap_or(0);
    matches!(
        cell[digits..],
        [b'1'..=b'9', ref more @ .., b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if more.len() < 3
    )
}

/// The cells that stand for a missing value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Markers {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl Markers {
    pub(super) fn new(words: Vec<String>) -> Self {
        let numbers = words.iter().filter_map(|word| number(word.as_bytes()));
        let numbers = numbers.map(|(value, _)| value).collect();
        Self { words, numbers }
    }

    pub(super) fn words(&self) -> &[String] {
        &self.words
    }

    pub(super) fn contains(&self, cell: &[u8]) -> bool {
        cell.is_empty() || self.words.iter().any(|word| word.as_bytes() == cell)
    }

    #[inline]
    fn replace(&self, value: f64) -> f64 {
        if self.numbers.iter().any(|marker| marker.eq(&value)) {
            f64::NAN
        } else {
            value
        }
    }
}

impl Default for Markers {
    fn default() -> Self {
        Self::new(["NA", "NaN", "nan", "?"].map(String::from).into())
    }
}

/// Reads numbers, and holds a whole file to one decimal mark.
pub(super) struct Numbers<'a> {
    pub(super) missing: &'a Markers,
    mark: Option<Decimal>,
    /// The line that set the mark, unless the caller did.
    mark_line: Option<u64>,
    /// Whether something has shown that commas do not separate thousands.
    commas_are_decimal: bool,
    /// The error to give if nothing does.
    doubt: Option<Error>,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(missing: &'a Markers, mark: Option<Decimal>, delimiter: Option<u8>) -> Self {
        Self {
            missing,
            mark,
            mark_line: None,
            // Spreadsheets turn to semicolons because the comma is their decimal mark.
            commas_are_decimal: mark.is_some() || delimiter == Some(b';'),
            doubt: None,
        }
    }

    /// The decimal mark with which a number means just what it says, if there is one.
    pub(super) fn plain_mark(&self) -> Option<Decimal> {
        let mark = self.mark.unwrap_or(Decimal::Point);
        let is_settled = mark == Decimal::Point || self.commas_are_decimal;
        (is_settled && self.missing.numbers.is_empty()).then_some(mark)
    }

    /// The value of an untrimmed cell, if it is a number that needs no checks.
    #[inline]
    pub(super) fn read_plain(&self, cell: &[u8]) -> Option<f64> {
        let value = match *cell {
            [digit @ b'0'..=b'9'] => f64::from(digit - b'0'),
            _ if self.mark == Some(Decimal::Point) || !cell.iter().any(|b| b.eq(&b'.')) => {
                plain_number(cell)?
            }
            _ => return None,
        };
        Some(self.missing.replace(value))
    }

    /// The value of a trimmed cell, if it is a number.
    pub(super) fn read(&mut self, cell: &[u8], line: u64, column: &str) -> Result<Option<f64>> {
        let Some((value, mark)) = number(cell) else {
            return Ok(None);
        };
        if mark.is_some() && self.mark.is_none() {
            (self.mark, self.mark_line) = (mark, Some(line));
        }
        if mark.is_some() && mark != self.mark {
            let (own, other) = match mark {
                Some(Decimal::Comma) => ("comma", "point"),
                _ => ("point", "comma"),
            };
            let origin = match self.mark_line {
                Some(line) => format!("line {line} has a decimal {other}"),
                None => format!("`decimal` is set to the {other}"),
            };
            let cause = format!(
                "{} has a {own}, but {origin}: use one decimal mark, and no thousands separators",
                quoted(cell)
            );
            return Err(fault(line, Some(column), cause));
        }
        if mark == Some(Decimal::Comma) && !self.commas_are_decimal {
            self.commas_are_decimal = !could_be_thousands(cell);
            self.doubt.get_or_insert_with(|| {
                let cause = format!(
                    "the comma in {} may mark decimals or thousands: \
                     set `decimal`, or remove the thousands separators",
                    quoted(cell)
                );
                fault(line, Some(column), cause)
            });
        }
        Ok(Some(self.missing.replace(value)))
    }

    pub(super) fn finish(self) -> Result<()> {
        match self.doubt {
            Some(doubt) if !self.commas_are_decimal => Err(doubt),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_plain_path_agrees_with_the_standard_library() {
        let (markers, mut random) = (Markers::default(), crate::data::seeded(1));
        let numbers = Numbers::new(&markers, Some(Decimal::Point), None);
        for _ in 0..50_000 {
            let alphabet = b"00112345678999.-+e";
            let cell: String = (0..random.gen_range(0..8))
                .map(|_| char::from(alphabet[random.gen_range(0..alphabet.len())]))
                .collect();
            let expected = cell.parse().ok().filter(|value: &f64| value.is_finite());
            assert_eq!(numbers.read_plain(cell.as_bytes()), expected, "{cell}");
        }
    }
}
