//! Silhouettes of many labellings, from one pass over the distances.

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use super::distance_sums::Groups;
use super::points::Points;
use crate::data::{TrainingSet, encode_classes};
use crate::error::check_length;
use crate::{Error, Result};

/// How well each row sits in its cluster, from −1 to 1.
///
/// A row's silhouette is (b − a) / max(a, b), where a is its mean distance from the other rows of
/// its cluster and b is its least mean distance from another cluster. A row that is alone in its
/// cluster gets 0.
///
/// The means use the dataset's sample weights. A whole weight equals repeated rows, and the scale
/// of weights of 1 or less does not matter: a row is no neighbour of itself for min(w, 1) of its
/// weight w.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let ward = Ward::params().fit(&iris)?;
/// let scores = Silhouette::of_each(&iris, &[ward.cut(2)?, ward.cut(3)?])?;
/// assert!(scores[0].mean() > scores[1].mean());
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Silhouette {
    values: Array1<f64>,
    mean: f64,
}

impl Silhouette {
    /// Scores one labelling of a dataset's rows, of at least two clusters. The labels may be of any
    /// type and from any source; the dataset's own targets are not read.
    pub fn of<F: Float, T>(
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
        labels: &impl AsSingleTargets<Elem: Label>,
    ) -> Result<Self> {
        let data = TrainingSet::unlabelled(dataset)?;
        let labelling =
            Labelling::new(encode_classes(labels.as_single_targets()).1, data.weights())?;
        Ok(score(&data, &[labelling])?.swap_remove(0))
    }

    /// Scores several labellings, such as the cuts of one hierarchy, in about the time of one.
    pub fn of_each<F: Float, T>(
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
        labellings: &[impl AsSingleTargets<Elem: Label>],
    ) -> Result<Vec<Self>> {
        let data = TrainingSet::unlabelled(dataset)?;
        let mut checked = Vec::new();
        for (index, labels) in labellings.iter().enumerate() {
            let labelling =
                Labelling::new(encode_classes(labels.as_single_targets()).1, data.weights());
            checked.push(labelling.map_err(|cause| Error::Within {
                part: format!("labelling {index}"),
                cause: Box::new(cause),
            })?);
        }
        score(&data, &checked)
    }

    /// The weighted mean over all rows. Higher is better.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Each row's silhouette.
    pub fn values(&self) -> &Array1<f64> {
        &self.values
    }
}

struct Labelling {
    clusters: Vec<u32>,
    /// The weight of each cluster.
    weights: Vec<f64>,
}

impl Labelling {
    fn new(clusters: Vec<u32>, row_weights: &[f64]) -> Result<Self> {
        check_length("labels", row_weights.len(), clusters.len())?;
        let mut weights = vec![0.0; clusters.iter().max().map_or(0, |&last| last as usize + 1)];
        for (&cluster, weight) in clusters.iter().zip(row_weights) {
            weights[cluster as usize] += weight;
        }
        match weights.iter().filter(|&&weight| weight > 0.0).count() {
            found @ ..2 => Err(Error::TooFewClasses { needed: 2, found }),
            _ => Ok(Self { clusters, weights }),
        }
    }

    /// A row's silhouette, given its weighted sum of distances from each cluster.
    fn silhouette(&self, row: usize, weight: f64, sum: impl Fn(usize) -> f64) -> f64 {
        let own = self.clusters[row] as usize;
        let others = self.weights[own] - weight.min(1.0);
        let within = sum(own) / others;
        let between = (self.weights.iter().enumerate())
            .filter(|&(cluster, &weight)| cluster != own && weight > 0.0)
            .map(|(cluster, weight)| sum(cluster) / weight)
            .fold(f64::INFINITY, f64::min);
        if others > 0.0 && within != between {
            (between - within) / within.max(between)
        } else {
            0.0
        }
    }
}

