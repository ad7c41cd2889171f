//! Ordered rules with no label type, and prediction by them.

use crate::Result;
use crate::data::{Block, Missing};
use crate::error::check_model;
use crate::model::Scorer;
use crate::tree::verdict::Verdict;
use crate::tree::{Leaf, Test};

/// A test, and the outcome that a rule asks of it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Condition {
    /// The test.
    pub test: Test,
    /// Whether a row must pass it or fail it.
    pub passes: bool,
}

/// If every condition holds, then a class.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rule {
    /// The conditions, in the order in which the tree asked them.
    pub conditions: Vec<Condition>,
    /// The index of the class.
    pub class: u32,
    /// The training rows that meet the conditions. For the default rule, those that meet no other
    /// rule, or all rows if there are none.
    pub covered: Leaf,
}

impl Rule {
    /// Laplace's estimate of the rule's accuracy: `(right + 1) / (covered + 2)`.
    pub fn confidence(&self) -> f64 {
        let right = self
            .covered
            .class_weights()
            .find(|&(class, _)| class == self.class);
        (right.map_or(0.0, |(_, weight)| weight) + 1.0) / (self.covered.weight + 2.0)
    }

    /// The last conditions are the narrowest, so they are tried first.
    fn matches(&self, row: &[f64]) -> bool {
        let holds = |Condition { test, passes }: &Condition| {
            test.passes(row[test.feature as usize]) == *passes
        };
        self.conditions.iter().rev().all(holds)
    }
}

/// A fitted rule set, whose classes are indices.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct RuleList {
    pub(super) rules: Vec<Rule>,
    pub(super) verdict: Verdict,
}

impl RuleList {
    /// The rules, in the order in which they are tried. The last has no conditions: it is the default.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    fn first_match(&self, row: &[f64]) -> &Rule {
        self.rules
            .iter()
            .find(|rule| rule.matches(row))
            .expect("the default rule matches every row")
    }
}

impl Scorer for RuleList {
    fn width(&self) -> usize {
        self.verdict.width
    }

    fn missing(&self) -> Missing {
        Missing::Allowed
    }

    fn row_cost(&self) -> usize {
        3 * self.rules.len()
    }

    fn add_outputs(&self, block: &Block<'_>, totals: &mut [f64]) {
        let mut outputs = Vec::new();
        for (row, totals) in block.rows().zip(totals.chunks_exact_mut(self.width())) {
            self.verdict
                .push_outputs(&self.first_match(row).covered, &mut outputs);
            outputs
                .drain(..)
                .for_each(|(class, probability)| totals[class as usize] += probability);
        }
    }

    fn costs(&self) -> &[f64] {
        &self.verdict.costs
    }

    fn validate(&self, n_features: usize) -> Result<()> {
        self.verdict.validate()?;
        check_model(
            self.rules
                .last()
                .is_some_and(|rule| rule.conditions.is_empty()),
            "a rule set has no default",
        )?;
        self.rules.iter().try_for_each(|rule| {
            rule.covered.validate(self.width())?;
            check_model(
                rule.class == self.verdict.vote(&rule.covered),
                "a rule's class is not that of its rows",
            )?;
            rule.conditions
                .iter()
                .try_for_each(|Condition { test, .. }| {
                    test.validate()?;
                    check_model(
                        (test.feature as usize) < n_features,
                        "a rule tests a feature that it lacks",
                    )
                })
        })
    }
}
