//! The readable form of a tree: a flat array in which children follow their parent.

use crate::Result;
use crate::error::check_model;

/// A node of a fitted tree. The root is node 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Node {
    /// A question about one feature.
    Split(Split),
    /// An answer.
    Leaf(Leaf),
}

/// Sends rows that pass a test to one child, and the others to the next node after that child.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Split {
    /// The test.
    pub test: Test,
    /// The impurity that the split removes, times the share of the tree's weight that reaches it.
    pub gain: f64,
    /// The child of the rows that pass.
    pub left: u32,
}

/// A yes-or-no question about one cell.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Test {
    /// The column that is asked about.
    pub feature: u32,
    /// The values that pass.
    pub passing: Passing,
    /// Whether a missing value passes. If the node saw none, they go with most of its weight.
    pub missing_passes: bool,
    /// Whether the feature was missing anywhere in training, which is when text mentions it.
    pub saw_missing: bool,
}

/// The values that pass a [`Test`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Passing {
    /// Those up to a threshold. `f64::MAX` parts present values from missing ones.
    AtMost(f64),
    /// These level codes, which rise. They are the lighter side of the split, so a level that the
    /// node never saw goes with most of its weight.
    Among(Box<[u32]>),
}

impl Test {
    /// Whether a cell passes.
    #[inline]
    pub fn passes(&self, value: f64) -> bool {
        match &self.passing {
            _ if value.is_nan() => self.missing_passes,
            Passing::AtMost(threshold) => value <= *threshold,
            Passing::Among(levels) => {
                f64::from(value as u32) == value && levels.binary_search(&(value as u32)).is_ok()
            }
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let sound = match &self.passing {
            Passing::AtMost(threshold) => threshold.is_finite(),
            Passing::Among(levels) => levels.is_sorted_by(|a, b| a < b),
        };
        check_model(
            sound && self.feature <= i32::MAX as u32,
            "a tree has a malformed test",
        )
    }
}

/// The training rows that reached a node.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Leaf {
    /// Their number. A row that was drawn twice counts once.
    pub rows: u32,
    /// Their weight, on a scale where the tree's rows weigh 1 on average.
    pub weight: f64,
    /// Their targets.
    pub content: Content,
}

/// The targets of a [`Leaf`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Content {
    /// All have the class of this index.
    Pure(u32),
    /// The weight of each class that is present, by rising index.
    Mixed(Box<[(u32, f64)]>),
    /// The weighted mean of a regression target.
    Mean(f64),
}

impl Leaf {
    /// The index and the weight of each class that is present.
    pub fn class_weights(&self) -> impl Iterator<Item = (u32, f64)> + '_ {
        let (pure, mixed) = match &self.content {
            Content::Pure(class) => (Some((*class, self.weight)), &[][..]),
            Content::Mixed(weights) => (None, &weights[..]),
            Content::Mean(_) => (None, &[][..]),
        };
        pure.into_iter().chain(mixed.iter().copied())
    }

    /// The leaf that holds the rows of both.
    pub(crate) fn merged(&self, other: &Self) -> Self {
        let weight = self.weight + other.weight;
        let content = match (&self.content, &other.content) {
            (Content::Mean(first), Content::Mean(second)) => {
                Content::Mean(first * (self.weight / weight) + second * (other.weight / weight))
            }
            (Content::Pure(first), Content::Pure(second)) if first == second => {
                Content::Pure(*first)
            }
            _ => {
                let mut all: Vec<_> = self.class_weights().chain(other.class_weights()).collect();
                all.sort_by_key(|&(class, _)| class);
                let classes = all.chunk_by(|a, b| a.0 == b.0);
                Content::Mixed(
                    classes
                        .map(|run| (run[0].0, run.iter().map(|part| part.1).sum()))
                        .collect(),
                )
            }
        };
        Self {
            rows: self.rows.saturating_add(other.rows),
            weight,
            content,
        }
    }

    pub(super) fn validate(&self, width: usize) -> Result<()> {
        let sound_weight = |weight: f64| weight > 0.0 && weight <= f64::from(u32::MAX);
        let sound = match &self.content {
            Content::Mean(mean) => mean.is_finite() && width == 1,
            Content::Pure(class) => (*class as usize) < width,
            Content::Mixed(weights) => {
                weights
                    .last()
                    .is_some_and(|&(class, _)| (class as usize) < width)
                    && weights.is_sorted_by(|a, b| a.0 < b.0)
                    && weights.iter().all(|&(_, weight)| sound_weight(weight))
            }
        };
        check_model(
            sound && sound_weight(self.weight),
            "a tree has a malformed leaf",
        )
    }
}

