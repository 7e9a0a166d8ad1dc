//! Looks for changes that would break a program written against an earlier commit, with cargo-semver-checks.

use std::path::Path;
use std::process::{Command, Output};

use crate::Result;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Options {
    /// The commit, tag or branch to compare the working tree with
    commit: String,
    /// Check only this package; may be repeated [default: all that the commit has]
    #[arg(long = "package", short, value_name = "NAME")]
    packages: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let commit = resolve(root, &options.commit)?;
    let packages = choose(packages_at(root, &commit)?, &options.packages, &Workspace::load()?)?;
    let tool = || {
        let mut command = Command::new(env!("CARGO"));
        command.arg("semver-checks").current_dir(root);
        command
    };
    if !tool().arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Err(
            "cargo-semver-checks is missing; install it with `cargo install --locked cargo-semver-checks`".into()
        );
    }
    // No release may break a program, so a new version number must not excuse a change.
    let status = tool()
        .args(["--baseline-rev", &commit, "--release-type", "minor"])
        .args(packages.iter().flat_map(|name| ["--package", name]))
        .status()
        .map_err(|error| format!("cannot run cargo-semver-checks: {error}"))?;
    if !status.success() {
        return Err(format!("the check against {} did not pass; the cause is above", options.commit).into());
    }
    println!("No break since {} was found in {}.", options.commit, packages.join(", "));
    Ok(())
}

fn git(root: &Path, arguments: &[&str]) -> Result<Output> {
    Ok(Command::new("git")
        .args(arguments)
        .current_dir(root)
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?)
}

/// The hash of the commit called `name`.
fn resolve(root: &Path, name: &str) -> Result<String> {
    let found = git(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])?;
    match String::from_utf8_lossy(&found.stderr).trim() {
        _ if found.status.success() => Ok(String::from_utf8_lossy(&found.stdout).trim().to_owned()),
        "" => Err(format!("there is no commit `{name}`; a shallow clone needs `git fetch --unshallow --tags`").into()),
        cause => Err(format!("cannot look up the commit `{name}`: {cause}").into()),
    }
}

/// The published packages that `commit` has. One that is newer has nothing to break.
fn packages_at(root: &Path, commit: &str) -> Result<Vec<String>> {
    let found = git(root, &["grep", "-h", "^name = \"granular-", commit, "--", "*Cargo.toml"])?;
    let lines = String::from_utf8_lossy(&found.stdout).into_owned();
    Ok(lines.lines().filter_map(|line| line.split('"').nth(1)).map(str::to_owned).collect())
}

fn choose(earlier: Vec<String>, wanted: &[String], workspace: &Workspace) -> Result<Vec<String>> {
    if earlier.is_empty() {
        return Err("the commit has no published package to compare with".into());
    }
    if let Some(name) = wanted.iter().find(|name| !earlier.contains(name)) {
        return Err(format!("the commit has no package {name}; it has {}", earlier.join(", ")).into());
    }
    let chosen = if wanted.is_empty() { earlier } else { wanted.to_vec() };
    match chosen.iter().find(|name| workspace.member(name).is_none()) {
        Some(name) => Err(format!("the package {name} is gone, which breaks every program that uses it").into()),
        None => Ok(chosen),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_that_is_gone_or_was_never_there_is_an_error() {
        let workspace = Workspace::load().unwrap();
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
        let outcome = |wanted: &[&str]| choose(names(&["granular-morton", "granular-old"]), &names(wanted), &workspace);
        assert_eq!(outcome(&["granular-morton"]).unwrap(), ["granular-morton"]);
        assert!(outcome(&[]).unwrap_err().to_string().contains("granular-old is gone"));
        assert!(outcome(&["granular-sim"]).unwrap_err().to_string().contains("has no package granular-sim"));
    }
}
