//! A block of queries on its way through the tree.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::super::index::Finder;
use super::super::nearest::{Nearest, Neighbor};
use super::super::points::Points;
use super::kernels::{
    LANE_NUMBERS, box_distances, least_lane, load, squared_distance, squared_norm, take_lowest,
    tile, within,
};
use super::quantize::{Quantizer, Size};
use super::shortlist::Shortlist;
use super::tree::{LANES, Lanes, PanelHead, Tree, leaf_points};
use crate::simd::{self, dispatch};

impl Finder for Tree {
    fn find(&self, points: &Points, queries: &[f64], k: usize, found: &mut [Neighbor]) {
        let count = found.len() / k;
        let quantizer = Quantizer::new(points.width());
        let mut walk = Walk {
            tree: self,
            points,
            exact: queries,
            mapped: vec![0.0; queries.len()],
            packed: vec![0; count * quantizer.pairs()],
            sizes: vec![Size::default(); count],
            quantizer,
            // Empty boxes and spare lanes are infinitely far away, and must stay out of reach.
            reaches: vec![f32::MAX; count],
            shortlists: Vec::with_capacity(count),
            k,
            found,
        };
        let mut scratch: Vec<Scratch> = self.levels.iter().map(|_| Scratch::default()).collect();
        let all: Vec<u32> = (0..count as u32).collect();
        dispatch!(simd::level(), simd => {
            walk.map_queries(simd);
            walk.descend(simd, 0, &all, true, &mut scratch);
            for query in 0..count {
                walk.shortlists[query].prune(walk.reaches[query]);
                walk.rank(simd, query);
            }
        });
        for nearest in found.chunks_exact_mut(k) {
            Nearest(nearest).sort(|squared| squared.sqrt() / self.frame.scale);
        }
    }
}

