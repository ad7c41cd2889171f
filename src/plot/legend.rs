//! The key to a plot's series.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Font, Pen, Point};
use super::palette::{Colour, MUTED, PAPER, Shape};
use super::text::{shortened, widest};

const SIZE: f64 = 12.0;
const LINE: f64 = 19.0;
const SWATCH: f64 = 24.0;
const NAME_ROOM: f64 = 230.0;
const MOST_ENTRIES: usize = 30;

#[derive(Clone, Copy, Debug)]
pub(super) enum Swatch {
    Line(Pen),
    MarkedLine(Pen, Shape),
    Marker(Shape, Colour),
    Block(Colour),
}

#[derive(Default)]
pub(super) struct Legend {
    names: Vec<String>,
    swatches: Vec<Swatch>,
    left_out: usize,
}

impl Legend {
    /// A series with no name gets no entry.
    pub(super) fn add(&mut self, name: &str, swatch: Swatch) {
        if name.is_empty() {
        } else if self.names.len() == MOST_ENTRIES {
            self.left_out += 1;
        } else {
            self.names.push(shortened(name, SIZE, NAME_ROOM));
            self.swatches.push(swatch);
        }
    }

    pub(super) fn size(&self) -> Point {
        if self.names.is_empty() {
            return (0.0, 0.0);
        }
        let least = if self.left_out > 0 { 80.0 } else { 0.0 };
        let lines = self.names.len() + self.left_out.min(1);
        (
            SWATCH + 8.0 + widest(&self.names, SIZE).max(least),
            lines as f64 * LINE,
        )
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, (left, top): Point) {
        let font = Font::new(SIZE, HPos::Left);
        let mut y = top + LINE / 2.0;
        for (name, &swatch) in self.names.iter().zip(&self.swatches) {
            let (ends, middle) = ([(left, y), (left + SWATCH, y)], left + SWATCH / 2.0);
            match swatch {
                Swatch::Line(pen) => canvas.line(ends, pen),
                Swatch::MarkedLine(pen, shape) => {
                    canvas.line(ends, pen);
                    canvas.marker((middle, y), shape, 4.4, PAPER);
                    canvas.marker((middle, y), shape, 3.4, pen.colour);
                }
                Swatch::Marker(shape, colour) => canvas.marker((middle, y), shape, 4.5, colour),
                Swatch::Block(colour) => {
                    canvas.rectangle((middle - 6.0, y - 6.0), (middle + 6.0, y + 6.0), colour);
                }
            }
            canvas.text((left + SWATCH + 8.0, y), name, font);
            y += LINE;
        }
        if self.left_out > 0 {
            let more = format!("and {} more", self.left_out);
            canvas.text((left, y), &more, font.coloured(MUTED));
        }
    }
}
