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
use crate::machine::Machine;
use crate::process::{self, Ending, Limits, Usage};
use crate::report::Notes;
use crate::simulator::Run;
use crate::{Result, files};

pub struct Lab {
    pub binary: PathBuf,
    /// Or why there is none.
    pub launcher: std::result::Result<Launcher, String>,
    pub out: PathBuf,
    pub scale: Scale,
    pub machine: Machine,
    /// Those that the launcher can reach.
    pub cores: usize,
    /// For jobs whose subject is not the number of threads.
    pub threads: usize,
    pub cell_limits: Limits,
    /// The seconds of machine time that are left.
    pub budget: f64,
    /// If not, results are only read.
    pub working: bool,
    /// If set, jobs on other numbers of ranks are only read.
    pub only_ranks: Option<usize>,
    pub notes: Notes,
    /// The jobs whose results an earlier build may have made.
    pub older_than_program: BTreeSet<String>,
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
        let claim: Option<File> = if self.may_start(job.ranks) { claim(&self.folder(&job.name))? } else { None };
        if let Some(outcome) = self.recall(job)? {
            return Ok(outcome);
        }
        if claim.is_none() {
            return Ok(Err(NotRun::NotReached));
        }
        let mut command: Command = match &self.launcher {
            _ if job.ranks == 1 => Command::new(&self.binary),
            Ok(launcher) => launcher.command(job.ranks, self.cores, &self.binary),
            Err(lack) => return Ok(Err(self.leave_out(&job.name, &lack.clone()))),
        };
        let folder: PathBuf = self.folder(&job.name);
        let (scene, out): (PathBuf, PathBuf) = (folder.join("scene.toml"), folder.join("out"));
        files::remove(&folder.join("record.json"))?;
        files::write(&scene, &job.scene)?;
        command.arg("run").arg(scene).arg("--out").arg(&out).args(["--overwrite", "--threads"]);
        command.arg(job.threads.to_string()).args(job.changes.iter().flat_map(|change| ["--set", change]));

        // Killing a launcher could leave its ranks running.
        let limits: Limits = match job.purpose {
            _ if job.ranks > 1 => Limits::NONE,
            Purpose::Cell => Limits { seconds: self.cell_limits.seconds.min(self.budget), ..self.cell_limits },
            _ => Limits { seconds: self.budget, ..self.cell_limits },
        };
        let (ending, usage): (Ending, Usage) = self.watch(&job.name, &mut command, limits)?;
        match ending {
            Ending::Failed(cause) => return Ok(Err(NotRun::Failed(cause))),
            Ending::OutOfTime if self.budget <= 0.0 => return Ok(Err(NotRun::NotReached)),
            _ => {}
        }
        files::remove(&out.join("checkpoint"))?;
        if job.purpose != Purpose::State {
            files::remove(&out.join("final.csv"))?;
        }
        let cores: usize = if job.ranks > 1 { self.cores } else { self.machine.cores };
        let on_a_cluster: bool = job.ranks > 1 && (self.scale == Scale::Paper || cores > self.machine.cores);
        let record = Record { job: job.clone(), ending, usage, machine: self.machine.describe(), cores, on_a_cluster };
        files::write(&folder.join("record.json"), serde_json::to_string_pretty(&record)?)?;
        self.read(record)
    }

    pub fn may_start(&self, ranks: usize) -> bool {
        self.working && self.budget > 0.0 && self.only_ranks.is_none_or(|only| only == ranks)
    }

    /// Runs a command on the sweep's budget, with its log in the folder of this name.
    pub fn watch(&mut self, name: &str, command: &mut Command, limits: Limits) -> Result<(Ending, Usage)> {
        eprintln!("Running {name}");
        let log: PathBuf = self.folder(name).join("log.txt");
        let (ending, usage): (Ending, Usage) = process::watch(command, &log, limits)?;
        self.budget -= usage.busy_seconds();
        if let Ending::Failed(cause) = &ending {
            eprintln!("error: {name}: {cause}; see {}", log.display());
            self.notes.failed.insert(name.to_owned());
        }
        Ok((ending, usage))
    }

    /// The result from before, unless it was of another job or ended at a limit that has since been raised.
    pub fn recall(&mut self, job: &Job) -> Result<Option<Outcome>> {
        let path: PathBuf = self.folder(&job.name).join("record.json");
        if !path.exists() {
            return Ok(None);
        }
        let record: Record = serde_json::from_str(&files::read(&path)?)
            .map_err(|error| format!("{}: {error}; remove it to run the job again", path.display()))?;
        let stands: bool = match record.ending {
            Ending::OutOfTime => record.usage.busy_seconds() >= 0.99 * self.cell_limits.seconds,
            Ending::OutOfMemory => record.usage.peak_bytes.is_some_and(|bytes| bytes > self.cell_limits.bytes),
            _ => true,
        };
        // Threads change no result, and every table gives them. Where they are the subject, they are in the name.
        if record.job != (Job { threads: record.job.threads, ..job.clone() }) || !stands && self.may_start(job.ranks) {
            return Ok(None);
        }
        if modified(&path) < modified(&self.binary) {
            self.older_than_program.insert(job.name.clone());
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
        let run: Run = Run::open(&self.folder(&record.job.name).join("out"))?;
        let steps: Vec<[f64; 2]> = run.table("steps.csv")?.numbers(["contacts", "residual"])?;
        let contacts: f64 = steps.iter().map(|[contacts, _]| contacts).sum::<f64>() / steps.len() as f64;
        self.notes.machines.insert(format!("{}, {}", record.machine, run.summary.simd));
        Ok(Ok(Measured { run, record, contacts, residual: steps[steps.len() - 1][1] }))
    }
}

/// Keeps other sweeps away from a job for as long as the file is open. There is none if one of them has the job.
fn claim(folder: &Path) -> Result<Option<File>> {
    files::make_folder(folder)?;
    let path: PathBuf = folder.join("lock");
    let file: File = File::create(&path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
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
