//! From the whole table to scaled, balanced training rows and untouched test rows.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::Ix1;

use crate::common::Outcome;
use crate::data::Materials;

pub const FEATURES: usize = 20;
pub const WARM: &str = "30 K or more";

pub type Rows = Dataset<f64, &'static str, Ix1>;

pub struct Design {
    /// Every feature.
    pub whole: Rows,
    /// The features as picked on all rows, test rows included.
    pub selection: LoadingSelection,
    seed: u64,
}

pub struct Split {
    pub train: Rows,
    /// `train`, with the smaller class oversampled to the size of the larger.
    pub balanced: Rows,
    pub test: Rows,
    pub seed: u64,
}

impl Design {
    pub fn new(materials: Materials, seed: u64) -> Outcome<Self> {
        let whole =
            materials.map_targets(|&kelvin| if kelvin >= 30.0 { WARM } else { "under 30 K" });
        Ok(Self {
            selection: LoadingSelection::params(FEATURES).fit(&whole)?,
            whole,
            seed,
        })
    }

    pub fn as_published(&self, number: u64) -> Outcome<Split> {
        let seed = self.seed.wrapping_add(number);
        let (train, test) = TrainTest::new(0.2).seed(seed).split(&self.whole)?;
        Split::new(&self.selection, train, test, seed)
    }

    /// The first split, with the features picked on its training rows alone.
    pub fn picking_after(&self) -> Outcome<Split> {
        let (train, test) = TrainTest::new(0.2).seed(self.seed).split(&self.whole)?;
        Split::new(
            &LoadingSelection::params(FEATURES).fit(&train)?,
            train,
            test,
            self.seed,
        )
    }

    /// A split that keeps together the rows that are identical on the chosen features.
    pub fn without_twins(&self) -> Outcome<Split> {
        let chosen = self.selection.transform(&self.whole.records)?;
        let twins = Groups::new(
            chosen
                .outer_iter()
                .map(|row| row.iter().map(|cell| cell.to_bits()).collect::<Vec<_>>()),
        );
        let (train, test) = TrainTest::new(0.2)
            .grouped(twins)
            .seed(self.seed)
            .split(&self.whole)?;
        Split::new(&self.selection, train, test, self.seed)
    }
}

impl Split {
    fn new(selection: &LoadingSelection, train: Rows, test: Rows, seed: u64) -> Outcome<Self> {
        let (train, test) = (selection.transform(train)?, selection.transform(test)?);
        let scaler = Scaler::min_max().fit(&train)?;
        let (train, test) = (scaler.transform(train)?, scaler.transform(test)?);
        Ok(Self {
            balanced: oversampled(&train, seed)?,
            train,
            test,
            seed,
        })
    }

    pub fn confusion(
        &self,
        model: &impl Predictor<Target = &'static str>,
    ) -> Outcome<Confusion<&'static str>> {
        Ok(Truth::of(&self.test)?.confusion(&model.try_predict(&self.test)?)?)
    }
}

pub fn oversampled(rows: &Rows, seed: u64) -> Outcome<Rows> {
    Ok(RandomOverSampler::params()
        .seed(seed)
        .fit(rows)?
        .resample()?)
}
