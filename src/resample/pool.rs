//! What a sampler is given to work with.

use super::target::Target;
use crate::data::Random;
use crate::neighbors::Index;
use crate::{Error, Result};

/// The rows that take part. A *member* is a position among them; a row may be several members.
pub struct Pool<'a> {
    /// The whole training set; empty for samplers that measure no distances.
    pub(super) cells: &'a [f64],
    pub(super) width: usize,
    /// Each member's row in the training set.
    pub(super) rows: Vec<u32>,
    /// The class of each row of the training set.
    pub(super) classes: &'a [u32],
    pub(super) names: &'a [String],
    /// The members of each class, rising.
    pub(super) by_class: Vec<Vec<u32>>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(
        cells: &'a [f64],
        width: usize,
        rows: Vec<u32>,
        classes: &'a [u32],
        names: &'a [String],
    ) -> Self {
        let mut by_class = vec![Vec::new(); names.len()];
        for (&row, member) in rows.iter().zip(0..) {
            by_class[classes[row as usize] as usize].push(member);
        }
        Self {
            cells,
            width,
            rows,
            classes,
            names,
            by_class,
        }
    }

    /// The number of members in each class.
    pub(super) fn sizes(&self) -> impl Iterator<Item = usize> {
        self.by_class.iter().map(Vec::len)
    }

    pub(super) fn class_of(&self, member: u32) -> usize {
        self.classes[self.rows[member as usize] as usize] as usize
    }

    pub(super) fn cells_of(&self, member: u32) -> &'a [f64] {
        &self.cells[self.rows[member as usize] as usize * self.width..][..self.width]
    }

    pub(super) fn rows_of(&self, members: &[u32]) -> Vec<u32> {
        members
            .iter()
            .map(|&member| self.rows[member as usize])
            .collect()
    }

    /// A search whose neighbours are members.
    pub(super) fn index(&self) -> Index {
        Index::euclidean_among(self.cells, self.width, &self.rows)
    }

    /// A search whose neighbours are positions in `members`.
    pub(super) fn index_of(&self, members: &[u32]) -> Index {
        Index::euclidean_among(self.cells, self.width, &self.rows_of(members))
    }

    pub(super) fn too_small(&self, class: usize, advice: String) -> Error {
        Error::ClassTooSmall {
            class: self.names[class].clone(),
            rows: self.by_class[class].len(),
            advice,
        }
    }
}

/// The shared parameters, for one run of a sampler.
pub struct Job<'a> {
    pub(super) target: &'a Target,
    pub(super) k_neighbors: usize,
    pub(super) random: Random,
    /// Whether to make do with too few rows. An ensemble has checked the whole training set, and
    /// must not fail because one of its samples came out short.
    pub(super) lenient: bool,
}

impl Job<'_> {
    /// How many neighbours a row takes within its class.
    pub(super) fn neighbors_within(&self, pool: &Pool<'_>, class: usize) -> Result<usize> {
        let (k, largest) = (self.k_neighbors, pool.by_class[class].len() - 1);
        if k <= largest || self.lenient {
            return Ok(k.min(largest));
        }
        let advice = match largest {
            0 => "it has no neighbour to interpolate with, so use `RandomOverSampler`".to_owned(),
            _ => format!("`k_neighbors` is {k}, and can be at most {largest}"),
        };
        Err(pool.too_small(class, advice))
    }

    /// How many neighbours a row takes among all rows, when the parameter `name` asks for `wanted`.
    pub(super) fn neighbors_overall(
        &self,
        pool: &Pool<'_>,
        name: &'static str,
        wanted: usize,
    ) -> Result<usize> {
        let largest = pool.rows.len() - 1;
        if wanted <= largest || self.lenient {
            return Ok(wanted.min(largest));
        }
        let expected = format_args!("at most {largest}, the number of other rows");
        Err(Error::parameter(name, wanted, expected))
    }
}
