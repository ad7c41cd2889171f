//! Finding a column in a file.

use super::source::{fault, quoted};
use crate::Result;
use crate::data::Column;

/// A file's column names, indexed so that choosing all of them takes linear time.
pub(super) struct Directory<'a> {
    names: &'a [String],
    by_lowercase: std::collections::HashMap<String, Vec<usize>>,
    header_line: Option<u64>,
}

impl<'a> Directory<'a> {
    /// Refuses a name that is there twice.
    pub(super) fn new(names: &'a [String], header_line: Option<u64>) -> Result<Self> {
        let mut by_lowercase = std::collections::HashMap::<_, Vec<usize>>::new();
        for (position, name) in names.iter().enumerate().filter(|(_, n)| !n.is_empty()) {
            let alike = by_lowercase.entry(name.to_lowercase()).or_default();
            if alike.iter().any(|&other| names[other] == *name) {
                let cause = "two columns have this name: rename one";
                return Err(fault(header_line, Some(name), cause));
            }
            alike.push(position);
        }
        Ok(Self {
            names,
            by_lowercase,
            header_line,
        })
    }

    pub(super) fn find(&self, column: &Column) -> Option<usize> {
        match column {
            Column::Position(position) => (*position < self.names.len()).then_some(*position),
            Column::Last => self.names.len().checked_sub(1),
            Column::Name(name) => {
                let name = name.trim();
                match self.by_lowercase.get(&name.to_lowercase())?.as_slice() {
                    [only] => Some(*only),
                    alike => alike.iter().copied().find(|&at| self.names[at] == name),
                }
            }
        }
    }

    /// The position of a column that must be there to play `part`.
    pub(super) fn require(&self, column: &Column, part: &str) -> Result<usize> {
        const LISTED: usize = 12;
        self.find(column).ok_or_else(|| {
            let wanted = match column {
                Column::Name(name) => quoted(name.as_bytes()),
                Column::Position(position) => format!("at position {position} (from 0)"),
                Column::Last => "at the end".to_owned(),
            };
            let count = self.names.len();
            let mut listed: Vec<_> = self.names.iter().map(|n| quoted(n.as_bytes())).collect();
            if count > LISTED {
                listed.splice(LISTED - 2..count - 2, ["...".to_owned()]);
            }
            let found = match self.header_line {
                Some(_) => format!("the header names {count}"),
                None => format!("the file has no header, so its {count} are called"),
            };
            let cause = format!("no {part} column {wanted}; {found}: {}", listed.join(", "));
            fault(self.header_line, None, cause)
        })
    }
}
