//! Shapes and text at pixel positions, and their rendering by plotters.
//!
//! Without system fonts plotters can only guess at the size of text, so layout is done above this.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Figure;
use super::palette::{Colour, INK, PAPER, Shape};
use super::text::printable;
use crate::{Error, Result};

pub(super) type Point = (f64, f64);

/// plotters' coordinates are whole numbers, so curves are smooth only on a finer grid.
const UNITS_PER_PIXEL: f64 = 10.0;
/// plotters divides a font's size by this.
const FONT_SCALE: f64 = 1.24;
const FONT: &str = "Helvetica, Arial, sans-serif";

#[derive(Clone, Copy, Debug)]
pub(super) struct Pen {
    pub(super) colour: Colour,
    pub(super) width: f64,
    /// The length of a dash, or `None` for a solid line.
    pub(super) dash: Option<f64>,
}

impl Pen {
    pub(super) fn solid(colour: Colour, width: f64) -> Self {
        let dash = None;
        Self {
            colour,
            width,
            dash,
        }
    }
}

/// Text is centred on its line, and placed along it by `anchor`.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub(super) size: f64,
    pub(super) colour: Colour,
    pub(super) anchor: HPos,
    pub(super) is_bold: bool,
    /// Whether it reads from bottom to top.
    pub(super) is_turned: bool,
}

impl Font {
    pub(super) fn new(size: f64, anchor: HPos) -> Self {
        Self {
            size,
            colour: INK,
            anchor,
            is_bold: false,
            is_turned: false,
        }
    }

    pub(super) fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub(super) fn turned(self) -> Self {
        let is_turned = true;
        Self { is_turned, ..self }
    }
}

enum Mark {
    Line(Vec<Point>, Pen),
    Rectangle([Point; 2], RGBAColor),
    Polygon(Vec<Point>, RGBAColor),
    Circle(Point, f64, RGBAColor),
    Text(Point, String, Font),
}

/// Marks, in the order in which they are painted.
#[derive(Default)]
pub(super) struct Canvas(Vec<Mark>);

impl Canvas {
    pub(super) fn line(&mut self, points: impl Into<Vec<Point>>, pen: Pen) {
        self.0.push(Mark::Line(points.into(), pen));
    }

    pub(super) fn rectangle(&mut self, a: Point, b: Point, colour: impl Color) {
        let corners = [(a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1))];
        self.0.push(Mark::Rectangle(corners, colour.to_rgba()));
    }

    pub(super) fn polygon(&mut self, corners: impl Into<Vec<Point>>, colour: impl Color) {
        self.0.push(Mark::Polygon(corners.into(), colour.to_rgba()));
    }

    pub(super) fn marker(&mut self, at: Point, shape: Shape, radius: f64, colour: impl Color) {
        match shape {
            Shape::Circle => self.0.push(Mark::Circle(at, radius, colour.to_rgba())),
            Shape::Polygon(corners) => {
                let placed = corners
                    .iter()
                    .map(|(x, y)| (at.0 + x * radius, at.1 + y * radius));
                self.polygon(placed.collect::<Vec<_>>(), colour);
            }
        }
    }

    pub(super) fn text(&mut self, at: Point, text: &str, font: Font) {
        if !text.is_empty() {
            self.0.push(Mark::Text(at, printable(text), font));
        }
    }

    pub(super) fn render(self, title: &str, (width, height): Point) -> Result<Figure> {
        let (width, height) = (width.ceil(), height.ceil());
        let size = (units(width) as u32, units(height) as u32);
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let painted = area.fill(&PAPER).and_then(|()| {
            for mark in self.0 {
                match mark {
                    Mark::Line(points, pen) => {
                        let style = pen.colour.stroke_width(units(pen.width) as u32);
                        match pen.dash.map(units) {
                            None => area.draw(&PathElement::new(path(points), style)),
                            Some(dash) => {
                                let gap = units(4.0);
                                area.draw(&DashedPathElement::new(path(points), dash, gap, style))
                            }
                        }
                    }
                    Mark::Rectangle(corners, colour) => {
                        area.draw(&Rectangle::new(corners.map(place), colour.filled()))
                    }
                    Mark::Polygon(corners, colour) => {
                        area.draw(&Polygon::new(path(corners), colour))
                    }
                    Mark::Circle(at, radius, colour) => {
                        area.draw(&Circle::new(place(at), units(radius), colour.filled()))
                    }
                    Mark::Text(at, text, font) => area.draw_text(&text, &style(font), place(at)),
                }?;
            }
            area.present()
        });
        painted.map_err(|error| Error::Plot {
            reason: error.to_string(),
        })?;
        drop(area);
        // Users' quotes and brackets are escaped by now, so these match only markup.
        let stated = format!(r#"width="{}" height="{}""#, size.0, size.1);
        let shown = format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#);
        let svg = svg
            .replacen(&stated, &shown, 1)
            .replace(r#" opacity="1""#, "")
            .replace(r#" stroke="none""#, "")
            .replace("<rect ", r#"<rect shape-rendering="crispEdges" "#);
        Ok(Figure::from_svg(title, svg))
    }
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

fn place((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}

fn path(points: Vec<Point>) -> Vec<(i32, i32)> {
    let mut path: Vec<_> = points.into_iter().map(place).collect();
    path.dedup();
    path
}

fn style(font: Font) -> TextStyle<'static> {
    let size = font.size * UNITS_PER_PIXEL * FONT_SCALE;
    let mut face = (FONT, size).into_font();
    if font.is_bold {
        face = face.style(FontStyle::Bold);
    }
    if font.is_turned {
        face = face.transform(FontTransform::Rotate270);
    }
    face.color(&font.colour)
        .pos(Pos::new(font.anchor, VPos::Center))
}
