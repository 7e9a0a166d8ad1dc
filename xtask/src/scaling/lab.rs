//! Runs jobs within the limits, and remembers them, so that a sweep can go on where it stopped.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::Scale;
use super::job::{Job, Measured, NotRun, Outcome, Purpose, Record};
use super::launcher::Launcher;
use super::plan::Plan;
use crate::machine::Machine;
use crate::process::{self, Ending, Limits, Usage};
use crate::report::Notes;
use crate::{Result, files};

pub struct Lab {
    pub binary: PathBuf,
    /// Or why there is none.
    pub launcher: std::result::Result<Launcher, String>,
    pub out: PathBuf,
    pub plan: Plan,
    pub machine: Machine,
    /// The seconds after which a cell is given up.
    pub limit: f64,
    /// The seconds of machine time that are left.
    pub budget: f64,
    /// If not, results are only read.
    pub working: bool,
    /// If set, jobs on other numbers of ranks are only read.
    pub only_ranks: Option<usize>,
    /// The numbers of ranks of the jobs that were looked for while working.
    pub asked_ranks: BTreeSet<usize>,
    pub notes: Notes,
    /// Why there is no GPU, if there is none, once the program has been asked.
    pub lack_of_gpu: OnceCell<Option<String>>,
}

impl Lab {
    pub fn folder(&self, name: &str) -> PathBuf {
        self.out.join("runs").join(name)
    }

    /// Notes that this machine lacks something.
    pub fn leave_out(&mut self, what: &str, why: &str) -> NotRun {
        self.notes.left_out.extend(self.working.then(|| format!("{what}: {why}")));
        NotRun::LeftOut(why.to_owned())
    }

    /// The job's result from before, or else from now.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        let claim = if self.may_start(job.ranks) { claim(&self.folder(&job.name))? } else { None };
        if let Some(outcome) = self.recall(job)? {
            return Ok(outcome);
        }
        if claim.is_none() {
            return Ok(Err(NotRun::NotReached));
        }
        let mut command = match &self.launcher {
            _ if job.ranks == 1 => Command::new(&self.binary),
            Ok(launcher) => launcher.command(job.ranks, self.plan.cores, &self.binary),
            Err(lack) => return Ok(Err(self.leave_out(&job.name, &lack.clone()))),
        };
        let folder = self.folder(&job.name);
        let (scene, out) = (folder.join("scene.toml"), folder.join("out"));
        files::remove(&folder.join("record.json"))?;
        files::write(&scene, &job.scene)?;
        command.arg("run").arg(scene).arg("--out").arg(&out).args(["--overwrite", "--threads"]);
        command.arg(job.threads.to_string()).args(job.changes.iter().flat_map(|change| ["--set", change]));

