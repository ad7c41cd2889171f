//! One column's values as they are read: numbers, or the codes of levels.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::cell::{Numbers, is_formatted_number, number, trim};
use super::limits::check_limit;
use super::source::{fault, quoted};
use crate::{Error, Result};

/// Fewer levels than this are a category, however few the rows.
const IDENTIFIER_LEVELS: usize = 50;

pub(super) struct Field {
    pub(super) name: String,
    /// Its cell in each row.
    pub(super) position: usize,
    kind: Kind,
    /// Whether the caller said that it is categorical, so that every spelling is a level.
    is_declared: bool,
    /// Whether its kind comes from an earlier file.
    is_inherited: bool,
    /// The line of its first value.
    first_line: u64,
}

enum Kind {
    Unknown,
    Numbers,
    Levels(Box<Levels>),
}

/// Levels, coded in order of arrival.
#[derive(Default)]
struct Levels {
    names: Vec<String>,
    codes: HashMap<Vec<u8>, u32>,
    by_plain_form: HashMap<String, u32>,
    cells: usize,
}

impl Levels {
    fn add(&mut self, name: &str) -> u32 {
        let code = self.names.len() as u32;
        self.names.push(name.to_owned());
        self.codes.insert(name.into(), code);
        self.by_plain_form.insert(plain_form(name), code);
        code
    }
}

/// What is left of a level without the slips of typing it.
fn plain_form(name: &str) -> String {
    let letters = name.trim_end_matches('.').nfkc();
    letters.flat_map(char::to_lowercase).collect()
}

/// `3.0` as `3`: pandas writes whole numbers so once their column has a gap.
fn without_zero_fraction(cell: &[u8]) -> &[u8] {
    match cell {
        [whole @ .., b'.' | b',', b'0'] if matches!(number(whole), Some((_, None))) => whole,
        _ => cell,
    }
}

impl Field {
    /// A field whose first value tells its kind, unless it `is_declared` categorical.
    pub(super) fn new(name: &str, position: usize, is_declared: bool) -> Self {
        let kind = match is_declared {
            true => Kind::Levels(Box::default()),
            false => Kind::Unknown,
        };
        Self {
            name: name.to_owned(),
            position,
            kind,
            is_declared,
            is_inherited: false,
            first_line: 0,
        }
    }

    /// Fixes the field as categorical, with these levels first, or else as numeric.
    pub(super) fn inherit(mut self, known: Option<&[String]>) -> Self {
        self.is_inherited = true;
        self.kind = known.map_or(Kind::Numbers, |known| {
            let mut levels = Box::<Levels>::default();
            for name in known {
                levels.add(name);
            }
            Kind::Levels(levels)
        });
        self
    }

    /// `None` until it has had a value.
    pub(super) fn is_numeric(&self) -> Option<bool> {
        match self.kind {
            Kind::Unknown => None,
            Kind::Numbers => Some(true),
            Kind::Levels(_) => Some(false),
        }
    }

    /// Counts further uses of a cell that it has read.
    pub(super) fn count_repeats(&mut self, repeats: usize) {
        if let Kind::Levels(levels) = &mut self.kind {
            levels.cells += repeats;
        }
    }

    /// The number in `cell` or the code of its level; NaN if it is missing.
    #[inline]
    pub(super) fn read(
        &mut self,
        cell: &[u8],
        line: u64,
        numbers: &mut Numbers<'_>,
        level_limit: u64,
    ) -> Result<f64> {
        if let Kind::Numbers = self.kind
            && let Some(value) = numbers.read_plain(cell)
        {
            return Ok(value);
        }
        self.read_any(trim(cell), line, numbers, level_limit)
    }

