//! Output that goes to the terminal and to the HTML report at once.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use linfa_classify::plot::{Plot, Report, TextTable};

use super::{Flags, Outcome};

const LINE_WIDTH: usize = 100;

/// An example's output. Print through this, as `println!` panics when a pipe closes.
pub struct Study {
    report: Report,
    path: PathBuf,
    has_printed: bool,
    print_error: Option<io::Error>,
}

impl Study {
    /// Starts the report `name.html`. A bad `--out` fails here, before any long work.
    pub fn new(name: &str, title: &str, flags: &Flags) -> Outcome<Self> {
        let path = match flags.out.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("html") => flags.out.clone(),
            _ => flags.out.join(format!("{name}.html")),
        };
        let study = Self {
            report: Report::new(title),
            path,
            has_printed: false,
            print_error: None,
        };
        std::fs::create_dir_all(study.folder())
            .map_err(|error| format!("--out {}: {error}", flags.out.display()))?;
        Ok(study)
    }

    /// The folder of the report, for any other files that the example writes.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The first line: the file that was read, or else that the data is a generated stand-in, and
    /// where the real data is `published`. Call it once the data has been read.
    pub fn source(&mut self, flags: &Flags, published: &str) -> &mut Self {
        let line = match &flags.data {
            Some(path) => format!("Data: {}", path.display()),
            None => format!(
                "The data is a generated stand-in, so these figures are not the study's. \
                 For those, pass --data with the real file: {published}"
            ),
        };
        match flags.data {
            Some(_) => self.report.text(&line),
            None => self.report.note(&line),
        };
        self.print(line)
    }

    pub fn section(&mut self, heading: impl Display) -> &mut Self {
        self.report.heading(&heading);
        self.print_underlined(heading.to_string(), "=")
    }

    pub fn subsection(&mut self, heading: impl Display) -> &mut Self {
        self.report.subheading(&heading);
        self.print_underlined(heading.to_string(), "-")
    }

    /// A paragraph.
    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.report.text(&text);
        self.print(wrapped(&text.to_string()))
    }

    /// A paragraph that stands out in the report.
    pub fn note(&mut self, text: impl Display) -> &mut Self {
        self.report.note(&text);
        self.print(wrapped(&text.to_string()))
    }

    /// Anything that lays itself out, such as a confusion matrix or a tree.
    pub fn preformatted(&mut self, text: impl Display) -> &mut Self {
        self.report.preformatted(&text);
        self.print(text.to_string().trim_end())
    }

    pub fn table(&mut self, table: &TextTable) -> &mut Self {
        self.report.table(table);
        self.print(table)
    }

    /// A figure, which only the report shows.
    pub fn figure(&mut self, plot: &impl Plot) -> Outcome<&mut Self> {
        self.report.figure(plot)?;
        Ok(self)
    }

    /// The report alone, for what is too long to print.
    pub fn report(&mut self) -> &mut Report {
        &mut self.report
    }

    /// Writes the report, and says where it is.
    pub fn finish(mut self) -> Outcome {
        self.report.save(&self.path)?;
        self.print(format!("Report: {}", self.path.display()));
        match self.print_error {
            // A reader that has seen enough, like `head`, is no failure.
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("cannot print: {error}").into())
            }
            _ => Ok(()),
        }
    }

    fn print_underlined(&mut self, heading: String, rule: &str) -> &mut Self {
        let rule = rule.repeat(heading.chars().count());
        self.print(format_args!("{heading}\n{rule}"))
    }

    fn print(&mut self, block: impl Display) -> &mut Self {
        let gap = if self.has_printed { "\n" } else { "" };
        self.has_printed = true;
        if self.print_error.is_none() {
            self.print_error = writeln!(io::stdout(), "{gap}{block}").err();
        }
        self
    }
}

fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < LINE_WIDTH => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
