//! One run of the program, and what came of it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::process::{Ending, Usage};
use crate::simulator::Run;
use crate::wording::{number, rough};

/// The phases that find the contacts, and those that find their impulses.
const DETECTION: [&str; 5] = ["migrate", "ghosts", "detect", "admit", "verify"];
const RESOLUTION: [&str; 4] = ["warm_start", "impacts", "assemble", "solve"];

/// A result is reused only for an equal job.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Job {
    /// That of its folder under `runs`.
    pub name: String,
    pub scene: String,
    /// Each is a `--set`.
    pub changes: Vec<String>,
    pub ranks: usize,
    pub threads: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Purpose {
    /// Its `final.csv` is needed later, and so is kept.
    State,
    Measurement,
    /// A measurement that is given up at the time limit.
    Cell,
}

impl Job {
    /// A measurement on one rank.
    pub fn new(name: String, scene: String, threads: usize) -> Self {
        Self { name, scene, changes: Vec::new(), ranks: 1, threads, purpose: Purpose::Measurement }
    }

    pub fn set(mut self, changes: impl IntoIterator<Item = impl ToString>) -> Self {
        self.changes.extend(changes.into_iter().map(|change| change.to_string()));
        self
    }

    pub fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }

    /// Where a scene finds a file that this job wrote.
    pub fn output(&self, file: &str) -> String {
        format!("../{}/out/{file}", self.name)
    }
}

/// `record.json`, which is written last.
#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    pub job: Job,
    pub ending: Ending,
    pub usage: Usage,
    pub machine: String,
    /// Those that its ranks and threads could use.
    pub cores: usize,
    /// Then `usage` is only the launcher's.
    #[serde(default)]
    pub on_a_cluster: bool,
    /// The files that must still be in its output folder.
    #[serde(default)]
    pub outputs: Vec<PathBuf>,
}

pub type Outcome = Result<Measured, NotRun>;

#[derive(Clone)]
pub struct Measured {
    pub run: Run,
    pub record: Record,
    /// The mean over the steps.
    pub contacts: f64,
    /// That of the last step.
    pub residual: f64,
}

impl Measured {
    pub fn read(out: &Path, record: Record) -> crate::Result<Self> {
        let run = Run::open(out)?;
        let steps = run.table("steps.csv")?.numbers(["contacts", "residual"])?;
        let expected = run.summary.steps;
        let Some(&[_, residual]) = steps.last().filter(|_| steps.len() as u64 == expected) else {
            return Err(format!("{} has {} of {expected} steps", out.join("steps.csv").display(), steps.len()).into());
        };
        let contacts = steps.iter().map(|[contacts, _]| contacts).sum::<f64>() / steps.len() as f64;
        Ok(Self { run, record, contacts, residual })
    }

    /// In a step, as a mean.
    pub fn iterations(&self) -> f64 {
        self.run.summary.iterations as f64 / self.run.summary.steps as f64
    }

    /// The seconds of detection in a step.
    pub fn detection(&self) -> f64 {
        self.phases(&DETECTION)
    }

    /// The seconds of resolution in a step.
    pub fn resolution(&self) -> f64 {
        self.phases(&RESOLUTION)
    }

    fn phases(&self, names: &[&str]) -> f64 {
        let seconds: f64 = names.iter().filter_map(|&name| self.run.summary.phases.get(name)).sum();
        self.fair(seconds) / self.run.summary.steps as f64
    }

    /// The seconds of all steps.
    pub fn stepping(&self) -> f64 {
        self.fair(self.run.summary.seconds)
    }

    fn fair(&self, seconds: f64) -> f64 {
        self.record.usage.fair(seconds, self.record.job.ranks * self.record.job.threads)
    }

    /// The whole process's, as a CSV cell.
    pub fn cpu_seconds(&self) -> String {
        self.record.usage.cpu_seconds.map(number).unwrap_or_default()
    }

    /// Whether each of its threads had a core. If not, its times go in no plot or ratio.
    pub fn measures_speed(&self) -> bool {
        self.record.job.ranks * self.record.job.threads <= self.record.cores
    }

    /// What is wrong with its wall times, if anything.
    pub fn caveat(&self) -> Option<&'static str> {
        let Record { job, usage, cores, on_a_cluster, .. } = &self.record;
        if job.ranks > *cores {
            Some("not a speed measurement: more ranks than cores")
        } else if !self.measures_speed() {
            Some("not a speed measurement: more threads than cores")
        } else {
            usage.caveat(job.ranks * job.threads).filter(|_| !on_a_cluster)
        }
    }

    /// Empty if every step converged.
    pub fn unconverged(&self) -> String {
        let (missed, steps) = (self.run.summary.unconverged_steps, self.run.summary.steps);
        if missed > 0 { format!("{missed} of {steps} steps did not converge") } else { String::new() }
    }

    /// What a reader must know of this result, which is usually nothing.
    pub fn remark(&self) -> String {
        let remarks = [&self.unconverged(), self.caveat().unwrap_or_default()];
        remarks.into_iter().filter(|remark| !remark.is_empty()).collect::<Vec<&str>>().join("; ")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum NotRun {
    /// It was stopped after this many seconds.
    TooLong(f64),
    TooLarge,
    /// An easier job has passed a limit.
    Harder(Box<NotRun>),
    /// The sweep has not come to it.
    NotReached,
    /// This machine lacks something.
    LeftOut(String),
    Failed(String),
}

impl NotRun {
    /// What follows for a job that is harder than this one, or that needs its bodies.
    pub fn inherited(&self) -> Self {
        match self {
            Self::TooLong(_) | Self::TooLarge => Self::Harder(Box::new(self.clone())),
            _ => self.clone(),
        }
    }

    fn reason(&self) -> String {
        match self {
            Self::TooLong(seconds) => format!("passes {} minutes", rough(seconds / 60.0)),
            Self::TooLarge => "passes the memory".to_owned(),
            Self::Harder(easier) => format!("an easier one {}", easier.reason()),
            Self::NotReached => "the sweep has not reached it".to_owned(),
            Self::LeftOut(lack) => lack.clone(),
            Self::Failed(cause) => format!("failed: {cause}"),
        }
    }
}

impl fmt::Display for NotRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "not run: {}", self.reason())
    }
}
