//! Bounds on input, far beyond real use, so that a slip of the keyboard is refused before anything is allocated.

use std::fs;

use crate::wording;

/// Frames are named by ten digits of their step.
pub(crate) const MOST_STEPS: u64 = 9_999_999_999;
pub(crate) const LONGEST_SCENE: usize = 64 << 20;
/// In a scene, where each takes about 100 bytes to read. Only one of nothing but single digits gets there.
pub(crate) const MOST_VALUES: usize = 16_000_000;
/// Of one file. A stepper looks each new one up among all before it.
pub(crate) const MOST_CLUMP_SHAPES: usize = 50_000;
/// What a body of a settled bed costs, with its contacts.
pub(crate) const BYTES_PER_BODY: f64 = 1000.0;

/// The memory that a run may use, all its ranks together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory(f64);

impl Memory {
    /// Adds up the machines that `group` runs on. Collective.
    pub fn of(group: &partition::Group) -> Self {
        Self(group.sum(installed() / group.ranks_on_this_machine() as u64) as f64)
    }

    /// Says why, if `bodies` cannot fit.
    pub fn admit(self, bodies: u64) -> Result<(), String> {
        let needed = bodies as f64 * BYTES_PER_BODY;
        if needed <= self.0 {
            return Ok(());
        }
        let [needed, present] = [needed, self.0].map(wording::bytes);
        Err(format!("{bodies} bodies need about {needed} of memory, and there is {present}"))
    }
}

/// This machine's memory or its container's limit, in bytes. A generous guess where the system does not tell.
fn installed() -> u64 {
    let read = |path: &str| fs::read_to_string(path).unwrap_or_default();
    let physical = read("/proc/meminfo")
        .lines()
        .find_map(|line| line.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse::<u64>().ok())
        .map(|kibibytes| kibibytes << 10);
    let container = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .into_iter()
        .filter_map(|path| read(path).trim().parse().ok());
    physical.into_iter().chain(container).min().unwrap_or(1 << 40)
}
