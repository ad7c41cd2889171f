//! Counts in bins of equal width.

use plotters::style::Color;

use super::axis::{Axis, Number, values};
use super::canvas::Pen;
use super::figure::check_plot;
use super::frame::{Frame, Surround};
use super::legend::Swatch;
use super::palette::{self, PAPER};
use super::scale::{Scale, round_step};
use super::{Figure, Plot};
use crate::Result;
use crate::error::check_parameter;

const MOST_BINS: usize = 1000;

/// The histograms of one or more samples, over the same bins.
///
/// A bin holds its lower edge, and the last bin its upper edge too. On a logarithmic x axis the
/// bins are equally wide as drawn.
///
/// ```
/// use linfa_classify::plot::{Histogram, Plot};
///
/// let figure = Histogram::new("Critical temperatures")
///     .x_label("Kelvin")
///     .sample("", [4.2, 9.3, 23.0, 39.0, 92.0])
///     .vertical_line("Class boundary", 30.0)
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Histogram {
    title: String,
    x: Axis,
    y: Axis,
    samples: Vec<(String, Vec<f64>)>,
    bins: Option<usize>,
}

impl Histogram {
    /// A plot with no samples yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x: Axis::default(),
            y: Axis::labelled("Count"),
            samples: Vec::new(),
            bins: None,
        }
    }

    axis_setters!(x, "x": x_label, log_x, x_range, vertical_line);
    axis_setters!(y, "y": y_label, log_y, y_range, horizontal_line);

    /// Adds a sample. An empty name keeps it out of the legend.
    pub fn sample(mut self, name: impl ToString, sample: impl IntoIterator<Item: Number>) -> Self {
        self.samples.push((name.to_string(), values(sample)));
        self
    }

    /// The number of bins, up to 1,000. By default, n values get about 2 n<sup>1/3</sup> to
    /// 4 n<sup>1/3</sup> bins with round edges.
    pub fn bins(mut self, bins: usize) -> Self {
        self.bins = Some(bins);
        self
    }

    fn edges(&self) -> Vec<f64> {
        let all = self.samples.iter().flat_map(|(_, sample)| sample);
        let placed: Vec<_> = all.copied().filter(|&v| self.x.can_place(v)).collect();
        let (least, most) = self.x.range.unwrap_or_else(|| {
            let least = placed.iter().copied().reduce(f64::min).unwrap_or(1.0);
            (least, placed.iter().copied().fold(least, f64::max))
        });
        let wanted = (4.0 * (placed.len() as f64).cbrt()).clamp(8.0, 80.0);
        let step = round_step(most / wanted - least / wanted);
        if !step.is_normal() || least + step / 4.0 == least || most + step / 4.0 == most {
            let half = if least.is_normal() {
                least.abs() / 20.0
            } else {
                0.5
            };
            return vec![(least - half).max(f64::MIN), (most + half).min(f64::MAX)];
        }
        if self.bins.is_none() && !self.x.is_log {
            let is_whole = placed.iter().all(|value| value.fract() == 0.0);
            if is_whole && step <= 1.0 {
                let edges = 0..=(most - least) as usize + 1;
                return edges
                    .map(|count| least.round() + count as f64 - 0.5)
                    .collect();
            }
            let (first, last) = ((least / step).floor(), (most / step).ceil());
            // Dividing by a whole number gives 0.3 exactly as it is parsed; 3 times 0.1 does not.
            let edge = |count: f64| match step < 1.0 {
                true => count / step.recip().round(),
                false => (count * step).clamp(f64::MIN, f64::MAX),
            };
            let counts = 0..=(last - first) as usize;
            let mut edges: Vec<_> = counts.map(|count| edge(first + count as f64)).collect();
            let end = edges.len() - 1;
            (edges[0], edges[end]) = (edges[0].min(least), edges[end].max(most));
            return edges;
        }
        let bins = self.bins.unwrap_or(wanted as usize * 2 / 3);
        let shares = (0..=bins).map(|bin| bin as f64 / bins as f64);
        let edge = |share: f64| match self.x.is_log {
            true => least.powf(1.0 - share) * most.powf(share),
            false => least * (1.0 - share) + most * share,
        };
        shares.map(edge).collect()
    }
}

fn counts(sample: &[f64], edges: &[f64]) -> Vec<f64> {
    let bins = edges.len() - 1;
    let mut counts = vec![0.0; bins];
    for value in sample
        .iter()
        .filter(|v| (edges[0]..=edges[bins]).contains(v))
    {
        counts[edges[1..bins].partition_point(|edge| edge <= value)] += 1.0;
    }
    counts
}

impl Plot for Histogram {
    fn draw(&self) -> Result<Figure> {
        check_plot(!self.samples.is_empty(), "it has no samples")?;
        let bins = self.bins.unwrap_or(1);
        let expected = format_args!("1 to {MOST_BINS}");
        check_parameter((1..=MOST_BINS).contains(&bins), "bins", bins, expected)?;
        // A range is checked before it is cut into bins.
        Scale::covering(&self.x, [])?;
        let edges = self.edges();
        let counts: Vec<_> = self
            .samples
            .iter()
            .map(|(_, s)| counts(s, &edges))
            .collect();
        let x = Scale::covering(&self.x, edges.iter().copied())?;
        let y = Scale::from_zero(&self.y, counts.iter().flatten().copied())?;
        let base = y.value_at(0.0).max(0.0);
        let mut around = Surround::new(&self.title, x, y);
        for (index, (name, sample)) in self.samples.iter().enumerate() {
            around
                .legend
                .add(name, Swatch::Block(palette::series(index)));
            around.unplaced += self.x.count_unplaced(sample);
        }
        let mut frame = Frame::new(around);
        let is_alone = counts.len() == 1;
        for (index, counts) in counts.iter().enumerate() {
            let colour = palette::series(index);
            let mut outline = vec![(edges[0], base)];
            for (bin, count) in edges.windows(2).zip(counts) {
                let top = count.max(base);
                let fill = colour.mix(if is_alone { 0.9 } else { 0.25 });
                frame.rectangle((bin[0], base), (bin[1], top), fill);
                outline.extend([(bin[0], top), (bin[1], top)]);
                if is_alone && counts.len() <= 100 {
                    frame.line([(bin[0], base), (bin[0], top)], Pen::solid(PAPER, 1.0));
                }
            }
            if !is_alone {
                outline.push((edges[counts.len()], base));
                frame.line(outline, Pen::solid(colour, 1.6));
            }
        }
        frame.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bin_holds_its_lower_edge() {
        let sample = [0.0, 0.1, 0.3, 0.3, 0.6, 0.7, f64::NAN];
        let edges = Histogram::new("").sample("", sample).edges();
        assert_eq!(counts(&sample, &edges), [1.0, 1.0, 0.0, 2.0, 0.0, 0.0, 2.0]);
    }

    #[test]
    fn every_value_is_counted_at_any_scale() {
        for scale in [1e-300, 1e-9, 1.0, 3.0, 1e300] {
            let sample: Vec<_> = (1..200).map(|n| f64::from(n).sqrt() * scale).collect();
            let plot = Histogram::new("").sample("", &sample);
            for plot in [plot.clone(), plot.clone().bins(7), plot.log_x()] {
                assert_eq!(counts(&sample, &plot.edges()).iter().sum::<f64>(), 199.0);
            }
        }
    }
}
