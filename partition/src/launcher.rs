//! Tells from the environment whether an MPI launcher started this process.

/// The rank and the number of ranks that `mpirun`, `mpiexec` or `srun` gave this process, if one of them started it.
///
/// It needs no MPI, so a program built without it can refuse to run as many copies. A batch script's own commands are
/// not launched. A bare PMIx launcher does not tell the size; it is then given as the least possible, the rank plus 1.
pub fn launched_ranks() -> Option<(usize, usize)> {
    read_ranks(|name| std::env::var(name).ok())
}

fn read_ranks(variable: impl Fn(&str) -> Option<String>) -> Option<(usize, usize)> {
    let number = |name: &str| -> Option<usize> { variable(name)?.trim().parse().ok() };
    let pair = |rank: &str, size: &str| number(rank).zip(number(size)).filter(|(rank, size)| rank < size);
    // `mpirun` comes first: inside an allocation, its ranks inherit the Slurm variables of its daemons.
    pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")
        .or_else(|| pair("PMI_RANK", "PMI_SIZE"))
        .or_else(|| pair("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"))
        .or_else(|| {
            // Slurm numbers its batch and interactive shells as steps just below 2³².
            number("SLURM_STEP_ID").filter(|&step| step < 0xffff_fff0)?;
            pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")
        })
        .or_else(|| {
            let rank: usize = number("PMIX_RANK")?;
            Some((rank, rank.checked_add(1)?))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks_in(environment: &str) -> Option<(usize, usize)> {
        read_ranks(|name| {
            environment.split(' ').find_map(|word| Some(word.strip_prefix(name)?.strip_prefix('=')?.into()))
        })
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
