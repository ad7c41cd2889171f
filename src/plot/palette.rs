//! Colours and shapes that readers with colour blindness can tell apart.

use plotters::style::RGBColor;

pub(super) type Colour = RGBColor;

pub(super) const INK: Colour = RGBColor(34, 40, 49);
pub(super) const MUTED: Colour = RGBColor(96, 105, 117);
pub(super) const FAINT: Colour = RGBColor(178, 185, 194);
pub(super) const GRID: Colour = RGBColor(230, 233, 237);
pub(super) const PAPER: Colour = RGBColor(255, 255, 255);

/// Six of Okabe and Ito's colours, three of Paul Tol's muted ones, and a grey.
const SERIES: [Colour; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(153, 153, 51),
    RGBColor(136, 34, 85),
    RGBColor(85, 85, 85),
];

/// The colour of a series. Later rounds of the palette are lighter or darker.
pub(super) fn series(index: usize) -> Colour {
    let colour = SERIES[index % SERIES.len()];
    match index / SERIES.len() % 3 {
        0 => colour,
        1 => blend(colour, PAPER, 0.45),
        _ => blend(colour, INK, 0.5),
    }
}

pub(super) fn blend(from: Colour, to: Colour, share: f64) -> Colour {
    let mix = |a: u8, b: u8| (f64::from(a) * (1.0 - share) + f64::from(b) * share).round() as u8;
    RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// From white at 0 to dark blue at 1, and to dark orange at -1.
pub(super) fn heat(value: f64) -> Colour {
    let (middle, end) = match value < 0.0 {
        true => (RGBColor(240, 160, 80), RGBColor(150, 55, 5)),
        false => (RGBColor(104, 170, 214), RGBColor(8, 58, 124)),
    };
    match 2.0 * value.abs().min(1.0) {
        share @ ..1.0 => blend(RGBColor(248, 249, 251), middle, share),
        share => blend(middle, end, share - 1.0),
    }
}

/// The marker of a point.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Circle,
    /// Corners, around the origin, of about the area of the unit circle.
    Polygon(&'static [(f64, f64)]),
}

impl Shape {
    pub(super) const STAR: Self = Self::Polygon(&[
        (0.0, -1.5),
        (0.4, -0.55),
        (1.43, -0.46),
        (0.65, 0.21),
        (0.88, 1.21),
        (0.0, 0.68),
        (-0.88, 1.21),
        (-0.65, 0.21),
        (-1.43, -0.46),
        (-0.4, -0.55),
    ]);

    pub(super) fn of_series(index: usize) -> Self {
        match (index + index / SERIES.len()) % 5 {
            0 => Self::Circle,
            1 => Self::Polygon(&[(0.0, -1.4), (1.25, 0.85), (-1.25, 0.85)]),
            2 => Self::Polygon(&[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]),
            3 => Self::Polygon(&[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)]),
            _ => Self::Polygon(&[(0.0, 1.4), (1.25, -0.85), (-1.25, -0.85)]),
        }
    }
}
