//! The repository's own tasks, run as `cargo xtask TASK`. Each is a module with a `run` function.

mod cargo;
mod compare;
mod curve;
mod files;
mod interruption;
mod machine;
mod plot;
mod process;
mod report;
mod scaling;
mod semver;
mod simulator;
mod table;
mod tidy;
mod validate;
mod wording;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// A task's failure is only ever shown to a person.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Tasks for working on granular-sim.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check that no public item has changed in a way that breaks programs written against a commit.
    Semver(semver::Options),
    /// Check the graph of crates, their licences, and that none has an import circle or a hidden item.
    Tidy,
    /// Run published experiments and benchmarks, and set our results beside theirs.
    Validate(validate::Options),
    /// Reproduce the tables and figures of the papers that the solvers come from.
    Scaling(scaling::Options),
    /// Race whichever of LAMMPS, Chrono, Rapier, Clarabel and Siconos are installed.
    Compare(compare::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Semver(options) => semver::run(&options),
        Task::Tidy => tidy::run(),
        Task::Validate(options) => validate::run(&options),
        Task::Scaling(options) => scaling::run(&options),
        Task::Compare(options) => compare::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

#[test]
fn the_command_line_is_consistent() {
    <Task as clap::CommandFactory>::command().debug_assert();
}
