//! The title, axes and legend around a plot, and drawing inside them.
//!
//! The plot area has the size asked for, and the figure grows around it to fit its text.

use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::Figure;
use super::canvas::{Canvas, Font, Pen, Point};
use super::legend::{Legend, Swatch};
use super::palette::{FAINT, GRID, INK, MUTED, Shape};
use super::scale::{Scale, is_within};
use super::text::{shortened, widest, width, wrapped};
use crate::Result;

pub(super) const AREA: Point = (560.0, 320.0);
pub(super) const TICK_SIZE: f64 = 12.0;
const LABEL_SIZE: f64 = 13.0;
const TITLE_SIZE: f64 = 16.0;
/// Bold letters are as wide as plain ones of this size.
const TITLE_WIDTH_SIZE: f64 = 18.0;
const MARGIN: f64 = 16.0;
const NAME_ROOM: f64 = 250.0;

/// What is around a plot's marks.
pub(super) struct Surround<'a> {
    pub(super) title: &'a str,
    pub(super) x: Scale,
    pub(super) y: Scale,
    /// The size of the plot area.
    pub(super) area: Point,
    pub(super) legend: Legend,
    /// How many values could not be placed.
    pub(super) unplaced: usize,
}

impl<'a> Surround<'a> {
    pub(super) fn new(title: &'a str, x: Scale, y: Scale) -> Self {
        Self {
            title,
            x,
            y,
            area: AREA,
            legend: Legend::default(),
            unplaced: 0,
        }
    }
}

pub(super) struct Frame<'a> {
    pub(super) canvas: Canvas,
    pub(super) around: Surround<'a>,
    /// The top left corner of the plot area.
    pub(super) corner: Point,
    /// The size of the figure.
    pub(super) size: Point,
    /// Whether points are given as (y, x), so that one drawing serves both directions.
    pub(super) is_transposed: bool,
    references: Vec<([Point; 2], Pen)>,
}

/// The labels along one axis.
struct Ticks {
    values: Vec<f64>,
    labels: Vec<String>,
    size: f64,
}

impl Ticks {
    fn new(scale: &Scale, length: f64, spacing: f64) -> Self {
        let (most, size) = match &scale.bands {
            Some(names) => {
                let size = (length / names.len() as f64 - 2.0).clamp(9.0, TICK_SIZE);
                (length / (size + 1.5), size)
            }
            None => ((length / spacing).max(3.0), TICK_SIZE),
        };
        let ticks = scale.ticks(most as usize).into_iter();
        let fitted = ticks.map(|(value, label)| (value, shortened(&label, size, NAME_ROOM)));
        let (values, labels) = fitted.unzip();
        Self {
            values,
            labels,
            size,
        }
    }

