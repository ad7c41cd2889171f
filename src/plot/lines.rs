//! Lines, with error bars.

use super::axis::{Axis, Number, values};
use super::canvas::{Pen, Point};
use super::figure::{check_count, check_plot};
use super::frame::{Frame, Surround};
use super::legend::Swatch;
use super::palette::{self, FAINT, PAPER, Shape};
use super::scale::Scale;
use super::{Figure, Plot};
use crate::Result;

/// A line of more points than this is drawn without markers.
const MARKED_POINTS: usize = 40;

/// Lines through points, in the order given. A missing value leaves a gap.
///
/// ```
/// use linfa_classify::plot::{LinePlot, Plot};
///
/// let figure = LinePlot::new("Error against the number of folds")
///     .x_label("K")
///     .y_label("Error")
///     .log_x()
///     .line_with_errors("QDA", [5, 10, 100], [0.05, 0.048, 0.046], [0.01, 0.02, 0.04])
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinePlot {
    title: String,
    x: Axis,
    y: Axis,
    lines: Vec<Line>,
    is_roc: bool,
}

#[derive(Clone, Debug)]
struct Line {
    name: String,
    xs: Vec<f64>,
    ys: Vec<f64>,
    errors: Option<Vec<f64>>,
    is_faint: bool,
}

impl Line {
    fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.xs.iter().copied().zip(self.ys.iter().copied())
    }

    fn error_bars(&self) -> impl Iterator<Item = [Point; 2]> + '_ {
        let bars = self.points().zip(self.errors.iter().flatten());
        bars.map(|((x, y), error)| [(x, y - error.abs()), (x, y + error.abs())])
    }
}

