//! Runs a program within limits, and measures what it used.
//!
//! Processor time and memory come from Linux's `/proc`. Elsewhere only the wall time is known.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::interruption::Guard;
use crate::machine::kernel_bytes;
use crate::{Result, files};

/// The unit of the times in `/proc`, which is the same on every Linux that Rust supports.
const TICK: f64 = 0.01;
/// A program is looked at after each hundredth of its time so far, within these bounds.
const POLL: [Duration; 2] = [Duration::from_millis(3), Duration::from_millis(200)];
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of [`Usage::busy_seconds`].
    pub seconds: f64,
    pub bytes: f64,
}

impl Limits {
    pub const NONE: Self = Self { seconds: f64::INFINITY, bytes: f64::INFINITY };
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Usage {
    pub wall_seconds: f64,
    /// Of all threads, and of any processes that the program waited for.
    pub cpu_seconds: Option<f64>,
    /// Of the program's own process.
    pub peak_bytes: Option<f64>,
    /// The machine's cores less those that other programs kept busy, as a mean.
    pub spare_cores: Option<f64>,
}

impl Usage {
    /// The wall time, unless the program got less than one core: it is not charged for being paused or crowded out.
    pub fn busy_seconds(&self) -> f64 {
        self.wall_seconds.min(self.cpu_seconds.unwrap_or(f64::INFINITY))
    }

    /// Whether a program that could use this many cores lost much time in waiting for them. A wait for the disk is
    /// not that: it leaves a core spare, and lies outside the times that the programs report.
    fn was_crowded(&self, cores: usize) -> bool {
        self.wall_seconds > 1.1 * self.served_seconds(cores) + 0.1
    }

    /// The time for which this many cores were to be had.
    fn served_seconds(&self, cores: usize) -> f64 {
        self.wall_seconds * self.spare_cores.map_or(1.0, |spare| spare / cores as f64)
    }

    /// A wall time that the program measured, less its share of any waiting. That is known only for one core.
    pub fn fair(&self, seconds: f64, cores: usize) -> f64 {
        if cores == 1 && self.was_crowded(1) { seconds * self.served_seconds(1) / self.wall_seconds } else { seconds }
    }

    /// What a reader of [`fair`](Self::fair) times must know.
    pub fn caveat(&self, cores: usize) -> Option<&'static str> {
        let effect = match cores {
            1 => "scaled to processor time on a busy machine",
            _ => "the machine was busy, so the times are too long",
        };
        self.was_crowded(cores).then_some(effect)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Ending {
    Finished,
    OutOfTime,
    OutOfMemory,
    /// With the last words of its log.
    Failed(String),
}

/// All that the program prints goes to the file `log`.
pub fn watch(command: &mut Command, log: &Path, limits: Limits) -> Result<(Ending, Usage)> {
    files::write(log, "")?;
    let file = File::options().append(true).open(log)?;
    let (start, reaped_before) = (Instant::now(), reaped_seconds());
    let idle_before = idle_seconds();
    let guard = Guard::new();
    #[cfg(target_os = "linux")]
    crate::interruption::end_with_this_thread(command);
    let spawned = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn();
    let mut child = spawned.map_err(|error| cannot_run(command, &error))?;
    let (mut usage, mut passed) = (Usage::default(), None);
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if guard.is_signalled() {
            break stop(&mut child)?;
        }
        usage = Usage {
            wall_seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: stat_seconds(&child.id().to_string(), 14),
            peak_bytes: kernel_bytes(&format!("/proc/{}/status", child.id()), "VmHWM").or(usage.peak_bytes),
            spare_cores: None,
        };
        let too_large = usage.peak_bytes.is_some_and(|bytes| bytes > limits.bytes);
        if too_large || usage.busy_seconds() > limits.seconds {
            passed = Some(if too_large { Ending::OutOfMemory } else { Ending::OutOfTime });
            child.kill()?;
            break child.wait()?;
        }
        std::thread::sleep((start.elapsed() / 100).clamp(POLL[0], POLL[1]));
    };
    usage.wall_seconds = start.elapsed().as_secs_f64();
    usage.cpu_seconds = reaped_seconds().zip(reaped_before).map(|(after, before)| after - before);
    let idle = idle_seconds().zip(idle_before).map(|(after, before)| after - before);
    usage.spare_cores = idle.zip(usage.cpu_seconds).map(|(idle, own)| (idle + own) / usage.wall_seconds);
    let ending = match passed {
        Some(ending) => ending,
        None if status.success() => Ending::Finished,
        None => Ending::Failed(complaint(&String::from_utf8_lossy(&fs::read(log)?), status)),
    };
    Ok((ending, usage))
}

/// A launcher must end its ranks itself. It may have had the same Ctrl-C, and a second signal would cut that short.
fn stop(child: &mut Child) -> std::io::Result<ExitStatus> {
    if !ends_soon(child)? {
        #[cfg(unix)]
        rustix::process::kill_process(rustix::process::Pid::from_child(child), rustix::process::Signal::TERM)?;
        ends_soon(child)?;
    }
    child.kill()?;
    child.wait()
}

fn ends_soon(child: &mut Child) -> std::io::Result<bool> {
    let start = Instant::now();
    while start.elapsed() < GRACE && child.try_wait()?.is_none() {
        std::thread::sleep(POLL[1]);
    }
    Ok(child.try_wait()?.is_some())
}

/// Runs a program that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<Output> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| cannot_run(command, &error))?;
    if !output.status.success() {
        let said = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes)).join("\n");
        return Err(complaint(&said, output.status).into());
    }
    Ok(output)
}

