//! Our classifiers beside linfa's own, on the same folds.

mod common;

use linfa::prelude::*;
use linfa_classify::io::TableReader;
use linfa_classify::plot::{BoxPlot, TextTable};
use linfa_classify::prelude::*;
use linfa_ensemble::{AdaBoostParams, EnsembleLearnerParams};
use linfa_trees::DecisionTree;
use ndarray::{Array1, Array2, Ix1};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use common::{Flags, Outcome, Study, decimal, timed, waiting};

const FOLDS: usize = 5;
const MEMBERS: usize = 50;

type Table = Dataset<f64, String, Ix1>;

/// Compares classifiers by cross-validation, on linfa's data sets or on your own table.
#[derive(clap::Parser)]
struct Options {
    #[command(flatten)]
    flags: Flags,

    /// The column of --data that holds the class
    #[arg(long, value_name = "COLUMN", requires = "data")]
    target: Option<String>,

    /// Columns of --data to leave out, such as an identifier
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', requires = "data")]
    ignore: Vec<String>,
}

fn main() -> std::process::ExitCode {
    common::run(
        |Options {
             flags,
             target,
             ignore,
         }| {
            let named = |data: Dataset<f64, usize, Ix1>| data.map_targets(usize::to_string);
            let tables = match &flags.data {
                Some(path) => {
                    let target =
                        target.ok_or("--data needs --target, the column that holds the class")?;
                    let table = TableReader::new()
                        .target(common::column(&target))
                        .ignore(ignore.iter().map(|name| common::column(name)))
                        .read(path)?;
                    if table.class_names().is_empty() {
                        return Err(format!(
                            "{}: the column {target} holds amounts, not classes",
                            path.display()
                        )
                        .into());
                    }
                    vec![(
                        path.display().to_string(),
                        table.categories().clone(),
                        table.into_dataset()?,
                    )]
                }
                None => vec![
                    (
                        "Iris".into(),
                        Categories::new(),
                        named(linfa_datasets::iris()),
                    ),
                    (
                        "Red wine quality".into(),
                        Categories::new(),
                        named(linfa_datasets::winequality()),
                    ),
                ],
            };
            let mut study = Study::new("compare", "Classifiers side by side", &flags)?;
            study.text(format!(
            "Mean and standard deviation over {FOLDS} stratified folds; times are of the first fold. Ensembles have {MEMBERS} \
             members. Models that take no missing values get each column's median, and see levels as numbers."
        ));
            for (name, categories, data) in &tables {
                let folds = KFold::new(FOLDS)
                    .stratified()
                    .seed(flags.seed)
                    .split(data)?;
                let mut contest = Contest::new(data, folds);
                enter_all(&mut contest, categories, flags.seed);
                contest.report(study.section(format!(
                    "{name}: {} rows, {} features",
                    data.nsamples(),
                    data.nfeatures()
                )))?;
            }
            study.finish()
        },
    )
}

