//! Finding the leaf of each row of a block.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use super::graph::{Graph, Leaf, Node, Passing};
use crate::data::Block;
use crate::simd::{self, dispatch};

/// Up to this many nodes, testing all of them on whole columns beats following each row's path.
const SMALL_TREE: usize = 41;
/// Rows that descend together, so that their loads overlap.
const ABREAST: usize = 8;
/// Steps between two removals of the rows that have arrived.
const STRIDE: usize = 4;
const CHUNK_ROWS: usize = 256;
const MISSING_GOES_RIGHT: u32 = 1 << 31;

/// The threshold of a categorical split. A numeric one's is finite.
const CATEGORICAL: f64 = f64::NEG_INFINITY;
/// The bits of a quiet NaN, whose low half is free.
const ARRIVED: u64 = 0x7ff8 << 48;

/// A node in its fast form. A leaf is its own left child and its threshold is NaN, which no value
/// exceeds, so a row that has arrived stays. That NaN carries the leaf's vote, which spares a read
/// from elsewhere in memory.
#[derive(Clone, Copy, Debug)]
struct Step {
    threshold: f64,
    /// With the flag `MISSING_GOES_RIGHT`.
    feature: u32,
    left: u32,
}

impl Step {
    #[inline(always)]
    fn column(self) -> usize {
        (self.feature & !MISSING_GOES_RIGHT) as usize
    }

    #[inline(always)]
    fn goes_right(self, value: f64) -> bool {
        (value > self.threshold) | (value.is_nan() & (self.feature >= MISSING_GOES_RIGHT))
    }

    /// As `goes_right`, for a step that may be categorical, and is this `node` of `graph`.
    #[inline(always)]
    fn goes_right_in(self, graph: &Graph, node: usize, value: f64) -> bool {
        match self.threshold == CATEGORICAL {
            true => matches!(&graph.0[node], Node::Split(split) if !split.test.passes(value)),
            false => self.goes_right(value),
        }
    }
}

/// The fast form of a [`Graph`], with the same node numbers.
#[derive(Clone, Debug)]
pub(super) struct Walker {
    steps: Vec<Step>,
    /// More than any step's column.
    columns: usize,
    categorical: bool,
}

impl Walker {
    /// `vote` is asked about each leaf in turn, with its node number.
    pub(super) fn new(graph: &Graph, mut vote: impl FnMut(usize, &Leaf) -> u32) -> Self {
        let step = |(index, node): (usize, &Node)| match node {
            Node::Leaf(leaf) => Step {
                threshold: f64::from_bits(ARRIVED | u64::from(vote(index, leaf))),
                feature: 0,
                left: index as u32,
            },
            Node::Split(split) => {
                assert!(
                    (split.left as usize) < graph.0.len() - 1,
                    "a child is out of range"
                );
                Step {
                    threshold: match split.test.passing {
                        Passing::AtMost(threshold) => threshold,
                        Passing::Among(_) => CATEGORICAL,
                    },
                    feature: split.test.feature
                        | if split.test.missing_passes {
                            0
                        } else {
                            MISSING_GOES_RIGHT
                        },
                    left: split.left,
                }
            }
        };
        let steps: Vec<Step> = graph.0.iter().enumerate().map(step).collect();
        Self {
            columns: steps
                .iter()
                .map(|step| step.column() + 1)
                .max()
                .expect("a tree has a root"),
            categorical: steps.iter().any(|step| step.threshold == CATEGORICAL),
            steps,
        }
    }

    /// The fewest columns that a row may have.
    pub(super) fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub(super) fn vote_of(&self, leaf: usize) -> u32 {
        self.steps[leaf].threshold.to_bits() as u32
    }

    fn is_small(&self) -> bool {
        self.steps.len() <= SMALL_TREE && !self.categorical
    }

    /// Writes the `label` of the node number of each row's leaf.
    #[inline]
    pub(super) fn find_leaves(
        &self,
        graph: &Graph,
        block: &Block<'_>,
        leaves: &mut [u32],
        label: impl Fn(u32) -> u32,
    ) {
        assert!(
            block.ncols() >= self.columns,
            "the rows are too narrow for this tree"
        );
        if block.nrows() < ABREAST {
            for (index, leaf) in leaves.iter_mut().enumerate() {
                let (row, mut node, mut step) = (block.row(index), 0, self.steps[0]);
                while step.left as usize != node {
                    node = step.left as usize
                        + usize::from(step.goes_right_in(graph, node, row[step.column()]));
                    step = self.steps[node];
                }
                *leaf = label(node as u32);
            }
        } else {
            self.find_many(graph, block, leaves, label);
        }
    }

