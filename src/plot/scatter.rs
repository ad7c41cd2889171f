//! Points by class, with ellipses and decision regions.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::fmt::Display;

use ndarray::Array2;
use plotters::style::Color;

use super::axis::{Axis, Number, values};
use super::canvas::{Pen, Point};
use super::figure::{check_count, check_plot};
use super::frame::{Frame, Surround};
use super::legend::Swatch;
use super::palette::{self, INK, PAPER, Shape};
use super::scale::Scale;
use super::{Figure, Plot};
use crate::Result;
use crate::data::Rows;
use crate::error::check_parameter;
use crate::model::Predictor;

const AREA: Point = (540.0, 400.0);
/// The cells across and up at which a model is asked for its class: one for each two pixels.
const GRID: (usize, usize) = (270, 200);

type Classify<'a> = dyn Fn(&Rows<'_>) -> Result<Vec<String>> + 'a;

/// Points in two dimensions, with a colour and a shape for each class.
///
/// ```
/// use linfa_classify::plot::{Plot, ScatterPlot};
///
/// let iris = linfa_datasets::iris();
/// let figure = ScatterPlot::new("Iris")
///     .x_label("Petal length")
///     .y_label("Petal width")
///     .classes(iris.records.column(2), iris.records.column(3), &iris.targets)
///     .ellipses(0.95)
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Default)]
pub struct ScatterPlot<'a> {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    highlights: Vec<(String, Point)>,
    coverage: Option<f64>,
    model: Option<Box<Classify<'a>>>,
    /// The name, what was counted, and the expected and found lengths of each input.
    lengths: Vec<(String, &'static str, usize, usize)>,
}

struct Series {
    name: String,
    points: Vec<Point>,
}

impl std::fmt::Debug for ScatterPlot<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ScatterPlot")
            .field("title", &self.title)
            .finish_non_exhaustive()
    }
}

impl<'a> ScatterPlot<'a> {
    /// A plot with no points yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    axis_setters!(x, "x": x_label, log_x, x_range, vertical_line);
    axis_setters!(y, "y": y_label, log_y, y_range, horizontal_line);

    /// Adds one series of points. An empty name keeps it out of the legend.
    pub fn points(
        mut self,
        name: impl ToString,
        xs: impl IntoIterator<Item: Number>,
        ys: impl IntoIterator<Item: Number>,
    ) -> Self {
        let name = name.to_string();
        let points = self.paired(&name, values(xs), values(ys));
        self.series.push(Series { name, points });
        self
    }

    /// Adds a series for each distinct label, in sorted order.
    pub fn classes(
        mut self,
        xs: impl IntoIterator<Item: Number>,
        ys: impl IntoIterator<Item: Number>,
        labels: impl IntoIterator<Item: Ord + Display>,
    ) -> Self {
        let points = self.paired("classes", values(xs), values(ys));
        let labels: Vec<_> = labels.into_iter().collect();
        self.lengths
            .push(("classes".into(), "labels", points.len(), labels.len()));
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (label, point) in labels.into_iter().zip(points) {
            classes.entry(label).or_default().push(point);
        }
        self.series
            .extend(classes.into_iter().map(|(label, points)| Series {
                name: label.to_string(),
                points,
            }));
        self
    }

    fn paired(&mut self, name: &str, xs: Vec<f64>, ys: Vec<f64>) -> Vec<Point> {
        self.lengths
            .push((name.to_owned(), "y values", xs.len(), ys.len()));
        xs.into_iter().zip(ys).collect()
    }

    /// Marks one point with a star, above all others.
    pub fn highlight(mut self, name: impl ToString, x: impl Number, y: impl Number) -> Self {
        self.highlights
            .push((name.to_string(), (x.value(), y.value())));
        self
    }

    /// Draws around each series of three points or more the ellipse that holds `coverage` of a
    /// normal distribution with the series' mean and covariance.
    pub fn ellipses(mut self, coverage: f64) -> Self {
        self.coverage = Some(coverage);
        self
    }

    /// Tints the background by the class that `model`, fitted on the columns x and y, predicts
    /// there. A class has the colour of the series with its name.
    pub fn regions(mut self, model: &'a (impl Predictor<Target: Display> + ?Sized)) -> Self {
        self.model = Some(Box::new(|rows| {
            Ok(model
                .predict_rows(rows)?
                .iter()
                .map(ToString::to_string)
                .collect())
        }));
        self
    }

    fn can_place(&self, (x, y): &Point) -> bool {
        self.x.can_place(*x) && self.y.can_place(*y)
    }

    /// The series of each cell of the grid, row by row. A class that has none gets the next index.
    fn classify(&self, around: &mut Surround<'_>) -> Result<Vec<usize>> {
        let Some(model) = &self.model else {
            return Ok(Vec::new());
        };
        let middle = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let grid = Array2::from_shape_fn((GRID.0 * GRID.1, 2), |(cell, column)| match column {
            0 => around.x.value_at(middle(cell % GRID.0, GRID.0)),
            _ => around.y.value_at(middle(cell / GRID.0, GRID.1)),
        });
        let labels = model(&Rows::new(grid.view()))?;
        let names = self.series.iter().map(|series| &series.name);
        let mut indices: BTreeMap<_, _> = names.zip(0..).collect();
        let mut next = self.series.len();
        let index = |label| {
            *indices.entry(label).or_insert_with(|| {
                around.legend.add(label, Swatch::Block(tint(next)));
                next += 1;
                next - 1
            })
        };
        Ok(labels.iter().map(index).collect())
    }
}

