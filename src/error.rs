//! The one error type.

use std::fmt::Display;
use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where. Rows and columns of arrays count from 0; lines of files from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("invalid parameter `{name}`: got {value}, expected {expected}")]
    InvalidParameter {
        /// The parameter, as its setter spells it.
        name: &'static str,
        /// The value that was given.
        value: String,
        /// The values that would do.
        expected: String,
    },
    /// There is nothing to work on.
    #[error("the input has no {what}")]
    Empty {
        /// What is lacking, such as "rows".
        what: &'static str,
    },
    /// There are rows, but too few.
    #[error("{purpose} needs at least {needed} rows, but got {found}")]
    TooFewRows {
        /// What the rows were for.
        purpose: &'static str,
        /// The fewest rows that would do.
        needed: usize,
        /// The rows that were given.
        found: usize,
    },
    /// The rows are not as wide as those that the model was fitted on.
    #[error("the rows have {found} columns, but the model was fitted on {expected}")]
    WidthMismatch {
        /// Columns at fitting.
        expected: usize,
        /// Columns now.
        found: usize,
    },
    /// Two inputs that go together differ in length.
    #[error("expected {expected} {what}, but got {found}")]
    LengthMismatch {
        /// The input of the wrong length, such as "targets".
        what: &'static str,
        /// The length that it must have.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// A cell holds a value that the model cannot use.
    #[error("row {row}, column {column} is {value}, expected {expected}")]
    InvalidValue {
        /// The cell's row.
        row: usize,
        /// The cell's column.
        column: usize,
        /// What it holds.
        value: f64,
        /// What it may hold.
        expected: &'static str,
    },
    /// A row as a whole cannot be used.
    #[error("row {row} {problem}")]
    InvalidRow {
        /// The row.
        row: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// A column as a whole cannot be used.
    #[error("column {column} {problem}")]
    InvalidColumn {
        /// The column's name, or else its position.
        column: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A sample weight is negative, infinite or NaN.
    #[error("the weight of row {row} is {value}, expected a finite number of 0 or more")]
    InvalidWeight {
        /// The weight's row.
        row: usize,
        /// The weight.
        value: f64,
    },
    /// No row has any weight.
    #[error("every sample weight is zero")]
    ZeroWeights,
    /// A regression target is infinite or NaN.
    #[error("the target of row {row} is {value}, expected a finite number")]
    InvalidTarget {
        /// The target's row.
        row: usize,
        /// The target.
        value: f64,
    },
    /// The targets hold too few classes.
    #[error("expected at least {needed} classes, but the targets hold {found}")]
    TooFewClasses {
        /// The fewest classes that would do.
        needed: usize,
        /// The classes that were found.
        found: usize,
    },
    /// A class was named that the data or the model does not have.
    #[error("class {class} is not among the known classes")]
    UnknownClass {
        /// The class, as `Debug` prints it.
        class: String,
    },
    /// A class has too few rows.
    #[error("class {class} has too few rows ({rows}): {advice}")]
    ClassTooSmall {
        /// The class, as `Debug` prints it.
        class: String,
        /// Its size.
        rows: usize,
        /// What would work instead.
        advice: String,
    },
    /// A covariance matrix cannot be inverted.
    #[error("the {} is singular: {advice}", covariance_of(.class))]
    SingularCovariance {
        /// The class, as `Debug` prints it, or `None` for the pooled covariance.
        class: Option<String>,
        /// The cause, and the parameter that helps.
        advice: String,
    },
    /// Boosting could not keep even its first member.
    #[error(
        "the first boosted member has weighted error {error}, and must stay under {limit}: \
         choose a stronger `base`"
    )]
    NoBetterThanChance {
        /// The member's weighted training error.
        error: f64,
        /// The error at which the algorithm stops.
        limit: f64,
    },
    /// Things that were asked to work together cannot.
    #[error("{reason}")]
    Incompatible {
        /// What does not go with what, and what to use instead.
        reason: String,
    },
    /// A numerical routine gave no trustworthy answer.
    #[error("{routine} failed: {reason}")]
    Numerical {
        /// The routine.
        routine: &'static str,
        /// The cause, and what to use instead.
        reason: String,
    },
    /// The input is past a stated limit.
    #[error("the input has more than {limit} {what}")]
    LimitExceeded {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
    },
    /// One part of a larger job failed.
    #[error("{part}: {cause}")]
    Within {
        /// The part, such as a fold or a pipeline step.
        part: String,
        /// Its error.
        cause: Box<Error>,
    },
    /// A model or function from outside this crate failed.
    #[error("{0}")]
    Foreign(Box<dyn std::error::Error + Send + Sync>),
    /// A file could not be opened, read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
    /// A table file is wrong or ambiguous.
    #[error("{}{}: {cause}", path.display(), place_in_file(.line, .column))]
    InvalidTable {
        /// The file.
        path: PathBuf,
        /// The line, or the row of a worksheet.
        line: Option<u64>,
        /// The column's name, or else its position.
        column: Option<String>,
        /// What is wrong there.
        cause: String,
    },
    /// A saved model is damaged, or is not of the type asked for.
    #[error("invalid saved model: {reason}")]
    InvalidModel {
        /// What is wrong with it.
        reason: String,
    },
    /// A saved model comes from a later release.
    #[error("the model was saved in format {found}, but this release reads only up to {supported}")]
    NewerFormat {
        /// The file's format version.
        found: u32,
        /// The newest version that this release reads.
        supported: u32,
    },
    /// A plot could not be drawn.
    #[error("cannot draw the plot: {reason}")]
    Plot {
        /// The cause.
        reason: String,
    },
    /// An error from linfa itself.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

impl Error {
    pub(crate) fn parameter(
        name: &'static str,
        value: impl Display,
        expected: impl Display,
    ) -> Self {
        Self::InvalidParameter {
            name,
            value: value.to_string(),
            expected: expected.to_string(),
        }
    }

    pub(crate) fn incompatible(reason: impl Into<String>) -> Self {
        Self::Incompatible {
            reason: reason.into(),
        }
    }
}

fn covariance_of(class: &Option<String>) -> String {
    match class {
        Some(class) => format!("covariance of class {class}"),
        None => "pooled covariance".to_owned(),
    }
}

fn place_in_file(line: &Option<u64>, column: &Option<String>) -> String {
    let line = line.iter().map(|line| format!(", line {line}"));
    let column = column.iter().map(|column| format!(", column {column}"));
    line.chain(column).collect()
}

/// Refuses a parameter unless `holds`.
pub(crate) fn check_parameter(
    holds: bool,
    name: &'static str,
    value: impl Display,
    expected: impl Display,
) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::parameter(name, value, expected))
    }
}

/// Refuses an input whose length is not the one expected.
pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::LengthMismatch {
            what,
            expected,
            found,
        })
    }
}

/// Refuses a loaded model unless `holds`.
pub(crate) fn check_model(holds: bool, reason: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::InvalidModel {
            reason: reason.to_owned(),
        })
    }
}
