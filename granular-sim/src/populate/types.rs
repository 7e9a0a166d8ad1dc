//! What a file's types mean to its scene.

use std::collections::BTreeSet;

use granular_io::particles::Particle;

use crate::scene::FileSource;
use crate::wording::excerpt;

pub(super) struct Types<'a> {
    source: &'a FileSource,
    /// Those that the scene names, and that no row has had yet.
    unmet: BTreeSet<&'a str>,
}

impl<'a> Types<'a> {
    pub fn new(source: &'a FileSource) -> Self {
        Self { source, unmet: source.types.keys().chain(&source.fixed_types).map(String::as_str).collect() }
    }

    /// The material that the scene gives to the type of `particle`, by number or by label, and whether it fixes it.
    pub fn look_up(&mut self, particle: &Particle<'_>) -> Result<(Option<usize>, bool), String> {
        let FileSource { types, fixed_types, .. } = self.source;
        if types.is_empty() && fixed_types.is_empty() {
            return Ok((None, false));
        }
        let kind = particle.kind.ok_or("there is no type, which the scene's `types` and `fixed_types` go by")?;
        let names = [kind, particle.label.unwrap_or(kind)];
        for name in names {
            self.unmet.remove(name);
        }
        match names.map(|name| types.get(name).copied()) {
            [Some(one), Some(other)] if one != other => {
                let [kind, label] = names.map(excerpt);
                Err(format!("the type {kind} is labelled {label}, but the scene's `types` gives them two materials"))
            }
            [one, other] => Ok((one.or(other), names.iter().any(|&name| fixed_types.contains(name)))),
        }
    }

    /// Each is the end of a sentence about the file.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.unmet.iter().map(|kind| format!("has no body of the type {}", excerpt(kind)))
    }
}
