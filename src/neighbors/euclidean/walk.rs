//! A block of queries on its way through the tree.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::super::index::Finder;
use super::super::nearest::{Nearest, Neighbor};
use super::super::points::Points;
use super::frame::Limits;
use super::kernels::{box_distances, load, squared_distance, squared_norm, tile};
use super::tree::{LANES, Lanes, Tree, leaf_points};
use crate::simd;

impl Finder for Tree {
    fn find(&self, points: &Points, queries: &[f64], k: usize, found: &mut [Neighbor]) {
        let count = found.len() / k;
        let mut walk = Walk {
            tree: self,
            points,
            exact: queries,
            mapped: vec![0.0; queries.len()],
            norms: Vec::with_capacity(count),
            limits: Vec::with_capacity(count),
            k,
            found,
        };
        let mut scratch: Vec<Scratch> = self.levels.iter().map(|_| Scratch::default()).collect();
        let all: Vec<u32> = (0..count as u32).collect();
        dispatch!(simd::level(), simd => {
            walk.map_queries(simd);
            walk.descend(simd, 0, &all, true, &mut scratch);
        });
        for nearest in found.chunks_exact_mut(k) {
            Nearest(nearest).sort(|squared| squared.sqrt() / self.frame.scale);
        }
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    points: &'a Points,
    exact: &'a [f64],
    mapped: Vec<f32>,
    norms: Vec<f32>,
    limits: Vec<Limits>,
    k: usize,
    found: &'a mut [Neighbor],
}

/// What one level of the walk keeps while the levels below it run.
#[derive(Default)]
struct Scratch {
    /// Each query's squared distance to each child that it has yet to enter.
    distances: Vec<Lanes>,
    /// Each query's nearest child.
    homes: Vec<u8>,
    entering: Vec<u32>,
}

impl Walk<'_> {
    #[inline(always)]
    fn map_queries<S: Simd>(&mut self, simd: S) {
        let (width, frame) = (self.points.width(), &self.tree.frame);
        let rows = self.exact.chunks_exact(width);
        for (row, mapped) in rows.zip(self.mapped.chunks_exact_mut(width)) {
            frame.map_row(row, mapped);
            let norm = squared_norm(simd, mapped);
            self.norms.push(norm);
            self.limits.push(frame.limits(norm, f64::INFINITY));
        }
    }

    #[inline(always)]
    fn query(&self, query: u32) -> &[f32] {
        &self.mapped[query as usize * self.points.width()..][..self.points.width()]
    }

    /// Searches a node, or a leaf if no level of `scratch` is left. `fresh` queries have seen no
    /// point yet.
    fn descend<S: Simd>(
        &mut self,
        simd: S,
        item: usize,
        queries: &[u32],
        fresh: bool,
        scratch: &mut [Scratch],
    ) {
        match scratch.split_last_mut() {
            Some((own, below)) => simd.vectorize(
                #[inline(always)]
                || self.search_node(simd, item, queries, fresh, own, below),
            ),
            None => simd.vectorize(
                #[inline(always)]
                || self.search_leaf(simd, item, queries),
            ),
        }
    }

    #[inline(always)]
    fn search_node<S: Simd>(
        &mut self,
        simd: S,
        node: usize,
        queries: &[u32],
        fresh: bool,
        own: &mut Scratch,
        below: &mut [Scratch],
    ) {
        let width = self.points.width();
        let extents = &self.tree.levels[below.len()][node * width..][..width];
        own.distances.clear();
        for &query in queries {
            let distances = box_distances(simd, extents, self.query(query));
            own.distances.push(Lanes(distances.to_array()));
        }
        own.entering.resize(queries.len(), 0);
        if fresh {
            self.enter_homes(simd, node, queries, own, below);
        }

        let beyond = f32x16::splat(simd, f32::INFINITY);
        let mut closest = beyond;
        for (&query, distances) in queries.iter().zip(&own.distances) {
            let distances = load(simd, distances);
            let within = distances.simd_le(self.limits[query as usize].reach);
            closest = closest.min(within.select(distances, beyond));
        }
        while let Some(child) = least_lane(closest) {
            closest = f32x16::load_array(simd, LANE_NUMBERS)
                .simd_eq(child as f32)
                .select(beyond, closest);
            let mut count = 0;
            for (&query, distances) in queries.iter().zip(&own.distances) {
                own.entering[count] = query;
                count += usize::from(distances.0[child] <= self.limits[query as usize].reach);
            }
            if count > 0 {
                let entering = &own.entering[..count];
                self.descend(simd, node * LANES + child, entering, false, below);
            }
        }
    }

