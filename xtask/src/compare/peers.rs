//! Finds the other programs, and builds their drivers.

use std::ffi::OsString;
use std::fmt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Result, files, process};

/// A file of `xtask/peers`, with its name.
macro_rules! source {
    ($name:literal) => {
        ($name, include_str!(concat!("../../peers/", $name)))
    };
}

const SOURCES: [(&str, &str); 8] = [
    source!("lammps.in"),
    source!("flows.in"),
    source!("chrono.cpp"),
    source!("rapier.rs"),
    ("Cargo.toml", source!("rapier.toml").1),
    source!("fclib.py"),
    source!("clarabel_driver.py"),
    source!("siconos.c"),
];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Peer {
    Lammps,
    Chrono,
    Rapier,
    Clarabel,
    Siconos,
}

impl fmt::Display for Peer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::Lammps { out.write_str("LAMMPS") } else { write!(out, "{self:?}") }
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Places {
    /// The LAMMPS program, with the GRANULAR package [default: lmp]
    #[arg(long, value_name = "PATH")]
    lammps: Option<PathBuf>,
    /// The folder that holds Chrono's include and lib [default: $CONDA_PREFIX, /usr/local or /usr]
    #[arg(long, value_name = "DIR")]
    chrono: Option<PathBuf>,
    /// The folder that holds the include and lib of Siconos Numerics [default: the same]
    #[arg(long, value_name = "DIR")]
    siconos: Option<PathBuf>,
    /// A Python with numpy, scipy, h5py and clarabel [default: python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
}

/// A program and its first arguments.
#[derive(Clone)]
pub struct Program(Vec<OsString>);

impl Program {
    pub fn new(words: &[&Path]) -> Self {
        Self(words.iter().map(|&word| word.into()).collect())
    }

    /// On one thread.
    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).current_dir(folder).envs([("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]);
        command
    }
}

#[derive(Clone)]
pub struct Driver {
    pub peer: Peer,
    pub program: Program,
    /// For a solver of FCLIB problems, what measures the residuals.
    pub judge: Option<Program>,
}

/// The inner error says why a peer counts as not installed. One whose place was given must be there.
pub fn prepare(peer: Peer, places: &Places, folder: &Path) -> Result<std::result::Result<Driver, String>> {
    for (name, text) in SOURCES {
        // Cargo would take a new date for a change.
        if files::read(&folder.join(name)).ok().as_deref() != Some(text) {
            files::write(&folder.join(name), text)?;
        }
    }
    let (found, given) = match peer {
        Peer::Lammps => (find_lammps(places.lammps.as_deref()), places.lammps.is_some()),
        Peer::Chrono => (find_prefix(places.chrono.as_deref(), "chrono/ChVersion.h"), places.chrono.is_some()),
        Peer::Rapier => (fetch_rapier(folder), false),
        Peer::Clarabel => (find_python(places, ", clarabel"), places.python.is_some()),
        Peer::Siconos => (
            find_python(places, "").and_then(|_| find_prefix(places.siconos.as_deref(), "siconos/SiconosConfig.h")),
            places.siconos.is_some(),
        ),
    };
    let found = match found {
        Err(lack) if !given => return Ok(Err(lack.to_string())),
        found => found?,
    };
    let program = match peer {
        Peer::Lammps => Program::new(&[&found]),
        Peer::Chrono => build_chrono(&found, folder)?,
        Peer::Rapier => build_rapier(folder)?,
        Peer::Clarabel => Program::new(&[&found, &folder.join("clarabel_driver.py")]),
        Peer::Siconos => build_siconos(&found, folder)?,
    };
    let judged = matches!(peer, Peer::Clarabel | Peer::Siconos);
    let python = judged.then(|| find_python(places, "")).transpose()?;
    Ok(Ok(Driver { peer, program, judge: python.map(|python| Program::new(&[&python, &folder.join("fclib.py")])) }))
}

fn find_lammps(given: Option<&Path>) -> Result<PathBuf> {
    let program = process::locate(given.unwrap_or(Path::new("lmp")))?;
    let help = process::output(Command::new(&program).arg("-help"))?.stdout;
    if !String::from_utf8_lossy(&help).contains("gran/hooke/history") {
        return Err(format!("{} has no GRANULAR package", program.display()).into());
    }
    Ok(program)
}

fn find_python(places: &Places, more_modules: &str) -> Result<PathBuf> {
    let python = process::locate(places.python.as_deref().unwrap_or(Path::new("python3")))?;
    process::output(Command::new(&python).args(["-c", &format!("import numpy, scipy, h5py{more_modules}")]))?;
    Ok(python)
}

fn find_prefix(given: Option<&Path>, header: &str) -> Result<PathBuf> {
    let usual = std::env::var_os("CONDA_PREFIX").into_iter().chain(["/usr/local".into(), "/usr".into()]);
    let tried: Vec<PathBuf> = given.map_or_else(|| usual.map(PathBuf::from).collect(), |given| vec![given.to_owned()]);
    let Some(prefix) = tried.iter().find(|prefix| prefix.join("include").join(header).exists()) else {
        let tried: Vec<String> = tried.iter().map(|prefix| prefix.display().to_string()).collect();
        return Err(format!("there is no include/{header} in {}", tried.join(" or ")).into());
    };
    Ok(path::absolute(prefix)?)
}

/// Rapier counts as installed if cargo can get it.
fn fetch_rapier(folder: &Path) -> Result<PathBuf> {
    process::output(Command::new(env!("CARGO")).arg("fetch").current_dir(folder))?;
    Ok(folder.to_owned())
}

/// It has no dispatch at run time, so it is built for this processor.
fn build_rapier(folder: &Path) -> Result<Program> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--target-dir", "target"]).env("RUSTFLAGS", "-C target-cpu=native");
    process::output(cargo.current_dir(folder).stderr(Stdio::inherit()))?;
    Ok(Program::new(&[&folder.join("target/release/rapier-driver")]))
}

