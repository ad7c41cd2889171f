//! Bars, single or in groups.

use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Number, values};
use super::canvas::{Font, Pen};
use super::figure::{check_count, check_plot};
use super::frame::{Frame, Surround, categorical};
use super::legend::Swatch;
use super::palette::{self, INK, MUTED};
use super::scale::Scale;
use super::text::{brief, strings, width};
use super::{Figure, Plot};
use crate::Result;

/// The share of a category's room that its bars fill.
const FILL: f64 = 0.76;
const VALUE_SIZE: f64 = 11.0;

/// One bar for each category and series. The bars lie on their side if the names need it.
///
/// ```
/// use linfa_classify::plot::{BarPlot, Plot};
///
/// let figure = BarPlot::new("Rows in each class", ["window", "container"])
///     .value_label("Rows")
///     .bars("Before SMOTE", [61, 10])
///     .bars("After SMOTE", [61, 61])
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BarPlot {
    title: String,
    categories: Vec<String>,
    category_label: String,
    axis: Axis,
    series: Vec<Bars>,
    is_horizontal: bool,
}

#[derive(Clone, Debug)]
struct Bars {
    name: String,
    values: Vec<f64>,
    errors: Vec<f64>,
}

impl BarPlot {
    /// A plot of these categories, with no bars yet.
    pub fn new(title: impl Into<String>, categories: impl IntoIterator<Item: ToString>) -> Self {
        Self {
            title: title.into(),
            categories: strings(categories),
            category_label: String::new(),
            axis: Axis::default(),
            series: Vec::new(),
            is_horizontal: false,
        }
    }

    axis_setters!(axis, "value": value_label, log_values, value_range, reference_line);
    category_setters!();

    /// Adds a series, with one value for each category. An empty name keeps it out of the legend.
    pub fn bars(self, name: impl ToString, heights: impl IntoIterator<Item: Number>) -> Self {
        let errors = vec![0.0; self.categories.len()];
        self.bars_with_errors(name, heights, errors)
    }

    /// Adds a series with a whisker from `value - error` to `value + error` on each bar.
    pub fn bars_with_errors(
        mut self,
        name: impl ToString,
        heights: impl IntoIterator<Item: Number>,
        errors: impl IntoIterator<Item: Number>,
    ) -> Self {
        self.series.push(Bars {
            name: name.to_string(),
            values: values(heights),
            errors: values(errors).iter().map(|e| e.abs().max(0.0)).collect(),
        });
        self
    }

    fn scale(&self) -> Result<Scale> {
        let bars = self
            .series
            .iter()
            .flat_map(|bars| bars.values.iter().zip(&bars.errors));
        let ends: Vec<_> = bars.flat_map(|(v, error)| [v - error, v + error]).collect();
        // Leave room past the longest bars for their values.
        let tight = Scale::from_zero(&self.axis, ends.iter().copied())?;
        let has_negative = ends.iter().any(|&end| end < 0.0) && !self.axis.is_log;
        let room = [1.07, -0.08].map(|share| tight.value_at(share));
        let room = room.into_iter().take(1 + usize::from(has_negative));
        let is_whole = ends.iter().all(|end| end.fract() == 0.0);
        let room = room.map(|value| if is_whole { value.round() } else { value });
        Scale::from_zero(&self.axis, ends.iter().copied().chain(room))
    }
}

impl Plot for BarPlot {
    fn draw(&self) -> Result<Figure> {
        check_plot(
            !self.series.is_empty() && !self.categories.is_empty(),
            "it has no bars",
        )?;
        for Bars {
            name,
            values,
            errors,
        } in &self.series
        {
            check_count(name, "values", self.categories.len(), values.len())?;
            check_count(name, "errors", self.categories.len(), errors.len())?;
        }
        let scale = self.scale()?;
        let base = if self.axis.is_log {
            scale.value_at(0.0)
        } else {
            0.0
        };
        let bands = Scale::of_bands(&self.category_label, &self.categories);
        let mut around = Surround::new(&self.title, bands, scale);
        for (index, bars) in self.series.iter().enumerate() {
            around
                .legend
                .add(&bars.name, Swatch::Block(palette::series(index)));
            around.unplaced += self.axis.count_unplaced(&bars.values);
        }
        let count = self.series.len() as f64;
        let mut frame = categorical(around, self.is_horizontal, 4.0 + 17.0 * count);
        let (step, mut labels) = (FILL / count, Vec::new());
        for (index, bars) in self.series.iter().enumerate() {
            for (category, (&value, error)) in bars.values.iter().zip(&bars.errors).enumerate() {
                let at = category as f64 + (index as f64 + 0.5) * step - FILL / 2.0;
                let (from, to) = ((at - 0.47 * step, base), (at + 0.47 * step, value));
                frame.rectangle(from, to, palette::series(index));
                if *error > 0.0 {
                    let ends = [(at, value - error), (at, value + error)];
                    frame.whisker(ends, 3.5, Pen::solid(INK, 1.2));
                }
                labels.push((at, value + error.copysign(value), value));
            }
        }
        draw_values(&mut frame, &labels, step / self.categories.len() as f64);
        frame.finish()
    }
}

/// Writes each value past the end of its bar, if all of them fit a bar's `share` of the axis.
fn draw_values(frame: &mut Frame<'_>, labels: &[(f64, f64, f64)], share: f64) {
    let (area, corner) = (frame.around.area, frame.corner);
    let length = |value: f64| width(&brief(value), VALUE_SIZE);
    let fits = match frame.is_transposed {
        true => share * area.1 >= VALUE_SIZE,
        false => labels.iter().all(|label| length(label.2) <= share * area.0),
    };
    for &(at, end, value) in labels.iter().filter(|_| fits) {
        let Some((x, y)) = frame.visible((at, end)) else {
            continue;
        };
        let direction = if value < 0.0 { -1.0 } else { 1.0 };
        let (at, reach) = match frame.is_transposed {
            true => (
                (x + direction * (5.0 + length(value) / 2.0), y),
                length(value) / 2.0,
            ),
            false => ((x, y - direction * 9.0), 0.0),
        };
        let is_inside = at.0 - reach >= corner.0 && at.0 + reach <= corner.0 + area.0 + 14.0;
        if is_inside && at.1 <= corner.1 + area.1 {
            let font = Font::new(VALUE_SIZE, HPos::Center).coloured(MUTED);
            frame.canvas.text(at, &brief(value), font);
        }
    }
}
