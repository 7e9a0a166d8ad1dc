//! The rules that keep each crate useful alone, and its modules in layers.

mod circles;
mod graph;
mod hidden;
mod licences;
mod source;

use crate::Result;
use crate::workspace::Workspace;

pub fn run() -> Result<()> {
    let workspace = Workspace::load()?;
    let mut faults = [graph::faults(&workspace), licences::faults(&workspace)?].concat();
    let targets = workspace.packages.iter().flat_map(|package| &package.targets);
    for target in targets.filter(|target| target.kind.iter().any(|kind| kind.ends_with("lib") || kind == "bin")) {
        let modules = source::modules(&target.src_path)?;
        faults.extend([circles::faults(&modules), hidden::faults(&modules)].concat());
    }
    if !faults.is_empty() {
        let list = faults.join("\n  ").replace(&workspace.workspace_root.join("").display().to_string(), "");
        return Err(format!("the crates break the rules in xtask/src/tidy:\n  {list}").into());
    }
    println!("All {} crates keep to the rules.", workspace.packages.len());
    Ok(())
}

#[test]
fn the_workspace_keeps_to_the_rules() {
    run().unwrap_or_else(|faults| panic!("{faults}"));
}
