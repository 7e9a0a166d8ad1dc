//! What a file's types and densities mean to its scene, and what is worth a warning there.

use std::collections::{BTreeMap, BTreeSet};

use crate::input::Particle;
use crate::scene::{FileSource, Place, Scene};
use crate::wording::{excerpt, short};

/// How far a file's density may be from its material's without a word.
const DENSITY_MISMATCH: f64 = 0.01;

pub(super) struct Types<'a> {
    scene: &'a Scene,
    source: &'a FileSource,
    /// Those that the scene names, and that no row has had yet.
    unmet: BTreeSet<&'a str>,
    /// For each material, the first density that differs from its own, with the line.
    densities: BTreeMap<usize, (f64, u64)>,
}

impl<'a> Types<'a> {
    pub fn new(scene: &'a Scene, source: &'a FileSource) -> Self {
        let unmet: BTreeSet<&str> = source.types.keys().chain(&source.fixed_types).map(String::as_str).collect();
        Self { scene, source, unmet, densities: BTreeMap::new() }
    }

    /// The material that the scene gives to a body of this type, and whether it fixes the body.
    pub fn look_up(&mut self, kind: Option<&str>) -> Result<(Option<usize>, bool), String> {
        let FileSource { types, fixed_types, .. } = self.source;
        if types.is_empty() && fixed_types.is_empty() {
            return Ok((None, false));
        }
        let kind: &str = kind.ok_or("there is no type, which the scene's `types` and `fixed_types` go by")?;
        self.unmet.remove(kind);
        Ok((types.get(kind).copied(), fixed_types.contains(kind)))
    }

    pub fn compare_density(&mut self, particle: &Particle<'_>, material: usize) {
        let own: f64 = self.scene.density(material);
        // A scaled file's densities are in its own units.
        let given: Option<f64> = particle.density.filter(|_| self.source.options.scale.is_none());
        if let Some(density) = given.filter(|density| (density - own).abs() > DENSITY_MISMATCH * own) {
            self.densities.entry(material).or_insert((density, particle.line));
        }
    }

    pub fn warnings(&self, place: &Place) -> impl Iterator<Item = String> {
        let unmet = self.unmet.iter().map(|kind| format!("has no body of the type {}", excerpt(kind)));
        let densities = self.densities.iter().map(|(&material, &(density, line))| {
            let (name, own): (&str, f64) = (&self.scene.material_names.0[material], self.scene.density(material));
            let [density, own]: [String; 2] = [density, own].map(short);
            format!("gives a density of {density} on line {line}, but the {own} of the material \"{name}\" is used")
        });
        unmet.chain(densities).map(|predicate| place.describe(predicate))
    }
}
