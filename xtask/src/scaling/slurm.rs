//! Slurm scripts. Each calls this task again inside its allocation, so a second submission goes on from the first.

use std::collections::BTreeSet;
use std::path::{self, Path};

use super::cores::{self, LARGEST_CORES};
use super::launcher::Launcher;
use super::tiles::PUBLISHED_THREADS;
use super::{Experiment, Options};
use crate::{Result, files};

/// As in the paper's scaling runs. Its largest had twice as many.
const RANKS_A_NODE: usize = 4;
/// The most that any of the papers used on one node.
const THREADS: usize = 16;
/// What a run on one node may take. Its script asks for a third more, so that it is marked and not killed.
const GIGABYTES: f64 = 24.0;

struct Script {
    name: String,
    resources: String,
    arguments: Vec<String>,
}

pub fn write(options: &Options, binary: &Path) -> Result<()> {
    let out = path::absolute(&options.out)?;
    let folder = out.join("slurm");
    let launcher = options.launcher.clone().unwrap_or_else(|| Launcher::named("srun")).text()?;
    let mut common = vec![text(&std::env::current_exe()?)?, "scaling".to_owned()];
    common.push("--paper".to_owned());
    common.extend([format!("--out={}", text(&out)?), format!("--binary={}", text(&path::absolute(binary)?)?)]);
    common.extend([format!("--launcher={launcher}"), format!("--limit={}", options.limit)]);

    let mut scripts = scripts(options);
    let resources = "--ntasks=1 --time=00:10:00".to_owned();
    let arguments: Vec<String> = options.selected().map(|one| only(&one)).chain(["--budget=0".to_owned()]).collect();
    scripts.push(Script { name: "report".to_owned(), resources, arguments });
    for Script { name, resources, arguments } in &scripts {
        let command = shlex::try_join(common.iter().chain(arguments).map(String::as_str))?;
        let directives: String = resources.split(' ').map(|resource| format!("#SBATCH {resource}\n")).collect();
        let script = format!("#!/bin/bash\n#SBATCH --job-name={name}\n{directives}\nexec {command}\n");
        files::write(&folder.join(format!("{name}.sbatch")), script)?;
    }
    let names: Vec<&str> = scripts[..scripts.len() - 1].iter().map(|script| script.name.as_str()).collect();
    files::write(&folder.join("submit.sh"), include_str!("submit.sh").replace("NAMES", &names.join(" ")))?;
    println!("bash {}", shlex::try_quote(&text(&folder.join("submit.sh"))?)?);
    Ok(())
}

/// No two scripts make the same run, so all may run at once.
fn scripts(options: &Options) -> Vec<Script> {
    let on_ranks = |ranks: usize, experiments: &[Experiment]| -> Script {
        let a_node: usize = if ranks == LARGEST_CORES { 2 * RANKS_A_NODE } else { RANKS_A_NODE };
        let places = format!("--nodes={} --ntasks={ranks} --ntasks-per-node={a_node}", ranks.div_ceil(a_node));
        let selection = [format!("--cores={ranks}"), format!("--ranks={ranks}")];
        Script {
            name: format!("{}-{ranks}", if experiments == [Experiment::Partition] { "partition" } else { "scaling" }),
            resources: format!("{places} --mem-per-cpu=2G --time=12:00:00"),
            arguments: experiments.iter().map(only).chain(selection).collect(),
        }
    };
    let (threads, gigabytes) = (options.threads.map_or(THREADS, usize::from), options.memory.unwrap_or(GIGABYTES));
    let on_a_node = |experiments: &[Experiment]| -> Script {
        let selection = [format!("--threads={threads}"), format!("--memory={gigabytes}"), "--ranks=1".to_owned()];
        let cpus = if experiments == [Experiment::Tiles] { threads.max(PUBLISHED_THREADS) } else { threads };
        let asked = (gigabytes * 4.0 / 3.0).ceil();
        Script {
            name: experiments[0].name(),
            resources: format!("--ntasks=1 --cpus-per-task={cpus} --mem={asked}G --time=24:00:00"),
            arguments: experiments.iter().map(only).chain(selection).collect(),
        }
    };
    let chosen = |experiments: &[Experiment]| -> Option<Vec<Experiment>> {
        Some(experiments.iter().copied().filter(|&one| options.selects(one)).collect())
            .filter(|all: &Vec<_>| !all.is_empty())
    };

    let mut scripts = Vec::from_iter(chosen(&[Experiment::Partition]).map(|one| on_ranks(4, &one)));
    // The projection starts from one of Table I's saved steps.
    let together: [&[Experiment]; 4] =
        [&[Experiment::Bricks], &[Experiment::Tiles], &[Experiment::Filling], &[Experiment::Table1, Experiment::Ranks]];
    scripts.extend(together.into_iter().filter_map(chosen).map(|experiments| on_a_node(&experiments)));
    if let Some(experiments) = chosen(&[Experiment::Strong, Experiment::Weak]) {
        let points = if options.selects(Experiment::Weak) { cores::paper_weak() } else { cores::paper_strong() };
        let counts: BTreeSet<usize> = points.into_iter().map(|(_, cores)| cores).collect();
        scripts.extend(counts.into_iter().map(|ranks| on_ranks(ranks, &experiments)));
    }
    scripts
}

fn only(experiment: &Experiment) -> String {
    format!("--only={}", experiment.name())
}

fn text(path: &Path) -> Result<String> {
    Ok(path.to_str().ok_or_else(|| format!("{} must be Unicode to go in a script", path.display()))?.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn a_script_passes_the_users_words_on_unchanged_and_runs_none() {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("a 'b' $(touch made)\n#SBATCH `touch made`");
        let launcher = "srun --comment '$(touch made); x'";
        let words = ["xtask", "scaling", "--paper", "--slurm", "--launcher", launcher, "--out", out.to_str().unwrap()];
        let crate::Task::Scaling(options) = crate::Task::parse_from(words) else { panic!() };
        write(&options, Path::new("/my program")).unwrap();

        let script = files::read(&out.join("slurm/scaling-512.sbatch")).unwrap();
        assert!(script.contains("#SBATCH --nodes=64\n#SBATCH --ntasks=512\n#SBATCH --ntasks-per-node=8\n"), "{script}");
        let echo = script.replacen("\nexec ", "\nprintf '%s\\0' ", 1);
        let said = crate::process::output(std::process::Command::new("sh").args(["-c", &echo]).current_dir(&folder));
        let said = String::from_utf8(said.unwrap().stdout).unwrap();
        let crate::Task::Scaling(again) = crate::Task::parse_from(said.split_terminator('\0')) else { panic!() };
        assert_eq!(
            (again.scale(), &again.out, &again.launcher),
            (crate::scaling::Scale::Paper, &out, &options.launcher)
        );
        assert_eq!(again.binary.unwrap(), Path::new("/my program"));
        assert!(!folder.path().join("made").exists());
    }
}
