//! How many threads a rank should run when ranks share a machine.
//!
//! A core on which k ranks may run counts as 1/k of a core for each. That covers ranks bound to cores of their own,
//! ranks bound to a socket, and ranks not bound at all. Binding is read from Linux; elsewhere ranks count as unbound.

use std::fs;
use std::num::NonZero;

use crate::Group;

/// One rank's share of its machine's cores.
#[derive(Clone, Debug)]
pub struct CoreShare {
    threads: usize,
    /// The cores that this rank may run on.
    allowed: usize,
    /// The cores that the job could use on this machine.
    on_machine: usize,
    ranks_on_machine: usize,
}

impl CoreShare {
    /// Compares the cores of the ranks on this machine. Collective.
    pub fn of(group: &Group) -> Self {
        let usable: usize = std::thread::available_parallelism().map_or(1, NonZero::get);
        let ours: Vec<u32> = allowed_cores().unwrap_or_else(|| (0..usable as u32).collect());
        let everyones = group.all_gather(&ours);
        let here: Vec<&[u32]> = group.machine_ranks().into_iter().map(|rank| everyones[rank].as_slice()).collect();
        Self::divide(&ours, &here, usable, machine_cores().map_or(0, |cores| cores.len()))
    }

    fn divide(ours: &[u32], everyones: &[&[u32]], usable: usize, on_machine: usize) -> Self {
        let sharers = |core: &u32| everyones.iter().filter(|cores| cores.contains(core)).count().max(1);
        let share: f64 = ours.iter().map(|core| 1.0 / sharers(core) as f64).sum();
        // Fewer usable cores than allowed ones means a quota on CPU time, which the machine's ranks share.
        let quota: usize = if usable < ours.len() { usable / everyones.len().max(1) } else { usable };
        Self {
            threads: ((share + 1e-6) as usize).min(quota).max(1),
            allowed: ours.len(),
            on_machine: on_machine.max(ours.len()),
            ranks_on_machine: everyones.len().max(1),
        }
    }

    /// The number of threads that fills this rank's share and no more, at least 1.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// What to tell the user if core binding starves this rank: it has fewer cores than the threads `requested` or,
    /// with no request, at most half of its even share of the machine.
    pub fn warning(&self, requested: Option<usize>) -> Option<String> {
        let Self { allowed, on_machine, .. } = *self;
        let even_share = on_machine / self.ranks_on_machine;
        let harm = match requested {
            Some(threads) if threads > allowed && allowed < on_machine => format!("its {threads} threads take turns"),
            None if even_share >= 2 * allowed => format!("it cannot use its share of {even_share}"),
            _ => return None,
        };
        Some(format!(
            "this process is bound to {allowed} of the machine's {on_machine} cores, so {harm}; \
             give mpirun `--bind-to none`, or srun `--cpus-per-task`"
        ))
    }
}

fn allowed_cores() -> Option<Vec<u32>> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mut cores = parse_cores(status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?)?;
    // The mask may name sockets that are empty.
    if let Some(online) = read_cores(ONLINE_CORES) {
        cores.retain(|core| online.contains(core));
    }
    (!cores.is_empty()).then_some(cores)
}

const ONLINE_CORES: &str = "/sys/devices/system/cpu/online";

/// The cores of this process's container or allocation, or else of the whole machine.
fn machine_cores() -> Option<Vec<u32>> {
    let cpuset = fs::read_to_string("/proc/self/cpuset").unwrap_or_default();
    let cpuset = cpuset.trim();
    read_cores(&format!("/sys/fs/cgroup{cpuset}/cpuset.cpus.effective"))
        .or_else(|| read_cores(&format!("/sys/fs/cgroup/cpuset{cpuset}/cpuset.effective_cpus")))
        .or_else(|| read_cores("/sys/fs/cgroup/cpuset/cpuset.effective_cpus"))
        .or_else(|| read_cores(ONLINE_CORES))
}

fn read_cores(path: &str) -> Option<Vec<u32>> {
    parse_cores(&fs::read_to_string(path).ok()?)
}

/// Reads a list such as `0-3,8`.
fn parse_cores(list: &str) -> Option<Vec<u32>> {
    let mut cores: Vec<u32> = Vec::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cores.extend(first.parse::<u32>().ok()?..=last.parse().ok()?);
    }
    Some(cores)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first rank's share of a machine of 24 cores.
    fn share(bindings: &[&str], quota: usize) -> CoreShare {
        let cores: Vec<_> = bindings.iter().map(|list| parse_cores(list).unwrap()).collect();
        let everyones: Vec<_> = cores.iter().map(Vec::as_slice).collect();
        CoreShare::divide(&cores[0], &everyones, quota.min(cores[0].len()), 24)
    }

    #[test]
    fn ranks_divide_only_the_cores_that_they_share() {
        assert_eq!(share(&["0-23"; 3], 24).threads(), 8);
        assert_eq!(share(&["0-5,12-17", "6-11,18-23"], 24).threads(), 12);
        assert_eq!(share(&["0-11", "12-23", "0-11", "12-23"], 24).threads(), 6);
        assert_eq!(share(&["0-23"; 30], 24).threads(), 1);
    }

    #[test]
    fn ranks_share_a_quota() {
        assert_eq!(share(&["0-23"; 2], 6).threads(), 3);
    }

    #[test]
    fn only_binding_that_starves_threads_is_warned_of() {
        let on_one_core = share(&["0", "1"], 24);
        assert!(on_one_core.warning(None).unwrap().contains("1 of the machine's 24 cores"));
        assert!(on_one_core.warning(Some(4)).unwrap().contains("4 threads"));
        assert_eq!(on_one_core.warning(Some(1)), None);
        assert_eq!(share(&["0-11", "12-23"], 24).warning(None), None);
        assert_eq!(share(&["0-23"; 2], 24).warning(Some(48)), None);
    }
}
