//! Whether a node is split, and on what.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::grower::{Bud, Grower};
use crate::data::random_below;
use crate::tree::Criterion;
use crate::tree::split::{
    Best, Cut, Feature, Impurity, Item, Rating, Responses, Splitter, Statistic, best_by_ratio,
};

/// The buffers of one thread's nodes.
#[derive(Debug, Default)]
pub(super) struct NodeScratch {
    statistic: Statistic,
    splitter: Splitter,
    findings: Findings,
    pub(super) spare_items: Vec<Item>,
    spare_lists: Vec<Vec<u32>>,
}

impl NodeScratch {
    pub(super) fn recycle(&mut self, list: Vec<u32>) {
        self.spare_lists.push(list);
    }

    pub(super) fn copy_of(&mut self, list: &[u32]) -> Vec<u32> {
        let mut copy = self.spare_lists.pop().unwrap_or_default();
        list.clone_into(&mut copy);
        copy
    }
}

/// What the features tried so far have offered. Gain ratio needs each one's best, not just the best.
#[derive(Debug, Default)]
struct Findings {
    best: Best,
    ratings: Vec<Rating>,
}

/// The split that a node will take.
pub(super) struct Choice {
    pub(super) cut: Cut,
    pub(super) gain: f64,
    /// For a categorical cut, the ranks that go left, rising.
    pub(super) subset: Vec<u32>,
}

