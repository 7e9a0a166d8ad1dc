//! Chooses a step's length, readies the walls and the sinks for it, and has the stepper take it.

use timestep::{Advance, GlobalProblem, Passage, Plan, StepError};

use super::Simulation;
use super::sink::ActiveSinks;
use crate::limits::MOST_STEPS;
use crate::scene::Stride;
use crate::wording::short;

/// A step is at most this many times as long as the one before.
const GROWTH: f64 = 1.5;
/// The way to an event is shared out evenly from this many steps before it, so that none is a sliver.
const APPROACH: f64 = 3.0;
/// The first step, if nothing moves or pulls.
const IDLE: f64 = 1e-3;

/// What a step that was taken leaves besides its report.
pub(crate) struct Taken {
    pub stride: Stride,
    /// On rank 0, if the scene exports it.
    pub problem: Option<GlobalProblem>,
}

/// Is shown the part of a step that lies in a stride, and the time at which that step starts.
pub(crate) type Watch<'a> = &'a mut dyn FnMut(Stride, f64, Passage<'_>);

impl Simulation {
    /// The length of the next step, or the most that it may be if it chooses itself.
    pub fn step_length(&self) -> f64 {
        let (scene, time, planned) = (&self.scene, self.time(), self.clock.next_step);
        if let Some(step) = scene.schedule.step {
            return step;
        }
        // A calm scene may not stay so once something starts or stops.
        let is_event = scene.next_event(time * (1.0 - 4e-12)) <= time;
        let last = planned.map(|_| self.clock.last_step()).filter(|_| !is_event);
        let allowed = self.stepper.longest_step(last, scene.schedule.safety).min(scene.longest_step(time..time));
        let longest = planned.map_or(if allowed.is_finite() { allowed } else { IDLE }, |planned| planned.min(allowed));
        self.towards_event(longest)
    }

    fn towards_event(&self, longest: f64) -> f64 {
        let left = self.scene.next_event(self.time()) - self.time();
        if left < APPROACH * longest { left / (left / longest - 1e-9).ceil().max(1.0) } else { longest }
    }

    /// Whether the next step would choose to go past `time`.
    pub(crate) fn would_pass(&self, time: f64) -> bool {
        self.scene.schedule.step.is_none() && self.time() + self.step_length() > time * (1.0 + 1e-12)
    }

    /// The time that the numbers of frames count.
    pub(crate) fn tick(&self) -> f64 {
        self.clock.tick.unwrap_or_else(|| self.scene.schedule.tick())
    }

    /// The first half of a step, which moves the walls and the bodies. One that chooses itself stops at the `deadline`.
    pub(crate) fn advance(&mut self, deadline: f64, may_export: bool, watch: Watch<'_>) -> Result<Taken, String> {
        (self.contacts, self.columns) = Default::default();
        if self.steps() >= MOST_STEPS {
            return Err(format!("a run may take {MOST_STEPS} steps"));
        }
        let (safety, start) = (self.scene.schedule.step.is_none().then_some(self.scene.schedule.safety), self.time());
        let stop = if safety.is_some() { deadline.min(self.scene.next_event(start)) } else { f64::INFINITY };
        let mut planned = self.timed(|this| this.step_length());
        let (stride, report, problem) = loop {
            let length = if start + planned > stop * (1.0 + 1e-12) { stop - start } else { planned };
            let stride = Stride { number: self.steps() + 1, start, length };
            if start + length == start {
                return Err(format!("the step has shrunk to {}, which no longer moves the time", short(length)));
            }
            let mut plan = Plan::new(length);
            (plan.safety, plan.export) = (safety, may_export && self.scene.schedule.exports(stride, self.tick()));
            match self.attempt(stride, plan, watch)? {
                Advance::Taken(report, problem) => break (stride, report, problem),
                Advance::TooLong(shorter) => planned = self.towards_event(shorter),
            }
        };
        if stride.end() >= stop * (1.0 - 1e-12) {
            self.clock.land(stride.length, stop)
        } else {
            self.clock.advance(stride.length)
        }
        self.clock.next_step = safety.map(|_| report.next_step.min(GROWTH * planned).min(1e50));
        self.header.totals.add(&report);
        self.warnings.extend(self.cautions.about(&self.scene, stride, &report));
        self.report = report;
        Ok(Taken { stride, problem })
    }

    fn attempt(&mut self, stride: Stride, plan: Plan, watch: Watch<'_>) -> Result<Advance, String> {
        let mut watching = std::time::Duration::ZERO;
        let advance = self.timed(|this| {
            for (index, named) in this.scene.walls.iter().enumerate().filter(|(_, named)| named.changes_at(stride)) {
                this.stepper
                    .update_wall(index, |wall| named.direct(stride, wall))
                    .map_err(|cause| cause.to_string())?;
            }
            this.sinks = ActiveSinks::watch(&this.scene, stride, this.stepper.bodies(), &this.group);
            let mut show = |passage: Passage<'_>| {
                let (began, [from, to]) = (std::time::Instant::now(), passage.span);
                watch(Stride { start: stride.start + from, length: to - from, ..stride }, stride.start, passage);
                watching += began.elapsed();
            };
            this.stepper.advance(plan, &mut show).map_err(|cause| this.name_walls(&cause))
        });
        self.stepping = self.stepping.saturating_sub(watching);
        advance
    }

    /// The stepper knows the walls only by their places.
    fn name_walls(&self, cause: &StepError) -> String {
        let Some(index) = cause.wall() else { return cause.to_string() };
        let place = format!("walls[{index}]");
        cause.to_string().replace(&place, &format!("the wall \"{}\" ({place})", self.scene.walls[index].name))
    }
}
