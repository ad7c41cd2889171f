//! The sizes that classes are to reach.

use std::collections::BTreeMap;

use super::pool::{Job, Pool};
use crate::data::MAX_ROWS;
use crate::error::check_parameter;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    /// The smallest class over the largest.
    Ratio(f64),
    /// Rows for each class, named as `Debug` prints it.
    Counts(BTreeMap<String, usize>),
}

impl Target {
    pub(super) fn validate(&self) -> Result<()> {
        match *self {
            Self::Ratio(ratio) => {
                let holds = ratio > 0.0 && ratio <= 1.0;
                check_parameter(holds, "ratio", ratio, "above 0 and at most 1")
            }
            Self::Counts(_) => Ok(()),
        }
    }
}

impl Job<'_> {
    /// Each class that must grow, with the number of rows that it lacks.
    pub(super) fn shortfalls(&self, pool: &Pool<'_>) -> Result<Vec<(usize, usize)>> {
        let largest = pool.sizes().max().unwrap_or(0);
        let goals = self.goals(pool, |ratio| largest as f64 * ratio, "at least", usize::max)?;
        if goals
            .iter()
            .fold(0, |total: usize, &goal| total.saturating_add(goal))
            > MAX_ROWS
        {
            return Err(Error::LimitExceeded {
                what: "rows once resampled",
                limit: MAX_ROWS as u64,
            });
        }
        let lacking = goals
            .into_iter()
            .zip(pool.sizes())
            .map(|(goal, size)| goal - size);
        Ok(lacking
            .enumerate()
            .filter(|&(_, count)| count > 0)
            .collect())
    }

    /// The size that each class must shrink to.
    pub(super) fn quotas(&self, pool: &Pool<'_>) -> Result<Vec<usize>> {
        let smallest = pool.sizes().filter(|&size| size > 0).min().unwrap_or(0);
        self.goals(pool, |ratio| smallest as f64 / ratio, "at most", usize::min)
    }

    /// Each class's final size. `reachable(size, wish)` keeps a class from moving the wrong way.
    fn goals(
        &self,
        pool: &Pool<'_>,
        size_for_ratio: impl Fn(f64) -> f64,
        bound: &str,
        reachable: fn(usize, usize) -> usize,
    ) -> Result<Vec<usize>> {
        let goal = |size, wish| if size > 0 { reachable(size, wish) } else { 0 };
        match self.target {
            &Target::Ratio(ratio) => {
                let wish = size_for_ratio(ratio).round() as usize;
                Ok(pool.sizes().map(|size| goal(size, wish)).collect())
            }
            Target::Counts(counts) => {
                let mut goals: Vec<usize> = pool.sizes().collect();
                for (name, &wish) in counts {
                    let class = pool.names.iter().position(|known| known == name);
                    let class = class.ok_or_else(|| Error::UnknownClass {
                        class: name.clone(),
                    })?;
                    let size = goals[class];
                    goals[class] = goal(size, wish);
                    if goals[class] == wish || self.lenient {
                        continue;
                    }
                    return Err(match size {
                        0 => pool.too_small(class, format!("`counts` asks for {wish}")),
                        _ => Error::parameter(
                            "counts",
                            format_args!("{wish} for class {name}"),
                            format_args!("{bound} {size}, the rows that it has"),
                        ),
                    });
                }
                Ok(goals)
            }
        }
    }
}