fn build_chrono(prefix: &Path, folder: &Path) -> Result<Program> {
    let mut compiler = Command::new("c++");
    compiler.args(["-std=c++17", "-fopenmp", "chrono.cpp", "-lChrono_core", "-idirafter", "/usr/include/eigen3"]);
    let includes = ["", "eigen3", "chrono/collision/bullet"];
    compile(compiler, prefix, &includes, folder, "chrono")
}

fn build_siconos(prefix: &Path, folder: &Path) -> Result<Program> {
    let mut compiler = Command::new("cc");
    // Debian gives HDF5 a name and a folder of its own.
    let hdf5 = if prefix.join("include/hdf5/serial").exists() { "-lhdf5_serial" } else { "-lhdf5" };
    compiler.args(["siconos.c", "-lsiconos_numerics", "-lfclib", hdf5, "-lm"]);
    compile(compiler, prefix, &["", "siconos", "siconos/numerics", "suitesparse", "hdf5/serial"], folder, "siconos")
}

fn compile(mut compiler: Command, prefix: &Path, includes: &[&str], folder: &Path, name: &str) -> Result<Program> {
    eprintln!("Building the driver {name}");
    for include in includes {
        compiler.arg("-I").arg(prefix.join("include").join(include));
    }
    compiler.arg("-L").arg(prefix.join("lib")).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(prefix.join("lib"));
    process::output(compiler.args(["-O2", "-DNDEBUG", "-o", name]).current_dir(folder))?;
    Ok(Program::new(&[&folder.join(name)]))
}

#[test]
fn an_absent_peer_is_an_error_if_its_place_was_given() {
    let folder = tempfile::tempdir().unwrap();
    let absent = Some(folder.path().join("absent"));
    let places = Places { lammps: absent.clone(), chrono: absent.clone(), siconos: None, python: absent };
    let error = |peer| prepare(peer, &places, folder.path()).err().map(|error| error.to_string());
    assert!(error(Peer::Lammps).unwrap().starts_with("cannot run"));
    assert!(error(Peer::Chrono).unwrap().starts_with("there is no include/chrono/ChVersion.h in"));
    let lack = prepare(Peer::Siconos, &places, folder.path()).unwrap().err().unwrap();
    assert!(lack.contains("absent"), "its judge has no Python: {lack}");
}
