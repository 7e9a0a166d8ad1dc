//! The repository's own tasks, run as `cargo xtask TASK`. Each is a module with a `run` function.

mod tidy;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// A task's failure is only ever shown to a person.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Tasks for working on granular-sim.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check that each crate depends only on what the architecture allows.
    Tidy,
}

fn main() -> ExitCode {
    let outcome: Result<()> = match Task::parse() {
        Task::Tidy => tidy::run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
