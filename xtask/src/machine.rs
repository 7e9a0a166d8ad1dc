//! What this computer is, for the record and for sizing experiments.

use std::fs;

/// Assumed where the system does not tell.
const MODEST_MEMORY: f64 = 8e9;

pub struct Machine {
    processor: String,
    /// Those that this process may use.
    pub cores: usize,
    /// In bytes.
    pub memory: f64,
}

impl Machine {
    pub fn this() -> Self {
        let limit: Option<f64> =
            fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
        let installed = kernel_bytes("/proc/meminfo", "MemTotal").unwrap_or(MODEST_MEMORY);
        Self {
            processor: kernel_field("/proc/cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory: installed.min(limit.unwrap_or(f64::INFINITY)),
        }
    }

    pub fn describe(&self) -> String {
        format!("{}, {} cores, {:.0} GB, {}", self.processor, self.cores, self.memory / 1e9, std::env::consts::OS)
    }
}

/// The value of a line `name: value` in one of Linux's status files.
fn kernel_field(path: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
}

/// Such a value that is an amount of memory.
pub fn kernel_bytes(path: &str, name: &str) -> Option<f64> {
    Some(1024.0 * kernel_field(path, name)?.strip_suffix(" kB")?.parse::<f64>().ok()?)
}
