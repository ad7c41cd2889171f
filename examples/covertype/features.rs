//! Checking the columns, and making better ones.

use linfa::prelude::*;
use linfa_classify::plot::{BarPlot, TextTable};
use linfa_classify::prelude::*;
use linfa_classify::tree::TreeParams;

use crate::common::{Outcome, Study, class_counts, decimal};
use crate::data::{MEASURES, Plots, SOIL, WILDERNESS};

const ELEVATION: usize = 0;
const ASPECT: usize = 1;
const ABOVE_WATER: usize = 4;

pub struct Split {
    pub train: Plots,
    pub test: Plots,
    pub categories: Categories,
}

impl Split {
    pub fn tree(&self) -> TreeParams {
        Tree::c45().categorical(&self.categories)
    }

    pub fn accuracy(&self, model: &impl Predictor<Target = &'static str>) -> Outcome<f64> {
        Ok(Truth::of(&self.test)?
            .confusion(&model.try_predict(&self.test)?)?
            .accuracy())
    }

    fn with(self, function: RowFunction) -> Outcome<Self> {
        let step = function.fit(&self.train)?;
        Ok(Self {
            train: step.transform(self.train)?,
            test: step.transform(self.test)?,
            ..self
        })
    }
}

pub fn check_ranges(study: &mut Study, plots: &Plots) -> Outcome {
    let mut table = TextTable::new(["feature", "least", "greatest", "missing"]);
    for (name, column) in MEASURES.iter().zip(plots.records.columns()) {
        let [least, greatest] =
            [f64::min, f64::max].map(|pick| decimal(column.iter().copied().reduce(pick), 0));
        table.row([
            name.to_string(),
            least,
            greatest,
            column
                .iter()
                .filter(|cell| cell.is_nan())
                .count()
                .to_string(),
        ]);
    }
    let counts = class_counts(&plots.targets);
    let bars = BarPlot::new("Plots of each cover type", counts.keys())
        .bars("plots", counts.values())
        .value_label("Plots");
    study
        .section("The data")
        .text(format!(
            "{} plots. Every fifth is held out for testing.",
            plots.nsamples()
        ))
        .table(&table)
        .figure(&bars)?;
    Ok(())
}

/// Adds each engineered feature in turn, and shows what it does for one tree.
pub fn engineer(study: &mut Study, train: Plots, test: Plots) -> Outcome<Split> {
    let mut table = TextTable::new(["features", "columns", "accuracy of one tree", "leaves"]);
    let mut judged = |name: &str, split: Split| -> Outcome<Split> {
        let tree = split.tree().fit(&split.train)?;
        table.row([
            name.into(),
            split.train.nfeatures().to_string(),
            decimal(split.accuracy(&tree)?, 4),
            tree.n_leaves().to_string(),
        ]);
        Ok(split)
    };
    let Split { train, test, .. } = judged(
        "as given",
        Split {
            train,
            test,
            categories: Categories::new(),
        },
    )?;

    let folding = IndicatorFolding::params()
        .fold("Wilderness", WILDERNESS)
        .fold("Soil", SOIL)
        .fit(&train)?;
    let split = Split {
        train: folding.transform(train)?,
        test: folding.transform(test)?,
        categories: folding.categories(),
    };
    let split = judged("indicators folded into two categories", split)?;
    let split = judged(
        "aspect folded to 180 degrees",
        split.with(RowFunction::replace(ASPECT, |row| row[ASPECT] % 180.0))?,
    )?;
    let water_level = RowFunction::append("Elevation_Of_Water", |row| {
        row[ELEVATION] - row[ABOVE_WATER]
    });
    let split = judged(
        "elevation of the nearest water added",
        split.with(water_level)?,
    )?;
    let below_water =
        RowFunction::append("Is_Below_Water", |row| f64::from(row[ABOVE_WATER] < 0.0));
    let split = judged(
        "flag for lying below the water added",
        split.with(below_water)?,
    )?;

    let ranking = rank_by_gain_ratio(&split.train, &split.categories)?;
    let mut ratios = TextTable::new(["feature", "gain ratio", "gain in bits"]);
    for rating in &ranking {
        ratios.row([
            rating.name.clone(),
            decimal(rating.gain_ratio, 4),
            decimal(rating.gain, 4),
        ]);
    }
    let bars = BarPlot::new(
        "Features by gain ratio",
        ranking.iter().map(|rating| &rating.name),
    )
    .horizontal()
    .value_label("Gain ratio");
    study
        .section("Features")
        .text("Each row of the table keeps the changes above it.")
        .table(&table)
        .table(&ratios)
        .figure(&bars.bars("gain ratio", ranking.iter().map(|rating| rating.gain_ratio)))?;
    Ok(split)
}
