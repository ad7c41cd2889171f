//! Markers for parameters that serve both kinds of target.

/// Marks parameters that fit class labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classify;

/// Marks parameters that fit numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regress;

/// [`Classify`] or [`Regress`].
pub trait Task: Copy + Default + Send + Sync {
    /// Whether the targets are classes.
    const CLASSIFIES: bool;
}

impl Task for Classify {
    const CLASSIFIES: bool = true;
}

impl Task for Regress {
    const CLASSIFIES: bool = false;
}
