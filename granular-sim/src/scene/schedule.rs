//! `[time]` and `[output]`: how many steps there are, and after which of them something is written.
//!
//! Everything here is a function of the step's number, so a resumed run keeps the same rhythm.

use std::ops::Range;

use serde_json::json;

use super::field::{Field, Table};
use super::keys::Kind::{Flag, NonNegative, Positive, Several, Word};
use super::keys::{Keys, key, words};
use crate::error::Result;
use crate::limits::MOST_STEPS;
use crate::wording::short;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameFormat {
    Vtk,
    Csv,
    Lammps,
    Fclib,
}

const FORMATS: [(&str, FrameFormat); 4] = [
    ("vtk", FrameFormat::Vtk),
    ("csv", FrameFormat::Csv),
    ("lammps", FrameFormat::Lammps),
    ("fclib", FrameFormat::Fclib),
];

pub(super) const TIME: Keys = &[
    key("step", Positive, "The length of a step.").required(),
    key("end", NonNegative, "The run takes round(end / step) steps.").required(),
];
pub(super) const OUTPUT: Keys = &[
    key("every", Positive, "The time between frames. By default there are none."),
    key("formats", Several(&Word(|| words(&FORMATS))), "The formats of the frames. By default `vtk`."),
    key("contacts", Flag, "Write the contact forces with each VTK or CSV frame.").or(|| json!(false)),
    key(
        "checkpoint_every",
        Positive,
        "The simulated time between checkpoints, besides those that come about once a minute and at the end.",
    ),
];

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    /// The length of a step.
    pub step: f64,
    pub steps: u64,
    pub formats: Vec<FrameFormat>,
    /// Whether frames come with the contact forces.
    pub contacts: bool,
    frame_every: Option<f64>,
    checkpoint_every: Option<f64>,
}

impl Schedule {
    /// Every step.
    pub const ALWAYS: Range<u64> = 0..u64::MAX;

    pub(super) fn read(scene: &Table<'_>, warnings: &mut Vec<String>) -> Result<Self> {
        let time = scene.require("time")?.table()?;
        let (step, end) = (time.require("step")?.positive()?, time.require("end")?);
        let steps = (end.non_negative()? / step).round();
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
            contacts: false,
            frame_every: None,
            checkpoint_every: None,
        };

        let Some(output) = scene.get("output") else { return Ok(schedule) };
        let output = output.table()?;
        schedule.frame_every = output.optional("every", Field::positive)?;
        schedule.checkpoint_every = output.optional("checkpoint_every", Field::positive)?;
        if let Some(formats) = output.get("formats") {
            let chosen: Vec<FrameFormat> =
                formats.items().iter().map(|item| item.choice(&FORMATS)).collect::<Result<_>>()?;
            schedule.formats =
                FORMATS.iter().map(|&(_, format)| format).filter(|format| chosen.contains(format)).collect();
            if schedule.frame_every.is_none() && !chosen.is_empty() {
                warnings.push(formats.place.describe("writes no frames without `output.every`"));
            }
        }
        schedule.contacts = output.or_default("contacts", Field::flag)?;
        if let Some(contacts) = output.get("contacts") {
            let holds_them = |format: &FrameFormat| matches!(format, FrameFormat::Vtk | FrameFormat::Csv);
            if schedule.contacts && !(schedule.frame_every.is_some() && schedule.formats.iter().any(holds_them)) {
                warnings.push(contacts.place.describe("writes nothing without `output.every` and VTK or CSV frames"));
            }
        }
        Ok(schedule)
    }

    /// The steps, counted from 0, between the two times under `key`. Without the key, all of them.
    pub(super) fn read_span(&self, table: &Table<'_>, key: &str) -> Result<Range<u64>> {
        let Some(field) = table.get(key) else { return Ok(Self::ALWAYS) };
        let [start, end] = &field.items()[..] else { return Err(field.must_be("[start, end]; the end may be inf")) };
        let [start, end] = [start.number()?, end.deadline()?].map(|time| (time / self.step).round() as u64);
        if start < end { Ok(start..end) } else { Err(field.must_be("[start, end], with at least a step between them")) }
    }

    /// The time after `steps` steps.
    pub fn time(&self, steps: u64) -> f64 {
        duration(steps, self.step)
    }

    pub fn frame_after(&self, steps: u64) -> bool {
        !self.formats.is_empty() && self.frame_every.is_some_and(|every| self.nearest_to_multiple(steps, every))
    }

    /// Whether the contact problem of the step with this number is written.
    pub fn exports(&self, step: u64) -> bool {
        self.formats.contains(&FrameFormat::Fclib) && self.frame_after(step)
    }

    pub fn checkpoint_after(&self, steps: u64) -> bool {
        self.checkpoint_every.is_some_and(|every| self.nearest_to_multiple(steps, every))
    }

    /// How many frames the whole run writes.
    pub fn frames(&self) -> u64 {
        let every = self.frame_every.filter(|_| !self.formats.is_empty());
        every.map_or(0, |every| (self.multiples(self.steps, every) as u64).min(self.steps) + 1)
    }

    /// Whether no other step ends nearer to some multiple of `every`.
    pub fn nearest_to_multiple(&self, steps: u64, every: f64) -> bool {
        steps == 0 || every <= self.step || self.multiples(steps, every) > self.multiples(steps - 1, every)
    }

    fn multiples(&self, steps: u64, every: f64) -> f64 {
        ((steps as f64 + 0.5) * self.step / every).floor()
    }
}

/// That of so many `steps` of one length.
pub(crate) fn duration(steps: u64, step: f64) -> f64 {
    // 9 / 1000 prints as 0.009, where 9 × 0.001 prints as 0.009000000000000001.
    let rate = (1.0 / step).round();
    if 1.0 / rate == step { steps as f64 / rate } else { steps as f64 * step }
}