    fn widest(&self) -> f64 {
        widest(&self.labels, self.size)
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(mut around: Surround<'a>) -> Self {
        let references = add_references(&mut around);
        let legend = around.legend.size();
        let area = around.area;
        let spacing = Ticks::new(&around.x, area.0, 60.0).widest() + 24.0;
        let across = Ticks::new(&around.x, area.0, spacing.max(60.0));
        let down = Ticks::new(&around.y, area.1, 38.0);
        let is_turned =
            around.x.bands.is_some() && across.widest() + 4.0 > area.0 / across.labels.len() as f64;
        let (overhang, depth) = match is_turned {
            true => (0.0, across.widest()),
            false => (across.widest() / 2.0, TICK_SIZE),
        };
        let room_for = |label: &str| {
            if label.is_empty() {
                0.0
            } else {
                LABEL_SIZE + 12.0
            }
        };
        let (x_label, y_label) = (&around.x.axis.label, &around.y.axis.label);
        let left = MARGIN + (room_for(y_label) + down.widest() + 8.0).max(overhang);
        let beside = if legend.0 > 0.0 {
            legend.0 + MARGIN
        } else {
            0.0
        };
        let right = MARGIN + beside.max(overhang.min(50.0));
        let title_width = width(around.title, TITLE_WIDTH_SIZE).min(AREA.0) + 2.0 * MARGIN;
        let least = if around.unplaced > 0 { 420.0 } else { 0.0 };
        let full_width = (left + area.0 + right).max(title_width).max(least);

        let mut canvas = Canvas::default();
        let top = draw_heading(&mut canvas, &around, full_width - 2.0 * MARGIN);
        let bottom = top + area.1 + 8.0 + depth + room_for(x_label);
        let font = Font::new(LABEL_SIZE, HPos::Center);
        let label = shortened(x_label, LABEL_SIZE, area.0 + 60.0);
        canvas.text(
            (left + area.0 / 2.0, bottom - LABEL_SIZE / 2.0),
            &label,
            font,
        );
        let label = shortened(y_label, LABEL_SIZE, area.1 + 40.0);
        canvas.text(
            (MARGIN + LABEL_SIZE / 2.0, top + area.1 / 2.0),
            &label,
            font.turned(),
        );
        around
            .legend
            .draw(&mut canvas, (left + area.0 + MARGIN, top));

        let mut frame = Self {
            canvas,
            around,
            corner: (left, top),
            size: (full_width, bottom.max(top + legend.1) + MARGIN),
            is_transposed: false,
            references,
        };
        frame.draw_ticks(&across, &down, is_turned);
        frame
    }

    fn draw_ticks(&mut self, across: &Ticks, down: &Ticks, is_turned: bool) {
        let grid = Pen::solid(GRID, 1.0);
        let font = |scale: &Scale, size, anchor| match scale.bands {
            Some(_) => Font::new(size, anchor),
            None => Font::new(size, anchor).coloured(MUTED),
        };
        for (&value, label) in across.values.iter().zip(&across.labels) {
            let share = self.around.x.share(value);
            let (x, y) = self.pixel((share, 0.0));
            if self.around.x.bands.is_none() {
                self.canvas.line([(x, y), (x, self.corner.1)], grid);
            }
            let (y, font) = match is_turned {
                true => (
                    y + 8.0,
                    font(&self.around.x, across.size, HPos::Right).turned(),
                ),
                false => (y + 14.0, font(&self.around.x, across.size, HPos::Center)),
            };
            self.canvas.text((x, y), label, font);
        }
        for (&value, label) in down.values.iter().zip(&down.labels) {
            let (x, y) = self.pixel((0.0, self.shares((0.0, value)).1));
            if self.around.y.bands.is_none() {
                self.canvas
                    .line([(x, y), (x + self.around.area.0, y)], grid);
            }
            let font = font(&self.around.y, down.size, HPos::Right);
            self.canvas.text((x - 8.0, y), label, font);
        }
    }

    /// A point's place across and up the plot area, each from 0 to 1. Categories run downward.
    pub(super) fn shares(&self, point: Point) -> Point {
        let (x, y) = if self.is_transposed {
            (point.1, point.0)
        } else {
            point
        };
        let (x, y) = (self.around.x.share(x), self.around.y.share(y));
        (
            x,
            if self.around.y.bands.is_some() {
                1.0 - y
            } else {
                y
            },
        )
    }

    pub(super) fn pixel(&self, (across, up): Point) -> Point {
        let (corner, area) = (self.corner, self.around.area);
        (corner.0 + across * area.0, corner.1 + (1.0 - up) * area.1)
    }

    /// The pixel of a point, if it is in the plot area.
    pub(super) fn visible(&self, point: Point) -> Option<Point> {
        let shares = self.shares(point);
        (is_within(shares.0) && is_within(shares.1)).then(|| self.pixel(shares))
    }

    /// A line through points, cut at the edges and broken at those that have no place.
    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let shares: Vec<_> = points.into_iter().map(|point| self.shares(point)).collect();
        self.line_through_shares(&shares, pen);
    }

    fn line_through_shares(&mut self, shares: &[Point], pen: Pen) {
        let mut runs: Vec<Vec<Point>> = Vec::new();
        for [from, to] in shares
            .windows(2)
            .filter_map(|pair| clipped(pair[0], pair[1]))
        {
            let (from, to) = (self.pixel(from), self.pixel(to));
            match runs.last_mut() {
                Some(run) if run.last() == Some(&from) => run.push(to),
                _ => runs.push(vec![from, to]),
            }
        }
        for run in runs {
            self.canvas.line(run, pen);
        }
    }

    /// A line between two points, with a cap across each end.
    pub(super) fn whisker(&mut self, ends: [Point; 2], cap: f64, pen: Pen) {
        self.line(ends, pen);
        let (across, down) = if self.is_transposed {
            (0.0, cap)
        } else {
            (cap, 0.0)
        };
        for (x, y) in ends.map(|end| self.visible(end)).into_iter().flatten() {
            self.canvas
                .line([(x - across, y - down), (x + across, y + down)], pen);
        }
    }

    pub(super) fn rectangle(&mut self, a: Point, b: Point, colour: impl Color) {
        let [a, b] = [a, b].map(|corner| {
            let (across, up) = self.shares(corner);
            self.pixel((across.clamp(0.0, 1.0), up.clamp(0.0, 1.0)))
        });
        if !(a.0 + a.1 + b.0 + b.1).is_nan() {
            self.canvas.rectangle(a, b, colour);
        }
    }

