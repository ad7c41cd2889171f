//! Numeric targets that are one number but may be two classes, such as `007` and `7`.

use std::collections::HashMap;

use super::source::quoted;

/// More distinct values than this are amounts, and are not watched.
const MOST_CLASSES: usize = 1 << 16;

/// How each value of a column was first written.
#[derive(Default)]
pub(super) struct Spellings {
    first: HashMap<u64, Vec<u8>>,
    /// The first line that writes a value another way, and what to tell the user.
    pub(super) clash: Option<(u64, String)>,
}

impl Spellings {
    pub(super) fn note(&mut self, value: f64, cell: &[u8], line: u64) {
        if self.clash.is_some() || self.first.len() > MOST_CLASSES {
            return;
        }
        let first = self.first.entry(value.to_bits());
        let first = first.or_insert_with(|| cell.to_vec());
        if without_ornament(first) != without_ornament(cell) {
            let cause = format!(
                "{} and {} are one number: spell them alike, \
                 or list the column as `categorical` to keep both classes",
                quoted(first),
                quoted(cell)
            );
            self.clash = Some((line, cause));
        }
    }
}

/// `+3.00` as `3`.
fn without_ornament(cell: &[u8]) -> &[u8] {
    let cell = cell.strip_prefix(b"+").unwrap_or(cell);
    match cell.iter().rposition(|&byte| byte != b'0') {
        Some(mark) if b".,".contains(&cell[mark]) => &cell[..mark],
        _ => cell,
    }
}
