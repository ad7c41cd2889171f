//! The spread of values in each of several groups.

use plotters::style::Color;

use super::axis::{Axis, Number, values};
use super::canvas::Pen;
use super::figure::check_plot;
use super::frame::{Frame, Surround, categorical};
use super::palette::{self, PAPER, Shape};
use super::scale::Scale;
use super::{Figure, Plot};
use crate::Result;

/// Tukey's box plots: the quartiles, whiskers to the last values within 1.5 box lengths of the
/// box, and points beyond. Quartiles are interpolated as NumPy and R do by default.
///
/// ```
/// use linfa_classify::plot::{BoxPlot, Plot};
///
/// let figure = BoxPlot::new("Accuracy over folds")
///     .value_label("Accuracy")
///     .group("Forest", [0.78, 0.74, 0.81, 0.77])
///     .group("kNN", [0.66, 0.71, 0.69, 0.52])
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BoxPlot {
    groups: Groups,
    category_label: String,
    axis: Axis,
    is_horizontal: bool,
}

/// A line from the least to the greatest value of each group, with a dot at the mean.
///
/// ```
/// use linfa_classify::plot::{Plot, RangePlot};
///
/// let figure = RangePlot::new("Feature ranges")
///     .log_values()
///     .group("density", [1.4, 530.0, 22590.0])
///     .range("valence", 1.0, 3.2, 7.0)
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RangePlot {
    groups: Groups,
    category_label: String,
    axis: Axis,
    is_horizontal: bool,
}

#[derive(Clone, Debug, Default)]
struct Groups {
    title: String,
    names: Vec<String>,
    /// Each box's sample, or each range's low, middle and high.
    values: Vec<Vec<f64>>,
}

impl Groups {
    fn add(&mut self, name: impl ToString, values: Vec<f64>) {
        self.names.push(name.to_string());
        self.values.push(values);
    }

    fn frame(&self, label: &str, axis: &Axis, is_horizontal: bool, row: f64) -> Result<Frame<'_>> {
        check_plot(!self.names.is_empty(), "it has no groups")?;
        let scale = Scale::covering(axis, self.values.iter().flatten().copied())?;
        let mut around = Surround::new(&self.title, Scale::of_bands(label, &self.names), scale);
        around.unplaced = axis.count_unplaced(self.values.iter().flatten());
        Ok(categorical(around, is_horizontal, row))
    }
}

impl BoxPlot {
    /// A plot with no groups yet.
    pub fn new(title: impl Into<String>) -> Self {
        let mut plot = Self::default();
        plot.groups.title = title.into();
        plot
    }

    axis_setters!(axis, "value": value_label, log_values, value_range, reference_line);
    category_setters!();

    /// Adds the box of a sample.
    pub fn group(mut self, name: impl ToString, sample: impl IntoIterator<Item: Number>) -> Self {
        self.groups.add(name, values(sample));
        self
    }
}

#[derive(Debug, PartialEq)]
struct Summary {
    quartiles: [f64; 3],
    whiskers: [f64; 2],
    outliers: Vec<f64>,
}

impl Summary {
    fn of(sample: &[f64]) -> Option<Self> {
        let mut sorted: Vec<_> = sample.iter().copied().filter(|v| v.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)? as f64;
        let quartiles = [0.25, 0.5, 0.75].map(|share| {
            let at = share * last;
            let (below, above) = (sorted[at as usize], sorted[at.ceil() as usize]);
            (below * (1.0 - at.fract()) + above * at.fract()).clamp(below, above)
        });
        let reach = 1.5 * (quartiles[2] - quartiles[0]);
        let fences = quartiles[0] - reach..=quartiles[2] + reach;
        let (inside, outliers): (Vec<f64>, _) = sorted.iter().partition(|v| fences.contains(*v));
        let whiskers = [
            inside.first()?.min(quartiles[0]),
            inside.last()?.max(quartiles[2]),
        ];
        Some(Self {
            quartiles,
            whiskers,
            outliers,
        })
    }
}

