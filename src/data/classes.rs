//! Labels as indices into their sorted list.

use linfa::Label;
use ndarray::ArrayView1;
use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// The sorted distinct labels, and each row's index among them.
pub(crate) fn encode_classes<L: Label>(labels: ArrayView1<'_, L>) -> (Vec<L>, Vec<u32>) {
    let mut arrival = FxHashMap::default();
    let mut indices: Vec<u32> = labels
        .iter()
        .map(|label| {
            let next = arrival.len() as u32;
            *arrival.entry(label).or_insert(next)
        })
        .collect();
    let mut classes: Vec<(&L, u32)> = arrival.into_iter().collect();
    classes.sort_unstable();
    let mut sorted = vec![0; classes.len()];
    for (position, &(_, arrived)) in (0..).zip(&classes) {
        sorted[arrived as usize] = position;
    }
    for index in &mut indices {
        *index = sorted[*index as usize];
    }
    (
        classes
            .into_iter()
            .map(|(label, _)| label.clone())
            .collect(),
        indices,
    )
}

/// The position of `label` among sorted `classes`.
pub(crate) fn class_index<L: Label>(classes: &[L], label: &L) -> Result<usize> {
    classes
        .binary_search(label)
        .map_err(|_| Error::UnknownClass {
            class: class_name(label),
        })
}

/// A label as messages print it. linfa's `Label` promises `Debug` but not `Display`.
pub(crate) fn class_name<L: Label>(label: &L) -> String {
    format!("{label:?}")
}
