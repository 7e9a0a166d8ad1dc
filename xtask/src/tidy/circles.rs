//! The top-level modules of a crate, files or folders, form layers: none imports one that leads back to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::source::Module;

/// For a module and another that it imports, a file that does so.
type Imports<'a> = BTreeMap<(&'a str, &'a str), &'a Path>;

/// One fault for each set of modules that all lead to each other. The crate's root comes first in `modules`.
pub fn faults(modules: &[Module]) -> Vec<String> {
    let imports = imports(modules);
    let mut circles = BTreeMap::<_, String>::new();
    for (&(user, used), file) in &imports {
        // The modules of one circle reach the same modules, and no others do.
        let reached = reached_from(used, &imports);
        if reached.contains(user) {
            *circles.entry(reached).or_default() += &format!("\n    {user} uses {used} in {}", file.display());
        }
    }
    circles.into_values().map(|steps| format!("imports go round in a circle:{steps}")).collect()
}

fn reached_from<'a>(start: &'a str, imports: &Imports<'a>) -> BTreeSet<&'a str> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(module) = pending.pop() {
        if reached.insert(module) {
            pending.extend(imports.keys().filter(|(user, _)| *user == module).map(|&(_, used)| used));
        }
    }
    reached
}

fn imports(modules: &[Module]) -> Imports<'_> {
    let (homes, mut imports) = (homes(modules), Imports::new());
    for Module { file, path, tokens } in &modules[1..] {
        let upwards = ["super", "::"].repeat(path.len());
        for at in 0..tokens.len() {
            let from_root =
                |prefix: &[&str]| Some(tokens[at..].split_at_checked(prefix.len()).filter(|(it, _)| *it == prefix)?.1);
            let Some(tree) = from_root(&["crate", "::"]).or_else(|| from_root(&upwards)) else { continue };
            let used = branches(tree).into_iter().filter_map(|branch| homes.get(branch.first()?.as_str()));
            imports
                .extend(used.filter(|&&used| used != path[0]).map(|&used| ((path[0].as_str(), used), file.as_path())));
        }
    }
    imports
}

/// The top-level module behind each name in the root: itself, or the one from which the root imports it.
fn homes(modules: &[Module]) -> BTreeMap<&str, &str> {
    let tops = modules.iter().filter_map(|module| module.path.first()).map(String::as_str).collect::<BTreeSet<_>>();
    let mut homes = BTreeMap::new();
    for statement in modules[0].tokens.split(|token| token == ";") {
        let tree = statement.iter().skip_while(|&token| token != "use").skip(1).map(String::as_str);
        let tree = tree.skip_while(|token| ["crate", "self", "::"].contains(token)).chain([","]).collect::<Vec<_>>();
        if tops.contains(tree[0]) {
            homes.extend(tree.windows(2).filter(|pair| [",", "}"].contains(&pair[1])).map(|pair| (pair[0], tree[0])));
        }
    }
    homes.extend(tops.iter().map(|&top| (top, top)));
    homes.retain(|name, _| !["}", ",", "self"].contains(name));
    homes
}

/// The paths of the group in braces that begins `tree`, or else `tree` itself.
fn branches(tree: &[String]) -> Vec<&[String]> {
    let (mut branches, mut depth) = (Vec::new(), 0);
    for (at, token) in tree.iter().enumerate() {
        depth += i32::from(token == "{") - i32::from(token == "}");
        match (depth, token.as_str()) {
            (1, "{" | ",") => branches.push(&tree[at + 1..]),
            (..=0, _) => break,
            _ => {}
        }
    }
    if branches.is_empty() { vec![tree] } else { branches }
}

#[test]
fn a_circle_is_found_by_any_kind_of_path_outside_tests() {
    let found = |inner: &str| {
        faults(&super::source::sample(&[
            ("lib.rs", "mod a; mod b; mod c; mod d; pub use a::{First, x::Y as Renamed,};"),
            ("a.rs", "use crate::{b::B, d};"),
            ("b.rs", "use crate::c::C;"),
            ("c/mod.rs", "mod inner;"),
            ("c/inner.rs", inner),
            ("d.rs", ""),
        ]))
    };
    let circle =
        "imports go round in a circle:\n    a uses b in a.rs\n    b uses c in b.rs\n    c uses a in c/inner.rs";
    for inner in
        ["use crate::a::A;", "use crate::{d::{D, E}, First};", "fn f(_: crate::Renamed) {}", "use super::super::a;"]
    {
        assert_eq!(found(inner), [circle], "{inner}");
    }
    for inner in ["use crate::{c::C, d::{a, b},};", "use super::a;", "#[cfg(test)] mod tests { use crate::a; }"] {
        assert_eq!(found(inner), [""; 0], "{inner}");
    }
}
