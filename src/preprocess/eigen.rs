//! The leading eigenpairs of a covariance matrix, to rounding error.

use linfa_linalg::eigh::Eigh;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, Zip, s};
use rand::Rng;

use crate::algebra::LinearMap;
use crate::data::{DEFAULT_SEED, Random, seeded};
use crate::parallel::Threads;
use crate::{Error, Result};

/// Eigenvalues, falling, and their eigenvectors as rows.
type Pairs = (Array1<f64>, Array2<f64>);

/// The size of the rounding errors in a decomposition of `matrix`.
pub(super) fn noise(matrix: &Array2<f64>) -> f64 {
    matrix.nrows() as f64 * f64::EPSILON * matrix.diag().sum()
}

/// The `count` largest eigenvalues and their vectors. The matrix is finite, and not all zero.
///
/// A full decomposition of a large matrix is slow. So a block Krylov subspace is grown first, and
/// the pairs found within it are taken once they solve the whole problem to rounding error.
pub(super) fn leading_pairs(matrix: &Array2<f64>, count: usize) -> Result<Pairs> {
    let trace = matrix.diag().sum();
    let matrix = matrix / trace;
    let (width, mut random) = (matrix.nrows(), seeded(DEFAULT_SEED));
    let (mut basis, mut images) = (Array2::zeros((0, width)), Array2::zeros((0, width)));
    let mut size = 4 * count + 16;
    while 3 * size <= 2 * width {
        while basis.nrows() < size {
            let known = basis.nrows();
            for row in known..known + count {
                let source = row.checked_sub(count).map(|row| images.row(row).to_owned());
                let next = next_direction(basis.view(), source, &mut random);
                basis.push_row(next.view()).expect("the widths match");
            }
            let new = products(&matrix, basis.slice(s![known.., ..]));
            images.append(Axis(0), new.t()).expect("the widths match");
        }
        let inner = images.dot(&basis.t());
        let (values, mixes) = decompose(&((&inner + &inner.t()) / 2.0), count)?;
        let vectors = mixes.dot(&basis);
        let residuals = mixes.dot(&images) - &vectors * &values.view().insert_axis(Axis(1));
        if residuals
            .rows()
            .into_iter()
            .all(|row| row.dot(&row).sqrt() <= noise(&matrix))
        {
            return Ok((values * trace, vectors));
        }
        size += size / 2;
    }
    let (values, vectors) = decompose(&matrix, count)?;
    Ok((values * trace, vectors))
}

/// `matrix · vectorsᵀ`.
fn products(matrix: &Array2<f64>, vectors: ArrayView2<'_, f64>) -> Array2<f64> {
    const TASK_ROWS: usize = 64;
    let (count, width) = vectors.dim();
    let map = LinearMap::new(&Vec::from_iter(vectors.iter().copied()), &vec![0.0; width]);
    let (matrix, mut out) = (matrix.as_standard_layout(), vec![0.0; width * count]);
    let cells = matrix.as_slice().expect("the layout is standard");
    let tasks = cells
        .chunks(TASK_ROWS * width)
        .zip(out.chunks_mut(TASK_ROWS * count));
    Threads::for_nanoseconds(cells.len() * count / 16)
        .map(tasks, |(rows, out)| map.apply(rows, out));
    Array2::from_shape_vec((width, count), out).expect("it was sized to fit")
}

/// The part of `source` at right angles to `basis`, at length 1; a random one if there is none.
fn next_direction(
    basis: ArrayView2<'_, f64>,
    mut source: Option<Array1<f64>>,
    random: &mut Random,
) -> Array1<f64> {
    loop {
        let mut next = source.take().unwrap_or_else(|| {
            Array1::from_shape_simple_fn(basis.ncols(), || random.gen_range(-1.0..1.0))
        });
        let mut project_out = || {
            for known in basis.rows() {
                next.scaled_add(-known.dot(&next), &known);
            }
            next.dot(&next).sqrt()
        };
        // If a second pass takes much away, what the first left was only rounding error.
        let (first, second) = (project_out(), project_out());
        if second > first / 2.0 && (second * second).is_normal() {
            return next / second;
        }
    }
}

/// The first `count` pairs of linfa-linalg's full decomposition.
fn decompose(matrix: &Array2<f64>, count: usize) -> Result<Pairs> {
    // It works down the columns, and the matrix is symmetric, so the transpose is the faster layout.
    let (_, vectors) = matrix.t().eigh().map_err(|error| Error::Numerical {
        routine: "PCA",
        reason: error.to_string(),
    })?;
    let mut axes = vectors.t().as_standard_layout().into_owned();
    let values = polish(matrix, &mut axes);
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order.truncate(count);
    Ok((values.select(Axis(0), &order), axes.select(Axis(0), &order)))
}

/// Turns pairs of `axes` by Jacobi's rotations until they are uncorrelated, and gives the variances.
///
/// linfa-linalg's last rotation cancels badly when two axes are uncorrelated but for rounding, and
/// can then leave them mixed or swapped. Anything else is right already, and is left alone.
fn polish(matrix: &Array2<f64>, axes: &mut Array2<f64>) -> Array1<f64> {
    const MOST_SWEEPS: usize = 30;
    let noise = noise(matrix);
    let mut inner = axes.dot(matrix).dot(&axes.t());
    for _ in 0..MOST_SWEEPS {
        let mut turned = false;
        for (a, b) in (0..matrix.nrows()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if inner[[a, b]].abs() > noise {
                let angle = (2.0 * inner[[a, b]] / (inner[[a, a]] - inner[[b, b]])).atan() / 2.0;
                let (sine, cosine) = angle.sin_cos();
                let turn = |(first, second): (ArrayViewMut1<'_, f64>, ArrayViewMut1<'_, f64>)| {
                    Zip::from(first).and(second).for_each(|x, y| {
                        (*x, *y) = (cosine * *x + sine * *y, cosine * *y - sine * *x);
                    });
                };
                turn(axes.multi_slice_mut((s![a, ..], s![b, ..])));
                turn(inner.multi_slice_mut((s![a, ..], s![b, ..])));
                turn(inner.multi_slice_mut((s![.., a], s![.., b])));
                turned = true;
            }
        }
        if !turned {
            break;
        }
    }
    inner.diag().to_owned()
}
