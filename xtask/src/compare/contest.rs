//! One FCLIB problem, solved by us and by a peer at each of its settings.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;

use super::entrants::last_number;
use super::peers::{Driver, Peer, Program};
use crate::process::{self, Ending, Limits};
use crate::{Result, files};

/// What every solver is asked for. Clarabel also tries a tighter one.
const TOLERANCE: &str = "1e-8";
const SICONOS_METHODS: [&str; 4] = ["nsgs", "admm", "admm-balanced", "newton"];

pub struct Contest<'a> {
    pub binary: &'a Path,
    pub driver: &'a Driver,
    pub law: &'static str,
    /// The residual at which a problem counts as solved.
    pub accepted: f64,
    /// The seconds for each try.
    pub limit: f64,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Attempt {
    pub setting: String,
    pub seconds: f64,
    /// That of its impulses.
    file: String,
    /// As the judge finds it, if it is finite.
    pub residual: Option<f64>,
}

/// An attempt is missing if none ended within the limit.
pub struct Verdict {
    pub contacts: u64,
    pub ours: Option<Attempt>,
    pub theirs: Option<Attempt>,
}

impl Contest<'_> {
    pub fn solves(&self, attempt: &Attempt) -> bool {
        attempt.residual.is_some_and(|residual| residual <= self.accepted)
    }

    pub fn run(&self, problem: &Path, folder: &Path) -> Result<Verdict> {
        let ours = self.ours(problem, folder)?;
        let theirs = self.theirs(problem, folder)?;
        let mut attempts: Vec<Attempt> = theirs.into_iter().chain(ours.clone()).collect();

        #[derive(Deserialize)]
        struct Judgement {
            contacts: u64,
            residuals: Vec<Option<f64>>,
        }
        let mut judge = self.driver.judge.as_ref().ok_or("there is no judge")?.command(folder);
        judge.arg(problem).arg(self.law).args(attempts.iter().map(|attempt| &attempt.file));
        let Judgement { contacts, residuals } = serde_json::from_slice(&process::output(&mut judge)?.stdout)?;
        attempts.iter_mut().zip(residuals).for_each(|(attempt, residual)| attempt.residual = residual);
        let ours = ours.and_then(|_| attempts.pop());
        Ok(Verdict { contacts, ours, theirs: best(attempts, self.accepted) })
    }

    fn ours(&self, problem: &Path, folder: &Path) -> Result<Option<Attempt>> {
        #[derive(Deserialize)]
        struct Report {
            seconds: f64,
        }
        let mut command = Program::new(&[self.binary]).command(folder);
        command.arg("solve").arg(problem).args(["--law", self.law, "--relative-tolerance", TOLERANCE]);
        let (ending, log) =
            self.try_one(command.args(["--threads", "1", "--out", "ours.csv", "--json"]), folder, "ours")?;
        // A solve that does not converge fails, but still reports and writes its best.
        let report: Option<Report> =
            log.find('{').and_then(|at| serde_json::Deserializer::from_str(&log[at..]).into_iter().next()?.ok());
        match (report, ending) {
            (None, Ending::Failed(cause)) => Err(cause.into()),
            (report, _) => Ok(report.and_then(|Report { seconds }| attempt("auto", seconds, folder, "ours.csv"))),
        }
    }

    fn theirs(&self, problem: &Path, folder: &Path) -> Result<Vec<Attempt>> {
        let command = || -> Command { self.driver.program.command(folder) };
        if self.driver.peer == Peer::Clarabel {
            let printed = process::output(command().arg(problem).arg(self.limit.to_string()))?.stdout;
            return Ok(serde_json::from_slice(&printed)?);
        }
        let mut attempts: Vec<Attempt> = Vec::new();
        for method in SICONOS_METHODS {
            // One method that breaks down leaves the others.
            let file = format!("{method}.csv");
            let (ending, log) =
                self.try_one(command().arg(problem).args([method, TOLERANCE, &file]), folder, method)?;
            let seconds = last_number(&log).filter(|_| ending == Ending::Finished);
            attempts.extend(seconds.and_then(|seconds| attempt(method, seconds, folder, &file)));
        }
        Ok(attempts)
    }

    fn try_one(&self, command: &mut Command, folder: &Path, name: &str) -> Result<(Ending, String)> {
        let log = folder.join(format!("{name}.txt"));
        let (ending, _) = process::watch(command, &log, Limits { seconds: self.limit, ..Limits::NONE })?;
        Ok((ending, files::read(&log)?))
    }
}

fn attempt(setting: &str, seconds: f64, folder: &Path, file: &str) -> Option<Attempt> {
    let attempt = Attempt { setting: setting.to_owned(), seconds, file: file.to_owned(), residual: None };
    folder.join(file).exists().then_some(attempt)
}

/// The fastest that is accepted, or else the most accurate.
fn best(attempts: Vec<Attempt>, accepted: f64) -> Option<Attempt> {
    let error = |attempt: &Attempt| -> f64 { attempt.residual.unwrap_or(f64::INFINITY).max(accepted) };
    attempts.into_iter().min_by(|a, b| error(a).total_cmp(&error(b)).then(a.seconds.total_cmp(&b.seconds)))
}

#[test]
fn a_fast_wrong_answer_never_wins() {
    let tried = |seconds, residual| Attempt { setting: String::new(), seconds, file: String::new(), residual };
    let attempts = vec![tried(0.1, None), tried(0.2, Some(1e-3)), tried(3.0, Some(1e-12)), tried(2.0, Some(1e-9))];
    assert_eq!(best(attempts.clone(), 1e-8).unwrap().seconds, 2.0);
    assert_eq!(best(attempts, 1e-14).unwrap().seconds, 3.0);
}