/// The nodes of one tree. Nothing here recurses, so depth is no limit.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Graph(pub(crate) Vec<Node>);

impl Graph {
    pub(crate) fn n_leaves(&self) -> usize {
        self.0.len().div_ceil(2)
    }

    pub(crate) fn splits(&self) -> impl Iterator<Item = &Split> {
        self.0.iter().filter_map(|node| match node {
            Node::Split(split) => Some(split),
            Node::Leaf(_) => None,
        })
    }

    /// Each node's index and depth, every parent before its left and then its right subtree.
    pub(crate) fn preorder(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let mut stack = vec![(0, 0)];
        std::iter::from_fn(move || {
            let (index, depth) = stack.pop()?;
            if let Node::Split(split) = &self.0[index] {
                stack.extend([1, 0].map(|side| (split.left as usize + side, depth + 1)));
            }
            Some((index, depth))
        })
    }

    /// What each node would be as a leaf.
    pub(crate) fn summaries(&self) -> Vec<Leaf> {
        let last = self.0.len() - 1;
        let mut reversed: Vec<Leaf> = Vec::with_capacity(self.0.len());
        for node in self.0.iter().rev() {
            reversed.push(match node {
                Node::Leaf(leaf) => leaf.clone(),
                Node::Split(split) => {
                    let left = last - split.left as usize;
                    reversed[left].merged(&reversed[left - 1])
                }
            });
        }
        reversed.reverse();
        reversed
    }

    /// The tree in which each node that `collapses` is the leaf that `summaries` has for it.
    pub(crate) fn pruned(&self, summaries: &[Leaf], collapses: impl Fn(usize) -> bool) -> Self {
        let (mut sources, mut nodes) = (vec![0], Vec::new());
        while let Some(&source) = sources.get(nodes.len()) {
            nodes.push(match &self.0[source] {
                Node::Split(split) if !collapses(source) => {
                    let left = sources.len() as u32;
                    sources.extend([split.left as usize, split.left as usize + 1]);
                    Node::Split(Split {
                        left,
                        ..split.clone()
                    })
                }
                _ => Node::Leaf(summaries[source].clone()),
            });
        }
        Self(nodes)
    }

    /// Checks that the nodes form one tree whose leaves suit `width` outputs.
    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self, width: usize) -> Result<()> {
        const TANGLED: &str = "a tree's nodes do not form a tree";
        check_model((1..=u32::MAX as usize).contains(&self.0.len()), TANGLED)?;
        let mut reached = vec![false; self.0.len()];
        reached[0] = true;
        for (index, node) in self.0.iter().enumerate() {
            check_model(reached[index], TANGLED)?;
            match node {
                Node::Leaf(leaf) => leaf.validate(width)?,
                Node::Split(split) => {
                    split.test.validate()?;
                    check_model(
                        (0.0..=f64::MAX).contains(&split.gain),
                        "a tree has a malformed gain",
                    )?;
                    let children = reached.get_mut(split.left as usize..split.left as usize + 2);
                    let unclaimed = children.filter(|children| children == &[false, false]);
                    check_model(
                        unclaimed.map(|children| children.fill(true)).is_some(),
                        TANGLED,
                    )?;
                }
            }
        }
        Ok(())
    }
}
