//! A block of queries on its way through the tree.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::super::index::Finder;
use super::super::nearest::{Nearest, Neighbor};
use super::super::points::Points;
use super::kernels::{box_distances, load, squared_distance, squared_norm, tile};
use super::quantize::{Quantizer, Size};
use super::shortlist::Shortlist;
use super::tree::{LANES, Lanes, PanelHead, Tree, leaf_points};
use crate::simd;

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
        let pairs = self.quantizer.pairs();
        let leaf_panels = leaf_points(self.points.width()) / LANES;
        let twig = &self.tree.twigs[leaf / LANES];
        for in_leaf in (0..leaf_panels).step_by(PANELS) {
            let panel = leaf % LANES * leaf_panels + in_leaf;
            let mut rows: [&[i32]; QUERIES] = [&[]; QUERIES];
            for (row, &query) in rows.iter_mut().zip(queries) {
                *row = &self.packed[query as usize * pairs..];
            }
            let mut panels: [&[Lanes<i32>]; PANELS] = [&[]; PANELS];
            for (columns, panel) in panels.iter_mut().zip(panel..) {
                *columns = &twig.pairs[panel * pairs..];
            }
            let products = tile(simd, pairs, panels, rows);

            let heads = &twig.heads[panel..][..PANELS];
            let mut bounds = [[f32x16::splat(simd, 0.0); PANELS]; QUERIES];
            let mut excess = f32x16::splat(simd, f32::INFINITY);
            for ((bounds, products), &query) in bounds.iter_mut().zip(&products).zip(queries) {
                let Size { norm, unit } = self.sizes[query as usize];
                for ((bound, product), head) in bounds.iter_mut().zip(products).zip(heads) {
                    let product = product.to_float::<f32x16<S>>() * load(simd, &head.units);
                    *bound = product.mul_add(unit, load(simd, &head.norms) + norm);
                    excess = excess.min(*bound - self.reaches[query as usize]);
                }
            }
            if excess.simd_le(0.0).any_true() {
                let first = (leaf * leaf_panels + in_leaf) * LANES;
                for (bounds, &query) in bounds.iter().zip(queries) {
                    self.enlist(simd, query as usize, first, bounds, heads);
                }
            }
        }
    }

    /// Shortlists the points, counted from `first`, whose lower `bounds` are within reach.
    #[inline(always)]
    fn enlist<S: Simd>(
        &mut self,
        simd: S,
        query: usize,
        first: usize,
        bounds: &[f32x16<S>],
        heads: &[PanelHead],
    ) {
        let mut candidates = within(bounds, self.reaches[query]);
        while candidates != 0 {
            let at = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let lower = bounds[at / LANES][at % LANES];
            let norms = self.sizes[query].norm + heads[at / LANES].norms.0[at % LANES];
            let upper = lower + self.quantizer.doubt(norms);
            let (shortlist, reach) = (&mut self.shortlists[query], &mut self.reaches[query]);
            *reach = reach.min(shortlist.add(simd, (first + at) as u32, lower, upper));
            if shortlist.needs_ranking(*reach) {
                self.rank(simd, query);
            }
            candidates &= within(bounds, self.reaches[query]);
        }
    }

    /// Empties a query's shortlist into its neighbours, by exact distance.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S, query: usize) {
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

const LANE_NUMBERS: [f32; LANES] = [
    0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.,
];

/// A bit for each of the `values` that is at most `limit`.
#[inline(always)]
fn within<S: Simd>(values: &[f32x16<S>], limit: f32) -> u64 {
    let mut bits = 0;
    for (panel, values) in values.iter().enumerate() {
        bits |= values.simd_le(limit).to_bitmask() << (panel * LANES);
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
