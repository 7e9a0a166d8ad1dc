//! The experiments of the papers that the solvers come from. `docs/papers.md` discusses the results.
//!
//! An experiment is a module that asks the [`Lab`] for its jobs, and lays out what came of them as a [`Section`].

mod bricks;
mod cores;
mod filling;
mod job;
mod lab;
mod launcher;
mod options;
mod partition;
mod plan;
mod projection;
mod sedimentation;
mod slurm;
mod table1;
mod table2;
mod tiles;
mod traffic;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use self::lab::Lab;
use self::launcher::Launcher;
pub use self::options::Options;
use self::plan::Plan;
use crate::machine::Machine;
use crate::report::{self, Notes, Section};
use crate::{Result, cargo, process};

const TITLE: &str = "The papers' experiments";
const PREFACE: &str = "Each experiment runs the published algorithm with the published stopping rule, and states what \
    had to be assumed. Nothing is tuned to match, so the published figures stand beside ours and are not targets.";

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Scale {
    Smoke,
    Quick,
    /// What fits one machine.
    Full,
    Paper,
}

/// From cheap to dear, which is the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Experiment {
    /// De et al., figure 2
    Partition,
    /// Tasora et al., Table 1
    Bricks,
    /// Balzer et al., figure 4
    Tiles,
    /// De et al., figures 4 and 5: a fixed size
    Strong,
    /// De et al., figures 4 and 5 and Table II: a fixed size for each core
    #[value(alias = "table2")]
    Weak,
    /// Traffic among up to 512 ranks, and the projection of the largest run of De et al.
    Ranks,
    /// Melanz et al.
    Filling,
    /// De et al., Table I
    Table1,
}

impl Experiment {
    /// As the report has them.
    const SHOWN: [Self; 8] = [
        Self::Table1,
        Self::Strong,
        Self::Weak,
        Self::Partition,
        Self::Ranks,
        Self::Tiles,
        Self::Filling,
        Self::Bricks,
    ];

    fn name(self) -> String {
        self.to_possible_value().expect("no experiment is hidden").get_name().to_owned()
    }

    fn run(self, lab: &mut Lab) -> Result<Section> {
        match self {
            Self::Partition => partition::run(lab),
            Self::Bricks => bricks::run(lab),
            Self::Tiles => tiles::run(lab),
            Self::Strong => cores::strong(lab),
            Self::Weak => cores::weak(lab),
            Self::Ranks => traffic::run(lab),
            Self::Filling => filling::run(lab),
            Self::Table1 => table1::run(lab),
        }
    }
}

/// A run that fails is an error in the end, but the others still run and the report is written.
pub fn run(options: &Options) -> Result<()> {
    let binary = options.binary.clone().map_or_else(build, Ok)?;
    process::output(Command::new(&binary).arg("--version"))?;
    if options.slurm {
        return slurm::write(options, &binary);
    }
    let mut lab = open(options, binary)?;
    let plan = lab.plan;
    for experiment in options.selected() {
        if lab.budget > 0.0 {
            (lab.plan, lab.working) = (plan, true);
            plan.keep(&options.out, &experiment.name())?;
            experiment.run(&mut lab)?;
        }
        write_report(&mut lab, options, plan)?;
    }

    if let Some(ranks) = lab.only_ranks.filter(|ranks| lab.budget > 0.0 && !lab.asked_ranks.contains(ranks)) {
        let others: Vec<String> = lab.asked_ranks.iter().map(usize::to_string).collect();
        return Err(format!("--ranks is {ranks}, but the chosen experiments run on {}", others.join(", ")).into());
    }
    lab.notes.conclude(&options.out)
}

/// The report has every experiment in the folder as it was last run, and by `plan` those that are chosen and not begun.
fn write_report(lab: &mut Lab, options: &Options, plan: Plan) -> Result<()> {
    lab.working = false;
    let mut sections: Vec<Section> = Vec::new();
    for experiment in Experiment::SHOWN {
        if let Some(plan) = Plan::kept(&lab.out, &experiment.name())?.or(options.selects(experiment).then_some(plan)) {
            lab.plan = plan;
            sections.push(experiment.run(lab)?);
        }
    }
    sections.iter().try_for_each(|section| section.write(&lab.out))?;
    report::write(&lab.out, [TITLE, PREFACE], &sections, &lab.notes)
}

/// With the GPU back end, and with MPI if this machine can build it.
fn build() -> Result<PathBuf> {
    let example = ["--package", "granular-timestep", "--example", traffic::EXAMPLE];
    let with = |features: &str| cargo::build_release(&[&example[..], &["--features", features]].concat());
    if process::output(Command::new("mpicc").arg("--version")).is_ok() {
        match with("granular-sim/gpu,granular-sim/mpi") {
            Ok(binary) => return Ok(binary),
            Err(_) => eprintln!("warning: building without MPI; docs/cluster.md says what it needs"),
        }
    }
    with("granular-sim/gpu")
}

fn open(options: &Options, binary: PathBuf) -> Result<Lab> {
    let machine = Machine::this();
    let cores = options.cores.map_or(machine.cores, usize::from);
    if cores > machine.cores && options.launcher.is_none() {
        return Err(format!("--cores is {cores}, but this machine has {}; add --launcher", machine.cores).into());
    }
    let threads = options.threads.map_or(machine.cores, usize::from);
    let bytes = options.memory.map_or(0.75 * machine.memory, |gigabytes| 1e9 * gigabytes);
    Ok(Lab {
        launcher: find_launcher(options, cores, &binary)?,
        binary,
        out: options.out.clone(),
        plan: Plan { scale: options.scale(), cores, local_cores: machine.cores, threads, bytes },
        machine,
        limit: 60.0 * options.limit,
        budget: options.budget.map_or(f64::INFINITY, |minutes| 60.0 * minutes),
        working: false,
        only_ranks: options.ranks.map(usize::from),
        asked_ranks: BTreeSet::new(),
        notes: Notes::default(),
        lack_of_gpu: OnceCell::new(),
    })
}

/// A launcher that was asked for must work. Without one, the inner error says why there are no ranks.
fn find_launcher(options: &Options, cores: usize, binary: &Path) -> Result<std::result::Result<Launcher, String>> {
    let Some(given) = &options.launcher else {
        let mpirun = Launcher::named("mpirun");
        return Ok(mpirun.check(cores, binary).map(|()| mpirun).map_err(|cause| format!("no MPI ranks: {cause}")));
    };
    if options.budget != Some(0.0) && options.ranks.is_none_or(|ranks| ranks.get() > 1) {
        given.check(cores, binary).map_err(|cause| format!("the launcher cannot start two ranks: {cause}"))?;
    }
    Ok(Ok(given.clone()))
}