    /// Sends each query into its nearest child first, which gives it limits to prune the rest by.
    #[inline(always)]
    fn enter_homes<S: Simd>(
        &mut self,
        simd: S,
        node: usize,
        queries: &[u32],
        own: &mut Scratch,
        below: &mut [Scratch],
    ) {
        own.homes.clear();
        let mut occupied = 0u32;
        for distances in &mut own.distances {
            let home = least_lane(load(simd, distances)).expect("a node has a child");
            distances.0[home] = f32::INFINITY;
            own.homes.push(home as u8);
            occupied |= 1 << home;
        }
        while occupied != 0 {
            let child = occupied.trailing_zeros() as usize;
            occupied &= occupied - 1;
            let mut count = 0;
            for (&query, &home) in queries.iter().zip(&own.homes) {
                own.entering[count] = query;
                count += usize::from(usize::from(home) == child);
            }
            let entering = &own.entering[..count];
            self.descend(simd, node * LANES + child, entering, true, below);
        }
    }

    #[inline(always)]
    fn search_leaf<S: Simd>(&mut self, simd: S, leaf: usize, queries: &[u32]) {
        // Each shape of tile keeps twelve registers of sums, or as near as its queries allow.
        let (sixes, rest) = queries.as_chunks::<6>();
        for six in sixes {
            if S::f32s::LEN >= LANES {
                self.scan::<S, 6, 2>(simd, leaf, six);
            } else {
                self.scan::<S, 6, 1>(simd, leaf, six);
            }
        }
        let (pairs, rest) = rest.as_chunks::<2>();
        for pair in pairs {
            self.scan::<S, 2, 2>(simd, leaf, pair);
        }
        if let &[query] = rest {
            self.scan::<S, 1, 2>(simd, leaf, &[query]);
        }
    }

    #[inline(always)]
    fn scan<S: Simd, const QUERIES: usize, const PANELS: usize>(
        &mut self,
        simd: S,
        leaf: usize,
        queries: &[u32; QUERIES],
    ) {
        let width = self.points.width();
        let leaf_panels = leaf_points(width) / LANES;
        let twig = &self.tree.twigs[leaf / LANES];
        for panel in (0..leaf_panels).step_by(PANELS) {
            let mut rows: [&[f32]; QUERIES] = [&[]; QUERIES];
            for (row, &query) in rows.iter_mut().zip(queries) {
                *row = self.query(query);
            }
            let panels = &twig.panels[(leaf % LANES * leaf_panels + panel) * (width + 1)..];
            let sums = tile::<S, QUERIES, PANELS>(simd, width, panels, rows);
            let mut excess = f32x16::splat(simd, f32::INFINITY);
            for (sums, &query) in sums.iter().zip(queries) {
                for &sums in sums {
                    excess = excess.min(sums - self.limits[query as usize].point);
                }
            }
            if excess.simd_le(0.0).any_true() {
                let first = (leaf * leaf_panels + panel) * LANES;
                for (sums, &query) in sums.iter().zip(queries) {
                    self.rerank(simd, query as usize, first, sums);
                }
            }
        }
    }

    /// Offers a query the points, counted from `first`, whose `sums` do not rule them out.
    #[inline(always)]
    fn rerank<S: Simd>(&mut self, simd: S, query: usize, first: usize, sums: &[f32x16<S>]) {
        let mut candidates = within(sums, self.limits[query].point);
        if candidates == 0 {
            return;
        }
        let (width, frame) = (self.points.width(), &self.tree.frame);
        let row = &self.exact[query * width..][..width];
        let mut nearest = Nearest(&mut self.found[query * self.k..][..self.k]);
        while candidates != 0 {
            let point = first + candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let distance = squared_distance(simd, row, self.points.point(point), frame.scale);
            if distance <= nearest.worst() {
                nearest.offer(distance, self.points.rows_of(point));
                self.limits[query] = frame.limits(self.norms[query], nearest.worst());
                candidates &= within(sums, self.limits[query].point);
            }
        }
    }
}

const LANE_NUMBERS: [f32; LANES] = [
    0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.,
];

/// A bit for each of the `sums` that is at most `limit`.
#[inline(always)]
fn within<S: Simd>(sums: &[f32x16<S>], limit: f32) -> u64 {
    let mut bits = 0;
    for (panel, sums) in sums.iter().enumerate() {
        bits |= sums.simd_le(limit).to_bitmask() << (panel * LANES);
    }
    bits
}

/// The lane with the least finite value.
#[inline(always)]
fn least_lane<S: Simd>(values: f32x16<S>) -> Option<usize> {
    let least = values.reduce_min();
    let lane = values.simd_eq(least).to_bitmask().trailing_zeros();
    least.is_finite().then_some(lane as usize % LANES)
}
