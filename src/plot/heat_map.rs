//! A matrix as coloured cells.

use ndarray::{Array2, ArrayBase, Data, Ix2};
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Number};
use super::canvas::{Font, Pen};
use super::figure::{check_count, check_plot};
use super::frame::{Frame, Surround};
use super::palette::{self, FAINT, INK, MUTED, PAPER};
use super::scale::Scale;
use super::text::{brief, strings, widest};
use super::{Figure, Plot};
use crate::{Error, Result};

const MOST_CELLS: usize = 250_000;
/// Cells are written on only in a matrix of at most this many rows and columns.
const ANNOTATED_SIDE: usize = 26;
const VALUE_SIZE: f64 = 11.0;

/// A matrix of up to 250,000 cells, with the values written in them if it is small.
///
/// Colours run from white to blue, or, if there are negative values, from orange through white at
/// zero to blue. A missing cell is struck through.
///
/// ```
/// use linfa_classify::plot::{HeatMap, Plot};
///
/// let figure = HeatMap::new("Correlations", &ndarray::array![[1.0, -0.4], [-0.4, 1.0]])
///     .names(["Mg", "Al"])
///     .value_range(-1.0, 1.0)
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct HeatMap {
    title: String,
    cells: Array2<f64>,
    rows: Vec<String>,
    columns: Vec<String>,
    x_label: String,
    y_label: String,
    colours: Axis,
    decimals: Option<usize>,
}

impl HeatMap {
    /// A map of `matrix`, whose rows and columns are numbered from 0 until they are named.
    pub fn new(title: impl Into<String>, matrix: &ArrayBase<impl Data<Elem: Number>, Ix2>) -> Self {
        Self {
            title: title.into(),
            cells: matrix.map(Number::value),
            rows: strings(0..matrix.nrows()),
            columns: strings(0..matrix.ncols()),
            x_label: String::new(),
            y_label: String::new(),
            colours: Axis::default(),
            decimals: None,
        }
    }

    /// The names of the rows, from the top.
    pub fn row_names(mut self, names: impl IntoIterator<Item: ToString>) -> Self {
        self.rows = strings(names);
        self
    }

    /// The names of the columns.
    pub fn column_names(mut self, names: impl IntoIterator<Item: ToString>) -> Self {
        self.columns = strings(names);
        self
    }

    /// The names of both the rows and the columns.
    pub fn names(self, names: impl IntoIterator<Item: ToString>) -> Self {
        let names = strings(names);
        self.row_names(&names).column_names(&names)
    }

    /// What the columns are.
    pub fn x_label(mut self, label: impl Into<String>) -> Self {
        self.x_label = label.into();
        self
    }

    /// What the rows are.
    pub fn y_label(mut self, label: impl Into<String>) -> Self {
        self.y_label = label.into();
        self
    }

    /// What the values are.
    pub fn value_label(mut self, label: impl Into<String>) -> Self {
        self.colours.label = label.into();
        self
    }

    /// The values at the ends of the colour bar. By default, the least and the greatest.
    pub fn value_range(mut self, low: f64, high: f64) -> Self {
        self.colours.range = Some((low, high));
        self
    }

    /// The decimals of the values in the cells, up to 17. By default they suit the largest value.
    pub fn decimals(mut self, decimals: usize) -> Self {
        self.decimals = Some(decimals.min(17));
        self
    }

    fn finite(&self) -> impl Iterator<Item = f64> + '_ {
        self.cells.iter().copied().filter(|value| value.is_finite())
    }

    fn colour_scale(&self) -> Result<Scale> {
        let (low, high) = (
            self.finite().fold(f64::NAN, f64::min),
            self.finite().fold(f64::NAN, f64::max),
        );
        let mut axis = self.colours.clone();
        axis.range = axis.range.or((low < high).then_some((low, high)));
        Scale::covering(&axis, self.finite())
    }

    /// The text of each cell, or nothing if there are too many.
    fn annotations(&self) -> Vec<String> {
        if self.rows.len().max(self.columns.len()) > ANNOTATED_SIDE {
            return Vec::new();
        }
        let largest = self.finite().map(f64::abs).fold(0.0, f64::max);
        let has_fractions = self.finite().any(|value| value.fract() != 0.0);
        let is_small = has_fractions && (0.2..10.0).contains(&largest);
        let text = |&value: &f64| match self.decimals.or(is_small.then_some(2)) {
            Some(decimals) => {
                let text = format!("{value:.decimals$}");
                let is_zero = text.bytes().all(|byte| b"-0.".contains(&byte));
                text[usize::from(is_zero && text.starts_with('-'))..].to_owned()
            }
            None => brief(value),
        };
        self.cells.iter().map(text).collect()
    }
}

