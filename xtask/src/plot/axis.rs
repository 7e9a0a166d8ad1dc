//! An axis that is linear or logarithmic, as one type.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

pub struct Axis {
    /// Of the values, or of their logarithms to base 10.
    span: Range<f64>,
    logarithmic: bool,
}

impl Axis {
    /// Adds these shares of the span below and above it. A single value gets a span of its own size, or of 1.
    pub fn new(values: Range<f64>, [below, above]: [f64; 2], logarithmic: bool) -> Self {
        let span = if logarithmic { decades(values) } else { values };
        let size = if span.end > span.start { span.end - span.start } else { span.start.abs().max(1.0) };
        Self { span: span.start - below * size..span.end + above * size, logarithmic }
    }
}

/// Widened to hold at least two ticks, which also keeps noise from looking like a trend.
fn decades(values: Range<f64>) -> Range<f64> {
    let (low, high) = (values.start.log10(), values.end.log10());
    let padding = (0.7 - (high - low)).max(0.0) / 2.0;
    low - padding..high + padding
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.span.clone()).map(&if self.logarithmic { value.log10() } else { *value }, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (shown, decades) = (self.range(), self.span.end - self.span.start);
        if !self.logarithmic || hint.max_num_points() == 0 {
            return RangedCoordf64::from(shown).key_points(hint);
        }
        let digits: &[f64] = if decades < 2.7 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = self.span.start.floor() as i32..=self.span.end.ceil() as i32;
        let ticks = powers.flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)));
        ticks.filter(|tick| shown.contains(tick)).collect()
    }

    fn range(&self) -> Range<f64> {
        if self.logarithmic { 10_f64.powf(self.span.start)..10_f64.powf(self.span.end) } else { self.span.clone() }
    }
}

#[test]
fn decades_are_evenly_spaced_and_named() {
    let axis = Axis::new(1.0..1000.0, [0.01; 2], true);
    assert_eq!(axis.key_points(8), [1.0, 10.0, 100.0, 1000.0]);
    assert_eq!([1.0, 10.0, 100.0].map(|value| axis.map(&value, (0, 306))), [3, 103, 203]);
}
