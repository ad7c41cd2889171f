//! The order in which nodes are grown. It depends on the data alone, never on the threads.

use std::collections::BTreeMap;

use super::choose::{Choice, NodeScratch};
use super::root::Pools;
use super::{Encoded, Workspace};
use crate::model::{Sample, Weighting};
use crate::parallel::Threads;
use crate::tree::graph::{Content, Graph, Leaf, Node, Split};
use crate::tree::params::Settings;
use crate::tree::split::{Histogram, HistogramSearch, Item, Rating, Responses, class_runs};

/// What all nodes of one tree share.
pub(super) struct Grower<'a> {
    pub(super) settings: &'a Settings,
    pub(super) data: &'a Encoded,
    pub(super) weights: &'a [u64],
    pub(super) total_weight: f64,
    /// Turns a weight into rows of the mean weight.
    pub(super) rows_per_weight: f64,
    pub(super) features_per_split: usize,
    pub(super) histograms: Option<HistogramSearch<'a>>,
    pub(super) threads: Threads,
    pub(super) pools: &'a Pools,
}

/// A node that is yet to be grown.
pub(super) struct Bud<'a> {
    pub(super) items: &'a mut [Item],
    pub(super) depth: usize,
    pub(super) seed: u64,
    /// The features that are not known to be constant here.
    pub(super) candidates: Vec<u32>,
    pub(super) histogram: Option<Histogram>,
}

