//! Quinlan's choice among features: gain over the entropy of the split itself.

use super::Cut;
use super::statistic::Statistic;

/// One feature's best cut, as gain ratio sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rating {
    pub(crate) cut: Cut,
    /// Bits gained per case, less the cost of saying which cut was chosen.
    pub(crate) gain: f64,
}

impl Rating {
    /// Rates a cut that was chosen among `distinct` values, in a node that weighs `cases` rows.
    pub(crate) fn new(
        cut: Cut,
        node: &Statistic,
        distinct: usize,
        categorical: bool,
        cases: f64,
    ) -> Self {
        let gaps = (distinct - 1) as f64;
        // There are about 2^gaps subsets, but only `gaps` thresholds.
        let choice_bits = if categorical { gaps - 1.0 } else { gaps.log2() };
        let gain = cut.gain * node.gain_unit() / node.weight - choice_bits / cases;
        Self { cut, gain }
    }

    pub(crate) fn ratio(&self) -> f64 {
        let term = |share: f64| -share * share.log2();
        self.gain / (term(self.cut.left_share) + term(1.0 - self.cut.left_share))
    }
}

/// The best ratio among the features whose gain is positive and at least the average of those.
/// Without that guard, a split that parts a few rows from the rest would often win.
pub(crate) fn best_by_ratio(ratings: &[Rating]) -> Option<Cut> {
    /// Keeps rounding errors from deciding.
    const NEARLY: f64 = 1.0 - 1e-9;
    let useful = || ratings.iter().filter(|rating| rating.gain > 0.0);
    let average = useful().map(|rating| rating.gain).sum::<f64>() / useful().count() as f64;
    let eligible = || useful().filter(|rating| rating.gain >= NEARLY * average);
    let top = eligible().map(Rating::ratio).fold(0.0, f64::max);
    let tied = eligible().filter(|rating| rating.ratio() >= NEARLY * top);
    tied.map(|rating| rating.cut)
        .min_by_key(|cut| cut.feature.turn)
}