/// A value's place in [`palette::heat`].
fn intensity(scale: &Scale, value: f64) -> f64 {
    let (low, high) = (scale.value_at(0.0), scale.value_at(1.0));
    match low < 0.0 {
        true => value.clamp(low, high.max(low)) / high.max(-low),
        false => scale.share(value).clamp(0.0, 1.0),
    }
}

fn draw_colour_bar(frame: &mut Frame<'_>, scale: &Scale) {
    const STEPS: usize = 64;
    let (left, top) = (frame.corner.0 + frame.around.area.0 + 18.0, frame.corner.1);
    let height = frame.around.area.1.min(280.0);
    let y = |share: f64| top + (1.0 - share) * height;
    for step in 0..STEPS {
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|part| (step as f64 + part) / STEPS as f64);
        let colour = palette::heat(intensity(scale, scale.value_at(middle)));
        frame
            .canvas
            .rectangle((left, y(low)), (left + 14.0, y(high)), colour);
    }
    let ticks = scale.ticks((height / 36.0).max(3.0) as usize);
    for (value, label) in &ticks {
        let font = Font::new(VALUE_SIZE, HPos::Left).coloured(MUTED);
        frame
            .canvas
            .text((left + 20.0, y(scale.share(*value))), label, font);
    }
    let right = left + 34.0 + widest(ticks.iter().map(|(_, label)| label), VALUE_SIZE);
    let label = super::text::shortened(&scale.axis.label, 12.0, height + 30.0);
    frame.canvas.text(
        (right, y(0.5)),
        &label,
        Font::new(12.0, HPos::Center).turned(),
    );
    frame.size.0 = frame.size.0.max(right + 20.0);
}

impl Plot for HeatMap {
    fn draw(&self) -> Result<Figure> {
        let (height, width) = self.cells.dim();
        check_plot(!self.cells.is_empty(), "it has no cells")?;
        if self.cells.len() > MOST_CELLS {
            let (what, limit) = ("cells in a heat map", MOST_CELLS as u64);
            return Err(Error::LimitExceeded { what, limit });
        }
        check_count(&self.title, "row names", height, self.rows.len())?;
        check_count(&self.title, "column names", width, self.columns.len())?;
        let (scale, annotations) = (self.colour_scale()?, self.annotations());
        let side = (420.0 / height.max(width) as f64).clamp(11.0, 64.0);
        let cell = match annotations.is_empty() {
            true => (side, side),
            false => (
                side.max(widest(&annotations, VALUE_SIZE) + 6.0),
                side.max(24.0),
            ),
        };
        let longest = if annotations.is_empty() {
            1100.0
        } else {
            f64::MAX
        };
        let length = |cell: f64, count: usize| (cell * count as f64).clamp(128.0, longest);
        let x = Scale::of_bands(&self.x_label, &self.columns);
        let mut around = Surround::new(&self.title, x, Scale::of_bands(&self.y_label, &self.rows));
        around.area = (length(cell.0, width), length(cell.1, height));
        around.unplaced = self.colours.count_unplaced(&self.cells);
        let mut frame = Frame::new(around);
        let half = if annotations.is_empty() { 0.5 } else { 0.485 };
        for (index, ((row, column), &value)) in self.cells.indexed_iter().enumerate() {
            let (x, y) = (column as f64, row as f64);
            let (from, to) = ((x - half, y - half), (x + half, y + half));
            if !value.is_finite() {
                frame.line([from, to], Pen::solid(FAINT, 1.0));
                continue;
            }
            let intensity = intensity(&scale, value);
            frame.rectangle(from, to, palette::heat(intensity));
            if let Some((text, at)) = annotations.get(index).zip(frame.visible((x, y))) {
                let colour = if intensity.abs() > 0.62 { PAPER } else { INK };
                frame.canvas.text(
                    at,
                    text,
                    Font::new(VALUE_SIZE, HPos::Center).coloured(colour),
                );
            }
        }
        draw_colour_bar(&mut frame, &scale);
        frame.finish()
    }
}
