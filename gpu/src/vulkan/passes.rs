//! A loaded problem as a back end of the solvers.
//!
//! The host queues a batch of sweeps and then looks. Those after a pause do nothing, so the length of a batch changes
//! the time and never the result.

use ccp_solvers::backend::{Backend, Burst, Length, Optimality, Order, Progress, Sweep};
use ccp_solvers::{Law, Stopping};

use super::Engine;
use super::kernels::Kernel;
use super::records::{
    Control, Counts, FRESH, LONGEST_BATCH, MAX_RULE, MEAN_RULE, Numbers, STALE, VELOCITY_RULE, WANTED,
};
use crate::{Error, Precision};

/// The tangent entries of a sphere's diagonal block over its normal entry.
const TANGENT_MOBILITY: f64 = 3.5;
/// The sweeps of a first batch. Later ones are half as long as all before them.
const SHORTEST_BATCH: usize = 12;
/// The most contacts times sweeps in a batch, so that a desktop's watchdog does not take the device for hung.
const BATCH_WORK: usize = 1 << 27;

pub(super) struct Passes<'a> {
    engine: &'a mut Engine,
    steers: bool,
    /// The points from before the last sweep.
    before: Counts,
    /// The order and the safety that the step lengths were prepared for.
    stiffened: Option<[u32; 2]>,
    sweeps: usize,
    /// A back end cannot fail, so after this all its numbers are NaN, which ends the solve.
    pub(super) failure: Option<Error>,
}

impl<'a> Passes<'a> {
    pub(super) fn new(engine: &'a mut Engine, steers: bool) -> Self {
        Self { before: engine.control.counts, engine, steers, stiffened: None, sweeps: 0, failure: None }
    }

    /// Returns the estimates of the iterations among the `kernels`.
    fn run(&mut self, kernels: &[Kernel]) -> Vec<f64> {
        self.engine.control.counts.taken = 0;
        let outcome = self.failure.take().map_or_else(|| self.engine.run(kernels), Err);
        outcome.unwrap_or_else(|error| {
            self.failure = Some(error);
            self.engine.control.counts.paused = 1;
            self.engine.control.numbers = bytemuck::cast([f64::NAN; size_of::<Numbers>() / 8]);
            Vec::new()
        })
    }

    /// Makes the device take `sweep` again and again, with no decisions.
    fn set_sweep(&mut self, sweep: &Sweep) {
        let (Control { counts, numbers }, mass_unit) = (&mut self.engine.control, self.engine.units.mass);
        let Counts { previous, current, next, sweeps, .. } = *counts;
        *counts = Counts { previous, current, next, sweeps, ..Counts::default() };
        counts.simultaneous = u32::from(sweep.order == Order::Simultaneous);
        counts.backward = u32::from(sweep.order == Order::Backward);
        (counts.coulomb, counts.trial) = (u32::from(sweep.law == Law::Coulomb), u32::from(sweep.trial));
        *numbers = Numbers { theta: 1.0, ceiling: 1.0, shortest_travel: -1.0, threshold: -1.0, ..Numbers::default() };
        (numbers.momentum, numbers.blend) = (sweep.momentum, sweep.blend);
        match sweep.length {
            Length::Safe => counts.safe = 1,
            Length::Trace(omega) => numbers.over_omega = 1.0 / omega,
            Length::Uniform(length) => numbers.lipschitz = mass_unit / length,
        }
    }

    fn set_steering(&mut self, burst: &Burst) {
        let (Control { counts, numbers }, mass_unit) = (&mut self.engine.control, self.engine.units.mass);
        [counts.symmetric, counts.accelerated, counts.restarts, counts.searches] =
            [burst.symmetric, burst.accelerated, burst.restart, burst.search.is_some()].map(u32::from);
        (numbers.theta, counts.cools_after) = (burst.theta, burst.cools_after.try_into().unwrap_or(u32::MAX));
        if let Some(search) = burst.search {
            (numbers.relaxation, numbers.shortest_step) = (search.relaxation, search.shortest_step / mass_unit);
            (numbers.least, numbers.most) = (search.least * mass_unit, search.most * mass_unit);
        }
    }

    /// Sweeps until the device pauses, after at most `iterations`.
    fn iterate(&mut self, mut iterations: u64, estimates: &mut Vec<f64>) -> Progress {
        self.engine.control.counts.paused = 0;
        while self.engine.control.counts.paused == 0 {
            self.engine.control.counts.allowed = iterations.try_into().unwrap_or(u32::MAX);
            let kernels = self.batch();
            let taken = self.run(&kernels);
            (iterations, self.sweeps) = (iterations - taken.len() as u64, self.sweeps + taken.len());
            estimates.extend(taken.into_iter().map(|estimate| estimate * self.engine.units.speed));
        }
        let (numbers, units) = (&self.engine.control.numbers, self.engine.units);
        let mut progress = Progress::default();
        [progress.travel, progress.alignment, progress.curvature] =
            [numbers.travel, numbers.alignment, numbers.curvature].map(|sum| sum * units.impulse() * units.speed);
        progress.change = numbers.change * units.speed;
        progress
    }

