//! Every model's test results, as published and in the sound ways.

use linfa::prelude::*;
use linfa_classify::plot::{TextTable, TreePlot};
use linfa_classify::prelude::*;
use linfa_classify::tree::TreeParams;

use crate::common::{Outcome, Study, decimal, ticking};
use crate::neighbors;
use crate::split::{Design, Split, WARM};

const SPLITS: u64 = 5;
const BAGGED: usize = 200;

struct Tested {
    model: &'static str,
    published: &'static str,
    confusion: Confusion<&'static str>,
}

pub fn small_tree() -> TreeParams {
    Tree::params()
        .criterion(Criterion::Entropy)
        .max_leaves(Some(10))
}

pub fn depth_two_tree() -> TreeParams {
    Tree::params().max_depth(Some(2))
}

/// A split must gain 0.01 bits, as in R's `tree`. Copies of a row stay in one fold.
pub fn pruned_tree(split: &Split) -> Outcome<Tree<&'static str>> {
    let tree = Tree::params().criterion(Criterion::Entropy).min_gain(0.01);
    let folds = KFold::new(10)
        .grouped(Groups::identical_rows())
        .seed(split.seed);
    Ok(PruningSearch::params(tree)
        .folds(folds)
        .fit(&split.balanced)?)
}

fn test_all(split: &Split, label: &str, rounds: usize) -> Outcome<Vec<Tested>> {
    let train = &split.balanced;
    let boosting = AdaBoost::params()
        .base(Tree::params().max_depth(Some(3)))
        .n_estimators(rounds);
    let boosted = boosting
        .on_progress(ticking(format!("{label}: boosting")))
        .fit(train)?;
    let bagging = Bagging::params().n_estimators(BAGGED).seed(split.seed);
    let full = bagging
        .clone()
        .on_progress(ticking(format!("{label}: bagging")))
        .fit(train)?;
    let k = neighbors::best_k(&neighbors::errors_by_fold(
        split,
        neighbors::Oversampling::InsideEachFold,
    )?)
    .0;
    let results = [
        (
            "depth-2 tree",
            "0.8552",
            split.confusion(&depth_two_tree().fit(train)?)?,
        ),
        (
            "pruned tree",
            "0.8784",
            split.confusion(&pruned_tree(split)?)?,
        ),
        (
            "bagged small trees",
            "0.8961",
            split.confusion(&bagging.base(small_tree()).fit(train)?)?,
        ),
        (
            "bagged full trees, by probability",
            "",
            split.confusion(&full)?,
        ),
        (
            "bagged full trees, by vote",
            "",
            split.confusion(&full.with_voting(Voting::Vote))?,
        ),
        ("AdaBoost, depth 3", "0.9165", split.confusion(&boosted)?),
        (
            "nearest neighbours",
            "0.9276",
            split.confusion(&Knn::params(k).fit(train)?)?,
        ),
    ];
    Ok(results
        .map(|(model, published, confusion)| Tested {
            model,
            published,
            confusion,
        })
        .into())
}

pub fn run(study: &mut Study, design: &Design, rounds: usize) -> Outcome {
    let splits = (0..SPLITS).map(|number| {
        test_all(
            &design.as_published(number)?,
            &format!("Split {} of {SPLITS}", number + 1),
            rounds,
        )
    });
    let splits = splits.collect::<Outcome<Vec<_>>>()?;
    let picked_after = test_all(&design.picking_after()?, "Picked after", rounds)?;
    let no_twins = test_all(&design.without_twins()?, "No twins", rounds)?;

    let mut table = TextTable::new([
        "model",
        "published",
        "mean of 5 splits",
        "split 1",
        "picked after",
        "no twins",
    ]);
    for (
        index,
        Tested {
            model,
            published,
            confusion,
        },
    ) in splits[0].iter().enumerate()
    {
        let mean = splits
            .iter()
            .map(|split| split[index].confusion.accuracy())
            .sum::<f64>()
            / SPLITS as f64;
        let figures = [
            mean,
            confusion.accuracy(),
            picked_after[index].confusion.accuracy(),
            no_twins[index].confusion.accuracy(),
        ];
        table.row(
            [model.to_string(), published.to_string()]
                .into_iter()
                .chain(figures.map(|figure| decimal(figure, 4))),
        );
    }
    let tree = pruned_tree(&design.as_published(0)?)?;
    study
        .section("Models")
        .text(format!("Test accuracy of 80/20 splits, with {rounds} rounds of AdaBoost and {BAGGED} bagged trees."))
        .table(&table)
        .note(
            "\"Picked after\" is split 1 with the features picked on its training rows alone. \"No twins\" is a split that keeps rows \
             with identical features on one side of the split, so that no model is tested on a row that it has seen.",
        )
        .subsection("The pruned tree of split 1, on features scaled to [0, 1]")
        .preformatted(&tree)
        .figure(&TreePlot::new("The pruned tree", tree.outline()))?;
    for Tested {
        model, confusion, ..
    } in &splits[0]
    {
        study
            .subsection(format!("Split 1: {model}"))
            .preformatted(confusion)
            .preformatted(confusion.statistics_for(&WARM)?);
    }
    Ok(())
}
