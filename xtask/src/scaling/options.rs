//! The command line of `cargo xtask scaling`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use super::launcher::Launcher;
use super::plan::MOST_CORES;
use super::{Experiment, Scale};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("cluster").multiple(true))]
pub struct Options {
    /// Small sizes, which take a few minutes on two cores
    #[arg(long, group = "scale")]
    quick: bool,
    /// The published sizes. They need --launcher or --slurm.
    #[arg(long, group = "scale", requires = "cluster")]
    paper: bool,
    /// Tiny sizes, which only show that everything runs
    #[arg(long, group = "scale")]
    smoke: bool,
    /// Where the results go. Those that are there already are not run again.
    #[arg(long, value_name = "DIR", default_value = "out/scaling")]
    pub out: PathBuf,
    /// Run only this experiment. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<Experiment>,
    /// What starts ranks, without their number, such as "srun --mpi=pmix" [default: mpirun, if it works]
    #[arg(long, value_name = "COMMAND", group = "cluster")]
    pub launcher: Option<Launcher>,
    /// With --paper, write Slurm scripts instead of running anything
    #[arg(long, group = "cluster", requires = "paper", conflicts_with_all = ["quick", "smoke"])]
    pub slurm: bool,
    /// The cores that the launcher can reach [default: this machine's]
    #[arg(long, value_name = "N", conflicts_with = "slurm", value_parser = core_count)]
    pub cores: Option<NonZeroUsize>,
    /// Make only the runs on this many ranks
    #[arg(long, value_name = "N", conflicts_with = "slurm")]
    pub ranks: Option<NonZeroUsize>,
    /// Threads for the runs whose subject is not their number [default: all cores]
    #[arg(long, value_name = "N", value_parser = core_count)]
    pub threads: Option<NonZeroUsize>,
    /// Give up a single solve after this long, which unless given is half a minute with --quick and 2 hours with --paper
    #[arg(long, value_name = "MINUTES", default_value = "15", value_parser = positive)]
    #[arg(default_value_ifs([("quick", "true", "0.5"), ("paper", "true", "120")]))]
    pub limit: f64,
    /// Give up a run that needs more memory [default: three quarters of this machine's]
    #[arg(long, value_name = "GB", value_parser = positive)]
    pub memory: Option<f64>,
    /// Stop after this much machine time. With 0, only write the report.
    #[arg(long, value_name = "MINUTES", value_parser = non_negative, conflicts_with = "slurm")]
    pub budget: Option<f64>,
    /// The program to run [default: a release build of this workspace]
    #[arg(long, value_name = "PATH")]
    pub binary: Option<PathBuf>,
}

impl Options {
    pub fn scale(&self) -> Scale {
        let chosen = [(self.smoke, Scale::Smoke), (self.quick, Scale::Quick), (self.paper, Scale::Paper)];
        chosen.into_iter().find(|&(given, _)| given).map_or(Scale::Full, |(_, scale)| scale)
    }

    pub fn selects(&self, experiment: Experiment) -> bool {
        self.only.is_empty() || self.only.contains(&experiment)
    }

    pub fn selected(&self) -> impl Iterator<Item = Experiment> {
        Experiment::value_variants().iter().copied().filter(|&experiment| self.selects(experiment))
    }
}

fn core_count(text: &str) -> Result<NonZeroUsize, String> {
    let count: Option<NonZeroUsize> = text.parse().ok();
    count.filter(|count| count.get() <= MOST_CORES).ok_or(format!("it must be a whole number from 1 to {MOST_CORES}"))
}

fn non_negative(text: &str) -> Result<f64, &'static str> {
    crate::table::finite(text).filter(|&value| value >= 0.0).ok_or("it must be a number, 0 or more")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    non_negative(text).ok().filter(|&value| value > 0.0).ok_or("it must be a number above 0")
}