fn tint(index: usize) -> palette::Colour {
    palette::blend(palette::series(index), PAPER, 0.76)
}

/// The points at Mahalanobis distance sqrt(-2 ln(1 - coverage)) from the mean.
fn ellipse(points: &[Point], coverage: f64) -> Vec<Point> {
    let finite: Vec<_> = points
        .iter()
        .filter(|(x, y)| x.is_finite() && y.is_finite())
        .collect();
    let count = finite.len() as f64;
    if finite.len() < 3 {
        return Vec::new();
    }
    let sum =
        |term: &dyn Fn(f64, f64) -> f64| finite.iter().map(|(x, y)| term(*x, *y)).sum::<f64>();
    let mean = (sum(&|x, _| x / count), sum(&|_, y| y / count));
    let moment =
        |term: fn(f64, f64) -> f64| sum(&|x, y| term(x - mean.0, y - mean.1)) / (count - 1.0);
    // The Cholesky factor of the covariance maps a circle onto the ellipse.
    let across = moment(|x, _| x * x).sqrt();
    let shear = if across > 0.0 {
        moment(|x, y| x * y) / across
    } else {
        0.0
    };
    let up = (moment(|_, y| y * y) - shear * shear).max(0.0).sqrt();
    let radius = (-2.0 * (1.0 - coverage).ln()).sqrt();
    let circle = (0..=96).map(|step| (f64::from(step) * TAU / 96.0).sin_cos());
    circle
        .map(|(v, u)| {
            (
                mean.0 + radius * across * u,
                mean.1 + radius * (shear * u + up * v),
            )
        })
        .collect()
}

fn draw_regions(frame: &mut Frame<'_>, cells: &[usize]) {
    for (row, cells) in cells.chunks(GRID.0).enumerate() {
        let mut start = 0;
        for run in cells.chunk_by(|a, b| a == b) {
            let [from, to] = [(start, row), (start + run.len(), row + 1)].map(|(across, up)| {
                frame.pixel((across as f64 / GRID.0 as f64, up as f64 / GRID.1 as f64))
            });
            frame.canvas.rectangle(from, to, tint(run[0]));
            start += run.len();
        }
    }
}

impl Plot for ScatterPlot<'_> {
    fn draw(&self) -> Result<Figure> {
        for (name, what, expected, found) in &self.lengths {
            check_count(name, what, *expected, *found)?;
        }
        let has_content = !self.series.is_empty() || !self.highlights.is_empty();
        check_plot(has_content || self.model.is_some(), "it has no points")?;
        let mut ellipses = Vec::new();
        if let Some(coverage) = self.coverage {
            let is_share = coverage > 0.0 && coverage < 1.0;
            check_parameter(is_share, "ellipses", coverage, "a share between 0 and 1")?;
            ellipses.extend(
                self.series
                    .iter()
                    .map(|series| ellipse(&series.points, coverage)),
            );
        }
        let points = self.series.iter().flat_map(|series| &series.points);
        let points = points.chain(self.highlights.iter().map(|(_, point)| point));
        let shown = points
            .clone()
            .chain(ellipses.iter().flatten())
            .filter(|p| self.can_place(p));
        let x = Scale::covering(&self.x, shown.clone().map(|point| point.0))?;
        let y = Scale::covering(&self.y, shown.map(|point| point.1))?;
        let mut around = Surround::new(&self.title, x, y);
        around.area = AREA;
        around.unplaced = points
            .clone()
            .filter(|point| !self.can_place(point))
            .count();
        for (index, series) in self.series.iter().enumerate() {
            let swatch = Swatch::Marker(Shape::of_series(index), palette::series(index));
            around.legend.add(&series.name, swatch);
        }
        let star_colour = |index| match index {
            0 => INK,
            _ => palette::series(self.series.len() + index),
        };
        for (index, (name, _)) in self.highlights.iter().enumerate() {
            around
                .legend
                .add(name, Swatch::Marker(Shape::STAR, star_colour(index)));
        }
        let regions = self.classify(&mut around)?;

        let mut frame = Frame::new(around);
        draw_regions(&mut frame, &regions);
        let (radius, opacity) = match points.count() {
            ..300 => (3.6, 0.85),
            300..2000 => (2.8, 0.8),
            _ => (1.8, 0.5),
        };
        // Small classes go on top, where large ones cannot hide them.
        let mut order: Vec<_> = self.series.iter().enumerate().collect();
        order.sort_by_key(|(_, series)| std::cmp::Reverse(series.points.len()));
        for (index, series) in order {
            let colour = palette::series(index).mix(opacity);
            frame.markers(
                series.points.iter().copied(),
                Shape::of_series(index),
                radius,
                colour,
            );
        }
        for (index, ellipse) in ellipses.into_iter().enumerate() {
            frame.line(ellipse, Pen::solid(palette::series(index), 1.5));
        }
        for (index, &(_, point)) in self.highlights.iter().enumerate() {
            frame.markers([point], Shape::STAR, 9.0, PAPER);
            frame.markers([point], Shape::STAR, 6.5, star_colour(index));
        }
        frame.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ellipse_lies_at_the_chi_squared_quantile() {
        // Mean (2, 2), variances 4 and 4, covariance 2.
        for (x, y) in ellipse(&[(0.0, 0.0), (2.0, 4.0), (4.0, 2.0)], 0.95) {
            let (x, y) = (x - 2.0, y - 2.0);
            let distance = (4.0 * x * x - 4.0 * x * y + 4.0 * y * y) / 12.0;
            approx::assert_relative_eq!(distance, 5.991464547, max_relative = 1e-9);
        }
    }
}
