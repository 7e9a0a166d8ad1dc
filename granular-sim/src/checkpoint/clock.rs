//! Simulated time, as the sum of the steps that were taken.

use serde::{Deserialize, Serialize};

use crate::scene::duration;

/// Equal steps in a row are summed as one product, so that rounding does not build up. These names are part of the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// The time before the latest row of equal steps.
    start: f64,
    step: f64,
    steps: u64,
    /// Where steps choose themselves, the most that the next may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_step: Option<f64>,
    /// There too, the time that the numbers of frames count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<f64>,
}

impl Clock {
    /// After so many `steps` of one length.
    pub fn after(steps: u64, step: f64) -> Self {
        Self { step, steps, ..Self::default() }
    }

    pub fn time(&self) -> f64 {
        self.start + duration(self.steps, self.step)
    }

    /// That of the latest step.
    pub fn last_step(&self) -> f64 {
        self.step
    }

    /// Takes a `step` that ends exactly at `time`.
    pub fn land(&mut self, step: f64, time: f64) {
        *self = Self { start: time, step, steps: 0, ..*self };
    }

    pub fn advance(&mut self, step: f64) {
        if step != self.step {
            *self = Self { start: self.time(), step, steps: 0, ..*self };
        }
        self.steps += 1;
    }
}

#[test]
fn steps_add_up_without_drift() {
    let mut clock = Clock::default();
    for (step, steps, time) in [(0.1, 10, 1.0), (0.25, 2, 1.5), (0.001, 500, 2.0)] {
        (0..steps).for_each(|_| clock.advance(step));
        assert_eq!(clock.time(), time);
    }
}