    fn batch(&mut self) -> Vec<Kernel> {
        let Control { counts, numbers } = &mut self.engine.control;
        let mut kernels: Vec<Kernel> = Vec::new();
        if self.stiffened.replace([counts.simultaneous, counts.safe]) != Some([counts.simultaneous, counts.safe]) {
            kernels.push(Kernel::Stiffen);
        }
        // Momentum amplifies the rounding errors of the velocities, which are updated beside the impulses.
        let restate_every: u32 = if self.engine.device.adapter.precision == Precision::Double { 1024 } else { 64 };
        if counts.sweeps >= restate_every {
            kernels.extend([Kernel::Apply, Kernel::Restate, Kernel::Swap].repeat(2));
            counts.sweeps = 0;
        }
        let watches = numbers.threshold >= 0.0;
        let useful = if watches { SHORTEST_BATCH.max(self.sweeps / 2) } else { LONGEST_BATCH };
        let allowed: usize = (counts.allowed as usize).saturating_mul(1 + counts.symmetric as usize);
        let bearable: usize = 1 + BATCH_WORK / (1 + self.engine.map.contacts as usize);
        let sweeps = useful.min(allowed).min(bearable).min((restate_every - counts.sweeps) as usize);
        for left in (0..sweeps.min(LONGEST_BATCH)).rev() {
            kernels.extend([Kernel::Sweep, Kernel::Merge, Kernel::Steer]);
            if left == 0 || watches && counts.rule != VELOCITY_RULE {
                kernels.extend([Kernel::Measure, Kernel::Judge]);
            }
        }
        kernels
    }

    /// The sum and the three largest terms of a measurement. After a pause, the device has usually taken it already.
    fn measure(&mut self, law: Law, by_velocity: bool) -> [f64; 4] {
        let (kept, coulomb) = (self.engine.control.counts, u32::from(law == Law::Coulomb));
        if kept.measurement != FRESH || kept.coulomb != coulomb || (kept.rule == VELOCITY_RULE) != by_velocity {
            let rule = if by_velocity { VELOCITY_RULE } else { MAX_RULE };
            self.engine.control.counts = Counts { coulomb, rule, measurement: WANTED, ..kept };
            self.run(&[Kernel::Measure, Kernel::Judge]);
            self.engine.control.counts = Counts { measurement: STALE, ..kept };
        }
        let numbers = &self.engine.control.numbers;
        [numbers.measured_sum, numbers.measured_first, numbers.measured_second, numbers.measured_third]
    }
}

impl Backend for Passes<'_> {
    fn sweep(&mut self, sweep: &Sweep) -> Progress {
        self.before = self.engine.control.counts;
        self.set_sweep(sweep);
        self.iterate(1, &mut Vec::new())
    }

    fn undo(&mut self) {
        let (counts, Counts { previous, current, next, .. }) = (&mut self.engine.control.counts, self.before);
        *counts = Counts { previous, current, next, measurement: STALE, ..*counts };
    }

    fn velocity_residual(&mut self, law: Law) -> f64 {
        let [sum, largest, ..] = self.measure(law, true);
        if sum.is_finite() { largest.sqrt() * self.engine.units.speed } else { f64::NAN }
    }

    fn optimality(&mut self, law: Law) -> Optimality {
        let ([gaps, primal, dual, gap], units) = (self.measure(law, false), self.engine.units);
        let (mut optimality, energy) = (Optimality::default(), units.impulse() * units.speed);
        (optimality.primal, optimality.dual) = (primal * units.impulse(), dual * units.speed);
        optimality.largest_gap = gap * energy;
        optimality.mean_gap = gaps.abs() * energy / f64::from(self.engine.map.contacts.max(1));
        optimality
    }

    fn largest_diagonal(&mut self) -> f64 {
        2.0 * TANGENT_MOBILITY * self.engine.largest_inverse_mass
    }

    fn burst(&mut self, burst: &Burst, estimates: &mut Vec<f64>) -> Option<(Sweep, Progress)> {
        let rule = match burst.stopping {
            _ if !self.steers => return None,
            Stopping::Velocity => VELOCITY_RULE,
            Stopping::PublishedMean => MEAN_RULE,
            Stopping::PublishedMax => MAX_RULE,
            _ => return None,
        };
        if !burst.resumes {
            self.set_sweep(&burst.sweep);
            self.set_steering(burst);
        }
        let (Control { counts, numbers }, units) = (&mut self.engine.control, self.engine.units);
        (counts.rule, numbers.threshold) = (rule, burst.threshold.map_or(-1.0, |threshold| threshold / units.speed));
        let progress = self.iterate(burst.iterations.max(1), estimates);

        let (numbers, mut last) = (&self.engine.control.numbers, burst.sweep);
        last.momentum = numbers.last_momentum;
        if burst.search.is_some() {
            last.length = Length::Uniform(units.mass / numbers.last_lipschitz);
        }
        Some((last, progress))
    }
}
