//! Precision, recall and F1, by class and on average.

use std::fmt::{self, Display};

use linfa::Label;

use super::text::{TextTable, count, decimal, label};
use super::{ClassCounts, Confusion};

/// How the scores of the classes become one score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    /// Every class counts the same.
    Macro,
    /// Each class counts by the weight of its true rows.
    Weighted,
}

impl Average {
    pub(super) fn weight(self, support: f64) -> f64 {
        match self {
            Self::Macro => 1.0,
            Self::Weighted => support,
        }
    }
}

impl<L: Label> Confusion<L> {
    /// The mean precision. Undefined if a class that counts is never predicted.
    pub fn precision(&self, average: Average) -> Option<f64> {
        self.average(ClassCounts::precision, average)
    }

    /// The mean recall. The macro mean is undefined if a predicted class has no true rows; see
    /// [`balanced_accuracy`](Self::balanced_accuracy).
    pub fn recall(&self, average: Average) -> Option<f64> {
        self.average(ClassCounts::recall, average)
    }

    /// The mean of the classes' F1 scores.
    pub fn f1(&self, average: Average) -> Option<f64> {
        self.average(ClassCounts::f1, average)
    }

    /// The table of each class's precision, recall, F1 and support, with their means, to print.
    pub fn report(&self) -> ClassReport<'_, L> {
        ClassReport(self)
    }

    fn average(&self, score: fn(&ClassCounts) -> Option<f64>, average: Average) -> Option<f64> {
        self.mean(score, |class| average.weight(class.support()))
    }
}

/// The printed form of a [`Confusion`]'s precision, recall and F1. `{:.2}` sets the decimal places.
#[derive(Clone, Debug)]
pub struct ClassReport<'a, L>(&'a Confusion<L>);

impl<L: Label> Display for ClassReport<'_, L> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let confusion = self.0;
        let scores = [ClassCounts::precision, ClassCounts::recall, ClassCounts::f1];
        let cells = |scores: [Option<f64>; 3], support: f64| {
            let scores = scores.map(|score| decimal(score, out));
            scores.into_iter().chain([count(support, out)])
        };
        let mut table = TextTable::default();
        table.row("class", ["precision", "recall", "F1", "support"]);
        for (class, counts) in confusion.classes().iter().zip(confusion.per_class()) {
            let scores = scores.map(|score| score(counts));
            table.row(label(class), cells(scores, counts.support()));
        }
        table.gap();
        let (accuracy, total) = (decimal(confusion.accuracy(), out), confusion.total());
        table.row("accuracy", ["", "", &accuracy, &count(total, out)]);
        for (name, average) in [
            ("macro mean", Average::Macro),
            ("weighted mean", Average::Weighted),
        ] {
            let means = scores.map(|score| confusion.average(score, average));
            table.row(name, cells(means, total));
        }
        table.fmt(out)
    }
}