        // Killing a launcher could leave its ranks running.
        let limits = match job.purpose {
            _ if job.ranks > 1 => Limits::NONE,
            Purpose::Cell => Limits { seconds: self.limit.min(self.budget), ..self.limits() },
            _ => self.limits(),
        };
        let (ending, usage) = self.watch(&job.name, &mut command, limits)?;
        if ending == Ending::OutOfTime && self.budget <= 0.0 {
            return Ok(Err(NotRun::NotReached));
        }
        files::remove(&out.join("checkpoint"))?;
        if job.purpose != Purpose::State {
            files::remove(&out.join("final.csv"))?;
        }
        let cores = if job.ranks > 1 { self.plan.cores } else { self.machine.cores };
        let on_a_cluster = job.ranks > 1 && (self.plan.scale == Scale::Paper || cores > self.machine.cores);
        let (job, machine) = (job.clone(), self.machine.describe());
        let outputs: Vec<PathBuf> = if ending == Ending::Finished { needed_outputs(&job, &out)? } else { Vec::new() };
        let record = Record { job, ending, usage, machine, cores, on_a_cluster, outputs };
        files::write(&folder.join("record.json"), serde_json::to_string_pretty(&record)?)?;
        self.read(record)
    }

    /// For a run that only the budget and the memory bound.
    pub fn limits(&self) -> Limits {
        Limits { seconds: self.budget, bytes: self.plan.bytes }
    }

    pub fn may_start(&self, ranks: usize) -> bool {
        self.working && self.budget > 0.0 && self.only_ranks.is_none_or(|only| only == ranks)
    }

    /// Runs a command on the sweep's budget, with its log in the folder of this name.
    pub fn watch(&mut self, name: &str, command: &mut Command, limits: Limits) -> Result<(Ending, Usage)> {
        eprintln!("Running {name}");
        let log = self.folder(name).join("log.txt");
        let (ending, usage) = process::watch(command, &log, limits)?;
        self.budget -= usage.busy_seconds();
        if let Ending::Failed(cause) = &ending {
            eprintln!("error: {name}: {cause}; see {}", log.display());
            self.notes.failed.insert(name.to_owned());
        }
        Ok((ending, usage))
    }

    /// The result from before, unless it was of another job or has lost a file. If the job may start, a failure in an
    /// earlier sweep does not count either, nor a limit that has since been raised.
    pub fn recall(&mut self, job: &Job) -> Result<Option<Outcome>> {
        self.asked_ranks.extend(self.working.then_some(job.ranks));
        let folder = self.folder(&job.name);
        let path = folder.join("record.json");
        if !path.exists() {
            return Ok(None);
        }
        let record: Record = serde_json::from_str(&files::read(&path)?)
            .map_err(|error| format!("{}: {error}; remove it to run the job again", path.display()))?;
        let stands = match record.ending {
            Ending::OutOfTime => record.usage.busy_seconds() >= 0.99 * self.limit,
            Ending::OutOfMemory => record.usage.peak_bytes.is_some_and(|bytes| bytes > self.plan.bytes),
            Ending::Failed(_) => self.notes.failed.contains(&job.name),
            Ending::Finished => true,
        };
        let is_whole = record.outputs.iter().all(|file| folder.join("out").join(file).exists());
        // Threads change no result, and every table gives them. Where they are the subject, they are in the name.
        let is_same = record.job == Job { threads: record.job.threads, ..job.clone() };
        if !is_same || !is_whole || !stands && self.may_start(job.ranks) {
            return Ok(None);
        }
        if modified(&path) < modified(&self.binary) {
            self.notes.older_than_program.insert(job.name.clone());
        }
        self.read(record).map(Some)
    }

    fn read(&mut self, record: Record) -> Result<Outcome> {
        match record.ending {
            Ending::Finished => {}
            Ending::OutOfTime => return Ok(Err(NotRun::TooLong(record.usage.busy_seconds()))),
            Ending::OutOfMemory => return Ok(Err(NotRun::TooLarge)),
            Ending::Failed(cause) => return Ok(Err(NotRun::Failed(cause))),
        }
        let folder = self.folder(&record.job.name);
        let measured = Measured::read(&folder.join("out"), record)
            .map_err(|error| format!("{error}; remove {} to run the job again", folder.display()))?;
        self.notes.machines.insert(format!("{}, {}", measured.record.machine, measured.run.summary.simd));
        Ok(Ok(measured))
    }
}

/// The files in `out` that the report or another job may read.
fn needed_outputs(job: &Job, out: &Path) -> Result<Vec<PathBuf>> {
    let mut outputs: Vec<PathBuf> = vec!["summary.json".into(), "steps.csv".into()];
    outputs.extend((job.purpose == Purpose::State).then(|| "final.csv".into()));
    if out.join("frames").exists() {
        let frames = files::list(&out.join("frames"), "csv")?;
        outputs.extend(frames.iter().filter_map(|frame| Some(frame.strip_prefix(out).ok()?.to_owned())));
    }
    Ok(outputs)
}

/// Keeps other sweeps away from a job for as long as the file is open. There is none if one of them has the job.
fn claim(folder: &Path) -> Result<Option<File>> {
    files::make_folder(folder)?;
    let path = folder.join("lock");
    let file = File::create(&path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    // Some clusters' file systems have no locks.
    Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(file))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

#[test]
fn one_sweep_at_a_time_has_a_job() {
    let folder = tempfile::tempdir().unwrap();
    let first = claim(folder.path()).unwrap().unwrap();
    assert!(claim(folder.path()).unwrap().is_none());
    first.unlock().unwrap();
    assert!(claim(folder.path()).unwrap().is_some());
}
