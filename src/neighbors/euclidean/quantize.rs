//! Rows as 16-bit integers, whose products take half the instructions of `f32`, and their error.
//!
//! A mapped row `x` of `d` columns, measured from a twig's origin, becomes `round(x / unit)` with
//! `unit = |x| / LENGTH`. That moves it by at most `r|x|`, where `r = 0.51 √d / LENGTH`. So twice
//! the product of a query `q` and a point `p` is off by at most `(2r + r²)(|q|² + |p|²)`, and the
//! `f32` arithmetic around it adds less than `(d + 16) ε` times the same sum. With both norms shrunk
//! by those shares, `|q|² + |p|² - 2q·p` is a lower bound on the squared distance.

use fearless_simd::Simd;

use super::frame::NEGLIGIBLE;
use super::kernels::squared_norm;

/// The length of a quantised row. Its cells then fit in `i16`, and any partial product in `i32`.
const LENGTH: f32 = 32_000.0;
/// Adding this to a small float leaves the nearest integer in its low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// What it takes to turn a product of quantised rows into a distance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    /// The squared length, shrunk by the error.
    pub(super) norm: f32,
    pub(super) unit: f32,
}

pub(super) struct Quantizer {
    /// The share of a norm that is left after shrinking.
    kept: f32,
    doubt: f32,
    /// A row less the origin, padded with zeros to whole vectors.
    offsets: Vec<f32>,
    pairs: usize,
}

impl Quantizer {
    pub(super) fn new(width: usize) -> Self {
        let moved = 0.51 * (width as f32).sqrt() / LENGTH;
        let error = (2.0 + moved) * moved + (width + 16) as f32 * f32::EPSILON;
        let kept = (1.0 - error).max(0.0);
        Self {
            kept,
            doubt: 2.0 * error / kept,
            offsets: vec![0.0; width.next_multiple_of(16)],
            pairs: width.div_ceil(2),
        }
    }

    /// The number of `i32` that a row packs into.
    #[inline(always)]
    pub(super) fn pairs(&self) -> usize {
        self.pairs
    }

    /// How far a distance may lie above its lower bound, as a share of the two shrunk norms.
    #[inline(always)]
    pub(super) fn doubt(&self) -> f32 {
        self.doubt
    }

    /// Packs `row - origin`, pairing each column of its first half with one of its second.
    #[inline(always)]
    pub(super) fn quantize<S: Simd>(
        &mut self,
        simd: S,
        row: &[f32],
        origin: &[f32],
        packed: &mut [i32],
    ) -> Size {
        for ((offset, cell), origin) in self.offsets.iter_mut().zip(row).zip(origin) {
            *offset = cell - origin;
        }
        let norm = squared_norm(simd, &self.offsets) + NEGLIGIBLE;
        let unit = norm.sqrt() * (1.0 / LENGTH);
        let scale = unit.recip();
        let (first, second) = self.offsets.split_at(self.pairs);
        for ((pair, first), second) in packed.iter_mut().zip(first).zip(second) {
            let (first, second) = (first * scale + ROUNDER, second * scale + ROUNDER);
            *pair = (first.to_bits() & 0xFFFF | second.to_bits() << 16) as i32;
        }
        Size {
            norm: norm * self.kept,
            unit,
        }
    }
}
