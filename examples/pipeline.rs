//! From a file to a saved pipeline, and from a second file to predictions and a drift check.

mod common;

use std::path::{Path, PathBuf};

use linfa::prelude::*;
use linfa_classify::io::{Layout, TableReader};
use linfa_classify::persist;
use linfa_classify::plot::TextTable;
use linfa_classify::prelude::*;
use linfa_classify::preprocess::{Projection, Unchanged};

use common::{Flags, Outcome, Study, class_counts};

type Model = Pipeline<(Imputer, Scaler, Projection, Unchanged), Bagging<String>>;

/// Fits scaling, PCA, SMOTE and a forest on one table, saves and reloads them, then predicts a second
/// table and checks it for drift. With no --data it writes two tables of red wines to use.
#[derive(clap::Parser)]
struct Options {
    #[command(flatten)]
    flags: Flags,

    /// The column of --data that holds the class
    #[arg(long, value_name = "COLUMN", default_value = "grade")]
    target: String,

    /// The table to predict
    #[arg(long, value_name = "PATH", requires = "data")]
    new: Option<PathBuf>,

    /// The principal components to keep
    #[arg(long, default_value_t = 2)]
    components: usize,
}

fn main() -> std::process::ExitCode {
    common::run(
        |Options {
             flags,
             target,
             new,
             components,
         }| {
            let mut study = Study::new("pipeline", "From a file to a saved pipeline", &flags)?;
            let (first, second) = match flags.data {
                Some(first) => (
                    first,
                    new.ok_or("--data needs --new, the table to predict")?,
                ),
                None => write_wines(study.folder())?,
            };

            let table = TableReader::new()
                .target(common::column(&target))
                .read::<f64>(&first)?;
            let train = table.to_dataset::<String>()?;
            let steps = (
                Imputer::median(),
                Scaler::standard(),
                linfa_reduction::Pca::params(components),
                Smote::params().seed(flags.seed),
            );
            let model: Model =
                Pipeline::params(steps, RandomForest::params().seed(flags.seed)).fit(&train)?;

            // The layout lets a later program read new files into the same columns.
            let saved = study.folder().join("pipeline.json");
            persist::save(&(table.layout(), model), &saved)?;
            let (layout, model): (Layout, Model) = persist::load(&saved)?;

            let rows = layout.read::<f64>(&second)?;
            let predicted = model.try_predict(rows.records())?;
            let drift = Drift::params()
                .seed(flags.seed)
                .categorical(table.categories())
                .fit(&train)?
                .score(rows.records())?;

            let mut counts = TextTable::new(["predicted class", "rows"]);
            for (class, count) in class_counts(&predicted) {
                counts.row([class, count.to_string()]);
            }
            study.text(format!(
                "Fitted on {}, saved as {}, and reloaded.",
                first.display(),
                saved.display()
            ));
            study
                .section(format!("Predictions for {}", second.display()))
                .table(&counts);
            if rows.has_target() {
                study.preformatted(
                    Truth::new(&rows.targets::<String>()?)
                        .confusion(&predicted)?
                        .report(),
                );
            }
            study.section("Drift").preformatted(&drift);
            study.finish()
        },
    )
}

/// Writes linfa's red wines (Cortez, Cerdeira, Almeida, Matos and Reis, 2009) as two tables.
fn write_wines(folder: &Path) -> Outcome<(PathBuf, PathBuf)> {
    let wines = linfa_datasets::winequality();
    let paths = (folder.join("wines.csv"), folder.join("later-wines.csv"));
    for (path, rows) in [(&paths.0, 0..1200), (&paths.1, 1200..wines.nsamples())] {
        let mut file = csv::Writer::from_path(path)?;
        file.write_record(
            wines
                .feature_names()
                .iter()
                .map(String::as_str)
                .chain(["grade"]),
        )?;
        for row in rows {
            let grade = if wines.targets[row] >= 7 {
                "good"
            } else {
                "ordinary"
            };
            file.write_record(
                wines
                    .records
                    .row(row)
                    .iter()
                    .map(f64::to_string)
                    .chain([grade.into()]),
            )?;
        }
        file.flush()?;
    }
    Ok(paths)
}
