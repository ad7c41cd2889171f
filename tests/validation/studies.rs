//! Known answers on the real data.

use std::path::PathBuf;

use linfa::prelude::*;
use linfa_classify::io::TableReader;
use linfa_classify::prelude::*;
use ndarray::{Array1, array};

use crate::assert_close;

fn file(name: &str) -> PathBuf {
    let folder = std::env::var_os("LINFA_CLASSIFY_DATA").expect("LINFA_CLASSIFY_DATA is not set");
    PathBuf::from(folder).join(name)
}

#[test]
#[ignore = "needs the real data"]
fn loadings_pick_the_twenty_superconductor_features() {
    let table = TableReader::new()
        .target("critical_temp")
        .read::<f64>(file("superconductivity/train.csv"));
    let data = table.unwrap().into_dataset::<f64>().unwrap();
    let chosen = LoadingSelection::params(20).fit(&data).unwrap();
    let expected = "range_fie gmean_atomic_radius wtd_entropy_ThermalConductivity \
        wtd_mean_ElectronAffinity wtd_mean_ThermalConductivity wtd_range_fie std_Density \
        wtd_range_atomic_radius std_Valence gmean_fie std_ElectronAffinity wtd_mean_atomic_mass \
        std_atomic_mass std_ThermalConductivity wtd_gmean_FusionHeat gmean_FusionHeat \
        wtd_range_Density mean_ThermalConductivity gmean_ThermalConductivity \
        wtd_entropy_ElectronAffinity";
    assert_eq!(chosen.selected_names().join(" "), expected);
    assert_eq!(
        format!("{:.5}", chosen.explained_variance_ratio()),
        "0.96937"
    );

    let data = chosen.transform(data).unwrap();
    let distinct = KFold::leave_one_out()
        .grouped(Groups::identical_rows())
        .split(&data);
    assert_eq!(distinct.unwrap().n_folds(), 15_166);
}

#[test]
#[ignore = "needs the real data"]
fn anova_ranks_the_glass_features() {
    let names = [
        "id", "RI", "Na", "Mg", "Al", "Si", "K", "Ca", "Ba", "Fe", "type",
    ];
    let reader = TableReader::new()
        .has_header(false)
        .names(names)
        .ignore(["id"])
        .target("type");
    let table = reader.read::<f64>(file("glass/glass.data")).unwrap();
    let anova = AnovaSelection::params(9)
        .fit(&table.into_dataset::<usize>().unwrap())
        .unwrap();
    assert_eq!(
        anova.selected_names().join(" "),
        "Mg Ba Al Na K Ca Si Fe RI"
    );
    let statistic = |&column: &usize| anova.scores()[column].f_statistic().unwrap();
    let expected = array![
        65.544521, 38.974602, 35.726676, 28.548019, 8.748128, 2.971426, 2.787330, 2.710882,
        1.608955
    ];
    assert_close(
        &Array1::from_iter(anova.selected().iter().map(statistic)),
        &expected,
        1e-8,
    );
}

#[test]
#[ignore = "needs the real data"]
fn the_covertype_indicators_fold_into_two_columns() {
    let reader = TableReader::new().ignore(["Id"]).target("Cover_Type");
    let table = reader.read::<f32>(file("covertype/train.csv")).unwrap();
    let data = table.into_dataset::<usize>().unwrap();
    let params = IndicatorFolding::params()
        .fold("wilderness", 10..14)
        .fold("soil", 14..54);
    let folding = params.fit(&data).unwrap();
    assert_eq!(
        folding.categories().levels(11).unwrap(),
        &data.feature_names()[14..]
    );
    let folded = folding.transform(&data.records).unwrap();
    for (row, levels) in data.records.rows().into_iter().zip(folded.rows()) {
        assert_eq!(
            (row[10 + levels[10] as usize], row[14 + levels[11] as usize]),
            (1.0, 1.0)
        );
    }
}
