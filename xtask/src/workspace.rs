//! The workspace's crates and what they declare, as `cargo metadata` reports them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
pub struct Workspace {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    /// The registries that it may go to, unless it may go to any.
    pub publish: Option<Vec<String>>,
    pub dependencies: Vec<Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    /// Such as `lib`, `bin` or `test`.
    pub kind: Vec<String>,
    /// Its root file.
    pub src_path: PathBuf,
}

#[derive(Default, Deserialize)]
pub struct Dependency {
    /// The package's name.
    pub name: String,
    /// The name it is known by in the manifest, if that differs.
    pub rename: Option<String>,
    /// `dev` or `build`; none for an ordinary dependency.
    pub kind: Option<String>,
    pub optional: bool,
    pub uses_default_features: bool,
    pub features: Vec<String>,
}

impl Workspace {
    /// Reads the manifests. It resolves nothing, so it needs no registry.
    pub fn load() -> Result<Self> {
        let output = Command::new(env!("CARGO"))
            .args(["metadata", "--no-deps", "--format-version", "1"])
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .output()
            .map_err(|error| format!("cannot run cargo metadata: {error}"))?;
        if !output.status.success() {
            return Err(format!("cargo metadata failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub fn member(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// Whether building `package` with `features` builds `target`, directly or through other members.
    pub fn builds(&self, package: &Package, features: Vec<&str>, target: &str) -> bool {
        let enabled = package.enabled_by(features);
        package.dependencies.iter().filter(|dependency| dependency.kind.as_deref() != Some("dev")).any(|dependency| {
            let Some(features) = dependency.features_under(&enabled) else { return false };
            dependency.name == target
                || self.member(&dependency.name).is_some_and(|member| self.builds(member, features, target))
        })
    }
}

impl Package {
    /// The given features and all that they turn on, as written in the manifest.
    fn enabled_by<'a>(&'a self, mut pending: Vec<&'a str>) -> BTreeSet<&'a str> {
        let mut enabled: BTreeSet<&str> = BTreeSet::new();
        while let Some(feature) = pending.pop() {
            if enabled.insert(feature) {
                pending.extend(self.features.get(feature).into_iter().flatten().map(String::as_str));
            }
        }
        enabled
    }
}

impl Dependency {
    /// The features asked of this dependency by a package with those `enabled`, or none if it is left out.
    fn features_under<'a>(&'a self, enabled: &BTreeSet<&'a str>) -> Option<Vec<&'a str>> {
        let key = self.rename.as_deref().unwrap_or(&self.name);
        let forwarded = |mark| enabled.iter().filter_map(move |entry| entry.strip_prefix(key)?.strip_prefix(mark));
        if self.optional && !enabled.contains(format!("dep:{key}").as_str()) && forwarded("/").next().is_none() {
            return None;
        }
        let declared = self.features.iter().map(String::as_str).chain(self.uses_default_features.then_some("default"));
        Some(declared.chain(forwarded("/")).chain(forwarded("?/")).collect())
    }
}
