//! Printing and exporting trees.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::array;

use crate::line;

#[test]
fn a_tree_prints_with_its_names() {
    let records = array![
        [1.0, 0.0],
        [2.0, 0.0],
        [3.0, 1.0],
        [3.0, 2.0],
        [4.0, 2.0],
        [f64::NAN, 2.0],
        [0.0, 1.0]
    ];
    let labels = array!["rye", "rye", "oat", "rice", "rice", "rice", "rye"];
    let data = Dataset::new(records, labels).with_feature_names(vec!["depth", "soil"]);
    let tree = Tree::params()
        .categorical(Categories::new().with(1, ["sand", "peat", "clay"]))
        .fit(&data)
        .unwrap();
    let expected = "\
depth <= 2.5: rye (3 rows, 100.0% right)
depth > 2.5 or missing
|   soil in {peat}: oat (1 row, 100.0% right)
|   soil not in {peat}: rice (3 rows, 100.0% right)
";
    assert_eq!(tree.to_string(), expected);
    let regression = RegressionTree::params()
        .fit(&line([0.0, f64::NAN], [1.5, 2.5]))
        .unwrap();
    assert_eq!(
        regression.to_string(),
        "x0 is present: 1.5 (1 row)\nx0 is missing: 2.5 (1 row)\n"
    );
}

#[test]
#[cfg(all(feature = "plot", feature = "serde"))]
fn awkward_names_stay_text_in_every_export() {
    use linfa_classify::plot::{Plot, TreePlot};

    let data = line([0.0, 1.0, 1.0], ["\"", "<b>", "<b>"].map(String::from))
        .with_feature_names(vec!["x,y"]);
    let tree = Tree::params()
        .categorical(Categories::new().with(0, ["", "a"]))
        .fit(&data)
        .unwrap();
    let tree: Tree<String> = serde_json::from_str(&serde_json::to_string(&tree).unwrap()).unwrap();
    assert!(
        tree.to_string()
            .starts_with(r#""x,y" in {""}: "\"" (1 row"#)
    );
    let dot = tree.outline().to_dot();
    assert!(
        dot.contains(r#"0 -> 1 [label="\"x,y\" in {\"\"}"];"#)
            && dot.contains(r#"label="\"\\\"\" (1 row"#),
        "{dot}"
    );
    let figure = TreePlot::new("<i>", tree.outline()).draw().unwrap();
    assert!(
        figure.svg().contains("&lt;b&gt;")
            && !figure.svg().contains("<b>")
            && !figure.svg().contains("<i>")
    );
}

#[test]
#[cfg(all(feature = "plot", feature = "serde"))]
fn a_tree_5000_levels_deep_needs_little_stack() {
    use linfa_classify::plot::{Plot, TreePlot};

    let work = || {
        let data = line((0..5000).map(f64::from), (0..5000).map(|row| row % 2));
        let tree = Tree::params().fit(&data).unwrap();
        assert!(tree.depth() > 4000 && tree.predict(&data) == data.targets);
        assert_eq!(
            tree.pruned(Pruning::Leaves(Risk::Impurity, 1))
                .unwrap()
                .n_leaves(),
            1
        );
        assert!(
            tree.pruned(Pruning::Pessimistic { confidence: 0.25 })
                .unwrap()
                .n_leaves()
                < 5000
        );
        assert!(
            tree.to_string().len() < 5000 * 500 && tree.outline().to_dot().lines().count() > 10_000
        );
        assert!(
            TreePlot::new("Deep", tree.outline())
                .draw()
                .unwrap()
                .svg()
                .contains("5000 leaves")
        );
        assert_eq!(
            serde_json::from_str::<Tree<usize>>(&serde_json::to_string(&tree).unwrap()).unwrap(),
            tree.clone()
        );
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .stack_size(256 << 10)
        .build()
        .unwrap()
        .install(work);
}