fn score(data: &TrainingSet<'_>, labellings: &[Labelling]) -> Result<Vec<Silhouette>> {
    let (points, point_of_row) = Points::of(data)?;
    if labellings.is_empty() {
        return Ok(Vec::new());
    }
    let weights = data.weights();
    let mut starts = vec![0];
    for labelling in labellings {
        starts.push(starts[starts.len() - 1] + labelling.weights.len());
    }
    let slots_of = |row: usize| {
        let pairs = labellings.iter().zip(&starts);
        pairs.map(move |(labelling, start)| start + labelling.clusters[row] as usize)
    };
    // Rows without weight go last, where they do not move the others from block to block.
    let compare = |&a: &usize, &b: &usize| {
        (weights[a] == 0.0)
            .cmp(&(weights[b] == 0.0))
            .then_with(|| slots_of(a).cmp(slots_of(b)))
            .then(point_of_row[a].cmp(&point_of_row[b]))
    };
    let mut order: Vec<usize> = (0..data.nrows()).collect();
    order.sort_by(compare);
    let members: Vec<&[usize]> = order.chunk_by(|a, b| compare(a, b).is_eq()).collect();
    let (mut runs, mut slots) = (Vec::new(), Vec::new());
    for run in members.chunk_by(|a, b| slots_of(a[0]).eq(slots_of(b[0]))) {
        runs.extend(std::iter::repeat_n(slots.len() as u32, run.len()));
        slots.push(slots_of(run[0][0]).collect());
    }
    let groups = Groups {
        points: members.iter().map(|rows| point_of_row[rows[0]]).collect(),
        weights: members
            .iter()
            .map(|rows| rows.iter().map(|&row| weights[row]).sum())
            .collect(),
        runs,
        slots,
        n_slots: starts[labellings.len()],
    };

    let parts = groups.sum_distances(&points, |group, sum| {
        let mut values = Vec::new();
        for &row in members[group] {
            values.extend(labellings.iter().zip(&starts).map(|(labelling, start)| {
                labelling.silhouette(row, weights[row], |cluster| sum(start + cluster))
            }));
        }
        values
    });

    let (sorted, total) = (parts.concat(), weights.iter().sum::<f64>());
    let gather = |index: usize| {
        let mut values = Array1::zeros(data.nrows());
        for (&row, found) in order.iter().zip(sorted.chunks_exact(labellings.len())) {
            values[row] = found[index];
        }
        Silhouette {
            mean: values.dot(&ndarray::aview1(weights)) / total,
            values,
        }
    };
    Ok((0..labellings.len()).map(gather).collect())
}

#[cfg(test)]
mod tests {
    use super::super::points::random_dataset;
    use super::*;
    use crate::simd;

    #[test]
    fn every_level_agrees_with_the_definition() {
        // More rows than a test holds the sums of, so some pairs are measured once and some twice.
        let dataset = random_dataset(555, 5);
        let labellings = [2, 3, 7].map(|count| Array1::from_shape_fn(555, |row| row % count));
        let definition = |labels: &Array1<usize>, row: usize| {
            let (mut sums, mut weights) = ([0.0; 7], [0.0; 7]);
            for (other, cells) in dataset.records.outer_iter().enumerate() {
                let weight = f64::from(dataset.weights[other]);
                let distance = (&cells - &dataset.records.row(row)).pow2().sum().sqrt();
                sums[labels[other]] += weight * distance;
                weights[labels[other]] += weight - f64::from(other == row);
            }
            let mut means: Vec<f64> = sums
                .iter()
                .zip(weights)
                .map(|(sum, weight)| sum / weight)
                .collect();
            let within = means.remove(labels[row]);
            let between = means.into_iter().fold(f64::INFINITY, f64::min);
            (between - within) / within.max(between)
        };
        simd::on_every_level(|| {
            for (labels, found) in labellings
                .iter()
                .zip(Silhouette::of_each(&dataset, &labellings).unwrap())
            {
                for (row, &value) in found.values().iter().enumerate() {
                    approx::assert_abs_diff_eq!(value, definition(labels, row), epsilon = 1e-13);
                }
            }
        });
    }
}