/// The lists have an item, or a run of items, for each query.
struct Walk<'a> {
    tree: &'a Tree,
    points: &'a Points,
    exact: &'a [f64],
    mapped: Vec<f32>,
    quantizer: Quantizer,
    /// The query as seen from the twig that it is in.
    packed: Vec<i32>,
    sizes: Vec<Size>,
    /// The squared mapped distance beyond which the query can gain no neighbour.
    reaches: Vec<f32>,
    shortlists: Vec<Shortlist>,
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
            let margin = frame.margin(squared_norm(simd, mapped));
            self.shortlists.push(Shortlist::new(margin, self.k));
        }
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
            let (query, pairs) = (query as usize, self.quantizer.pairs());
            let mapped = &self.mapped[query * width..][..width];
            let distances = box_distances(simd, extents, mapped);
            own.distances.push(Lanes(distances.to_array()));
            if below.is_empty() && distances.simd_le(self.reaches[query]).any_true() {
                let origin = &self.tree.twigs[node].origin;
                let packed = &mut self.packed[query * pairs..][..pairs];
                self.sizes[query] = self.quantizer.quantize(simd, mapped, origin, packed);
            }
        }
        own.entering.resize(queries.len(), 0);
        if fresh {
            self.enter_homes(simd, node, queries, own, below);
        }

        let beyond = f32x16::splat(simd, f32::INFINITY);
        let mut closest = beyond;
        for (&query, distances) in queries.iter().zip(&own.distances) {
            let distances = load(simd, distances);
            let within = distances.simd_le(self.reaches[query as usize]);
            closest = closest.min(within.select(distances, beyond));
        }
        while let Some(child) = least_lane(closest) {
            closest = f32x16::load_array(simd, LANE_NUMBERS)
                .simd_eq(child as f32)
                .select(beyond, closest);
            let mut count = 0;
            for (&query, distances) in queries.iter().zip(&own.distances) {
                own.entering[count] = query;
                count += usize::from(distances.0[child] <= self.reaches[query as usize]);
            }
            if count > 0 {
                let entering = &own.entering[..count];
                self.descend(simd, node * LANES + child, entering, false, below);
            }
        }
    }

    /// Sends each query into its nearest child first, which gives it a reach to prune the rest by.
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
        let mut occupied = 0u64;
        for distances in &mut own.distances {
            let home = least_lane(load(simd, distances)).expect("a node has a child");
            distances.0[home] = f32::INFINITY;
            own.homes.push(home as u8);
            occupied |= 1 << home;
        }
        while occupied != 0 {
            let child = take_lowest(&mut occupied);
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
        let pairs = self.quantizer.pairs();
        let leaf_panels = leaf_points(self.points.width()) / LANES;
        let twig = &self.tree.twigs[leaf / LANES];
        // Lent out, so that listing points may borrow the rest.
        let packed = std::mem::take(&mut self.packed);
        let mut rows: [&[i32]; QUERIES] = [&[]; QUERIES];
        let (mut units, mut limits) = ([0.0; QUERIES], [0.0; QUERIES]);
        for (at, &query) in queries.iter().enumerate() {
            rows[at] = &packed[query as usize * pairs..][..pairs];
            units[at] = self.sizes[query as usize].unit;
            limits[at] = self.limit(query as usize);
        }
        for step in 0..leaf_panels / PANELS {
            let panel = leaf % LANES * leaf_panels + step * PANELS;
            let mut panels: [&[Lanes<i32>]; PANELS] = [&[]; PANELS];
            for (columns, panel) in panels.iter_mut().zip(panel..) {
                *columns = &twig.pairs[panel * pairs..];
            }
            let products = tile(simd, pairs, panels, rows);

            let heads = twig.heads[panel..]
                .first_chunk::<PANELS>()
                .expect("leaves are whole");
            let mut scores = [[f32x16::splat(simd, 0.0); PANELS]; QUERIES];
            let mut hopeful = 0;
            for at in 0..QUERIES {
                let mut near = mask32x16::splat(simd, false);
                for ((score, product), head) in scores[at].iter_mut().zip(products[at]).zip(heads) {
                    let product = product.to_float::<f32x16<S>>() * load(simd, &head.units);
                    *score = product.mul_add(units[at], load(simd, &head.norms));
                    near |= score.simd_le(limits[at]);
                }
                hopeful |= u64::from(near.any_true()) << at;
            }
            while hopeful != 0 {
                let at = take_lowest(&mut hopeful);
                let first = (leaf * leaf_panels + step * PANELS) * LANES;
                self.enlist(simd, queries[at] as usize, first, &scores[at], heads);
                limits[at] = self.limit(queries[at] as usize);
            }
        }
        self.packed = packed;
    }

    /// The greatest score within a query's reach. A score is a lower bound less the query's norm.
    #[inline(always)]
    fn limit(&self, query: usize) -> f32 {
        self.reaches[query] - self.sizes[query].norm
    }

    /// Shortlists the points, counted from `first`, whose `scores` are within reach.
    #[inline(always)]
    fn enlist<S: Simd, const PANELS: usize>(
        &mut self,
        simd: S,
        query: usize,
        first: usize,
        scores: &[f32x16<S>; PANELS],
        heads: &[PanelHead; PANELS],
    ) {
        let norm = self.sizes[query].norm;
        let (mut lowers, mut uppers) = ([[0.0; LANES]; PANELS], [[0.0; LANES]; PANELS]);
        for (panel, head) in heads.iter().enumerate() {
            let (lower, norms) = (scores[panel] + norm, load(simd, &head.norms) + norm);
            lowers[panel] = lower.to_array();
            uppers[panel] = norms.mul_add(self.quantizer.doubt(), lower).to_array();
        }
        let candidates = within(scores, self.limit(query));
        let reach = self.shortlists[query].tighten(simd, uppers.as_flattened(), candidates);
        self.reaches[query] = self.reaches[query].min(reach);
        let mut candidates = within(scores, self.limit(query));
        while candidates != 0 {
            let at = take_lowest(&mut candidates);
            let shortlist = &mut self.shortlists[query];
            shortlist.push((first + at) as u32, lowers.as_flattened()[at]);
            if shortlist.needs_ranking(self.reaches[query]) {
                self.rank(simd, query);
            }
        }
    }

    /// Empties a query's shortlist into its neighbours, by exact distance.
    #[inline(never)]
    fn rank<S: Simd>(&mut self, simd: S, query: usize) {
        // Out of line, as a copy in every shape of tile would be slow to compile.
        simd.vectorize(
            #[inline(always)]
            || self.rank_inline(simd, query),
        );
    }

    #[inline(always)]
    fn rank_inline<S: Simd>(&mut self, simd: S, query: usize) {
        let (width, scale) = (self.points.width(), self.tree.frame.scale);
        let row = &self.exact[query * width..][..width];
        let mut nearest = Nearest(&mut self.found[query * self.k..][..self.k]);
        let shortlist = &mut self.shortlists[query];
        // Measuring all before ranking any lets the reads of memory overlap.
        let mut measured = [(0.0, &[][..]); Shortlist::CAPACITY];
        let listed = shortlist.take();
        for (to, &point) in measured.iter_mut().zip(listed) {
            let distance = squared_distance(simd, row, self.points.point(point as usize), scale);
            *to = (distance, self.points.rows_of(point as usize));
        }
        for &(distance, rows) in &measured[..listed.len()] {
            nearest.offer(distance, rows);
        }
        let reach = shortlist.margin.reach(nearest.worst() as f32);
        self.reaches[query] = self.reaches[query].min(reach);
    }
}
