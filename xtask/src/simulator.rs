//! Runs the `granular-sim` program as a user would, and finds what it wrote.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::table::Table;
use crate::{Result, cargo, files};

/// The options of every task that runs simulations.
#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The program to run [default: a release build of this workspace]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Threads for each run [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Go on from the checkpoints in the output folder. A finished run is only read again.
    #[arg(long)]
    resume: bool,
}

pub struct Simulator {
    pub binary: PathBuf,
    pub threads: Option<NonZeroUsize>,
    pub resume: bool,
}

impl Simulator {
    pub fn new(options: &Options) -> Result<Self> {
        let binary = options.binary.clone().map_or_else(|| cargo::build_release(&[]), Ok)?;
        Ok(Self { binary, threads: options.threads, resume: options.resume })
    }

    /// Runs `scene` into the folder `out`, with each of `changes` as a `--set`. Warnings go to standard error.
    pub fn run(&self, scene: &Path, out: &Path, changes: &[String]) -> Result<Run> {
        let mut command = Command::new(&self.binary);
        command.arg("run").arg(scene).arg("--out").arg(out);
        command.arg(if self.resume && out.join("checkpoint").is_dir() { "--resume" } else { "--overwrite" });
        command.args(changes.iter().flat_map(|change| ["--set", change]));
        command.args(self.threads.iter().flat_map(|threads| ["--threads".to_owned(), threads.to_string()]));
        let program = self.binary.display();
        let status =
            command.stdout(Stdio::null()).status().map_err(|error| format!("cannot run {program}: {error}"))?;
        if !status.success() {
            return Err(format!("{program} did not finish {} ({status})", scene.display()).into());
        }
        Run::open(out)
    }
}

/// The output folder of a finished run.
#[derive(Clone)]
pub struct Run {
    pub folder: PathBuf,
    pub summary: Summary,
}

/// The part of `summary.json` that tasks use.
#[derive(Clone, Deserialize)]
pub struct Summary {
    pub bodies: u64,
    pub steps: u64,
    pub time: f64,
    pub seconds: f64,
    pub iterations: u64,
    pub inner_iterations: u64,
    pub unconverged_steps: u64,
    pub max_overlap: f64,
    pub ranks: u64,
    pub threads: u64,
    pub simd: String,
    pub device: String,
    pub phases: BTreeMap<String, f64>,
    pub waiting: f64,
    pub imbalance: f64,
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("summary.json");
        let summary: Summary =
            serde_json::from_str(&files::read(&path)?).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Self { folder: folder.to_owned(), summary })
    }

    pub fn step(&self) -> f64 {
        self.summary.time / self.summary.steps as f64
    }

    pub fn table(&self, name: &str) -> Result<Table> {
        Table::read(&self.folder.join(name))
    }

    /// The times and files of the CSV frames, in order.
    pub fn frames(&self) -> Result<Vec<(f64, PathBuf)>> {
        let folder = self.folder.join("frames");
        let mut frames: Vec<(f64, PathBuf)> = Vec::new();
        for entry in folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
            let path = entry?.path();
            let step: Option<u64> = path
                .file_name()
                .and_then(|name| name.to_str()?.strip_prefix("frame-")?.strip_suffix(".csv")?.parse().ok());
            frames.extend(step.map(|step| (step as f64 * self.step(), path)));
        }
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(frames)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_with_their_times_and_without_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let summary = r#"{"steps": 40, "time": 10, "seconds": 1, "iterations": 9, "unconverged_steps": 0,
            "max_overlap": 0, "threads": 1, "bodies": 1, "inner_iterations": 0, "ranks": 1, "simd": "avx2",
            "device": "cpu", "phases": {}, "waiting": 0, "imbalance": 1}"#;
        files::write(&folder.path().join("summary.json"), summary).unwrap();
        for name in ["frame-0000000040.csv", "frame-0000000008.csv", "frame-0000000008.vtu", "contacts/a.csv"] {
            files::write(&folder.path().join("frames").join(name), "").unwrap();
        }
        let frames = Run::open(folder.path()).unwrap().frames().unwrap();
        assert_eq!(frames.iter().map(|frame| frame.0).collect::<Vec<_>>(), [2.0, 10.0]);
    }

    #[test]
    fn a_missing_program_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let simulator = Simulator { binary: folder.path().join("absent"), threads: None, resume: false };
        let error = simulator.run(Path::new("scene.toml"), folder.path(), &[]).err().unwrap().to_string();
        assert!(error.starts_with("cannot run") && error.contains("absent"), "{error}");
    }
}
