//! Trees and rules in words: as indented text and as Graphviz DOT.

use std::fmt::{self, Display, Write};

use linfa::{Float, Label};

use super::graph::{Content, Leaf, Node, Passing, Test};
use super::verdict::Verdict;
use super::{Condition, RegressionTree, RuleList, Tree, TreeModel};
use crate::data::{Categories, Features};

/// Past this depth lines give their depth as a number, or the text would grow with its square.
const MOST_INDENTS: usize = 32;

/// The names that a model's numbers stand for.
pub(crate) struct Wording<'a> {
    features: &'a Features,
    categories: &'a Categories,
    classes: Vec<String>,
}

impl<'a> Wording<'a> {
    pub(crate) fn new(
        features: &'a Features,
        categories: &'a Categories,
        classes: &[impl Display],
    ) -> Self {
        Self {
            features,
            categories,
            classes: classes.iter().map(ToString::to_string).collect(),
        }
    }

    /// What holds for the rows that pass `test`, or for those that fail it.
    fn condition(&self, test: &Test, passes: bool) -> String {
        let feature = test.feature as usize;
        let name = quoted(&self.features.name(feature));
        let level = |&code: &u32| {
            let named = self
                .categories
                .levels(feature)
                .and_then(|levels| levels.get(code as usize));
            named.map_or_else(|| code.to_string(), |level| quoted(level))
        };
        let only_presence =
            |present| format!("{name} is {}", if present { "present" } else { "missing" });
        let values = match &test.passing {
            Passing::AtMost(f64::MAX) => return only_presence(passes),
            Passing::Among(levels) if levels.is_empty() => return only_presence(!passes),
            Passing::AtMost(threshold) => {
                format!("{} {}", if passes { "<=" } else { ">" }, number(*threshold))
            }
            Passing::Among(levels) => {
                let levels: Vec<String> = levels.iter().map(level).collect();
                format!(
                    "{} {{{}}}",
                    if passes { "in" } else { "not in" },
                    levels.join(", ")
                )
            }
        };
        let or_missing = if test.saw_missing && test.missing_passes == passes {
            " or missing"
        } else {
            ""
        };
        format!("{name} {values}{or_missing}")
    }

    fn class(&self, index: u32) -> String {
        self.classes
            .get(index as usize)
            .map_or_else(|| index.to_string(), |class| quoted(class))
    }

    fn answer(&self, leaf: &Leaf, verdict: &Verdict) -> String {
        match leaf.content {
            Content::Mean(mean) => format!("{} ({})", number(mean), row_count(leaf.rows)),
            _ => {
                let right = 100.0 * (1.0 - verdict.errors(leaf).0 / leaf.weight);
                format!(
                    "{} ({}, {right:.1}% right)",
                    self.class(verdict.vote(leaf)),
                    row_count(leaf.rows)
                )
            }
        }
    }

    pub(crate) fn rules(&self, list: &RuleList) -> String {
        let mut text = String::new();
        for (number, rule) in (1..).zip(list.rules()) {
            let (class, covered) = (self.class(rule.class), row_count(rule.covered.rows));
            if rule.conditions.is_empty() {
                return text + &format!("Default: {class}\n");
            }
            text += &format!(
                "Rule {number}: {class} (covers {covered}, confidence {:.3})\n",
                rule.confidence()
            );
            for (index, Condition { test, passes }) in rule.conditions.iter().enumerate() {
                text += &format!(
                    "  {} {}\n",
                    if index == 0 { " if" } else { "and" },
                    self.condition(test, *passes)
                );
            }
        }
        text
    }

    pub(crate) fn outline(&self, tree: &TreeModel) -> Outline {
        let summaries = tree.graph().summaries();
        let mut conditions = vec![String::new(); summaries.len()];
        let entries = tree.graph().preorder().map(|(index, depth)| {
            let (node, summary) = (&tree.nodes()[index], &summaries[index]);
            if let Node::Split(split) = node {
                conditions[split.left as usize] = self.condition(&split.test, true);
                conditions[split.left as usize + 1] = self.condition(&split.test, false);
            }
            Entry {
                depth,
                condition: std::mem::take(&mut conditions[index]),
                answer: self.answer(summary, tree.verdict()),
                class: tree.verdict().vote(summary) as usize,
                is_leaf: matches!(node, Node::Leaf(_)),
            }
        });
        Outline(entries.collect())
    }
}

fn row_count(rows: u32) -> String {
    format!("{rows} {}", if rows == 1 { "row" } else { "rows" })
}

/// A name as it is, or in quotes if it could be misread.
fn quoted(name: &str) -> String {
    let plain = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "_-./ ".contains(letter));
    if plain && !name.is_empty() && name.trim() == name {
        name.to_owned()
    } else {
        format!("{name:?}")
    }
}

/// Seven digits or so, but every digit of a large number.
fn number(value: f64) -> String {
    match value.abs() {
        1e-5..1e5 | 0.0 => (value as f32).to_string(),
        1e5..1e16 => value.to_string(),
        _ => format!("{value:.6e}"),
    }
}

/// One node of an [`Outline`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The number of splits above it.
    pub depth: usize,
    /// What sends a row here from the parent; empty at the root.
    pub condition: String,
    /// What the node predicts, or would as a leaf.
    pub answer: String,
    /// The index of that class; 0 in regression.
    pub class: usize,
    /// Whether it has no children.
    pub is_leaf: bool,
}

/// A tree in words, with the names of its features, levels and classes. It prints as indented text.
///
/// Thresholds are rounded for reading; the exact ones are in the tree's nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline(Vec<Entry>);

impl Outline {
    /// Every node, each before its subtrees.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The tree in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let label = |text: &str| {
            text.replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
        };
        let (mut dot, mut path) = (String::from("digraph tree {\n"), Vec::new());
        for (index, entry) in self.0.iter().enumerate() {
            let shape = if entry.is_leaf { "box" } else { "ellipse" };
            // Writing to a string cannot fail.
            let _ = writeln!(
                dot,
                "  {index} [shape={shape}, label=\"{}\"];",
                label(&entry.answer)
            );
            path.truncate(entry.depth);
            if let Some(parent) = path.last() {
                let _ = writeln!(
                    dot,
                    "  {parent} -> {index} [label=\"{}\"];",
                    label(&entry.condition)
                );
            }
            path.push(index);
        }
        dot + "}\n"
    }
}

impl Display for Outline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [root] = self.entries() {
            return writeln!(out, "{}", root.answer);
        }
        for Entry {
            depth,
            condition,
            answer,
            is_leaf,
            ..
        } in &self.0[1..]
        {
            out.write_str(&"|   ".repeat(MOST_INDENTS.min(depth - 1)))?;
            if depth - 1 > MOST_INDENTS {
                write!(out, "[depth {depth}] ")?;
            }
            if *is_leaf {
                writeln!(out, "{condition}: {answer}")
            } else {
                writeln!(out, "{condition}")
            }?;
        }
        Ok(())
    }
}

impl<L: Label + Display> Tree<L> {
    /// The tree in words, to print, export or draw.
    pub fn outline(&self) -> Outline {
        Wording::new(self.features(), &self.categories, &self.model.classes)
            .outline(&self.model.scorer)
    }
}

impl<F: Float> RegressionTree<F> {
    /// The tree in words, to print, export or draw.
    pub fn outline(&self) -> Outline {
        Wording::new(self.features(), &self.categories, &[""; 0]).outline(&self.model.scorer)
    }
}

impl<L: Label + Display> Display for Tree<L> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outline().fmt(out)
    }
}

impl<F: Float> Display for RegressionTree<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outline().fmt(out)
    }
}