    /// Kept out of line, so that one row does not pay for its stack frame.
    #[inline(never)]
    fn find_many(
        &self,
        graph: &Graph,
        block: &Block<'_>,
        leaves: &mut [u32],
        label: impl Fn(u32) -> u32,
    ) {
        if self.is_small() {
            return dispatch!(simd::level(), simd => self.sweep(simd, block, leaves, &label));
        } else if self.categorical {
            self.descend(block, leaves, |step, node, value| {
                step.goes_right_in(graph, node, value)
            });
        } else if block.has_missing() {
            self.descend(block, leaves, |step, _, value| step.goes_right(value));
        } else {
            self.descend(block, leaves, |step, _, value| value > step.threshold);
        }
        leaves.iter_mut().for_each(|leaf| *leaf = label(*leaf));
    }

    /// Takes the splits in order, moving on the rows that stand at each, 16 rows at a time.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        block: &Block<'_>,
        leaves: &mut [u32],
        label: &impl Fn(u32) -> u32,
    ) {
        const ROWS: usize = Block::GROUP_ROWS;
        let pieces = block.groups();
        // A row's place is its node or, once that is a leaf, its label with a high bit set.
        let place_at = |node: u32| match self.steps[node as usize].left == node {
            true => u64::from(label(node)) | 1 << 32,
            false => node.into(),
        };
        let (mut splits, mut count) = ([(0, self.steps[0], [0; 2]); SMALL_TREE / 2], 0);
        for (node, &step) in (0..)
            .zip(&self.steps)
            .filter(|(node, step)| step.left != *node)
        {
            splits[count] = (
                u64::from(node),
                step,
                [step.left, step.left + 1].map(place_at),
            );
            count += 1;
        }
        let root = u64x4::splat(simd, place_at(0));
        for (group, leaves) in leaves.chunks_mut(ROWS).enumerate() {
            let mut places = [root; ROWS / 4];
            for &(node, step, children) in &splits[..count] {
                let (values, _) = pieces[group * block.ncols() + step.column()].as_chunks::<4>();
                let (left, right) = (
                    u64x4::splat(simd, children[0]),
                    u64x4::splat(simd, children[1]),
                );
                let missing_goes_right = block.has_missing() && step.feature >= MISSING_GOES_RIGHT;
                for (place, values) in places.iter_mut().zip(values) {
                    let values = f64x4::from_slice(simd, values);
                    let child = match missing_goes_right {
                        true => values.simd_le(step.threshold).select(left, right),
                        false => values.simd_gt(step.threshold).select(right, left),
                    };
                    *place = place.simd_eq(node).select(child, *place);
                }
            }
            let mut found = [0; ROWS];
            places[0].narrow(places[1]).store_slice(&mut found[..8]);
            places[2].narrow(places[3]).store_slice(&mut found[8..]);
            match <&mut [u32; ROWS]>::try_from(&mut *leaves) {
                Ok(leaves) => *leaves = found,
                Err(_) => leaves.copy_from_slice(&found[..leaves.len()]),
            }
        }
    }

    /// Walks several rows at once with no branches, dropping those that arrive.
    fn descend(
        &self,
        block: &Block<'_>,
        leaves: &mut [u32],
        goes_right: impl Fn(Step, usize, f64) -> bool,
    ) {
        let width = block.ncols();
        for (cells, leaves) in block
            .cells()
            .chunks(CHUNK_ROWS * width)
            .zip(leaves.chunks_mut(CHUNK_ROWS))
        {
            // The rows still walking, and their nodes. Entries past `walking` pad the last group.
            let mut rows: [u32; CHUNK_ROWS] = [0; CHUNK_ROWS];
            let mut nodes = [0; CHUNK_ROWS];
            let mut walking = cells.len() / width;
            rows[..walking]
                .iter_mut()
                .zip(0..)
                .for_each(|(row, index)| *row = index);
            while walking > 0 {
                let groups = rows
                    .as_chunks::<ABREAST>()
                    .0
                    .iter()
                    .zip(nodes.as_chunks_mut::<ABREAST>().0);
                for (rows, nodes) in groups.take(walking.div_ceil(ABREAST)) {
                    let mut places = nodes.map(|node| node as usize);
                    for _ in 0..STRIDE {
                        for (place, &row) in places.iter_mut().zip(rows) {
                            // SAFETY: `new` checked every child, and no row leaves a leaf for the
                            // node after it. `rows` only ever holds rows of `cells`, and
                            // `find_leaves` checked that every column is under `width`.
                            let (step, value) = unsafe {
                                let step = *self.steps.get_unchecked(*place);
                                (
                                    step,
                                    *cells.get_unchecked(row as usize * width + step.column()),
                                )
                            };
                            *place =
                                step.left as usize + usize::from(goes_right(step, *place, value));
                        }
                    }
                    *nodes = places.map(|place| place as u32);
                }
                let mut kept = 0;
                for index in 0..walking {
                    let (row, node) = (rows[index], nodes[index]);
                    leaves[row as usize] = node;
                    (rows[kept], nodes[kept]) = (row, node);
                    kept += usize::from(self.steps[node as usize].left != node);
                }
                walking = kept;
            }
        }
    }
}
