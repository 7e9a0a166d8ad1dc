//! Where the time goes.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Phase {
    Migrate,
    Ghosts,
    Detect,
    WarmStart,
    Narrow,
    Impacts,
    Assemble,
    Solve,
    Verify,
    Integrate,
}

const NAMES: [&str; 10] =
    ["migrate", "ghosts", "detect", "warm_start", "admit", "impacts", "assemble", "solve", "verify", "integrate"];

/// The wall time that one rank has spent in each phase of its steps.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    spent: [Duration; NAMES.len()],
    last_lap: Option<Instant>,
}

impl Profile {
    /// Each phase's name and time, in the order of a step. Later versions may add phases.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        NAMES.into_iter().zip(self.spent)
    }

    pub(crate) fn start(&mut self) {
        self.last_lap = Some(Instant::now());
    }

    /// Books the time since the last lap, once started.
    pub(crate) fn lap(&mut self, phase: Phase) {
        if let Some(last) = &mut self.last_lap {
            let now = Instant::now();
            self.spent[phase as usize] += now - std::mem::replace(last, now);
        }
    }
}