/// A grown node. A split's children are not numbered yet.
enum Grown<'a> {
    Leaf(Leaf),
    Split(Split, [Bud<'a>; 2]),
}

/// Grows a whole tree.
pub(in crate::tree) fn grow(
    settings: &Settings,
    data: &Encoded,
    workspace: &mut Workspace,
    sample: Sample<'_>,
) -> Graph {
    at_root(settings, data, workspace, sample, |grower, root| {
        Graph(match settings.max_leaves {
            Some(leaves) => grower
                .pools
                .nodes
                .lend(|scratch| grower.best_first(root, leaves, scratch)),
            None => grower.level_by_level(root),
        })
    })
}

/// What each feature offers the root of a gain-ratio tree.
pub(in crate::tree) fn rate_features(
    settings: &Settings,
    data: &Encoded,
    sample: Sample<'_>,
) -> Vec<Rating> {
    at_root(
        settings,
        data,
        &mut Workspace::default(),
        sample,
        |grower, mut root| grower.ratings(&mut root),
    )
}

fn at_root<R: Send>(
    settings: &Settings,
    data: &Encoded,
    workspace: &mut Workspace,
    sample: Sample<'_>,
    job: impl FnOnce(&Grower<'_>, Bud<'_>) -> R + Send,
) -> R {
    let total_weight = workspace.load(data, sample) as f64;
    let Workspace {
        items,
        weights,
        last_root,
        pools,
    } = workspace;
    let features_per_split = settings.max_features.of(data.columns.len());
    let threads = match sample.concurrent {
        true => Threads::One,
        false => Threads::for_nanoseconds(items.len() * features_per_split),
    };
    let histograms = match (&data.buckets, &data.responses) {
        (Some(buckets), Responses::Classes { of_row, ends }) => Some(HistogramSearch {
            buckets,
            columns: &data.columns,
            class_of_row: of_row,
            class_ends: ends,
            counts_rows: settings.min_samples_leaf > 1,
            threads,
            scratch: &pools.search,
        }),
        _ => None,
    };
    let rows_per_weight = items.len() as f64 / total_weight;
    let grower = Grower {
        settings,
        data,
        weights,
        total_weight,
        rows_per_weight,
        features_per_split,
        histograms,
        threads,
        pools,
    };
    threads.enter(|| {
        let histogram = grower
            .histograms
            .as_ref()
            .filter(|_| grower.is_large(items))
            .map(|search| {
                let mut histogram = pools.histograms.take();
                match sample.weighting {
                    Weighting::Relative => {
                        last_root.histogram(search, data, (items, weights), &mut histogram)
                    }
                    _ => search.fill(&mut histogram, items, None),
                }
                histogram
            });
        let varies = |&feature: &u32| data.columns[feature as usize].values.len() > 1;
        let candidates = (0..data.columns.len() as u32).filter(varies).collect();
        let root = Bud {
            items,
            depth: 0,
            seed: sample.seed.unwrap_or(settings.seed),
            candidates,
            histogram,
        };
        job(&grower, root)
    })
}

impl Grower<'_> {
    pub(super) fn is_large(&self, items: &[Item]) -> bool {
        items.len() >= self.data.large_node
    }

    /// Grows the large nodes a level at a time, and then each subtree of small nodes as one task.
    fn level_by_level(&self, root: Bud<'_>) -> Vec<Node> {
        let mut nodes = vec![PLACEHOLDER];
        let (mut level, mut small) = (vec![(0, root)], Vec::new());
        while !level.is_empty() {
            let grown = self.threads.map(level.drain(..), |(index, bud)| {
                (
                    index,
                    self.pools
                        .nodes
                        .lend(|scratch| self.grow_node(bud, scratch)),
                )
            });
            for (index, grown) in grown {
                for (index, bud) in place(&mut nodes, index, grown).into_iter().flatten() {
                    if self.is_large(bud.items) {
                        &mut level
                    } else {
                        &mut small
                    }
                    .push((index, bud));
                }
            }
        }
        let subtrees = self.threads.map(small, |(index, bud)| {
            (
                index,
                self.pools
                    .nodes
                    .lend(|scratch| self.depth_first(bud, scratch)),
            )
        });
        nodes.reserve_exact(subtrees.iter().map(|(_, subtree)| subtree.len() - 1).sum());
        for (index, subtree) in subtrees {
            let offset = nodes.len() as u32 - 1;
            let mut subtree = subtree.into_iter().map(|node| match node {
                Node::Split(split) => Node::Split(Split {
                    left: split.left + offset,
                    ..split
                }),
                leaf => leaf,
            });
            nodes[index] = subtree.next().expect("a subtree has a root");
            nodes.extend(subtree);
        }
        nodes
    }

    fn depth_first(&self, root: Bud<'_>, scratch: &mut NodeScratch) -> Vec<Node> {
        let mut nodes = vec![PLACEHOLDER];
        let mut stack = vec![(0, root)];
        while let Some((index, bud)) = stack.pop() {
            if let Some([left, right]) = place(&mut nodes, index, self.grow_node(bud, scratch)) {
                stack.extend([right, left]);
            }
        }
        nodes
    }

    /// Splits the leaf that gains most, until there are `most_leaves`. A tie goes to the older leaf.
    fn best_first(
        &self,
        root: Bud<'_>,
        most_leaves: usize,
        scratch: &mut NodeScratch,
    ) -> Vec<Node> {
        let mut nodes = vec![PLACEHOLDER];
        let (mut waiting, mut fresh) = (BTreeMap::new(), vec![(0, root)]);
        loop {
            let has_room = nodes.len().div_ceil(2) < most_leaves;
            for (index, mut bud) in fresh.drain(..) {
                let choice = if has_room {
                    self.choose(&mut bud, scratch)
                } else {
                    None
                };
                // Gains are not negative, so their bits sort as they do. Ties survive in `f32`.
                let priority = choice.as_ref().map(|choice| (choice.gain as f32).to_bits());
                waiting.insert((priority, std::cmp::Reverse(index)), (bud, choice));
            }
            let Some(((_, index), (bud, choice))) = waiting.pop_last() else {
                return nodes;
            };
            let grown = self.apply(bud, choice.filter(|_| has_room), scratch);
            fresh.extend(place(&mut nodes, index.0, grown).into_iter().flatten());
        }
    }

    #[inline]
    fn grow_node<'b>(&self, mut bud: Bud<'b>, scratch: &mut NodeScratch) -> Grown<'b> {
        let choice = self.choose(&mut bud, scratch);
        self.apply(bud, choice, scratch)
    }

    #[inline]
    fn apply<'b>(
        &self,
        bud: Bud<'b>,
        choice: Option<Choice>,
        scratch: &mut NodeScratch,
    ) -> Grown<'b> {
        if let Some(choice) = choice {
            let (split, children) = self.divide(bud, choice, scratch);
            return Grown::Split(split, children);
        }
        scratch.recycle(bud.candidates);
        bud.histogram
            .into_iter()
            .for_each(|histogram| self.pools.histograms.give(histogram));
        Grown::Leaf(self.leaf(bud.items))
    }

    fn leaf(&self, items: &[Item]) -> Leaf {
        let total = |items: &[Item]| items.iter().map(|item| item.weight).sum::<u64>() as f64;
        let (weight, first) = (total(items), items[0].row as usize);
        let content = match (&self.data.responses, self.is_pure(items)) {
            (Responses::Classes { of_row, .. }, true) => Content::Pure(of_row[first]),
            (Responses::Classes { of_row, ends }, false) => {
                let runs = class_runs(items, of_row, ends);
                Content::Mixed(
                    runs.map(|(class, run)| (class, total(run) * self.rows_per_weight))
                        .collect(),
                )
            }
            (Responses::Values(values), true) => Content::Mean(values[first]),
            (Responses::Values(values), false) => Content::Mean(
                items
                    .iter()
                    .map(|item| item.weight as f64 / weight * values[item.row as usize])
                    .sum(),
            ),
        };
        Leaf {
            rows: items.len() as u32,
            weight: weight * self.rows_per_weight,
            content,
        }
    }
}

const PLACEHOLDER: Node = Node::Leaf(Leaf {
    rows: 0,
    weight: 0.0,
    content: Content::Pure(0),
});

/// Puts a grown node at `index`, and gives its children their places.
#[inline]
fn place<'a>(
    nodes: &mut Vec<Node>,
    index: usize,
    grown: Grown<'a>,
) -> Option<[(usize, Bud<'a>); 2]> {
    match grown {
        Grown::Leaf(leaf) => {
            nodes[index] = Node::Leaf(leaf);
            None
        }
        Grown::Split(split, [left, right]) => {
            let first = nodes.len();
            nodes[index] = Node::Split(Split {
                left: first as u32,
                ..split
            });
            nodes.extend([PLACEHOLDER, PLACEHOLDER]);
            Some([(first, left), (first + 1, right)])
        }
    }
}
