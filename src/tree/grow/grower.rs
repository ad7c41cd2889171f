//! The order in which nodes are grown. It depends on the data alone, never on the threads.

use std::collections::BTreeMap;

use super::choose::{Choice, NodeScratch};
use super::root::Pools;
use super::{Encoded, Workspace};
use crate::model::{Sample, Weighting};
use crate::parallel::Threads;
use crate::tree::graph::{Content, Graph, Leaf, Node, Split};
use crate::tree::params::Settings;
use crate::tree::split::{Histogram, HistogramSearch, Item, Marks, Rating, Responses, class_runs};

/// What all nodes of one tree share.
pub(super) struct Grower<'a> {
    pub(super) settings: &'a Settings,
    pub(super) data: &'a Encoded,
    pub(super) weights: &'a [u64],
    pub(super) total_weight: f64,
    /// Turns a weight into rows of the mean weight.
    pub(super) rows_per_weight: f64,
    pub(super) features_per_split: usize,
    /// Whether small nodes, where many cuts tie, try all features in a drawn order. Bagged trees that
    /// all preferred the first columns would be more alike, and so less accurate together.
    pub(super) draws_ties: bool,
    pub(super) histograms: Option<HistogramSearch<'a>>,
    pub(super) threads: Threads,
    pub(super) pools: &'a Pools,
}

/// A node that is yet to be grown.
pub(super) struct Bud<'a> {
    /// The node's rows or, while it is marked, just room for them.
    pub(super) items: &'a mut [Item],
    pub(super) depth: usize,
    pub(super) seed: u64,
    /// The features that are not known to be constant here.
    pub(super) candidates: Vec<u32>,
    pub(super) marked: Option<Box<Marked>>,
}

/// A large node that is searched through its histogram.
pub(super) struct Marked {
    pub(super) rows: Marks,
    pub(super) class_weights: Vec<u64>,
    /// Filled only if the node may be split.
    pub(super) histogram: Histogram,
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
    let loaded = workspace.load(data, sample);
    let Workspace {
        items,
        weights,
        last_root,
        pools,
    } = workspace;
    let total_weight = loaded.totals.iter().sum::<u64>() as f64;
    let features_per_split = settings.max_features.of(data.columns.len());
    let threads = match sample.concurrent {
        true => Threads::One,
        false => Threads::for_nanoseconds(items.len() * features_per_split),
    };
    let histograms = match (&data.buckets, &data.responses) {
        (Some(buckets), Responses::Classes { ends, .. }) => Some(HistogramSearch {
            buckets,
            columns: &data.columns,
            class_ends: ends,
            weights,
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
        draws_ties: sample.seed.is_some() && sample.weighting != Weighting::Relative,
        histograms,
        threads,
        pools,
    };
    threads.enter(|| {
        let marked = match grower
            .histograms
            .as_ref()
            .filter(|_| grower.is_large(items))
        {
            Some(search) => {
                let mut histogram = pools.histograms.take();
                last_root.histogram(search, data, &loaded, &mut histogram);
                Some(Box::new(Marked {
                    rows: loaded.rows,
                    class_weights: loaded.totals,
                    histogram,
                }))
            }
            None => {
                last_root.forget();
                loaded.rows.list(items, weights);
                None
            }
        };
        let varies = |&feature: &u32| data.columns[feature as usize].values.len() > 1;
        let candidates = (0..data.columns.len() as u32).filter(varies).collect();
        let root = Bud {
            items,
            depth: 0,
            seed: sample.seed.unwrap_or(settings.seed),
            candidates,
            marked,
        };
        job(&grower, root)
    })
}

impl Grower<'_> {
    pub(super) fn is_large(&self, items: &[Item]) -> bool {
        items.len() >= self.data.large_node
    }

    fn threads_for(&self, buds: &[(usize, Bud<'_>)]) -> Threads {
        let mut splittable = buds.iter().filter(|(_, bud)| self.may_split(bud));
        if splittable.nth(1).is_some() {
            self.threads
        } else {
            Threads::One
        }
    }

    /// Grows the large nodes a level at a time, and then each subtree of small nodes as one task.
    fn level_by_level(&self, root: Bud<'_>) -> Vec<Node> {
        let mut nodes = vec![PLACEHOLDER];
        let (mut level, mut small) = (vec![(0, root)], Vec::new());
        while !level.is_empty() {
            let grown = self
                .threads_for(&level)
                .map(level.drain(..), |(index, bud)| {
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

        let subtrees = self.threads_for(&small).map(small, |(index, bud)| {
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
                // Gains are not negative, so their bits sort as they do. Rounding keeps ties.
                let priority = choice
                    .as_ref()
                    .map(|choice| (choice.gain.to_bits() + (1 << 27)) >> 28);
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
        let leaf = self.leaf(&bud);
        scratch.recycle(bud.candidates);
        bud.marked
            .into_iter()
            .for_each(|marked| self.pools.histograms.give(marked.histogram));
        Grown::Leaf(leaf)
    }

    fn leaf(&self, bud: &Bud<'_>) -> Leaf {
        let items = &*bud.items;
        let total = |items: &[Item]| items.iter().map(|item| item.weight).sum::<u64>() as f64;
        let (weight, content) = match (&bud.marked, &self.data.responses) {
            (Some(marked), _) => self.mixture(
                (0..)
                    .zip(&marked.class_weights)
                    .filter(|class| *class.1 > 0)
                    .map(|(class, &weight)| (class, weight as f64)),
            ),
            (None, Responses::Classes { of_row, ends }) => self
                .mixture(class_runs(items, of_row, ends).map(|(class, run)| (class, total(run)))),
            (None, Responses::Values(values)) => {
                let (weight, value) = (total(items), |item: &Item| values[item.row as usize]);
                let mean = || {
                    items
                        .iter()
                        .map(|item| item.weight as f64 / weight * value(item))
                        .sum()
                };
                (
                    weight,
                    Content::Mean(if self.is_pure(bud) {
                        value(&items[0])
                    } else {
                        mean()
                    }),
                )
            }
        };
        Leaf {
            rows: items.len() as u32,
            weight: weight * self.rows_per_weight,
            content,
        }
    }

    /// The total weight and the content of a leaf that holds these classes, of which there is at least one.
    fn mixture(&self, mut classes: impl Iterator<Item = (u32, f64)>) -> (f64, Content) {
        let first = classes.next().expect("a leaf has rows");
        let Some(second) = classes.next() else {
            return (first.1, Content::Pure(first.0));
        };
        let mut classes: Box<[_]> = [first, second].into_iter().chain(classes).collect();
        let weight = classes.iter().map(|class| class.1).sum();
        classes
            .iter_mut()
            .for_each(|class| class.1 *= self.rows_per_weight);
        (weight, Content::Mixed(classes))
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
