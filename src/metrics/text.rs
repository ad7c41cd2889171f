//! Printed tables whose columns line up.

use std::fmt::{self, Display};

use linfa::Label;

use crate::data::class_name;

/// Rows of text. The first column is set to the left, and the others to the right.
#[derive(Default)]
pub(crate) struct TextTable(Vec<Vec<String>>);

impl TextTable {
    pub(crate) fn row(&mut self, name: impl Display, cells: impl IntoIterator<Item: Display>) {
        let cells = cells.into_iter().map(|cell| cell.to_string());
        self.0
            .push([name.to_string()].into_iter().chain(cells).collect());
    }

    pub(crate) fn gap(&mut self) {
        self.0.push(Vec::new());
    }
}

impl Display for TextTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = Vec::new();
        for row in &self.0 {
            widths.resize(widths.len().max(row.len()), 0);
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        for row in &self.0 {
            let mut line = String::new();
            for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.chars().count());
                match column {
                    0 => line.extend([cell, padding.as_str()]),
                    _ => line.extend(["  ", &padding, cell]),
                }
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A score to the formatter's precision, 4 places by default; with an exponent if it is too small
/// to show in those.
pub(crate) fn decimal(score: impl Into<Option<f64>>, out: &fmt::Formatter<'_>) -> String {
    let places = out.precision().unwrap_or(4);
    match score.into() {
        None => "undefined".to_owned(),
        Some(score) if score != 0.0 && score.abs() < 0.1f64.powi(places as i32) => {
            format!("{score:.0$e}", places.saturating_sub(1))
        }
        Some(score) => format!("{score:.places$}"),
    }
}

/// A sum of weights: as a whole number if it is one.
pub(super) fn count(weight: f64, out: &fmt::Formatter<'_>) -> String {
    if weight.fract() == 0.0 {
        weight.to_string()
    } else {
        decimal(weight, out)
    }
}

/// A label, without the quotes that `Debug` puts round a string that is not empty.
pub(super) fn label(class: &impl Label) -> String {
    let name = class_name(class);
    let inside = name
        .strip_prefix('"')
        .and_then(|name| name.strip_suffix('"'));
    match inside {
        Some(inside) if !inside.is_empty() => inside.to_owned(),
        _ => name,
    }
}