impl Grower<'_> {
    pub(super) fn is_pure(&self, bud: &Bud<'_>) -> bool {
        if let Some(marked) = &bud.marked {
            return marked
                .class_weights
                .iter()
                .filter(|&&weight| weight > 0)
                .count()
                == 1;
        }
        let items = &*bud.items;
        let (first, last) = (items[0].row as usize, items[items.len() - 1].row as usize);
        match &self.data.responses {
            Responses::Classes { of_row, .. } => of_row[first] == of_row[last],
            Responses::Values(values) => items
                .iter()
                .all(|item| values[item.row as usize] == values[first]),
        }
    }

    pub(super) fn may_split(&self, bud: &Bud<'_>) -> bool {
        let settings = self.settings;
        settings.max_depth.is_none_or(|most| bud.depth < most)
            && bud.items.len() >= settings.min_samples_split
            && bud.items.len() / 2 >= settings.min_samples_leaf
            && !self.is_pure(bud)
    }

    pub(super) fn choose(&self, bud: &mut Bud<'_>, scratch: &mut NodeScratch) -> Option<Choice> {
        if !self.may_split(bud) {
            return None;
        }
        self.try_features(bud, scratch);
        let NodeScratch {
            statistic: node,
            splitter,
            findings,
            ..
        } = scratch;
        let cut = match self.settings.criterion {
            Criterion::GainRatio => best_by_ratio(&findings.ratings),
            _ => findings.best.0,
        }?;
        let gain = (cut.gain * node.gain_unit() / self.total_weight).min(f64::MAX);
        let mut subset = Vec::new();
        if self.data.categorical[cut.feature.index as usize] {
            self.examine(
                cut.feature,
                node,
                bud.items,
                splitter,
                &mut Findings::default(),
            );
            subset.extend(splitter.subset());
        }
        (gain >= self.settings.min_gain).then_some(Choice { cut, gain, subset })
    }

    /// The gain ratio that each feature offers a node, if any.
    pub(super) fn ratings(&self, bud: &mut Bud<'_>) -> Vec<Rating> {
        let mut scratch = NodeScratch::default();
        if self.may_split(bud) {
            self.try_features(bud, &mut scratch);
        }
        scratch.findings.ratings
    }

    fn try_features(&self, bud: &mut Bud<'_>, scratch: &mut NodeScratch) {
        let NodeScratch {
            statistic: node,
            splitter,
            findings,
            ..
        } = scratch;
        let impurity = match self.settings.criterion {
            Criterion::Gini => Impurity::Gini,
            Criterion::Entropy | Criterion::GainRatio => Impurity::Entropy,
        };
        node.configure(impurity, self.settings.min_samples_leaf);
        findings.best = Best::default();
        findings.ratings.clear();
        if let (Some(search), Some(marked)) = (&self.histograms, &mut bud.marked) {
            node.adopt(&marked.class_weights, bud.items.len());
            findings.best = search.search(node, &marked.rows, &mut marked.histogram);
            let categorical = |feature: u32| self.data.categorical[feature as usize];
            if bud.candidates.iter().any(|&feature| categorical(feature)) {
                marked.rows.list(bud.items, self.weights);
                node.measure(bud.items, &self.data.responses);
                bud.candidates.retain(|&feature| {
                    !categorical(feature)
                        || self.examine(
                            Feature::in_order(feature),
                            node,
                            bud.items,
                            splitter,
                            findings,
                        )
                });
            }
            return;
        }

        node.measure(bud.items, &self.data.responses);
        let (node, items, candidates) = (&*node, &*bud.items, &mut bud.candidates);
        if self.features_per_split < self.data.columns.len()
            || (self.draws_ties && !self.is_large(items))
        {
            let mut random = SplitMix64::seed_from_u64(bud.seed);
            let mut tried = 0;
            while tried < self.features_per_split.min(candidates.len())
                && !findings.best.is_perfect()
            {
                let drawn = tried + random_below(random.next_u64(), candidates.len() - tried);
                candidates.swap(tried, drawn);
                if self.examine(
                    Feature {
                        index: candidates[tried],
                        turn: tried as u32,
                    },
                    node,
                    items,
                    splitter,
                    findings,
                ) {
                    tried += 1;
                } else {
                    candidates.swap_remove(tried);
                }
            }
            bud.seed = random.next_u64();
        } else if self.threads.count() > 1
            && items.len() * 4 > self.weights.len()
            && self.is_large(items)
        {
            // Near the root there are too few nodes to keep the threads busy.
            let parts = self.threads.map(candidates.iter(), |&feature| {
                let mut part = Findings::default();
                let examine = |own: &mut Box<NodeScratch>| {
                    self.examine(
                        Feature::in_order(feature),
                        node,
                        items,
                        &mut own.splitter,
                        &mut part,
                    )
                };
                (self.pools.nodes.lend(examine), part)
            });
            findings.best = parts.iter().map(|(_, part)| part.best).collect();
            findings
                .ratings
                .extend(parts.iter().flat_map(|(_, part)| &part.ratings));
            let mut parts = parts.iter();
            candidates.retain(|_| parts.next().is_some_and(|(varies, _)| *varies));
        } else {
            // A large node must keep the candidates that it would keep with threads.
            let may_skip = !self.is_large(items);
            candidates.retain(|&feature| {
                (may_skip && findings.best.is_perfect())
                    || self.examine(Feature::in_order(feature), node, items, splitter, findings)
            });
        }
        splitter.few_rows.finish(node, items, &mut findings.best);
    }

    /// Searches one feature. Returns false if it is constant in the node.
    #[inline]
    fn examine(
        &self,
        feature: Feature,
        node: &Statistic,
        items: &[Item],
        splitter: &mut Splitter,
        findings: &mut Findings,
    ) -> bool {
        let categorical = self.data.categorical[feature.index as usize];
        let column = (
            feature,
            &self.data.columns[feature.index as usize],
            categorical,
        );
        if self.settings.criterion != Criterion::GainRatio {
            let (best, few_rows) = (&mut findings.best, &mut splitter.few_rows);
            let taken =
                (!categorical).then(|| few_rows.take(node, items, (feature, column.1), best));
            return taken
                .flatten()
                .unwrap_or_else(|| splitter.search(node, items, column, best));
        }
        let mut own = Best::default();
        let varies = splitter.search(node, items, column, &mut own);
        if let Some(cut) = own.0 {
            let cases = node.weight() * self.rows_per_weight;
            findings.ratings.push(Rating::new(
                cut,
                node,
                splitter.distinct_ranks(),
                categorical,
                cases,
            ));
        }
        varies
    }
}
