//! A drawn plot.

use std::path::Path;

use crate::{Error, Result};

/// Anything that can be drawn.
pub trait Plot {
    /// Draws it. Values that cannot be placed, such as NaN, are left out and counted in a note.
    fn draw(&self) -> Result<Figure>;
}

/// An SVG image that refers to nothing outside itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    title: String,
    svg: String,
}

impl Figure {
    /// `svg` is one `<svg>` element with a `viewBox`, in which all users' text is escaped.
    pub(crate) fn from_svg(title: impl Into<String>, svg: String) -> Self {
        let title = title.into();
        Self { title, svg }
    }

    /// What the figure shows.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The image.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// Writes the image to a file, making its folder if need be.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), &self.svg)
    }
}

impl Plot for Figure {
    fn draw(&self) -> Result<Figure> {
        Ok(self.clone())
    }
}

pub(super) fn write_file(path: &Path, content: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folder.and_then(|()| std::fs::write(path, content));
    written.map_err(|cause| Error::Io {
        path: path.to_owned(),
        cause,
    })
}

/// Refuses to draw unless `holds`.
pub(super) fn check_plot(holds: bool, reason: impl std::fmt::Display) -> Result<()> {
    match holds {
        true => Ok(()),
        false => Err(Error::Plot {
            reason: reason.to_string(),
        }),
    }
}

/// Refuses a series whose parts differ in length.
pub(super) fn check_count(name: &str, what: &str, expected: usize, found: usize) -> Result<()> {
    let reason = format_args!("{name:?} has {found} {what}, expected {expected}");
    check_plot(expected == found, reason)
}
