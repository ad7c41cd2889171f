//! Ward's merges, found in rounds of mutual nearest neighbours.
//!
//! The union of two clusters that are each other's nearest is no closer to a third than the nearer
//! of them was. So all such pairs can merge at once, in any order, and a bound on a cluster's cost
//! with the clusters that it does not list stays true as those merge among themselves.

use super::dendrogram::Link;
use super::nearest::{KEPT, Neighbors, search};
use super::points::Points;
use crate::parallel::Threads;

/// The links that join the `active` points, each of which has a weight, in rising order of height.
pub(super) fn merge_all(points: Points, weights: Vec<f64>, active: Vec<u32>) -> Vec<Link> {
    let count = points.count();
    let lightness: Vec<f64> = weights.iter().map(|weight| weight.recip()).collect();
    let mut clusters = Clusters {
        neighbors: vec![Neighbors::none(0.0); count],
        successors: vec![None; count],
        heights: vec![0.0; count],
        points,
        weights,
        lightness,
        active,
    };
    let mut links = Vec::new();
    let work = count
        .saturating_mul(count)
        .saturating_mul(clusters.points.width() + 4);
    Threads::for_nanoseconds(work / 64).enter(|| {
        clusters.search(&clusters.active.clone());
        while clusters.active.len() > 1 {
            let pairs = clusters.merge_mutual(&mut links);
            clusters.refresh(&pairs);
            clusters.search(&clusters.worth_searching());
        }
    });
    // The sort is stable, so a link stays after the equally high ones that it builds on.
    links.sort_by(|a, b| a.height.total_cmp(&b.height));
    links
}

/// A cluster goes by the index of one of its points, which is moved to its centroid.
struct Clusters {
    points: Points,
    weights: Vec<f64>,
    lightness: Vec<f64>,
    neighbors: Vec<Neighbors>,
    /// For the clusters that merged in this round, the cluster that they are now.
    successors: Vec<Option<u32>>,
    /// The height at which each cluster was formed.
    heights: Vec<f64>,
    active: Vec<u32>,
}

impl Clusters {
    fn search(&mut self, queries: &[u32]) {
        let found = search(&self.points, &self.lightness, queries, &self.active);
        for (&query, neighbors) in queries.iter().zip(found) {
            self.neighbors[query as usize] = neighbors;
        }
    }

    /// The clusters that have run out of neighbours and may be among the next to merge. The others
    /// wait until there are fewer to search among. The cluster of least cost is never left waiting,
    /// so each round merges or searches.
    fn worth_searching(&self) -> Vec<u32> {
        let neighbors = |cluster: u32| &self.neighbors[cluster as usize];
        let with_cost = |&cluster: &u32| (neighbors(cluster).least_cost(), cluster);
        let mut cheapest: Vec<_> = self.active.iter().map(with_cost).collect();
        let wanted = (cheapest.len() / 4).max(64);
        if wanted < cheapest.len() {
            cheapest.select_nth_unstable_by(wanted, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            cheapest.truncate(wanted);
        }
        let cheapest = cheapest.into_iter().map(|(_, cluster)| cluster);
        let mut queries: Vec<u32> = cheapest
            .filter(|&cluster| neighbors(cluster).list().is_empty())
            .collect();
        queries.sort_unstable();
        queries
    }

    /// Merges each cluster with a nearest neighbour that has none nearer, and lists the pairs.
    fn merge_mutual(&mut self, links: &mut Vec<Link>) -> Vec<(u32, u32)> {
        let mut pairs = Vec::new();
        for &first in &self.active {
            let Some(&(second, cost)) = self.neighbors[first as usize].list().first() else {
                continue;
            };
            let (a, b) = (first as usize, second as usize);
            let are_free = self.successors[a].or(self.successors[b]).is_none();
            if !are_free || cost > self.neighbors[b].least_cost() {
                continue;
            }
            let weight = self.weights[a] + self.weights[b];
            let (own, other) = (self.neighbors[a].bound, self.neighbors[b].bound);
            // By the Lance–Williams formula, these are the bounds for a partner of no weight and
            // of endless weight. Those for all other weights lie between them.
            let light = (self.weights[a] * own + self.weights[b] * other) / weight;
            self.neighbors[a].bound = light.min(own + other - cost);
            self.points.pull(first, second, self.weights[b] / weight);
            (self.weights[a], self.lightness[a]) = (weight, weight.recip());
            (self.successors[a], self.successors[b]) = (Some(first), Some(first));
            // Rounding must not put a merge below those that it builds on.
            let height = (2.0 * cost).sqrt() * self.points.unit;
            self.heights[a] = height.max(self.heights[a]).max(self.heights[b]);
            links.push(Link {
                first,
                second,
                height: self.heights[a],
            });
            pairs.push((first, second));
        }
        let successors = &self.successors;
        self.active
            .retain(|&cluster| successors[cluster as usize].is_none_or(|now| now == cluster));
        pairs
    }

    /// Brings up to date every list of neighbours that the merged `pairs` touch.
    fn refresh(&mut self, pairs: &[(u32, u32)]) {
        let has_merged = |cluster: u32| self.successors[cluster as usize].is_some();
        let onlookers = self.active.iter().filter(|&&cluster| {
            let list = self.neighbors[cluster as usize].list();
            !has_merged(cluster) && list.iter().any(|neighbor| has_merged(neighbor.0))
        });
        let stale: Vec<(u32, u32)> = onlookers
            .map(|&cluster| (cluster, cluster))
            .chain(pairs.iter().copied())
            .collect();
        let threads = Threads::for_nanoseconds(stale.len() * (100 + self.points.width()));
        let fresh = threads.map(&stale, |&(cluster, absorbed)| {
            self.refreshed(cluster, absorbed)
        });
        for ((cluster, _), neighbors) in stale.iter().zip(fresh) {
            self.neighbors[*cluster as usize] = neighbors;
        }
        for &(first, second) in pairs {
            (
                self.successors[first as usize],
                self.successors[second as usize],
            ) = (None, None);
        }
    }

    /// The neighbours of a cluster that has absorbed another, or itself if it has not changed.
    fn refreshed(&self, cluster: u32, absorbed: u32) -> Neighbors {
        let own = &self.neighbors[cluster as usize];
        let has_moved = absorbed != cluster;
        let inherited = if has_moved {
            self.neighbors[absorbed as usize].list()
        } else {
            &[]
        };
        let mut fresh = Neighbors::none(own.bound);
        let mut seen = [cluster; 2 * KEPT];
        for (place, &(former, cost)) in own.list().iter().chain(inherited).enumerate() {
            let successor = self.successors[former as usize];
            let other = successor.unwrap_or(former);
            if seen.contains(&other) {
                continue;
            }
            seen[place] = other;
            if has_moved || successor.is_some() {
                let divisor = self.lightness[cluster as usize] + self.lightness[other as usize];
                fresh.offer(
                    other,
                    self.points.squared_distance(cluster, other) / divisor,
                );
            } else {
                fresh.offer(other, cost);
            }
        }
        fresh
    }
}
