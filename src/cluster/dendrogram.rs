//! The tree of merges, in SciPy's numbering.

use ndarray::Array1;

use crate::error::check_model;
use crate::{Error, Result};

/// One step of a hierarchy over n rows. Nodes below n are rows; node n + i is made by merge i.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The node with the lower number.
    pub left: usize,
    /// The node with the higher number.
    pub right: usize,
    /// Ward's distance between the two.
    pub height: f64,
    /// The number of rows under both, whatever their weights.
    pub size: usize,
}

/// A merge that names each side by any one of its members.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub first: u32,
    pub second: u32,
    pub height: f64,
}

/// The two nodes and the height of each merge.
type Saved = Vec<(usize, usize, f64)>;

/// Merges in rising order of height, which form one tree.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved", into = "Saved")
)]
pub(super) struct Dendrogram(Vec<Merge>);

impl From<Dendrogram> for Saved {
    fn from(tree: Dendrogram) -> Self {
        tree.0
            .iter()
            .map(|merge| (merge.left, merge.right, merge.height))
            .collect()
    }
}

impl TryFrom<Saved> for Dendrogram {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        // A node's size is taken from here when it is merged, so that none is merged twice.
        let mut sizes = vec![Some(1); saved.len() + 1];
        let mut merges: Vec<Merge> = Vec::with_capacity(saved.len());
        for (left, right, height) in saved {
            let parts = [left, right].map(|node| sizes.get_mut(node).and_then(Option::take));
            let size = parts.iter().flatten().sum();
            check_model(
                left < right && !parts.contains(&None),
                "its merges form no tree",
            )?;
            let floor = merges.last().map_or(0.0, |merge| merge.height);
            check_model(
                height.is_finite() && height >= floor,
                "its heights do not rise",
            )?;
            sizes.push(Some(size));
            merges.push(Merge {
                left,
                right,
                height,
                size,
            });
        }
        Ok(Self(merges))
    }
}

impl Dendrogram {
    /// Numbers the nodes of `links`, which join all rows in rising order of height.
    pub fn from_links(links: &[Link]) -> Result<Self> {
        let mut parents: Vec<usize> = (0..=2 * links.len()).collect();
        let number = |(index, link): (usize, &Link)| {
            let [a, b] = [link.first, link.second].map(|row| root(&mut parents, row as usize));
            let node = links.len() + 1 + index;
            (parents[a], parents[b]) = (node, node);
            (a.min(b), a.max(b), link.height)
        };
        links
            .iter()
            .enumerate()
            .map(number)
            .collect::<Saved>()
            .try_into()
    }

    pub fn merges(&self) -> &[Merge] {
        &self.0
    }

    pub fn leaves(&self) -> usize {
        self.0.len() + 1
    }

    /// Each row's cluster after the first `steps` merges, numbered in order of first appearance.
    pub fn labels_after(&self, steps: usize) -> Array1<usize> {
        let mut tops: Vec<usize> = (0..self.leaves() + steps).collect();
        for (index, merge) in self.0[..steps].iter().enumerate().rev() {
            let top = tops[self.leaves() + index];
            (tops[merge.left], tops[merge.right]) = (top, top);
        }
        let (mut labels, mut count) = (vec![None; tops.len()], 0);
        let label = |&top: &usize| {
            *labels[top].get_or_insert_with(|| {
                count += 1;
                count - 1
            })
        };
        tops[..self.leaves()].iter().map(label).collect()
    }

    pub fn leaf_order(&self) -> Vec<usize> {
        let (mut order, mut waiting) = (Vec::new(), vec![2 * self.0.len()]);
        while let Some(node) = waiting.pop() {
            match node.checked_sub(self.leaves()) {
                Some(index) => waiting.extend([self.0[index].right, self.0[index].left]),
                None => order.push(node),
            }
        }
        order
    }
}

fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