    #[inline(never)]
    fn read_any(
        &mut self,
        cell: &[u8],
        line: u64,
        numbers: &mut Numbers<'_>,
        level_limit: u64,
    ) -> Result<f64> {
        if numbers.missing.contains(cell) {
            return Ok(f64::NAN);
        }
        if let Kind::Unknown = self.kind {
            self.first_line = line;
            let is_numeric =
                number(cell).is_some() || is_formatted_number(&String::from_utf8_lossy(cell));
            self.kind = match is_numeric {
                true => Kind::Numbers,
                false => Kind::Levels(Box::default()),
            };
        }
        let Kind::Levels(levels) = &mut self.kind else {
            let value = numbers.read(cell, line, &self.name)?;
            return value.ok_or_else(|| self.not_a_number(cell, line));
        };
        levels.cells += 1;
        let cell = without_zero_fraction(cell);
        if let Some(&code) = levels.codes.get(cell) {
            return Ok(code.into());
        }
        let refuse = |line: u64, cause: String| Err(fault(line, Some(&self.name), cause));
        let Ok(name) = str::from_utf8(cell) else {
            let cause = format!("{} is not UTF-8: save the file as UTF-8", quoted(cell));
            return refuse(line, cause);
        };
        // An accent may be one character or two, and the text is the same.
        let name = &name.nfc().collect::<String>()[..];
        if let Some(&code) = levels.codes.get(name.as_bytes()) {
            return Ok(code.into());
        }
        if !self.is_declared {
            if SPREADSHEET_ERRORS.contains(&name) {
                return refuse(
                    line,
                    format!(
                        "{name} is a spreadsheet's error: mend the cell, or list it as `missing`"
                    ),
                );
            }
            if !self.is_inherited && number(cell).is_some() {
                let word = quoted(levels.names[0].as_bytes());
                let cause = format!("{word} is not a number, but line {line} has one: {MIXED}");
                return refuse(self.first_line, cause);
            }
            if let Some(&twin) = levels.by_plain_form.get(&plain_form(name)) {
                let twin = quoted(levels.names[twin as usize].as_bytes());
                let cause = format!(
                    "{} looks like {twin}: spell them alike, \
                     or list the column as `categorical` to keep both",
                    quoted(cell)
                );
                return refuse(line, cause);
            }
        }
        check_limit(levels.names.len() as u64 + 1, level_limit, "levels").map_err(|cause| {
            Error::Within {
                part: format!("line {line}, column {}", quoted(self.name.as_bytes())),
                cause: Box::new(cause),
            }
        })?;
        Ok(levels.add(name).into())
    }

    fn not_a_number(&self, cell: &[u8], line: u64) -> Error {
        let problem = if fast_float2::parse::<f64, _>(cell).is_ok() {
            "is not a finite number".to_owned()
        } else if is_formatted_number(&String::from_utf8_lossy(cell)) {
            "is not a plain number: remove any thousands separators, units and brackets, \
             or list the column as `categorical`"
                .to_owned()
        } else if self.is_inherited {
            "is not a number, but the column must hold numbers".to_owned()
        } else {
            let first = self.first_line;
            format!("is not a number, but line {first} has one: {MIXED}")
        };
        let cause = format!("{} {problem}", quoted(cell));
        fault(line, Some(&self.name), cause)
    }

    /// Refuses a text column of mostly different values, on which a model would learn the rows.
    pub(super) fn check_not_identifier(&self) -> Result<()> {
        match &self.kind {
            Kind::Levels(levels)
                if !(self.is_declared || self.is_inherited)
                    && levels.names.len() > IDENTIFIER_LEVELS.max(levels.cells / 2) =>
            {
                let cause = format!(
                    "{} different words in {} rows look like names, not a feature: \
                     list the column under `ignore`, `text` or `categorical`",
                    levels.names.len(),
                    levels.cells
                );
                Err(fault(None, Some(&self.name), cause))
            }
            _ => Ok(()),
        }
    }

    /// The levels in the order of their codes, unless the field is numeric.
    pub(super) fn into_levels(self) -> Option<Vec<String>> {
        match self.kind {
            Kind::Levels(levels) => Some(levels.names),
            _ => None,
        }
    }
}

const SPREADSHEET_ERRORS: [&str; 7] = [
    "#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!",
];
const MIXED: &str = "mend the cell, or list the word as `missing` or the column as `categorical`";

/// The levels in order: numbers by value, then words.
pub(super) fn sorted_levels<'a>(levels: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let distinct: HashSet<_> = levels.into_iter().collect();
    let value = |name: &String| number(name.as_bytes()).map_or(f64::INFINITY, |(value, _)| value);
    let mut keyed: Vec<_> = distinct.into_iter().map(|n| (value(n), n)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    keyed.into_iter().map(|(_, name)| name.clone()).collect()
}
