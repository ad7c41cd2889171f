//! Made-up materials with the real tables' columns.

use linfa::Dataset;
use ndarray::{Array1, Array2};

use crate::common::Noise;
use crate::data::{Formulas, Materials};

const ROWS: usize = 3000;
const ELEMENTS: &str = "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se \
    Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf \
    Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn";
const PROPERTIES: &str =
    "atomic_mass fie atomic_radius Density ElectronAffinity FusionHeat ThermalConductivity Valence";
const STATISTICS: &str =
    "mean wtd_mean gmean wtd_gmean entropy wtd_entropy range wtd_range std wtd_std";
/// Each family's elements with their usual amounts, and its usual temperature.
const FAMILIES: [(&[(&str, f64)], f64); 4] = [
    (&[("O", 7.0), ("Cu", 3.0), ("Ba", 2.0)], 55.0),
    (&[("O", 4.0), ("Cu", 4.0), ("Sr", 3.0), ("Bi", 2.0)], 40.0),
    (&[("Fe", 2.0), ("As", 2.0)], 16.0),
    (&[("Nb", 3.0)], 8.0),
];

pub fn generate(seed: u64) -> (Materials, Option<Formulas>) {
    let mut noise = Noise::new(seed);
    let elements: Vec<&str> = ELEMENTS.split_whitespace().collect();
    let properties =
        Array2::from_shape_simple_fn((8, elements.len()), || (3.0 + 0.6 * noise.normal()).exp());
    let (mut amounts, mut features) = (
        Array2::zeros((ROWS, elements.len())),
        Array2::zeros((ROWS, 81)),
    );
    let (mut names, mut temperatures) = (Vec::new(), Array1::zeros(ROWS));
    for row in 0..ROWS {
        let (members, usual) = FAMILIES[noise.below(FAMILIES.len())];
        for (column, element) in elements.iter().enumerate() {
            let usual = members
                .iter()
                .find(|member| member.0 == *element)
                .map_or(0.0, |member| member.1);
            amounts[(row, column)] = (10.0 * usual * (0.7 + 0.6 * noise.uniform())).round() / 10.0;
        }
        for _ in 0..=noise.below(2) {
            amounts[(row, noise.below(elements.len()))] += (1 + noise.below(9)) as f64 / 10.0;
        }
        let present: Vec<(usize, f64)> = amounts
            .row(row)
            .iter()
            .copied()
            .enumerate()
            .filter(|part| part.1 > 0.0)
            .collect();
        let summaries = properties
            .outer_iter()
            .flat_map(|values| statistics(&present, |element| values[element]));
        features.row_mut(row).assign(
            &std::iter::once(present.len() as f64)
                .chain(summaries)
                .collect::<Array1<f64>>(),
        );
        let chemistry = (features[(row, 2)] / 2.0).sin() + (features[(row, 11)] / 4.0).cos();
        temperatures[row] = usual * (0.4 * chemistry + 0.15 * noise.normal()).exp();
        names.push(
            present
                .iter()
                .map(|&(element, amount)| format!("{}{amount:.1}", elements[element]))
                .collect(),
        );
    }
    let columns = PROPERTIES.split(' ').flat_map(|property| {
        STATISTICS
            .split(' ')
            .map(move |statistic| format!("{statistic}_{property}"))
    });
    let columns = std::iter::once("number_of_elements".to_owned())
        .chain(columns)
        .collect();
    let amounts = Dataset::new(amounts, temperatures.clone()).with_feature_names(elements);
    (
        Dataset::new(features, temperatures).with_feature_names(columns),
        Some(Formulas { amounts, names }),
    )
}

/// The `STATISTICS` of a property over a material's elements: each plain, then weighted by amount.
fn statistics(present: &[(usize, f64)], property: impl Fn(usize) -> f64) -> Vec<f64> {
    let values: Array1<f64> = present.iter().map(|part| property(part.0)).collect();
    let amounts: Array1<f64> = present.iter().map(|part| part.1).collect();
    let [plain, weighted] = [Array1::ones(values.len()), amounts].map(|weights| {
        let shares = &weights / weights.sum();
        let (parts, mean) = (&shares * &values, shares.dot(&values));
        let entropy = parts
            .iter()
            .map(|part| -part / mean * (part / mean).ln())
            .sum();
        let range = parts.fold(0.0, |top, &part| part.max(top))
            - parts.fold(f64::MAX, |least, &part| part.min(least));
        [
            mean,
            shares.dot(&values.ln()).exp(),
            entropy,
            range,
            shares.dot(&(&values - mean).pow2()).sqrt(),
        ]
    });
    plain
        .into_iter()
        .zip(weighted)
        .flat_map(<[f64; 2]>::from)
        .collect()
}
