//! One HTML page of text, tables and figures.

use std::fmt::Display;
use std::path::Path;

use super::figure::write_file;
use super::text::escaped;
use super::{Plot, TextTable};
use crate::Result;

const STYLE: &str = include_str!("report.css");
/// A shorter report needs no table of contents.
const HEADINGS_FOR_CONTENTS: usize = 4;

/// A self-contained HTML page: it has no scripts, and loads nothing. All text stays text.
///
/// ```
/// use linfa_classify::plot::{BarPlot, Report, TextTable};
///
/// let mut table = TextTable::new(["Class", "Rows"]);
/// table.row(["window", "163"]).row(["container", "13"]);
///
/// let mut report = Report::new("Glass");
/// report.heading("Classes").text("They are far from even.").table(&table);
/// report.figure(&BarPlot::new("Rows", ["window", "container"]).bars("", [163, 13]))?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
/// report.save(folder.join("glass.html"))?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    title: String,
    /// Escaped.
    headings: Vec<String>,
    body: String,
}

impl Report {
    /// An empty page under a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            headings: Vec::new(),
            body: String::new(),
        }
    }

    /// Starts a section.
    pub fn heading(&mut self, heading: impl Display) -> &mut Self {
        let (number, heading) = (self.headings.len() + 1, escaped(&heading.to_string()));
        self.body += &format!("<h2 id=\"section-{number}\">{heading}</h2>\n");
        self.headings.push(heading);
        self
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, heading: impl Display) -> &mut Self {
        self.element("h3", heading)
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.element("p", text)
    }

    /// Adds a paragraph that stands out, such as a caveat.
    pub fn note(&mut self, text: impl Display) -> &mut Self {
        self.element("aside", text)
    }

    /// Adds text in a fixed-width font, with its spaces and lines kept.
    pub fn preformatted(&mut self, text: impl Display) -> &mut Self {
        // Browsers drop a line break that comes straight after the tag.
        self.element("pre", format_args!("\n{text}"))
    }

    /// Adds a table.
    pub fn table(&mut self, table: &TextTable) -> &mut Self {
        self.body += &format!("<div class=\"table\">{}</div>\n", table.to_html());
        self
    }

    /// Draws a plot, and adds it. Figures in a row sit side by side if they fit.
    pub fn figure(&mut self, plot: &(impl Plot + ?Sized)) -> Result<&mut Self> {
        let figure = plot.draw()?;
        let (title, svg) = (escaped(figure.title()), figure.svg());
        self.body += &format!("<figure role=\"img\" aria-label=\"{title}\">{svg}</figure>\n");
        Ok(self)
    }

    fn element(&mut self, tag: &str, text: impl Display) -> &mut Self {
        self.body += &format!("<{tag}>{}</{tag}>\n", escaped(&text.to_string()));
        self
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let (title, body) = (escaped(&self.title), &self.body);
        let link = |(heading, number)| format!("<a href=\"#section-{number}\">{heading}</a>\n");
        let links: String = self.headings.iter().zip(1..).map(link).collect();
        let contents = match self.headings.len() >= HEADINGS_FOR_CONTENTS {
            true => format!("<nav>\n{links}</nav>\n"),
            false => String::new(),
        };
        format!(
            "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n\
             <body>\n<h1>{title}</h1>\n{contents}{body}</body>\n</html>\n"
        )
    }

    /// Writes the page to a file, making its folder if need be.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), &self.to_html())
    }
}
