//! From values to positions along an axis, and the ticks that mark it.

use super::axis::Axis;
use super::figure::check_plot;
use crate::Result;

/// The share of the data's span that is left free at each end.
const PADDING: f64 = 0.04;

#[derive(Clone, Debug)]
pub(super) struct Scale {
    pub(super) axis: Axis,
    /// The values at the start and the end, or their logarithms.
    ends: (f64, f64),
    /// The categories at 0, 1, 2 and so on, if the axis has those.
    pub(super) bands: Option<Vec<String>>,
    is_whole: bool,
}

impl Scale {
    /// An axis that covers `values`, with a margin.
    pub(super) fn covering(axis: &Axis, values: impl IntoIterator<Item = f64>) -> Result<Self> {
        Self::numeric(axis, values, false)
    }

    /// An axis for lengths, which start at zero unless it is logarithmic.
    pub(super) fn from_zero(axis: &Axis, values: impl IntoIterator<Item = f64>) -> Result<Self> {
        Self::numeric(axis, values.into_iter().chain([0.0]), true)
    }

    fn numeric(
        axis: &Axis,
        values: impl IntoIterator<Item = f64>,
        of_lengths: bool,
    ) -> Result<Self> {
        let transform = |value: f64| if axis.is_log { value.log10() } else { value };
        let references = axis.references.iter().map(|&(_, value)| value);
        let (mut low, mut high, mut is_whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in values
            .into_iter()
            .chain(references)
            .filter(|&v| axis.can_place(v))
        {
            (low, high) = (low.min(transform(value)), high.max(transform(value)));
            is_whole &= value.fract() == 0.0;
        }
        let ends = match axis.range {
            Some((low, high)) => {
                let is_usable = axis.can_place(low) && axis.can_place(high) && low < high;
                check_plot(
                    is_usable,
                    format_args!("an axis cannot run from {low} to {high}"),
                )?;
                (transform(low), transform(high))
            }
            None if low > high => (0.0, 1.0),
            None if !of_lengths => padded(low, high),
            None if axis.is_log => (low - 0.3, padded(low - 0.3, high).1),
            None if low == 0.0 => (0.0, padded(low, high).1),
            None => padded(low, high),
        };
        Ok(Self {
            axis: axis.clone(),
            ends,
            bands: None,
            is_whole: is_whole && ends.1 - ends.0 > 2.0,
        })
    }

    pub(super) fn of_bands(label: &str, names: &[String]) -> Self {
        Self {
            axis: Axis::labelled(label),
            ends: (-0.5, names.len() as f64 - 0.5),
            bands: Some(names.to_vec()),
            is_whole: true,
        }
    }

    /// How far along the axis a value lies, from 0 to 1. NaN if it has no place.
    pub(super) fn share(&self, value: f64) -> f64 {
        if !self.axis.can_place(value) {
            return f64::NAN;
        }
        let value = if self.axis.is_log {
            value.log10()
        } else {
            value
        };
        // Halves cannot overflow when they are subtracted.
        let (low, high) = (self.ends.0 / 2.0, self.ends.1 / 2.0);
        ((value / 2.0 - low) / (high - low)).clamp(-1e9, 1e9)
    }

    /// The inverse of [`share`](Self::share).
    pub(super) fn value_at(&self, share: f64) -> f64 {
        let value = self.ends.0 * (1.0 - share) + self.ends.1 * share;
        if self.axis.is_log {
            10f64.powf(value)
        } else {
            value
        }
    }

    /// Round values and their labels: `most` of them, or fewer.
    pub(super) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        if let Some(names) = &self.bands {
            let ticks = names
                .iter()
                .enumerate()
                .map(|(at, name)| (at as f64, name.clone()));
            return ticks
                .step_by(names.len().div_ceil(most.max(1)).max(1))
                .collect();
        }
        let (low, high) = (self.value_at(0.0), self.value_at(1.0));
        if self.axis.is_log && self.ends.1 - self.ends.0 >= 1.0 {
            return logarithmic_ticks(self.ends, most);
        }
        let step = round_step(high / most as f64 - low / most as f64);
        let step = if self.is_whole { step.max(1.0) } else { step };
        let first = (low / step).round() - 1.0;
        let values = (0..most + 3).map(|count| (first + count as f64) * step + 0.0);
        let shown = values.filter(|&value| is_within(self.share(value)));
        let largest = low.abs().max(high.abs());
        shown
            .map(|value| (value, tick_label(value, step, largest)))
            .collect()
    }
}

/// Whether a share is on the axis, to well within a pixel.
pub(super) fn is_within(share: f64) -> bool {
    (-1e-6..=1.0 + 1e-6).contains(&share)
}

fn padded(low: f64, high: f64) -> (f64, f64) {
    let size = low.abs().max(high.abs());
    let margin = if size < f64::MIN_POSITIVE / f64::EPSILON {
        1.0
    } else if high - low <= 64.0 * f64::EPSILON * size {
        0.1 * size
    } else {
        PADDING * high - PADDING * low
    };
    ((low - margin).max(f64::MIN), (high + margin).min(f64::MAX))
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
    steps
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

fn logarithmic_ticks((low, high): (f64, f64), most: usize) -> Vec<(f64, String)> {
    let decades = high - low;
    let factors: &[f64] = match 3.0 * decades <= most as f64 + 2.0 {
        true => &[1.0, 2.0, 5.0],
        false => &[1.0],
    };
    let stride = (decades / most as f64).ceil() as i32;
    let powers = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
    let values =
        powers.flat_map(|power| factors.iter().map(move |f| (f * 10f64.powi(power), power)));
    let label = |value: f64, power: i32| match low > -5.0 && high < 7.0 {
        true => format!("{value:.*}", (-power).max(0) as usize),
        false => format!("{value:.0e}"),
    };
    values
        .filter(|(value, _)| is_within((value.log10() - low) / decades))
        .map(|(value, power)| (value, label(value, power)))
        .collect()
}

/// A value with just the digits that tell it from its neighbours.
fn tick_label(value: f64, step: f64, largest: f64) -> String {
    // The factor keeps a power of ten that was rounded down in its own decade.
    let exponent = |value: f64| (value * 1.001).log10().floor();
    if (1e-4..1e7).contains(&largest) {
        format!("{value:.*}", (-exponent(step)).max(0.0) as usize)
    } else if value == 0.0 {
        "0".to_owned()
    } else {
        let digits = (exponent(largest) - exponent(step)).clamp(0.0, 16.0);
        format!("{value:.*e}", digits as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64, is_log: bool) -> String {
        let range = Some((low, high));
        let axis = Axis {
            is_log,
            range,
            ..Axis::default()
        };
        let ticks = Scale::covering(&axis, [0.5]).unwrap().ticks(6);
        ticks.into_iter().map(|(_, label)| label + " ").collect()
    }

    #[test]
    fn ticks_are_round_and_distinct_at_any_scale() {
        assert_eq!(labels(0.0, 1.0, false), "0.0 0.2 0.4 0.6 0.8 1.0 ");
        assert_eq!(labels(-12.0, 12.0, false), "-10 -5 0 5 10 ");
        assert_eq!(labels(0.0, 5e-9, false), "0 1e-9 2e-9 3e-9 4e-9 5e-9 ");
        assert_eq!(labels(1.511, 1.534, false), "1.515 1.520 1.525 1.530 ");
        assert_eq!(labels(5.0, 100.0, true), "5 10 20 50 100 ");
        assert_eq!(labels(0.01, 100.0, true), "0.01 0.1 1 10 100 ");
    }
}
