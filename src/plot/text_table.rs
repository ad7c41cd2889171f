//! A table of text, for a terminal or a report.

use std::fmt;

use super::text::{escaped, is_wide, printable, strings};

/// Rows of text under a header. It prints with its columns lined up, and numbers to the right.
///
/// ```
/// use linfa_classify::plot::TextTable;
///
/// let mut table = TextTable::new(["Model", "Accuracy"]);
/// table.row(["Forest".to_owned(), format!("{:.3}", 0.9412)]);
/// assert_eq!(table.to_string(), "Model   Accuracy\n------  --------\nForest     0.941");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextTable {
    /// The header, then the body.
    rows: Vec<Vec<String>>,
}

impl TextTable {
    /// A table with these column names and no rows.
    pub fn new(header: impl IntoIterator<Item: ToString>) -> Self {
        let rows = vec![strings(header)];
        Self { rows }
    }

    /// Adds a row. A short one ends in empty cells, and a long one widens the table.
    pub fn row(&mut self, cells: impl IntoIterator<Item: ToString>) -> &mut Self {
        self.rows.push(strings(cells));
        self
    }

    /// For each column, whether most of its cells start as numbers do.
    fn numeric_columns(&self) -> Vec<bool> {
        let is_number = |cell: &&String| {
            let digits = cell.trim_start_matches(['-', '+', '\u{2212}', '.', '(', '<', '>', ' ']);
            digits.starts_with(|character: char| character.is_ascii_digit())
        };
        let is_numeric = |column: usize| {
            let cells = self.rows[1..].iter().filter_map(|row| row.get(column));
            let filled = cells.filter(|cell| !cell.is_empty());
            2 * filled.clone().filter(is_number).count() >= filled.count().max(1)
        };
        let width = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        (0..width).map(is_numeric).collect()
    }

    pub(super) fn to_html(&self) -> String {
        let numeric = self.numeric_columns();
        let row = |cells: &Vec<String>, tag: &str| {
            let cells = numeric.iter().enumerate().map(|(column, &is_numeric)| {
                let class = if is_numeric { r#" class="number""# } else { "" };
                format!("<{tag}{class}>{}</{tag}>", escaped(cell(cells, column)))
            });
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let body: String = self.rows[1..]
            .iter()
            .map(|cells| row(cells, "td"))
            .collect();
        let header = row(&self.rows[0], "th");
        format!("<table>\n<thead>{header}</thead>\n<tbody>{body}</tbody>\n</table>")
    }
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

fn columns_taken(text: &str) -> usize {
    text.chars().map(|c| 1 + usize::from(is_wide(c))).sum()
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numeric = self.numeric_columns();
        let width = |column| {
            self.rows
                .iter()
                .map(|row| columns_taken(cell(row, column)))
                .max()
        };
        let widths: Vec<_> = (0..numeric.len()).filter_map(width).collect();
        let line = |row: &Vec<String>| {
            let cells = widths.iter().enumerate().map(|(column, width)| {
                let text = printable(cell(row, column));
                let padding = " ".repeat(width.saturating_sub(columns_taken(&text)));
                if numeric[column] {
                    padding + &text
                } else {
                    text + &padding
                }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
        let rows = [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]);
        f.write_str(&rows.map(line).collect::<Vec<_>>().join("\n"))
    }
}