impl Plot for BoxPlot {
    fn draw(&self) -> Result<Figure> {
        let Self { groups, axis, .. } = self;
        let mut frame = groups.frame(&self.category_label, axis, self.is_horizontal, 32.0)?;
        let colour = palette::series(0);
        let pen = Pen::solid(colour, 1.4);
        // A box that runs below a logarithmic axis is cut at its edge.
        let scale = if frame.is_transposed {
            &frame.around.x
        } else {
            &frame.around.y
        };
        let floor = scale.value_at(-1.0);
        for (index, sample) in groups.values.iter().enumerate() {
            let Some(summary) = Summary::of(sample) else {
                continue;
            };
            let at = index as f64;
            let [low, median, high] = summary.quartiles.map(|value| value.max(floor));
            let (left, right) = (at - 0.28, at + 0.28);
            frame.whisker(summary.whiskers.map(|end| (at, end.max(floor))), 6.0, pen);
            frame.rectangle(
                (left, low),
                (right, high),
                palette::blend(colour, PAPER, 0.78),
            );
            frame.line(
                [
                    (left, low),
                    (left, high),
                    (right, high),
                    (right, low),
                    (left, low),
                ],
                pen,
            );
            frame.line(
                [(left, median), (right, median)],
                Pen::solid(palette::INK, 2.4),
            );
            let outliers = summary.outliers.iter().map(|&value| (at, value));
            frame.markers(outliers, Shape::Circle, 2.6, colour.mix(0.6));
        }
        frame.finish()
    }
}

impl RangePlot {
    /// A plot with no ranges yet.
    pub fn new(title: impl Into<String>) -> Self {
        let mut plot = Self::default();
        plot.groups.title = title.into();
        plot
    }

    axis_setters!(axis, "value": value_label, log_values, value_range, reference_line);
    category_setters!();

    /// Adds the range and mean of a sample's finite values.
    pub fn group(self, name: impl ToString, sample: impl IntoIterator<Item: Number>) -> Self {
        let mut sample = values(sample);
        sample.retain(|value| value.is_finite());
        let end = |pick| sample.iter().copied().fold(f64::NAN, pick);
        let shares = sample.iter().map(|value| value / sample.len() as f64);
        let mean = shares.reduce(|a, b| a + b).unwrap_or(f64::NAN);
        self.range(
            name,
            end(f64::min as fn(f64, f64) -> f64),
            mean,
            end(f64::max),
        )
    }

    /// Adds a range that is already known, such as an estimate and its confidence interval.
    pub fn range(mut self, name: impl ToString, low: f64, middle: f64, high: f64) -> Self {
        self.groups.add(name, vec![low, middle, high]);
        self
    }
}

impl Plot for RangePlot {
    fn draw(&self) -> Result<Figure> {
        let Self { groups, axis, .. } = self;
        let mut frame = groups.frame(&self.category_label, axis, self.is_horizontal, 20.0)?;
        let scale = if frame.is_transposed {
            &frame.around.x
        } else {
            &frame.around.y
        };
        let floor = scale.value_at(-1.0);
        for (index, range) in groups.values.iter().enumerate() {
            let at = index as f64;
            let low = if range[0] < floor { floor } else { range[0] };
            frame.whisker(
                [(at, low), (at, range[2])],
                4.0,
                Pen::solid(palette::series(0), 2.0),
            );
            frame.markers([(at, range[1])], Shape::Circle, 4.0, palette::series(3));
        }
        frame.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_follows_tukey() {
        let expected = Summary {
            quartiles: [2.25, 3.5, 4.75],
            whiskers: [1.0, 5.0],
            outliers: vec![9.0],
        };
        assert_eq!(
            Summary::of(&[9.0, 1.0, f64::NAN, 2.0, 3.0, 4.0, 5.0]),
            Some(expected)
        );
        assert_eq!(Summary::of(&[f64::NAN]), None);
    }
}
