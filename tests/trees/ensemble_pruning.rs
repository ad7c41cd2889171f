//! Keeping fewer members.

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::ensemble::Pruned;
use linfa_classify::prelude::*;

use crate::{accuracy, clouds, line};

#[test]
fn kappa_pruning_takes_pairs_in_order_of_rising_kappa() {
    let data = clouds(300, 3, 0);
    let params = AdaBoost::params()
        .base(Tree::params().max_depth(Some(2)))
        .n_estimators(15);
    let whole = params.fit(&data).unwrap();
    let mut pairs = whole.kappa_error_diagram(&data).unwrap();
    assert!(
        pairs.len() == 105
            && pairs
                .iter()
                .all(|pair| pair.error > 0.0 && pair.error < 1.0)
    );
    pairs.sort_by(|a, b| a.kappa.total_cmp(&b.kappa));
    let mut order = Vec::new();
    for member in pairs
        .iter()
        .flat_map(|pair| [pair.members.0, pair.members.1])
    {
        if !order.contains(&member) {
            order.push(member);
        }
    }
    for count in 1..=15 {
        let pruned = whole.prune_by_kappa(&data, count).unwrap();
        let kept = (0..15).filter(|member| order[..count].contains(member));
        assert_eq!(
            pruned.alphas(),
            kept.map(|member| whole.alphas()[member])
                .collect::<Vec<_>>()
        );
        assert_eq!(
            pruned,
            KappaPruning::params(params.clone(), count)
                .fit(&data)
                .unwrap()
        );
    }
}

#[test]
fn members_that_always_say_the_same_are_redundant() {
    let data = line([0.0; 40], (0..40).map(|row| row == 0));
    let whole = Bagging::params().n_estimators(6).fit(&data).unwrap();
    assert!(
        whole
            .kappa_matrix(&data)
            .unwrap()
            .iter()
            .all(|&kappa| kappa == 1.0)
    );
    assert_eq!(whole.prune_by_kappa(&data, 3).unwrap().n_members(), 3);
}

#[test]
fn none_or_too_many_is_an_error_but_an_early_stop_is_not() {
    let data = line([0.0, 1.0, 2.0, 3.0], [0, 0, 1, 1]);
    let whole = AdaBoost::params().n_estimators(10).fit(&data).unwrap();
    for members in [0, 11] {
        assert!(matches!(
            whole.keep_first(members),
            Err(Error::InvalidParameter {
                name: "members",
                ..
            })
        ));
        assert!(
            KappaPruning::params(AdaBoost::params().n_estimators(10), members)
                .check()
                .is_err()
        );
    }
    let pruned = whole.prune_by_kappa(&data, 5).unwrap();
    assert_eq!(
        (pruned.n_members(), pruned.pruning()),
        (
            1,
            Some(Pruned {
                asked: 5,
                available: 1
            })
        )
    );
}

#[test]
fn after_backfitting_no_single_swap_lowers_the_error() {
    let (train, held_out) = (clouds(300, 3, 0), clouds(400, 3, 1));
    let whole = RandomForest::params()
        .n_estimators(16)
        .voting(Voting::Vote)
        .fit(&train)
        .unwrap();
    let votes = whole.member_votes(&held_out).unwrap();
    let score = |members: &[usize]| {
        let count = |row, class| {
            members
                .iter()
                .filter(|&&member| votes[(member, row)] as usize == class)
                .count()
        };
        let labels =
            (0..400).map(|row| (0..3).rev().max_by_key(|&class| count(row, class)).unwrap());
        accuracy(&labels.collect(), &held_out.targets)
    };
    let pruned = whole.prune_by_error(&held_out, 5).unwrap();
    let kept: Vec<usize> = pruned
        .members()
        .map(|kept| whole.members().position(|member| member == kept).unwrap())
        .collect();
    assert_eq!(
        (kept.len(), score(&kept)),
        (5, accuracy(&pruned.predict(&held_out), &held_out.targets))
    );
    for (place, other) in (0..5).flat_map(|place| (0..16).map(move |other| (place, other))) {
        let mut swapped = kept.clone();
        swapped[place] = other;
        assert!(kept.contains(&other) || score(&swapped) <= score(&kept));
    }
}

#[test]
fn pruning_by_error_counts_each_error_for_its_cost() {
    let (train, held_out) = (clouds(200, 2, 0), clouds(400, 2, 1));
    let whole = Bagging::params()
        .n_estimators(30)
        .sample_size(SampleSize::Rows(20))
        .costs(Costs::new().mistaking(0, 1, 20.0))
        .fit(&train)
        .unwrap();
    let cost = |classes: Vec<usize>| -> usize {
        let pairs = held_out.targets.iter().zip(classes);
        pairs
            .map(|(&truth, class)| [[0, 20], [1, 0]][truth][class])
            .sum()
    };
    // The leaves are pure, so a member alone predicts its vote.
    let votes = whole
        .member_votes(&held_out)
        .unwrap()
        .mapv(|vote| vote as usize);
    let costs = votes.outer_iter().map(|votes| cost(votes.to_vec()));
    let best = whole.prune_by_error(&held_out, 1).unwrap();
    assert_eq!(Some(cost(best.predict(&held_out).to_vec())), costs.min());
}
