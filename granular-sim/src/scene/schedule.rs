//! `[time]` and `[output]`: how many steps there are, and after which of them something is written.
//!
//! Everything here is a function of the step's number, so a resumed run keeps the same rhythm.

use super::field::{Field, Table};
use crate::error::Result;
use crate::limits::MOST_STEPS;
use crate::wording::short;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameFormat {
    Vtk,
    Csv,
    Lammps,
}

const FORMATS: [(&str, FrameFormat); 3] =
    [("vtk", FrameFormat::Vtk), ("csv", FrameFormat::Csv), ("lammps", FrameFormat::Lammps)];

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    /// The length of a step.
    pub step: f64,
    pub steps: u64,
    pub formats: Vec<FrameFormat>,
    frame_every: Option<f64>,
    checkpoint_every: Option<f64>,
}

impl Schedule {
    pub(super) fn read(scene: &Table<'_>, warnings: &mut Vec<String>) -> Result<Self> {
        let time: Table<'_> = scene.require("time")?.table(&["step", "end"], &[])?;
        let (step, end): (f64, &Field<'_>) = (time.require("step")?.positive()?, time.require("end")?);
        let steps: f64 = (end.non_negative()? / step).round();
        if steps > MOST_STEPS as f64 {
            let (steps, step) = (short(steps), short(step));
            return Err(end
                .place
                .refuse(format!("takes {steps} steps at `time.step` = {step}; the limit is {MOST_STEPS}")));
        }
        if steps == 0.0 && end.number()? > 0.0 {
            warnings.push(end.place.describe("is less than half of `time.step`, so no step is taken"));
        }
        let mut schedule = Self {
            step,
            steps: steps as u64,
            formats: vec![FrameFormat::Vtk],
            frame_every: None,
            checkpoint_every: None,
        };

        let Some(output) = scene.get("output") else { return Ok(schedule) };
        let output: Table<'_> = output.table(&["every", "formats", "checkpoint_every"], &[])?;
        schedule.frame_every = output.optional("every", Field::positive)?;
        schedule.checkpoint_every = output.optional("checkpoint_every", Field::positive)?;
        if let Some(formats) = output.get("formats") {
            let chosen: Vec<FrameFormat> =
                formats.items().iter().map(|item| item.choice(&FORMATS, &["fclib"])).collect::<Result<_>>()?;
            schedule.formats =
                FORMATS.iter().map(|&(_, format)| format).filter(|format| chosen.contains(format)).collect();
            if schedule.frame_every.is_none() && !chosen.is_empty() {
                warnings.push(formats.place.describe("writes no frames without `output.every`"));
            }
        }
        Ok(schedule)
    }

    /// The time after `steps` steps.
    pub fn time(&self, steps: u64) -> f64 {
        // 9 / 1000 prints as 0.009, where 9 × 0.001 prints as 0.009000000000000001.
        let rate: f64 = (1.0 / self.step).round();
        if 1.0 / rate == self.step { steps as f64 / rate } else { steps as f64 * self.step }
    }

    pub fn frame_after(&self, steps: u64) -> bool {
        !self.formats.is_empty() && self.frame_every.is_some_and(|every| self.nearest_to_multiple(steps, every))
    }

    pub fn checkpoint_after(&self, steps: u64) -> bool {
        self.checkpoint_every.is_some_and(|every| self.nearest_to_multiple(steps, every))
    }

    /// How many frames the whole run writes.
    pub fn frames(&self) -> u64 {
        let every: Option<f64> = self.frame_every.filter(|_| !self.formats.is_empty());
        every.map_or(0, |every| (self.multiples(self.steps, every) as u64).min(self.steps) + 1)
    }

    fn nearest_to_multiple(&self, steps: u64, every: f64) -> bool {
        steps == 0 || every <= self.step || self.multiples(steps, every) > self.multiples(steps - 1, every)
    }

    fn multiples(&self, steps: u64, every: f64) -> f64 {
        ((steps as f64 + 0.5) * self.step / every).floor()
    }
}
