//! One class against the rest.

use super::ratio;

/// The weight of the rows in each cell of one class's two-by-two table, and the rates that follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassCounts {
    /// TP: in the class, and predicted so.
    pub true_positives: f64,
    /// FP: not in the class, but predicted so.
    pub false_positives: f64,
    /// FN: in the class, but predicted otherwise.
    pub false_negatives: f64,
    /// TN: neither in the class nor predicted so.
    pub true_negatives: f64,
}

impl ClassCounts {
    /// TP + FN: the rows that are in the class.
    pub fn support(&self) -> f64 {
        self.true_positives + self.false_negatives
    }

    /// TP + FP: the rows that are predicted to be in the class.
    pub fn predicted(&self) -> f64 {
        self.true_positives + self.false_positives
    }

    /// TP / (TP + FP), also called the positive predictive value.
    pub fn precision(&self) -> Option<f64> {
        ratio(self.true_positives, self.predicted())
    }

    /// TP / (TP + FN), also called sensitivity.
    pub fn recall(&self) -> Option<f64> {
        ratio(self.true_positives, self.support())
    }

    /// TN / (TN + FP).
    pub fn specificity(&self) -> Option<f64> {
        ratio(self.true_negatives, self.others())
    }

    /// TN / (TN + FN).
    pub fn negative_predictive_value(&self) -> Option<f64> {
        ratio(self.true_negatives, self.predicted_others())
    }

    /// 2 TP / (2 TP + FP + FN), the harmonic mean of precision and recall.
    pub fn f1(&self) -> Option<f64> {
        ratio(2.0 * self.true_positives, self.support() + self.predicted())
    }

    /// (TP + FN) / all rows.
    pub fn prevalence(&self) -> Option<f64> {
        self.share(self.support())
    }

    /// TP / all rows.
    pub fn detection_rate(&self) -> Option<f64> {
        self.share(self.true_positives)
    }

    /// (TP + FP) / all rows.
    pub fn detection_prevalence(&self) -> Option<f64> {
        self.share(self.predicted())
    }

    /// The mean of recall and specificity.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        Some((self.recall()? + self.specificity()?) / 2.0)
    }

    pub(super) fn others(&self) -> f64 {
        self.true_negatives + self.false_positives
    }

    pub(super) fn predicted_others(&self) -> f64 {
        self.true_negatives + self.false_negatives
    }

    fn share(&self, weight: f64) -> Option<f64> {
        ratio(weight, self.support() + self.others())
    }
}
