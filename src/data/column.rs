//! Naming a column.

use super::Features;
use crate::{Error, Result};

/// A column of a dataset or a file. Strings and numbers convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// The column of this name. In a file, letter case matters only between otherwise equal names.
    Name(String),
    /// The column at this position, from 0. A file's unnamed index column is not counted.
    Position(usize),
    /// The last column.
    Last,
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<&&str> for Column {
    fn from(name: &&str) -> Self {
        (*name).into()
    }
}

impl From<String> for Column {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl From<&String> for Column {
    fn from(name: &String) -> Self {
        Self::Name(name.clone())
    }
}

impl From<usize> for Column {
    fn from(position: usize) -> Self {
        Self::Position(position)
    }
}

impl Column {
    #[cfg(feature = "io")]
    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn position(&self, features: &Features) -> Result<usize> {
        let (column, problem) = match self {
            Self::Last => return Ok(features.count().saturating_sub(1)),
            &Self::Position(position) if position < features.count() => return Ok(position),
            Self::Position(position) => (
                position.to_string(),
                format!("is past the end of the {} columns", features.count()),
            ),
            Self::Name(name) => {
                let mut found = (0..features.count()).filter(|&at| features.name(at) == *name);
                let problem = match (found.next(), found.next()) {
                    (Some(position), None) => return Ok(position),
                    (None, _) => "is not among the feature names",
                    _ => "is the name of several columns: give its position instead",
                };
                (name.clone(), problem.to_owned())
            }
        };
        Err(Error::InvalidColumn { column, problem })
    }
}
