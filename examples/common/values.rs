//! Small sums and formats.

use std::collections::BTreeMap;
use std::time::Instant;

/// The number of rows of each class, in the classes' order.
pub fn class_counts<'a, L: Ord + Clone + 'a>(
    labels: impl IntoIterator<Item = &'a L>,
) -> BTreeMap<L, usize> {
    let mut counts = BTreeMap::new();
    labels
        .into_iter()
        .for_each(|label| *counts.entry(label.clone()).or_default() += 1);
    counts
}

/// A figure to so many places, or "undefined".
pub fn decimal(figure: impl Into<Option<f64>>, places: usize) -> String {
    figure
        .into()
        .map_or("undefined".into(), |figure| format!("{figure:.places$}"))
}

/// The result of `work`, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}
