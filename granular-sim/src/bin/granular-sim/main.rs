//! The `granular-sim` program: what a library must not do, which is to print, catch signals and start MPI and threads.

mod arguments;
mod commands;
mod console;
mod heap;
mod launch;
mod signals;
mod solve;

use std::process::ExitCode;

use granular_sim::{Error, ErrorKind};

use crate::launch::Launch;

fn main() -> ExitCode {
    heap::tune();
    // Kept to the end: a rank that left before rank 0 had spoken would have the launcher kill the message.
    let launch = match Launch::join() {
        Ok(launch) => launch,
        Err(error) => return report(&error, launch::wait_for_turn_to_fail()),
    };
    let group = &launch.group;
    let speaks = || if group.size() > 1 { group.rank() == 0 } else { launch::wait_for_turn_to_fail() };
    commands::dispatch(group).unwrap_or_else(|error| report(&error, speaks()))
}

fn report(error: &Error, speak: bool) -> ExitCode {
    if speak {
        console::note(format_args!("error: {error}"));
    }
    ExitCode::from(if error.kind() == ErrorKind::Refused { 2 } else { 1 })
}