    /// Markers at points. Those that would hide one another are drawn once, to bound the size.
    pub(super) fn markers(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        shape: Shape,
        radius: f64,
        colour: impl Color + Copy,
    ) {
        let mut taken = std::collections::HashSet::new();
        for point in points {
            if let Some(at) = self.visible(point)
                && taken.insert(((at.0 / 1.5) as u32, (at.1 / 1.5) as u32))
            {
                self.canvas.marker(at, shape, radius, colour);
            }
        }
    }

    pub(super) fn finish(mut self) -> Result<Figure> {
        for (ends, pen) in std::mem::take(&mut self.references) {
            self.line_through_shares(&ends, pen);
        }
        let edges = [(0.0, 1.0), (0.0, 0.0), (1.0, 0.0)].map(|corner| self.pixel(corner));
        self.canvas.line(edges, Pen::solid(FAINT, 1.0));
        self.canvas.render(self.around.title, self.size)
    }
}

/// Gives each reference line a pen and a legend entry, and returns its ends as shares.
fn add_references(around: &mut Surround<'_>) -> Vec<([Point; 2], Pen)> {
    let mut lines = Vec::new();
    for (scale, is_upright) in [(&around.y, false), (&around.x, true)] {
        for (name, value) in &scale.axis.references {
            let pen = Pen {
                colour: [INK, MUTED][lines.len() / 3 % 2],
                width: 1.4,
                dash: Some([6.0, 1.6, 14.0][lines.len() % 3]),
            };
            around.legend.add(name, Swatch::Line(pen));
            around.unplaced += scale.axis.count_unplaced([value]);
            let at = scale.share(*value);
            let ends = [0.0, 1.0].map(|end| if is_upright { (at, end) } else { (end, at) });
            lines.push((ends, pen));
        }
    }
    lines
}

/// Draws the title and any note, and returns where the plot area can start.
fn draw_heading(canvas: &mut Canvas, around: &Surround<'_>, room: f64) -> f64 {
    let font = Font {
        is_bold: true,
        ..Font::new(TITLE_SIZE, HPos::Left)
    };
    let mut y = MARGIN + TITLE_SIZE / 2.0;
    for line in wrapped(around.title, TITLE_WIDTH_SIZE, room + 1.0) {
        canvas.text((MARGIN, y), &line, font);
        y += TITLE_SIZE + 6.0;
    }
    if around.unplaced > 0 {
        let cause = match around.x.axis.is_log || around.y.axis.is_log {
            true => "missing, infinite or not positive",
            false => "missing or infinite",
        };
        let note = format!("Not drawn, as {cause}: {}", around.unplaced);
        canvas.text(
            (MARGIN, y),
            &note,
            Font::new(TICK_SIZE, HPos::Left).coloured(MUTED),
        );
        y += TICK_SIZE + 6.0;
    }
    y + 6.0
}

/// The part of a segment that is in the unit square, by Liang and Barsky's method.
fn clipped(from: Point, to: Point) -> Option<[Point; 2]> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, end) in [(from.0, to.0), (from.1, to.1)] {
        if (start + end).is_nan() || (start == end && !is_within(start)) {
            return None;
        }
        if !(is_within(start) && is_within(end)) {
            let (a, b) = (-start / (end - start), (1.0 - start) / (end - start));
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    let at = |t: f64| (from.0 * (1.0 - t) + to.0 * t, from.1 * (1.0 - t) + to.1 * t);
    (enter <= leave).then(|| [at(enter), at(leave)])
}

/// Places categories along x if their names fit there, and else down y with a row for each.
/// Either way, points are then given as (category, value).
pub(super) fn categorical<'a>(
    mut around: Surround<'a>,
    must_be_horizontal: bool,
    row_height: f64,
) -> Frame<'a> {
    let names = around.x.bands.as_deref().unwrap_or_default();
    let count = names.len() as f64;
    let needed = (widest(names, TICK_SIZE) + 6.0).max(row_height);
    let is_horizontal = must_be_horizontal || needed > AREA.0 / count;
    if is_horizontal {
        around.area = (480.0, (count * row_height).clamp(110.0, 2400.0));
        std::mem::swap(&mut around.x, &mut around.y);
    } else {
        around.area.0 = (count * needed.max(100.0)).clamp(240.0, AREA.0);
    }
    let mut frame = Frame::new(around);
    frame.is_transposed = is_horizontal;
    frame
}