fn enter_all(contest: &mut Contest<'_>, categories: &Categories, seed: u64) {
    let tree = Tree::params().categorical(categories);
    let bagging = Bagging::params()
        .categorical(categories)
        .n_estimators(MEMBERS)
        .seed(seed);
    let random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let their_tree = DecisionTree::params();
    let their_boosting =
        AdaBoostParams::new_fixed_rng(their_tree.max_depth(Some(3)), random.clone());
    let their_bagging = EnsembleLearnerParams::new_fixed_rng(their_tree, random)
        .ensemble_size(MEMBERS)
        .bootstrap_proportion(1.0);
    // With no gaps to fill, a constant spares the other models the time of finding medians.
    let has_gaps = contest.data.records.iter().any(|cell| cell.is_nan());
    let imputer = || {
        if has_gaps {
            Imputer::median()
        } else {
            Imputer::constant(0.0)
        }
    };
    let scaled = || (imputer(), Scaler::standard());

    contest.enter("tree", tree.clone());
    contest.enter(
        "  linfa-trees",
        Pipeline::params(imputer(), Linfa::new(their_tree)),
    );
    contest.enter("gain-ratio tree", Tree::c45().categorical(categories));
    contest.enter(
        "AdaBoost, depth 3",
        AdaBoost::params()
            .base(tree.max_depth(Some(3)))
            .n_estimators(MEMBERS),
    );
    contest.enter(
        "  linfa-ensemble AdaBoost",
        Pipeline::params(
            imputer(),
            Linfa::labels_only(their_boosting.n_estimators(MEMBERS)),
        ),
    );
    contest.enter("bagging", bagging.clone());
    // Upstream draws features once for each tree, so it needs far more of them than the square root.
    for (name, share) in [
        ("  linfa-ensemble, all features", 1.0),
        ("  linfa-ensemble, 70% of them", 0.7),
    ] {
        contest.enter(
            name,
            Pipeline::params(
                imputer(),
                Linfa::labels_only(their_bagging.clone().feature_proportion(share)),
            ),
        );
    }
    contest.enter("random forest", bagging.max_features(MaxFeatures::Sqrt));
    contest.enter(
        "QDA",
        Pipeline::params(imputer(), Qda::params().shrinkage(Shrinkage::LedoitWolf)),
    );
    contest.enter(
        "5 nearest neighbours",
        Pipeline::params(scaled(), Knn::params(5)),
    );
    contest.enter(
        "linfa's naive Bayes",
        Pipeline::params(scaled(), Linfa::new(linfa_bayes::GaussianNb::params())),
    );
    let logistic = linfa_logistic::MultiLogisticRegression::default().max_iterations(500);
    contest.enter(
        "linfa's logistic regression",
        Pipeline::params(scaled(), Linfa::new(logistic)),
    );
}

struct Contest<'a> {
    data: &'a Table,
    folds: Folds,
    table: TextTable,
    accuracies: Vec<(&'static str, Vec<f64>)>,
}

impl<'a> Contest<'a> {
    fn new(data: &'a Table, folds: Folds) -> Self {
        let table = TextTable::new([
            "model",
            "accuracy",
            "balanced accuracy",
            "kappa",
            "fit ms",
            "predict ms",
            "",
        ]);
        Self {
            data,
            folds,
            table,
            accuracies: Vec::new(),
        }
    }

    fn enter<P>(&mut self, name: &'static str, params: P)
    where
        P: Fit<
                Array2<f64>,
                Array1<String>,
                linfa_classify::Error,
                Object: Predictor<Target = String>,
            > + Sync,
    {
        let mut cells =
            waiting(name.trim(), || self.measure(name, &params)).unwrap_or_else(|error| {
                let mut cells = vec![String::new(); 5];
                cells.push(format!("cannot fit: {error}"));
                cells
            });
        cells.resize(6, String::new());
        self.table
            .row(std::iter::once(name.to_owned()).chain(cells));
    }

    fn measure<P>(&mut self, name: &'static str, params: &P) -> Outcome<Vec<String>>
    where
        P: Fit<
                Array2<f64>,
                Array1<String>,
                linfa_classify::Error,
                Object: Predictor<Target = String>,
            > + Sync,
    {
        let held_out = cross_validate(params, self.data, &self.folds)?;
        let (train, test) = self
            .folds
            .iter()
            .next()
            .ok_or("there are no folds")?
            .split(self.data)?;
        let (model, fit_seconds) = timed(|| params.fit(&train));
        let model = model?;
        let (_, predict_seconds) = timed(|| model.try_predict(&test));

        let mut cells = Vec::new();
        for metric in [
            Metric::accuracy(),
            Metric::balanced_accuracy(),
            Metric::kappa(),
        ] {
            cells.push(format!("{:.3}", held_out.summary(&metric)?));
        }
        cells.extend([fit_seconds, predict_seconds].map(|seconds| decimal(1000.0 * seconds, 2)));
        self.accuracies
            .push((name.trim(), held_out.scores(&Metric::accuracy())?.defined()));
        Ok(cells)
    }

    fn report(self, study: &mut Study) -> Outcome {
        let boxes = BoxPlot::new("Accuracy in each fold")
            .horizontal()
            .value_label("Accuracy");
        let boxes = self
            .accuracies
            .iter()
            .fold(boxes, |boxes, (name, accuracies)| {
                boxes.group(name, accuracies)
            });
        study.table(&self.table).figure(&boxes).map(drop)
    }
}
