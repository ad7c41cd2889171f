//! What users say about an axis, and the numbers that they put on it.

/// A number that can be plotted, or a reference to one.
pub trait Number {
    /// Its value.
    fn value(&self) -> f64;
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            fn value(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}

numbers!(f32 f64 i32 i64 u32 u64 usize);

impl<N: Number> Number for &N {
    fn value(&self) -> f64 {
        N::value(self)
    }
}

/// An undefined value is left out, like NaN.
impl<N: Number> Number for Option<N> {
    fn value(&self) -> f64 {
        self.as_ref().map_or(f64::NAN, N::value)
    }
}

pub(super) fn values(numbers: impl IntoIterator<Item: Number>) -> Vec<f64> {
    numbers.into_iter().map(|number| number.value()).collect()
}

#[derive(Clone, Debug, Default)]
pub(super) struct Axis {
    pub(super) label: String,
    pub(super) is_log: bool,
    pub(super) range: Option<(f64, f64)>,
    /// Named values, each marked by a line across the plot.
    pub(super) references: Vec<(String, f64)>,
}

impl Axis {
    pub(super) fn labelled(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            ..Self::default()
        }
    }

    pub(super) fn can_place(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.is_log)
    }

    pub(super) fn count_unplaced<'a>(&self, values: impl IntoIterator<Item = &'a f64>) -> usize {
        values.into_iter().filter(|&&v| !self.can_place(v)).count()
    }
}

/// The builder methods of the numeric axis in the field `$axis`.
macro_rules! axis_setters {
    ($axis:ident, $which:literal: $label:ident, $log:ident, $range:ident, $line:ident) => {
        #[doc = concat!("The label of the ", $which, " axis.")]
        pub fn $label(mut self, label: impl Into<String>) -> Self {
            self.$axis.label = label.into();
            self
        }

        #[doc = concat!("Makes the ", $which, " axis logarithmic.")]
        pub fn $log(mut self) -> Self {
            self.$axis.is_log = true;
            self
        }

        #[doc = concat!("The ends of the ", $which, " axis. By default it covers the data.")]
        pub fn $range(mut self, low: f64, high: f64) -> Self {
            self.$axis.range = Some((low, high));
            self
        }

        #[doc = concat!("Adds a dashed line across the plot at a value of the ", $which, " axis.")]
        pub fn $line(mut self, name: impl ToString, value: impl $crate::plot::Number) -> Self {
            self.$axis
                .references
                .push((name.to_string(), value.value()));
            self
        }
    };
}

/// The builder methods of an axis of categories.
macro_rules! category_setters {
    () => {
        /// The label of the axis of names.
        pub fn category_label(mut self, label: impl Into<String>) -> Self {
            self.category_label = label.into();
            self
        }

        /// Puts the names down the side even if they would fit along the bottom.
        pub fn horizontal(mut self) -> Self {
            self.is_horizontal = true;
            self
        }
    };
}
