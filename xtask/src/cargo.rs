//! Builds the program for release.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::Result;

/// Builds `granular-sim` with these further arguments to cargo, and returns its path.
///
/// Cargo is asked where the program is, since the target folder can be anywhere.
pub fn build_release(arguments: &[&str]) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", "granular-sim", "--bin", "granular-sim"])
        .args(arguments)
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run cargo build: {error}"))?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Message>();
    let mut built = messages.filter_map(|message| message.ok()?.executable);
    let binary = built.find(|path| path.file_stem().is_some_and(|name| name == "granular-sim"));
    Ok(binary.filter(|_| output.status.success()).ok_or("cargo could not build granular-sim")?)
}
