//! Tells from the environment whether an MPI launcher started this process.

/// The rank and the number of ranks that `mpirun`, `mpiexec` or `srun` gave this process, if one of them started it.
///
/// It needs no MPI, so a program built without it can refuse to run as many copies. The commands of a batch script or
/// of an interactive shell are not launched. A bare PMIx launcher does not tell the size; it is then given as the least
/// possible, the rank plus 1.
pub fn launched_ranks() -> Option<(usize, usize)> {
    read_ranks(|name| std::env::var(name).ok(), std::process::id() as usize, || std::fs::File::open("/dev/tty").is_ok())
}

fn read_ranks(
    variable: impl Fn(&str) -> Option<String>,
    process: usize,
    has_terminal: impl Fn() -> bool,
) -> Option<(usize, usize)> {
    let number = |name: &str| -> Option<usize> { variable(name)?.trim().parse().ok() };
    let pair = |rank: &str, size: &str| number(rank).zip(number(size)).filter(|(rank, size)| rank < size);
    // `srun --pty bash` makes the shell task 0 of a step, and what is typed there inherits its variables. The steps that
    // such a shell starts inherit the port too, but they are later ones, and their tasks have no terminal.
    let in_shell = number("SLURM_PTY_PORT").is_some()
        && number("SLURM_PROCID") == Some(0)
        && number("SLURM_TASK_PID") != Some(process)
        && (number("SLURM_STEP_ID") == Some(0) || has_terminal());
    // `mpirun` comes first: inside an allocation, its ranks inherit the Slurm variables of its daemons.
    let by_mpirun = pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")
        // Slurm sets PMI's variables for a shell too, but only MPICH's launcher adds a local rank.
        .or_else(|| pair("PMI_RANK", "PMI_SIZE").filter(|_| !in_shell || number("MPI_LOCALRANKID").is_some()))
        .or_else(|| pair("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"));
    if in_shell {
        return by_mpirun;
    }
    by_mpirun
        .or_else(|| {
            // Slurm numbers its batch and interactive shells as steps just below 2³².
            number("SLURM_STEP_ID").filter(|&step| step < 0xffff_fff0)?;
            pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")
        })
        .or_else(|| {
            let rank = number("PMIX_RANK")?;
            Some((rank, rank.checked_add(1)?))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For process 77, which has a terminal if the environment has the word `terminal`.
    fn ranks_in(environment: &str) -> Option<(usize, usize)> {
        let words = || environment.split(' ');
        let variable = |name: &str| words().find_map(|word| Some(word.strip_prefix(name)?.strip_prefix('=')?.into()));
        read_ranks(variable, 77, || words().any(|word| word == "terminal"))
    }

    #[test]
    fn a_command_typed_in_the_shell_of_srun_is_alone_until_a_launcher_starts_it() {
        let shell = "SLURM_PTY_PORT=40000 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=70";
        for (changes, expected) in [
            ("", None),
            ("PMIX_RANK=0 PMI_RANK=0 PMI_SIZE=4", None),
            ("SLURM_STEP_ID=3 terminal", None),
            ("SLURM_TASK_PID=77 terminal", Some((0, 4))),
            ("SLURM_STEP_ID=1", Some((0, 4))),
            ("SLURM_STEP_ID=1 SLURM_PROCID=2", Some((2, 4))),
            ("OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2", Some((1, 2))),
            ("PMI_RANK=1 PMI_SIZE=3 MPI_LOCALRANKID=1", Some((1, 3))),
        ] {
            assert_eq!(ranks_in(&format!("{changes} {shell}")), expected, "{changes}");
        }
    }

    #[test]
    fn launchers_are_recognised() {
        assert_eq!(ranks_in("OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4 PMIX_RANK=2"), Some((2, 4)));
        assert_eq!(ranks_in("PMI_RANK=0 PMI_SIZE=3"), Some((0, 3)));
        assert_eq!(ranks_in("SLURM_STEP_ID=0 SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 PMIX_RANK=5"), Some((5, 8)));
        assert_eq!(ranks_in("PMIX_RANK=3"), Some((3, 4)));
    }

    #[test]
    fn mpirun_outranks_the_allocation_around_it() {
        let both = "SLURM_STEP_ID=0 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 PMI_RANK=17 PMI_SIZE=64";
        assert_eq!(ranks_in(both), Some((17, 64)));
    }

    #[test]
    fn shells_and_nonsense_are_not_launches() {
        assert_eq!(ranks_in("HOME=/"), None);
        assert_eq!(ranks_in("SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=16"), None);
        assert_eq!(ranks_in("SLURM_STEP_ID=4294967290 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1"), None);
        assert_eq!(ranks_in("PMI_RANK=4 PMI_SIZE=4"), None);
        assert_eq!(ranks_in("PMI_RANK=one PMI_SIZE=4"), None);
    }
}
