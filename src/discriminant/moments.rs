//! The sums that a discriminant is made from: class weights, means and scatter matrices.

use super::settings::Divisor;
use crate::algebra::{Triangle, add_scaled, difference};
use crate::data::TrainingSet;
use crate::error::check_model;
use crate::{Error, Result};

/// A removal that leaves less than this share of a sum has lost too many digits to be trusted.
pub(super) const LEAST_REMAINDER: f64 = 1e-5;

/// How much data a class has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Size {
    pub rows: u64,
    pub weight: f64,
    /// Σ w min(w, 1): the squared weights, once a row of weight w > 1 is split into w rows.
    pub squares: f64,
}

impl Size {
    pub fn of(weight: f64) -> Self {
        let squares = weight * weight.min(1.0);
        Self {
            rows: 1,
            weight,
            squares,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.rows = self.rows.saturating_add(other.rows);
        self.weight += other.weight;
        self.squares += other.squares;
    }

    /// The size without one row, unless too little would be left.
    pub fn without(self, weight: f64) -> Option<Self> {
        let rest = Self {
            rows: self.rows - 1,
            weight: self.weight - weight,
            squares: self.squares - Self::of(weight).squares,
        };
        (rest.squares > LEAST_REMAINDER * self.squares).then_some(rest)
    }

    pub fn is_present(self) -> bool {
        self.weight > 0.0
    }

    pub fn divisor(self, divisor: Divisor) -> f64 {
        match divisor {
            Divisor::MaximumLikelihood => self.weight,
            Divisor::Unbiased if self.rows <= 1 && self.weight <= 1.0 => 0.0,
            Divisor::Unbiased => (self.weight - self.squares / self.weight).max(0.0),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Class {
    pub size: Size,
    pub mean: Vec<f64>,
}

impl Class {
    pub fn empty(width: usize) -> Self {
        Self {
            size: Size::default(),
            mean: vec![0.0; width],
        }
    }

    /// Takes in more rows of this class, adding the scatter that lies between the two means.
    pub fn merge(&mut self, other: &Self, scatter: &mut Triangle) {
        if !self.size.is_present() {
            self.clone_from(other);
        } else if other.size.is_present() {
            scatter.join_means(
                (&mut self.mean, self.size.weight),
                (&other.mean, other.size.weight),
            );
            self.size.add(other.size);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Moments {
    pub classes: Vec<Class>,
    /// Σ w (x − mean)(x − mean)ᵀ for each class, or just their total.
    pub scatters: Vec<Triangle>,
}

impl Moments {
    pub fn empty(classes: usize, width: usize, pooled: bool) -> Self {
        Self {
            classes: vec![Class::empty(width); classes],
            scatters: vec![Triangle::zeros(width); if pooled { 1 } else { classes }],
        }
    }

    pub fn width(&self) -> usize {
        self.scatters[0].size()
    }

    /// The scatter matrix that a class adds to.
    pub fn slot(&self, class: usize) -> usize {
        class.min(self.scatters.len() - 1)
    }

    /// The mean of the class means, under `shares` that sum to 1. It is exact where they all agree.
    pub fn centre(&self, shares: &[f64]) -> Vec<f64> {
        let origin = &self.classes[crate::model::arg_max(shares)].mean;
        let mut centre = origin.clone();
        for (class, &share) in self.classes.iter().zip(shares) {
            add_scaled(&mut centre, share, &difference(&class.mean, origin));
        }
        centre
    }

    /// Takes in `other`, whose classes have these `positions` here.
    pub fn merge(&mut self, other: &Self, positions: &[usize]) {
        for (scatter, &position) in other.scatters.iter().zip(positions) {
            let slot = self.slot(position);
            self.scatters[slot].add(1.0, scatter);
        }
        for (class, &position) in other.classes.iter().zip(positions) {
            let slot = self.slot(position);
            self.classes[position].merge(class, &mut self.scatters[slot]);
        }
    }

    /// The moments without one row, unless subtracting it would lose too many digits.
    pub fn without(&self, class: usize, row: &[f64], weight: f64) -> Option<Self> {
        let Class { size, mean } = &self.classes[class];
        let (rest, gap, slot) = (
            size.without(weight)?,
            difference(row, mean),
            self.slot(class),
        );
        let mut moments = self.clone();
        moments.classes[class].size = rest;
        add_scaled(
            &mut moments.classes[class].mean,
            -weight / rest.weight,
            &gap,
        );
        moments.scatters[slot].add_outer(-weight * size.weight / rest.weight, &gap);
        let (before, after) = (&self.scatters[slot], &moments.scatters[slot]);
        (0..self.width())
            .all(|column| after.diagonal(column) >= LEAST_REMAINDER * before.diagonal(column))
            .then_some(moments)
    }

    /// Refuses sums that have overflowed.
    pub fn check_range(&self, data: &TrainingSet<'_>) -> Result<()> {
        let overflows = |&column: &usize| {
            let squares = self.scatters.iter().map(|scatter| scatter.diagonal(column));
            !squares.sum::<f64>().is_finite()
        };
        match (0..self.width()).find(overflows) {
            None => Ok(()),
            Some(column) => Err(Error::InvalidColumn {
                column: data.features().name(column).into_owned(),
                problem: "has values too large to square: rescale it".to_owned(),
            }),
        }
    }

    /// Checks loaded moments.
    pub fn validate(&self, pooled: bool) -> Result<()> {
        let width = self.classes.first().map_or(0, |class| class.mean.len());
        let is_sound = |Class { size, mean }: &Class| {
            [size.weight, size.squares]
                .iter()
                .all(|sum| sum.is_finite() && *sum >= 0.0)
                && mean.len() == width
                && mean.iter().all(|cell| cell.is_finite())
        };
        check_model(
            width > 0
                && self.classes.iter().all(is_sound)
                && self.classes.iter().any(|class| class.size.is_present()),
            "its class sizes or means are malformed",
        )?;
        check_model(
            self.scatters.len() == if pooled { 1 } else { self.classes.len() }
                && self.scatters.iter().all(|scatter| scatter.is_sound(width)),
            "its scatter matrices are malformed",
        )
    }
}
