//! The program that starts MPI ranks.

use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use crate::{Result, process};

/// A program and its first arguments. No shell ever reads them.
#[derive(Clone, Debug, PartialEq)]
pub struct Launcher(Vec<String>);

impl FromStr for Launcher {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let words = shlex::split(text).ok_or("a quotation mark is not closed")?;
        if words.iter().any(|word| ["-n", "-np", "--np", "--ntasks"].contains(&word.split('=').next().unwrap_or(""))) {
            return Err("leave the number of ranks out: each run adds its own -n");
        }
        if words.is_empty() { Err("it names no program") } else { Ok(Self(words)) }
    }
}

impl Launcher {
    pub fn named(program: &str) -> Self {
        Self(vec![program.to_owned()])
    }

    /// As `--launcher` would take it.
    pub fn text(&self) -> Result<String> {
        Ok(shlex::try_join(self.0.iter().map(String::as_str))?)
    }

    pub fn command(&self, ranks: usize, cores: usize, binary: &Path) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).arg("-n").arg(ranks.to_string()).arg(binary);
        // Open MPI 4 and 5 count only physical cores, and refuse more ranks unless told. Other libraries ignore these.
        command.env("OMPI_MCA_rmaps_base_oversubscribe", "1");
        if std::env::var_os("PRTE_MCA_rmaps_default_mapping_policy").is_none() {
            command.env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
        }
        if ranks > cores {
            command.env("OMPI_MCA_mpi_yield_when_idle", "1");
        }
        command
    }

    /// Tries it, since a launcher may be missing or forbidden and a program may be built without MPI.
    pub fn check(&self, cores: usize, binary: &Path) -> Result<()> {
        process::output(self.command(2, cores, binary).args(["check", "--example", "bricks", "--threads", "1"]))?;
        Ok(())
    }
}

#[test]
fn words_are_split_as_a_shell_would_and_never_expanded() {
    let launcher: Launcher = "srun --comment '$(a b); c'".parse().unwrap();
    let command = launcher.command(4, 4, Path::new("my program"));
    assert_eq!(command.get_args().collect::<Vec<_>>(), ["--comment", "$(a b); c", "-n", "4", "my program"]);
    assert_eq!(launcher.text().unwrap().parse(), Ok(launcher));
    for refused in ["", "mpirun 'open", "mpirun -n 4", "srun --ntasks=4"] {
        assert!(refused.parse::<Launcher>().is_err(), "{refused}");
    }
}
