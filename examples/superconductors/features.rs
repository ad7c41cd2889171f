//! Twenty features, picked by their loadings on the principal components.

use linfa::prelude::*;
use linfa_classify::plot::{HeatMap, RangePlot};
use linfa_classify::prelude::*;

use crate::common::{Outcome, Study};
use crate::split::{Design, FEATURES};

pub fn run(study: &mut Study, design: &Design) -> Outcome {
    let (names, chosen) = (
        design.selection.selected_names(),
        design.selection.transform(design.whole.clone())?,
    );
    let after = design.picking_after()?;
    let shared = after
        .train
        .feature_names()
        .iter()
        .filter(|name| names.contains(name))
        .count();

    let standard = Scaler::standard()
        .fit(&chosen)?
        .transform(&chosen.records)?;
    let correlations = standard.t().dot(&standard) / standard.nrows() as f64;
    let mut ranges = RangePlot::new("The range and mean of each feature, before scaling")
        .horizontal()
        .value_label("Value");
    for (name, column) in names.iter().zip(chosen.records.columns()) {
        ranges = ranges.group(name, column);
    }
    study
        .section("Features")
        .text(format!(
            "{FEATURES} principal components of the correlation matrix explain {:.5} of the variance. The feature with the \
             largest loading on each, in order: {}.",
            design.selection.explained_variance_ratio(),
            names.join(", ")
        ))
        .note(format!(
            "The study picked these before the split, so the test rows had a say. Picked on the training rows alone, \
             {shared} of the {FEATURES} are the same."
        ))
        .figure(&HeatMap::new("Correlations of the chosen features", &correlations).names(&names).value_label("Correlation").value_range(-1.0, 1.0))?
        .figure(&ranges)?;
    Ok(())
}