impl LinePlot {
    /// A plot with no lines yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x: Axis::default(),
            y: Axis::default(),
            lines: Vec::new(),
            is_roc: false,
        }
    }

    /// A square plot for ROC curves, with labelled axes and the diagonal of chance. Add each curve
    /// as a [`line`](Self::line) of false and true positive rates.
    pub fn roc(title: impl Into<String>) -> Self {
        let mut plot = Self::new(title)
            .x_label("False positive rate")
            .y_label("True positive rate");
        plot.is_roc = true;
        plot
    }

    axis_setters!(x, "x": x_label, log_x, x_range, vertical_line);
    axis_setters!(y, "y": y_label, log_y, y_range, horizontal_line);

    /// Adds a line. An empty name keeps it out of the legend.
    pub fn line(
        mut self,
        name: impl ToString,
        xs: impl IntoIterator<Item: Number>,
        ys: impl IntoIterator<Item: Number>,
    ) -> Self {
        self.lines.push(Line {
            name: name.to_string(),
            xs: values(xs),
            ys: values(ys),
            errors: None,
            is_faint: false,
        });
        self
    }

    /// Adds a line with a bar from `y - error` to `y + error` at each point.
    pub fn line_with_errors(
        self,
        name: impl ToString,
        xs: impl IntoIterator<Item: Number>,
        ys: impl IntoIterator<Item: Number>,
        errors: impl IntoIterator<Item: Number>,
    ) -> Self {
        self.line(name, xs, ys)
            .with_last(|line| line.errors = Some(values(errors)))
    }

    /// Adds a thin grey line behind the others, as for one fold of many. Those of one name share
    /// an entry in the legend.
    pub fn faint_line(
        self,
        name: impl ToString,
        xs: impl IntoIterator<Item: Number>,
        ys: impl IntoIterator<Item: Number>,
    ) -> Self {
        self.line(name, xs, ys)
            .with_last(|line| line.is_faint = true)
    }

    fn with_last(mut self, change: impl FnOnce(&mut Line)) -> Self {
        self.lines.last_mut().map(change);
        self
    }

    fn surround(&self) -> Result<Surround<'_>> {
        check_plot(!self.lines.is_empty(), "it has no lines")?;
        for Line {
            name,
            xs,
            ys,
            errors,
            ..
        } in &self.lines
        {
            check_count(name, "y values", xs.len(), ys.len())?;
            check_count(
                name,
                "errors",
                xs.len(),
                errors.as_ref().unwrap_or(xs).len(),
            )?;
        }
        let points = || self.lines.iter().flat_map(Line::points);
        let bars = self.lines.iter().flat_map(Line::error_bars).flatten();
        let corners = [0.0, 1.0].into_iter().filter(|_| self.is_roc);
        let xs = points().map(|(x, _)| x).chain(corners.clone());
        let ys = points().chain(bars).map(|(_, y)| y).chain(corners);
        let (x, y) = (Scale::covering(&self.x, xs)?, Scale::covering(&self.y, ys)?);
        let mut around = Surround::new(&self.title, x, y);
        around.unplaced = points().filter(|&point| !self.can_place(point)).count();
        if self.is_roc {
            around.area = (380.0, 380.0);
        }
        Ok(around)
    }

    fn can_place(&self, (x, y): Point) -> bool {
        self.x.can_place(x) && self.y.can_place(y)
    }

    fn is_marked(&self, line: &Line) -> bool {
        !self.is_roc && line.xs.len() <= MARKED_POINTS
    }

    /// Series differ by more than colour: by marker if they have few points, and else by dashes.
    fn pen(&self, index: usize, line: &Line) -> Pen {
        let dash = [None, Some(9.0), Some(3.0)][index / 4 % 3];
        Pen {
            dash: dash.filter(|_| !self.is_marked(line)),
            ..Pen::solid(palette::series(index), 2.0)
        }
    }

    fn draw_line(&self, frame: &mut Frame<'_>, index: usize, line: &Line) {
        let pen = self.pen(index, line);
        let cap = if self.is_marked(line) { 3.5 } else { 0.0 };
        let floor = frame.around.y.value_at(-1.0);
        for [(x, low), high] in line.error_bars().filter(|[low, _]| low.1.is_finite()) {
            frame.whisker(
                [(x, low.max(floor)), high],
                cap,
                Pen::solid(pen.colour, 1.1),
            );
        }
        frame.line(line.points(), pen);
        let points: Vec<_> = line.points().collect();
        let is_placed = |at: usize| points.get(at).is_some_and(|&point| self.can_place(point));
        let is_alone = |at: usize| !is_placed(at.wrapping_sub(1)) && !is_placed(at + 1);
        let marked = (0..points.len()).filter(|&at| self.is_marked(line) || is_alone(at));
        for (radius, colour) in [(4.4, PAPER), (3.4, pen.colour)] {
            let marked = marked.clone().map(|at| points[at]);
            frame.markers(marked, Shape::of_series(index), radius, colour);
        }
    }
}

impl Plot for LinePlot {
    fn draw(&self) -> Result<Figure> {
        let mut around = self.surround()?;
        let (faint, bold): (Vec<_>, Vec<_>) = self.lines.iter().partition(|line| line.is_faint);
        for (index, line) in bold.iter().enumerate() {
            let swatch = match self.is_marked(line) {
                true => Swatch::MarkedLine(self.pen(index, line), Shape::of_series(index)),
                false => Swatch::Line(self.pen(index, line)),
            };
            around.legend.add(&line.name, swatch);
        }
        let (grey, mut named) = (Pen::solid(FAINT, 1.0), std::collections::HashSet::new());
        for line in faint.iter().filter(|line| named.insert(&line.name)) {
            around.legend.add(&line.name, Swatch::Line(grey));
        }
        let chance = Pen {
            dash: Some(6.0),
            ..Pen::solid(palette::MUTED, 1.2)
        };
        if self.is_roc {
            around.legend.add("Chance", Swatch::Line(chance));
        }
        let mut frame = Frame::new(around);
        if self.is_roc {
            let rates = (0..=100).map(|percent| f64::from(percent) / 100.0);
            frame.line(rates.map(|rate| (rate, rate)), chance);
        }
        for line in faint {
            frame.line(line.points(), grey);
        }
        for (index, line) in bold.into_iter().enumerate() {
            self.draw_line(&mut frame, index, line);
        }
        frame.finish()
    }
}
