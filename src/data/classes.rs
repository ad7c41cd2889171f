//! Labels as indices into their sorted list.

use std::collections::BTreeMap;

use linfa::Label;
use ndarray::ArrayView1;

use crate::{Error, Result};

/// The sorted distinct labels, and each row's index among them.
pub(crate) fn encode_classes<L: Label>(labels: ArrayView1<'_, L>) -> (Vec<L>, Vec<u32>) {
    let mut arrival = BTreeMap::new();
    let mut indices: Vec<u32> = labels
        .iter()
        .map(|label| {
            let next = arrival.len() as u32;
            *arrival.entry(label).or_insert(next)
        })
        .collect();
    let mut sorted = vec![0; arrival.len()];
    for (position, &arrived) in arrival.values().enumerate() {
        sorted[arrived as usize] = position as u32;
    }
    for index in &mut indices {
        *index = sorted[*index as usize];
    }
    (arrival.into_keys().cloned().collect(), indices)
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
