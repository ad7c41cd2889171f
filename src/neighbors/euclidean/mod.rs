//! The tuned Euclidean search.
//!
//! A wide kd-tree holds boxes in `f32` and points in `i16`. Blocks of queries walk it together, so
//! where little can be pruned the work becomes a matrix product. Low precision only rules points
//! out, by margins that cover its rounding (see [`frame`] and [`quantize`]). The few that are left
//! are ranked by their distance in `f64`.

mod frame;
mod kernels;
mod quantize;
mod shortlist;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use super::index::{Index, Search};
use super::points::{Points, Selection};
use crate::Result;
use frame::Frame;
use tree::Tree;

/// The default search: exact Euclidean distance, on an index that suits any number of columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Euclidean;

impl Euclidean {
    pub(super) fn index(selection: Selection<'_>) -> Index {
        let threads = selection.threads();
        threads.enter(|| {
            let (points, frame) = Points::new(selection, |order| {
                let frame = Frame::around(selection, order);
                tree::arrange(selection, &frame, order);
                frame
            });
            let tree = Tree::new(&points, frame, threads);
            Index::from_parts(points, tree)
        })
    }
}

impl Search for Euclidean {
    fn build(&self, selection: Selection<'_>) -> Result<Index> {
        Ok(Self::index(selection))
    }
}