/// A program's name as it can be used from any folder. A bare name is still looked up on the search path.
pub fn locate(program: &Path) -> Result<PathBuf> {
    Ok(if program.components().count() > 1 { path::absolute(program)? } else { program.to_owned() })
}

fn cannot_run(command: &Command, error: &std::io::Error) -> String {
    format!("cannot run {}: {error}", command.get_program().display())
}

/// The first line that speaks of an error, or else the last with any words.
fn complaint(said: &str, status: ExitStatus) -> String {
    let mut lines = said.lines().map(str::trim).filter(|line| line.contains(char::is_alphabetic));
    let line = lines.clone().find(|line| line.to_lowercase().contains("error")).or(lines.next_back());
    format!("{} ({status})", line.unwrap_or("it said nothing").trim_start_matches("error: "))
}

/// The processor time of all the children that this process has waited for.
fn reaped_seconds() -> Option<f64> {
    stat_seconds("self", 16)
}

/// The time that all cores together have had nothing to do, or only a disk to wait for.
fn idle_seconds() -> Option<f64> {
    sum_of_ticks(fs::read_to_string("/proc/stat").ok()?.split_whitespace().skip(4).take(2))
}

/// The sum of a user time and the system time after it, which `field` numbers as proc(5) does.
fn stat_seconds(process: &str, field: usize) -> Option<f64> {
    let text = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The second field is a name in brackets, which may hold anything.
    sum_of_ticks(text.rsplit_once(')')?.1.split_whitespace().skip(field - 3).take(2))
}

fn sum_of_ticks<'a>(times: impl Iterator<Item = &'a str>) -> Option<f64> {
    times.map(|ticks| Some(TICK * ticks.parse::<f64>().ok()?)).sum()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn shell(script: &str, limits: Limits) -> (Ending, Usage) {
        let folder = tempfile::tempdir().unwrap();
        watch(Command::new("sh").args(["-c", script]), &folder.path().join("log"), limits).unwrap()
    }

    #[test]
    fn an_endless_program_is_stopped_at_either_limit() {
        let (ending, usage) = shell("while :; do :; done", Limits { seconds: 0.05, ..Limits::NONE });
        assert_eq!(ending, Ending::OutOfTime);
        assert!(usage.cpu_seconds.unwrap() > 0.03, "{usage:?}");
        assert_eq!(shell("while :; do :; done", Limits { bytes: 1.0, ..Limits::NONE }).0, Ending::OutOfMemory);
    }

    #[test]
    fn a_wait_for_a_core_is_told_and_not_charged() {
        let usage = Usage { wall_seconds: 60.0, cpu_seconds: Some(15.0), peak_bytes: None, spare_cores: Some(0.25) };
        assert_eq!(usage.busy_seconds(), 15.0);
        assert_eq!(Usage { cpu_seconds: Some(240.0), ..usage }.busy_seconds(), 60.0);
        assert_eq!([1, 4].map(|cores| usage.fair(30.0, cores)), [7.5, 30.0]);
        let roomier = Usage { spare_cores: Some(2.9), ..usage };
        assert_eq!([1, 2, 3, 4].map(|cores| roomier.was_crowded(cores)), [false, false, false, true]);
    }

    #[test]
    fn a_wait_for_the_disk_shortens_no_time() {
        let usage = Usage { wall_seconds: 2.0, cpu_seconds: Some(1.0), peak_bytes: None, spare_cores: Some(1.0) };
        assert_eq!((usage.fair(0.6, 1), usage.caveat(1)), (0.6, None));
    }

    #[test]
    fn a_failure_is_quoted() {
        let (ending, _) = shell("echo started; echo 'error: no room' >&2; echo ---; exit 2", Limits::NONE);
        assert_eq!(ending, Ending::Failed("no room (exit status: 2)".to_owned()));
    }
}
