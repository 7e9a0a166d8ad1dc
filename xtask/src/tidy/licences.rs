//! Each published package carries the licences.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::workspace::Workspace;

const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

pub fn faults(workspace: &Workspace) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for package in workspace.packages.iter().filter(|package| package.publish.as_ref().is_none_or(|to| !to.is_empty()))
    {
        let missing = missing_licences(&package.manifest_path, &workspace.workspace_root)?;
        faults
            .extend(missing.iter().map(|name| format!("{} is packaged without the workspace's {name}", package.name)));
    }
    Ok(faults)
}

/// Those in `root` of which the package of this `manifest` would hold no true copy.
fn missing_licences(manifest: &Path, root: &Path) -> Result<Vec<&'static str>> {
    let list = Command::new(env!("CARGO"))
        .args(["package", "--list", "--allow-dirty", "--manifest-path"])
        .arg(manifest)
        .output()
        .map_err(|error| format!("cannot run cargo package: {error}"))?;
    if !list.status.success() {
        return Err(format!("cargo package failed:\n{}", String::from_utf8_lossy(&list.stderr)).into());
    }
    // Where git makes no links, a link is checked out as a file that holds only a path.
    let is_carried = |name: &&str| {
        String::from_utf8_lossy(&list.stdout).lines().any(|line| line == *name)
            && fs::read(manifest.with_file_name(name)).ok() == fs::read(root.join(name)).ok()
    };
    Ok(LICENCES.into_iter().filter(|name| !is_carried(name)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_licence_that_is_left_out_or_is_only_a_path_is_missing() {
        let (root, folder) = (Workspace::load().unwrap().workspace_root, tempfile::tempdir().unwrap());
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        let missing = |exclude: &str| {
            write("Cargo.toml", &format!("package = {{ name = 'a', exclude = [{exclude}] }}\nlib.path = 'a.rs'"));
            missing_licences(&folder.path().join("Cargo.toml"), &root).unwrap()
        };
        write("a.rs", "");
        write("LICENSE-APACHE", &fs::read_to_string(root.join("LICENSE-APACHE")).unwrap());
        write("LICENSE-MIT", "../LICENSE-MIT");
        assert_eq!((missing(""), missing("'LICENSE-APACHE'")), (vec!["LICENSE-MIT"], LICENCES.to_vec()));
    }
}
