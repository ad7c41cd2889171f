//! How large a table may be.

use crate::{Error, Result};

/// The most that a reader accepts. Reading stops as soon as one of these is passed.
///
/// ```
/// use linfa_classify::io::{Limits, TableReader};
///
/// let for_uploads = TableReader::new().limits(Limits {
///     bytes: 10 << 20,
///     ..Limits::default()
/// });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes of the file, and of what a gzip or xlsx file expands to. The default is 2 GiB.
    pub bytes: u64,
    /// Columns in a row. The default is 100,000.
    pub columns: u64,
    /// Rows times the columns that are read. The default is 1,000,000,000.
    pub cells: u64,
    /// Levels of one categorical column, or classes. The default is 1,000,000.
    pub levels: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: 2 << 30,
            columns: 100_000,
            cells: 1_000_000_000,
            levels: 1_000_000,
        }
    }
}

pub(super) fn check_limit(count: u64, limit: u64, what: &'static str) -> Result<()> {
    if count > limit {
        return Err(Error::LimitExceeded { what, limit });
    }
    Ok(())
}
