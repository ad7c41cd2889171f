//! The points that may be a query's neighbours, kept unranked for as long as bounds will do.
//!
//! Most points that are among the nearest when first seen are displaced later, and so never need
//! their exact distance.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::frame::Margin;
use super::kernels::take_lowest;
use super::tree::LANES;

pub(super) struct Shortlist {
    pub(super) margin: Margin,
    k: usize,
    /// The least upper bounds seen, rising. A larger `k` than fits here relies on ranking alone.
    uppers: [f32; LANES],
    len: usize,
    points: [u32; Self::CAPACITY],
    lowers: [f32; Self::CAPACITY],
}

impl Shortlist {
    pub(super) const CAPACITY: usize = 32;

    #[inline(always)]
    pub(super) fn new(margin: Margin, k: usize) -> Self {
        Self {
            margin,
            k,
            uppers: [f32::INFINITY; LANES],
            len: 0,
            points: [0; Self::CAPACITY],
            lowers: [0.0; Self::CAPACITY],
        }
    }

    /// Takes note of upper bounds on the distances of new points, and gives a reach that is enough.
    #[inline(always)]
    pub(super) fn tighten<S: Simd>(&mut self, simd: S, bounds: &[f32], mut chosen: u64) -> f32 {
        if self.k > LANES {
            return f32::INFINITY;
        }
        let mut uppers = f32x16::load_array_ref(simd, &self.uppers);
        while chosen != 0 {
            let shifted = uppers.shift_elements_right::<1>(0.0);
            uppers = uppers.min(shifted.max(bounds[take_lowest(&mut chosen)]));
        }
        self.uppers = uppers.to_array();
        match self.uppers[self.k - 1] {
            upper if upper < self.margin.unclamped => self.margin.reach(upper),
            _ => f32::INFINITY,
        }
    }

    /// Lists a point with a lower bound on its distance.
    #[inline(always)]
    pub(super) fn push(&mut self, point: u32, lower: f32) {
        (self.points[self.len], self.lowers[self.len]) = (point, lower);
        self.len += 1;
    }

    /// Drops the points that are beyond `reach`.
    #[inline(always)]
    pub(super) fn prune(&mut self, reach: f32) {
        for at in 0..std::mem::take(&mut self.len) {
            (self.points[self.len], self.lowers[self.len]) = (self.points[at], self.lowers[at]);
            self.len += usize::from(self.lowers[at] <= reach);
        }
    }

    /// Whether the list is full, and pruning it frees too little.
    #[inline(always)]
    pub(super) fn needs_ranking(&mut self, reach: f32) -> bool {
        self.len == Self::CAPACITY && {
            self.prune(reach);
            self.len > Self::CAPACITY * 3 / 4
        }
    }

    /// Empties the list.
    #[inline(always)]
    pub(super) fn take(&mut self) -> &[u32] {
        &self.points[..std::mem::take(&mut self.len)]
    }
}
