//! Plots as SVG, and a self-contained HTML report to hold them.
//!
//! Every plot is a builder over plain data. [`Plot::draw`] turns it into a [`Figure`].
//!
//! ```
//! use linfa_classify::plot::{LinePlot, Report};
//!
//! let curve = LinePlot::new("Test error")
//!     .x_label("Rounds")
//!     .y_label("Error")
//!     .line("AdaBoost", [1, 10, 100], [0.21, 0.12, 0.08])
//!     .horizontal_line("One tree", 0.13);
//!
//! let mut report = Report::new("Boosting");
//! report.text("The error falls with each round.").figure(&curve)?;
//! assert!(report.to_html().contains("<svg"));
//! # Ok::<(), linfa_classify::Error>(())
//! ```

#[macro_use]
mod axis;

mod bars;
mod boxes;
mod canvas;
mod dendrogram;
mod figure;
mod frame;
mod heat_map;
mod histogram;
mod legend;
mod lines;
mod palette;
mod report;
mod scale;
mod scatter;
mod text;
mod text_table;
mod tree;

pub use axis::Number;
pub use bars::BarPlot;
pub use boxes::{BoxPlot, RangePlot};
pub use dendrogram::DendrogramPlot;
pub use figure::{Figure, Plot};
pub use heat_map::HeatMap;
pub use histogram::Histogram;
pub use lines::LinePlot;
pub use report::Report;
pub use scatter::ScatterPlot;
pub use text_table::TextTable;
pub use tree::TreePlot;

#[cfg(doctest)]
#[doc = include_str!("../../docs/plots.md")]
struct Guide;
