//! When the clock calls for a checkpoint.

use std::time::{Duration, Instant};

/// The wall time between checkpoints, by default.
pub(crate) const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);
/// The run between two checkpoints takes at least this many times as long as writing one, which keeps them under 2%.
const WORK_PER_COST: u32 = 50;
/// What a body's share of a checkpoint is taken to cost until one has been timed.
const COST_PER_BODY: f64 = 1e-6;

/// One rank's clock. The ranks write a checkpoint as soon as any says that it is due.
pub(super) struct Pace {
    interval: Duration,
    last: Instant,
    cost: Duration,
}

impl Pace {
    pub fn new(interval: Duration, bodies: u64, now: Instant) -> Self {
        Self { interval, last: now, cost: Duration::from_secs_f64(bodies as f64 * COST_PER_BODY) }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        now - self.last >= self.interval.max(WORK_PER_COST * self.cost)
    }

    /// Notes a checkpoint, whatever called for it.
    pub fn saved(&mut self, began: Instant, ended: Instant) {
        (self.last, self.cost) = (ended, ended - began);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The checkpoints in ten hours of steps of a second, on a made-up clock.
    fn checkpoints(bodies: u64, cost: f64) -> f64 {
        let (mut now, mut count) = (Instant::now(), 0.0);
        let mut pace = Pace::new(CHECKPOINT_INTERVAL, bodies, now);
        for _ in 0..36_000 {
            now += Duration::from_secs(1);
            if pace.is_due(now) {
                let began = now;
                (now, count) = (now + Duration::from_secs_f64(cost), count + 1.0);
                pace.saved(began, now);
            }
        }
        count
    }

    #[test]
    fn checkpoints_come_every_minute_unless_they_would_cost_over_two_percent() {
        assert_eq!(checkpoints(1000, 0.01), 600.0);
        for (bodies, cost) in [(1000, 3.0), (10_000_000, 10.0), (400_000_000, 400.0)] {
            let share = checkpoints(bodies, cost) * cost / 36_000.0;
            assert!((0.011..=0.02).contains(&share), "{bodies}: {share}");
        }
    }
}
