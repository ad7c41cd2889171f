//! A decision tree, drawn from left to right.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Font, Pen};
use super::palette::{FAINT, GRID, MUTED, PAPER, blend, series};
use super::{Figure, Plot, text};
use crate::Result;
use crate::tree::{Entry, Outline};

const MOST_DEPTH: usize = 8;
const MOST_ROWS: usize = 40;
const TEXT_SIZE: f64 = 12.0;
const WIDEST_TEXT: f64 = 340.0;
const BOX_HEIGHT: f64 = 38.0;
const PADDING: f64 = 8.0;
const GAP: (f64, f64) = (22.0, 8.0);
const MARGIN: (f64, f64) = (16.0, 50.0);

/// A tree as boxes, each with the condition that leads to it and what it predicts.
///
/// Only as many levels are drawn as stay legible, at most 8 with 40 boxes on the edge; a note says so.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::plot::{Plot, TreePlot};
/// use linfa_classify::prelude::*;
///
/// let tree = Tree::c45().fit(&linfa_datasets::iris())?;
/// assert!(TreePlot::new("Iris", tree.outline()).draw()?.svg().contains("petal"));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TreePlot {
    title: String,
    outline: Outline,
    max_depth: usize,
}

impl TreePlot {
    /// Draws the [`outline`](crate::tree::Tree::outline) of a tree.
    pub fn new(title: impl Into<String>, outline: Outline) -> Self {
        Self {
            title: title.into(),
            outline,
            max_depth: MOST_DEPTH,
        }
    }

    /// Draws no more than this many levels below the root.
    pub fn max_depth(self, depth: usize) -> Self {
        Self {
            max_depth: depth.min(MOST_DEPTH),
            ..self
        }
    }

    fn shown(&self, depth: usize) -> impl Iterator<Item = &Entry> {
        self.outline
            .entries()
            .iter()
            .filter(move |entry| entry.depth <= depth)
    }
}

impl Plot for TreePlot {
    fn draw(&self) -> Result<Figure> {
        let rows = |depth| self.shown(depth).count().div_ceil(2);
        let depth = (0..=self.max_depth)
            .rfind(|&depth| rows(depth) <= MOST_ROWS)
            .unwrap_or(0);
        let entries: Vec<&Entry> = self.shown(depth).collect();
        // Where each level starts, and where the one after the last would.
        let mut lefts = vec![MARGIN.0];
        for level in 0..=entries.iter().map(|entry| entry.depth).max().unwrap_or(0) {
            let lines = entries
                .iter()
                .filter(|entry| entry.depth == level)
                .flat_map(|entry| [&entry.condition, &entry.answer]);
            lefts.push(
                lefts[level]
                    + text::widest(lines, TEXT_SIZE).min(WIDEST_TEXT)
                    + 2.0 * PADDING
                    + GAP.0,
            );
        }

        let (mut canvas, mut middles) = (Canvas::default(), Vec::new());
        let bottom = MARGIN.1 + rows(depth) as f64 * (BOX_HEIGHT + GAP.1);
        let mut free = bottom;
        // Backwards, a node comes just after its two subtrees, whose heights are then on the stack.
        for entry in entries.iter().rev() {
            let (left, right) = (lefts[entry.depth], lefts[entry.depth + 1] - GAP.0);
            let middle = if entry.is_leaf || entry.depth == depth {
                free -= BOX_HEIGHT + GAP.1;
                free + BOX_HEIGHT / 2.0
            } else {
                let children: Vec<f64> = middles.split_off(middles.len() - 2);
                let (middle, fork) = (children[0].midpoint(children[1]), right + GAP.0 / 2.0);
                for child in children {
                    canvas.line(
                        [
                            (right, middle),
                            (fork, middle),
                            (fork, child),
                            (right + GAP.0, child),
                        ],
                        Pen::solid(FAINT, 1.5),
                    );
                }
                middle
            };
            middles.push(middle);
            let fill = if entry.is_leaf {
                blend(PAPER, series(entry.class), 0.3)
            } else {
                GRID
            };
            canvas.rectangle(
                (left, middle - BOX_HEIGHT / 2.0),
                (right, middle + BOX_HEIGHT / 2.0),
                fill,
            );
            let font = Font::new(TEXT_SIZE, HPos::Left);
            let condition = if entry.depth == 0 {
                "all rows"
            } else {
                &entry.condition
            };
            for (line, offset, font) in [
                (condition, -8.0, font),
                (
                    &entry.answer,
                    8.0,
                    Font {
                        is_bold: entry.is_leaf,
                        ..font
                    },
                ),
            ] {
                canvas.text(
                    (left + PADDING, middle + offset),
                    &text::shortened(line, TEXT_SIZE, WIDEST_TEXT),
                    font,
                );
            }
        }

        let width = (lefts[lefts.len() - 1] - GAP.0 + MARGIN.0).max(480.0);
        let title = text::shortened(&self.title, 16.0, width - 2.0 * MARGIN.0);
        canvas.text(
            (MARGIN.0, MARGIN.1 / 2.0),
            &title,
            Font {
                is_bold: true,
                ..Font::new(16.0, HPos::Left)
            },
        );
        let leaves = self.outline.entries().len().div_ceil(2);
        if rows(depth) < leaves {
            let note = format!(
                "The first {depth} levels of a tree with {leaves} leaves; grey boxes go on."
            );
            canvas.text(
                (MARGIN.0, bottom + PADDING),
                &note,
                Font::new(TEXT_SIZE, HPos::Left).coloured(MUTED),
            );
        }
        canvas.render(&self.title, (width, bottom + 3.0 * PADDING))
    }
}
