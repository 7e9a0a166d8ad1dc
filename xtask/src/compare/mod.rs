//! Races against other programs, on one core. `docs/comparisons.md` discusses the results.

mod contest;
mod entrants;
mod flows;
mod overlap;
mod peers;
mod problems;
mod scenes;

use std::num::NonZeroU64;
use std::path::{self, PathBuf};
use std::process::Command;

use clap::ValueEnum;

use self::peers::{Driver, Peer};
use crate::machine::Machine;
use crate::report::{self, Notes, Section};
use crate::{Result, cargo, files, process};

const TITLE: &str = "Beside other programs";
const PREFACE: &str = "Every program has one core and the same input. Times are wall times unless marked, without \
    start-up and files. No program's own word is taken for its accuracy: one independent judge measures all.";
const FILES: [&str; 5] = ["flows.csv", "settling.csv", "bricks.csv", "relaxed.csv", "coulomb.csv"];

#[derive(clap::Args)]
pub struct Options {
    /// Where the results go, and where the drivers are built
    #[arg(long, value_name = "DIR", default_value = "out/compare")]
    out: PathBuf,
    /// Race only this peer. May be repeated.
    #[arg(long, value_name = "PEER")]
    only: Vec<Peer>,
    /// Run only this race. May be repeated.
    #[arg(long, value_name = "NAME", value_parser = ["drum", "silo", "collapse", "settling", "bricks", "problems"])]
    race: Vec<String>,
    /// The spheres that settle. The peers' settings were chosen for the default.
    #[arg(long, value_name = "N", default_value = "4000")]
    spheres: NonZeroU64,
    /// The bricks in the wall
    #[arg(long, value_name = "N", default_value = "1000")]
    bricks: NonZeroU64,
    /// A folder of FCLIB files named *.hdf5 [default: steps exported from our own scenes]
    #[arg(long, value_name = "DIR")]
    problems: Option<PathBuf>,
    /// Give up each try at an FCLIB problem after this long
    #[arg(long, value_name = "SECONDS", default_value = "10")]
    limit: NonZeroU64,
    #[command(flatten)]
    places: peers::Places,
    /// The program to run [default: a release build of this workspace]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

/// What every race needs. Paths are absolute, since each program runs in a folder of its own.
struct Arena {
    binary: PathBuf,
    out: PathBuf,
    drivers: Vec<Driver>,
    notes: Notes,
}

impl Arena {
    fn driver(&self, peer: Peer) -> Option<&Driver> {
        self.drivers.iter().find(|driver| driver.peer == peer)
    }

    fn drivers_folder(&self) -> PathBuf {
        self.out.join("drivers")
    }

    /// An empty one.
    fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.out.join("runs").join(name);
        files::remove(&folder)?;
        files::make_folder(&folder)?;
        Ok(folder)
    }

    fn fail(&mut self, what: &str, cause: &str) {
        eprintln!("error: {what}: {cause}");
        self.notes.failed.insert(format!("{what} ({cause})"));
    }
}

pub fn run(options: &Options) -> Result<()> {
    let problems = options.problems.as_deref().map(problems::list).transpose()?;
    let binary = process::locate(&options.binary.clone().map_or_else(|| cargo::build_release(&[]), Ok)?)?;
    process::output(Command::new(&binary).arg("--version"))?;
    let mut arena = Arena { binary, out: path::absolute(&options.out)?, drivers: Vec::new(), notes: Notes::default() };
    arena.notes.machines.insert(Machine::this().describe());
    FILES.iter().try_for_each(|file| files::remove(&arena.out.join(file)))?;

    for &peer in Peer::value_variants().iter().filter(|peer| options.only.is_empty() || options.only.contains(peer)) {
        match peers::prepare(peer, &options.places, &arena.drivers_folder()) {
            Ok(Ok(driver)) => arena.drivers.push(driver),
            Ok(Err(lack)) => drop(arena.notes.left_out.insert(format!("{peer}: {lack}"))),
            Err(cause) => arena.fail(&format!("the driver of {peer}"), &cause.to_string()),
        }
    }

    let is_chosen = |race: &str| options.race.is_empty() || options.race.iter().any(|chosen| chosen == race);
    let mut sections: Vec<Section> = Vec::from_iter(flows::race(&mut arena, is_chosen)?);
    for scene in [scenes::settling(options.spheres.get()), scenes::bricks(options.bricks.get())] {
        if is_chosen(scene.name) {
            sections.extend(scenes::race(&mut arena, &scene)?);
        }
    }
    if is_chosen("problems") {
        sections.extend(problems::race(&mut arena, problems, options.limit.get() as f64)?);
    }
    for section in &sections {
        section.write(&options.out)?;
        print!("{}", section.markdown());
    }
    report::write(&options.out, [TITLE, PREFACE], &sections, &arena.notes)?;
    arena.notes.conclude(&options.out)?;
    if sections.is_empty() { Err("there is no peer to race; see docs/comparisons.md".into()) } else { Ok(()) }
}
