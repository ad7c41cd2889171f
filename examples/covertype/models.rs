//! A tree against rules against boosting.

use linfa::prelude::*;
use linfa_classify::ensemble::AdaBoostParams;
use linfa_classify::model::Learner;
use linfa_classify::plot::{LinePlot, TextTable, TreePlot};
use linfa_classify::prelude::*;

use crate::common::{Outcome, Study, decimal, ticking, timed, waiting};
use crate::features::Split;

const FEW_ROUNDS: usize = 10;
/// Drawing rules takes time in proportion to leaves times rows, which is too long to repeat beyond this.
const MOST_ROWS_FOR_BOOSTED_RULES: usize = 50_000;
const RULES_SHOWN: usize = 3;

/// Boosting in the manner of C5.0: damped updates, and votes by confidence.
pub fn damped<B: Learner>(base: B, rounds: usize) -> AdaBoostParams<B> {
    let boosting = AdaBoost::params()
        .base(base)
        .n_estimators(rounds)
        .on_progress(ticking("Boosting"));
    boosting
        .algorithm(Algorithm::Damped)
        .voting(Voting::Probability)
}

pub fn run(study: &mut Study, split: &Split, rounds: usize) -> Outcome {
    let mut table = TextTable::new(["model", "accuracy", "leaves or rules", "seconds to fit"]);
    let mut add = |name: String, accuracy: f64, size: usize, seconds: f64| {
        table.row([
            name,
            decimal(accuracy, 4),
            size.to_string(),
            decimal(seconds, 2),
        ]);
    };
    let (tree, seconds) = timed(|| split.tree().fit(&split.train));
    let tree = tree?;
    add(
        "one tree".into(),
        split.accuracy(&tree)?,
        tree.n_leaves(),
        seconds,
    );

    let rule_set = RuleSet::params().categorical(&split.categories);
    let (rules, seconds) = waiting("Drawing rules", || timed(|| rule_set.fit(&split.train)));
    let rules = rules?;
    add(
        "one rule set".into(),
        split.accuracy(&rules)?,
        rules.rules().len(),
        seconds,
    );
    if split.train.nsamples() <= MOST_ROWS_FOR_BOOSTED_RULES {
        let (boosted, seconds) = timed(|| damped(rule_set, FEW_ROUNDS).fit(&split.train));
        let boosted = boosted?;
        let size = boosted.members().map(|member| member.rules().len()).sum();
        add(
            format!("{} rule sets, damped", boosted.n_members()),
            split.accuracy(&boosted)?,
            size,
            seconds,
        );
    }

    let mut plot = LinePlot::new("Test error against rounds")
        .x_label("Rounds")
        .y_label("Test error")
        .log_x();
    let samme = |rounds| {
        AdaBoost::params()
            .base(split.tree())
            .n_estimators(rounds)
            .on_progress(ticking("Boosting"))
    };
    let runs: [(&str, &dyn Fn(usize) -> AdaBoostParams); 2] = [
        ("damped", &|rounds| damped(split.tree(), rounds)),
        ("SAMME", &samme),
    ];
    for (name, boosting) in runs {
        let (boosted, first_seconds) = timed(|| boosting(FEW_ROUNDS.min(rounds)).fit(&split.train));
        let mut boosted = boosted?;
        let mut report = |boosted: &AdaBoost<&'static str>, seconds| -> Outcome {
            let leaves = boosted.members().map(|tree| tree.n_leaves()).sum();
            add(
                format!("{} trees, {name}", boosted.n_members()),
                split.accuracy(boosted)?,
                leaves,
                seconds,
            );
            Ok(())
        };
        report(&boosted, first_seconds)?;
        if let Some(more) = rounds.checked_sub(FEW_ROUNDS).filter(|&more| more > 0) {
            let (grown, seconds) = timed(|| boosted.grow(&boosting(more), &split.train, more));
            grown?;
            report(&boosted, first_seconds + seconds)?;
        }
        plot = plot.line(
            name,
            1..=boosted.n_members(),
            boosted.error_curve(&split.test)?,
        );
    }

    let text = rules.to_string();
    let first_rules = text
        .split(&format!("Rule {}:", RULES_SHOWN + 1))
        .next()
        .unwrap_or_default();
    study
        .section("A tree, rules and boosting")
        .table(&table)
        .figure(&plot.horizontal_line("one rule set", 1.0 - split.accuracy(&rules)?))?
        .figure(&TreePlot::new("The top of the tree", tree.outline()).max_depth(3))?
        .subsection("The most confident rules")
        .preformatted(first_rules);
    Ok(())
}
