//! The atom styles of a data file, which decide what its columns hold.

use super::sections::Outline;

const SPHERE: &str = "id type diameter density x y z";
const ATOMIC: &str = "id type x y z";
/// The columns of each atom style. Three image flags may follow.
const STYLES: [(&[&str], &str); 7] = [
    (&["sphere", "granular"], SPHERE),
    (&["bpm/sphere"], "id molecule type diameter density x y z"),
    (&["ellipsoid"], "id type flag density x y z"),
    (&["atomic"], ATOMIC),
    (&["charge"], "id type charge x y z"),
    (&["bond", "angle", "molecular"], "id molecule type x y z"),
    (&["full"], "id molecule type charge x y z"),
];
const ASPHERICAL: [&str; 5] = ["ellipsoid", "superquadric", "line", "tri", "body"];

/// The columns of the style that the `hint` after `Atoms` names.
fn named(hint: &str) -> Option<&'static str> {
    let name = hint.split_whitespace().next()?;
    STYLES.iter().find(|(names, _)| names.contains(&name)).map(|&(_, columns)| columns)
}

pub(super) fn has_molecules(hint: &str) -> bool {
    named(hint).is_some_and(|columns| columns.contains("molecule"))
}

/// The line that shows the atoms not to be spheres. `Velocities` then holds their angular momentum in place of a spin.
pub(super) fn aspherical(outline: &Outline) -> Option<u64> {
    let is_named = outline.atoms.hint.split_whitespace().any(|word| ASPHERICAL.contains(&word));
    outline.header.aspherical.or(is_named.then_some(outline.atoms.title))
}

/// The names of the columns of `Atoms`, without the image flags.
pub(super) fn columns(outline: &Outline) -> Result<Vec<&'static str>, String> {
    let (width, hint) = (outline.atoms.width, &outline.atoms.hint);
    let is_plain = aspherical(outline).is_none() && !hint.starts_with("hybrid") && !hint.starts_with("peri");
    // Spheres carry their own masses, so a section of them marks another style of the same width.
    let columns = match (named(hint), width, outline.masses.is_empty()) {
        (Some(columns), ..) => columns,
        (None, 7 | 10, true) if is_plain => SPHERE,
        (None, 5, _) | (None, 8, false) if is_plain => ATOMIC,
        _ => {
            return Err(format!(
                "the atom style of these {width} columns is not clear; write `Atoms # sphere` if they are `{SPHERE}`, \
                 or give `columns` in the scene"
            ));
        }
    };
    let names: Vec<&str> = columns.split(' ').collect();
    if width != names.len() && width != names.len() + 3 {
        return Err(format!("its first row has {width} columns, not `{columns}` with or without three image flags"));
    }
    Ok(names)
}
