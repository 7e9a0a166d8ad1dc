//! What decides which runs an experiment has.
//!
//! Each experiment's last one is kept with its results, so that any later command reports the same runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Scale;
use crate::{Result, files};

/// More than any machine has, and few enough that no size overflows.
pub const MOST_CORES: usize = 1 << 24;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Plan {
    pub scale: Scale,
    /// Those that the launcher can reach.
    pub cores: usize,
    /// Those that one process can use.
    pub local_cores: usize,
    /// For jobs whose subject is not the number of threads.
    pub threads: usize,
    /// The memory that a run may take.
    pub bytes: f64,
}

impl Plan {
    pub fn keep(&self, out: &Path, experiment: &str) -> Result<()> {
        files::write(&path(out, experiment), serde_json::to_string_pretty(self)?)
    }

    pub fn kept(out: &Path, experiment: &str) -> Result<Option<Self>> {
        let path = path(out, experiment);
        if !path.exists() {
            return Ok(None);
        }
        let plan: Self = serde_json::from_str(&files::read(&path)?)
            .map_err(|error| format!("{}: {error}; remove it, and run {experiment} again", path.display()))?;
        if [plan.cores, plan.local_cores, plan.threads].iter().any(|count| !(1..=MOST_CORES).contains(count)) {
            return Err(format!("{}: cores and threads must be from 1 to {MOST_CORES}", path.display()).into());
        }
        Ok(Some(plan))
    }
}

fn path(out: &Path, experiment: &str) -> PathBuf {
    out.join("runs").join(format!("{experiment}.json"))
}
