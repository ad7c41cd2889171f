//! Symmetric and triangular matrices, and the inverse Cholesky factor.

use fearless_simd::{f64x8, prelude::*};
use ndarray::Array2;

use crate::simd::{self, dispatch};

/// A covariance is singular if some unit combination of its standardised columns has less variance
/// than this. Rounding alone leaves about 1e-15.
const LEAST_VARIANCE: f64 = 1e-11;

/// The lower triangle of a square matrix, row after row.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Triangle {
    size: usize,
    cells: Vec<f64>,
}

/// The first column that makes a covariance singular.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Degenerate {
    Constant(usize),
    Dependent(usize),
}

#[inline(always)]
fn start_of(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Triangle {
    pub fn zeros(size: usize) -> Self {
        let cells = vec![0.0; start_of(size)];
        Self { size, cells }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether this is a whole triangle of finite cells.
    pub fn is_sound(&self, size: usize) -> bool {
        self.size == size
            && size <= self.cells.len()
            && self.cells.len() == start_of(size)
            && self.cells.iter().all(|cell| cell.is_finite())
    }

    /// A row, up to and including its diagonal cell.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[start_of(row)..=start_of(row) + row]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[start_of(row)..=start_of(row) + row]
    }

    #[inline(always)]
    pub fn diagonal(&self, row: usize) -> f64 {
        self.row(row)[row]
    }

    /// Adds `factor · other`.
    pub fn add(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.cells, factor, &other.cells);
    }

    /// Adds `factor · vector vectorᵀ`.
    pub fn add_outer(&mut self, factor: f64, vector: &[f64]) {
        for (row, value) in vector.iter().enumerate() {
            add_scaled(self.row_mut(row), factor * value, vector);
        }
    }

    /// Moves the `mean` of one weighted group to that of both, and adds the scatter that lies between
    /// the two means.
    pub fn join_means(
        &mut self,
        (mean, weight): (&mut [f64], f64),
        (other, other_weight): (&[f64], f64),
    ) {
        let (gap, share) = (
            difference(other, mean),
            other_weight / (weight + other_weight),
        );
        self.add_outer(weight * share, &gap);
        add_scaled(mean, share, &gap);
    }

    pub fn to_symmetric(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.size, self.size), |(a, b)| {
            self.row(a.max(b))[a.min(b)]
        })
    }

    /// `self · vector`, for a triangular matrix.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        dispatch!(simd::level(), simd => {
            for (row, to) in product.iter_mut().enumerate() {
                *to = dot(simd, self.row(row), &vector[..=row]);
            }
        });
        product
    }

    /// `selfᵀ · vector`, for a triangular matrix.
    pub fn transposed_times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        for (row, &value) in vector.iter().enumerate() {
            add_scaled(&mut product, value, self.row(row));
        }
        product
    }

    /// The triangular W for which WᵀW is the inverse of this symmetric matrix.
    pub fn inverse_factor(self) -> Result<Self, Degenerate> {
        dispatch!(simd::level(), simd => inverse_factor(simd, self))
    }
}

/// Overwrites `factor` with its Cholesky factor, and extends the inverse as each row is finished.
#[inline(always)]
fn inverse_factor<S: Simd>(simd: S, mut factor: Triangle) -> Result<Triangle, Degenerate> {
    let mut inverse = Triangle::zeros(factor.size);
    let mut variances = Vec::with_capacity(factor.size);
    let mut combination = Vec::with_capacity(factor.size);
    for column in 0..factor.size {
        let variance = factor.diagonal(column);
        if variance < f64::MIN_POSITIVE {
            return Err(Degenerate::Constant(column));
        }
        variances.push(variance);
        // What remains of this column after its regression on those before it.
        combination.clear();
        combination.resize(column, 0.0);
        combination.push(1.0);
        for earlier in 0..column {
            let row = factor.row(column);
            let known = dot(simd, &factor.row(earlier)[..earlier], &row[..earlier]);
            let cell = (row[earlier] - known) * inverse.diagonal(earlier);
            factor.row_mut(column)[earlier] = cell;
            add_scaled(&mut combination, -cell, inverse.row(earlier));
        }
        let explained = &factor.row(column)[..column];
        let remaining = variance - dot(simd, explained, explained);
        let terms = combination.iter().zip(&variances);
        let length: f64 = terms
            .map(|(weight, variance)| weight * variance * weight)
            .sum();
        if remaining.is_nan() || remaining <= LEAST_VARIANCE * length {
            return Err(Degenerate::Dependent(column));
        }
        add_scaled(
            inverse.row_mut(column),
            remaining.sqrt().recip(),
            &combination,
        );
    }
    Ok(inverse)
}

/// Adds `factor · from` to `to`, as far as both reach.
#[inline(always)]
pub(crate) fn add_scaled(to: &mut [f64], factor: f64, from: &[f64]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += factor * from;
    }
}

pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let mut sum = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = f64x8::load_array(simd, *a).mul_add(f64x8::load_array(simd, *b), sum);
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    sum.reduce_sum() + rest
}
