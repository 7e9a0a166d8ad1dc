//! Settles the density of a file's body: its material's if that has one, and else the file's.

use std::collections::BTreeMap;

use granular_io::particles::Particle;

use crate::scene::{FileSource, Scene};
use crate::wording::short;

/// How far a file's density may be from its material's without a word.
const MATERIAL_MISMATCH: f64 = 0.01;
/// How far a mass may be from the density beside it, given that the radius was rounded too.
const MASS_MISMATCH: f64 = 0.06;

pub(super) struct Densities<'a> {
    scene: &'a Scene,
    is_scaled: bool,
    /// Whether any body has taken the file's.
    is_used: bool,
    /// For each material, its density and the first in the file that differs from it, with the line.
    overruled: BTreeMap<usize, ([f64; 2], u64)>,
}

impl<'a> Densities<'a> {
    pub fn new(scene: &'a Scene, source: &FileSource) -> Self {
        let is_scaled = source.options.scale.is_some_and(|scale| scale != 1.0);
        Self { scene, is_scaled, is_used: false, overruled: BTreeMap::new() }
    }

    /// The body's own density, if its material has none.
    pub fn own(&mut self, particle: &Particle<'_>, volume: f64, material: usize) -> Result<Option<f64>, String> {
        let by_mass = particle.mass.clone().map(|mass| mass.map(|mass| mass / volume));
        let given = particle.density.clone().or_else(|| by_mass.clone());
        if let Some(density) = self.scene.density(material) {
            // A scaled file's densities may be in its own units.
            let given = given.and_then(Result::ok).filter(|_| !self.is_scaled);
            if let Some(given) = given.filter(|given| (given - density).abs() > MATERIAL_MISMATCH * density) {
                self.overruled.entry(material).or_insert(([density, given], particle.line));
            }
            return Ok(None);
        }
        let name = &self.scene.material_names.0[material];
        let lacking = || format!("there is no density or mass, and the material \"{name}\" has no `density`");
        let density = given.ok_or_else(lacking)??;
        if let Some(Ok(by_mass)) = by_mass
            && (by_mass - density).abs() > MASS_MISMATCH * density
        {
            let [density, by_mass] = [density, by_mass].map(short);
            let cause = format!("the density is {density}, but the mass makes it {by_mass}");
            return Err(format!("{cause}; pick one with `columns` in the scene"));
        }
        self.is_used = true;
        Ok(Some(density))
    }

    /// Each is the end of a sentence about the file, whose units may have been `converted`.
    pub fn warnings(&self, converted: bool) -> impl Iterator<Item = String> {
        let overruled = self.overruled.iter().map(|(&material, &(densities, line))| {
            let (name, [own, given]) = (&self.scene.material_names.0[material], densities.map(short));
            format!("gives a density of {given} on line {line}, but the {own} of the material \"{name}\" is used")
        });
        let unscaled = "is scaled, but its densities or masses are used as they are written";
        overruled.chain((self.is_used && self.is_scaled && !converted).then(|| unscaled.to_owned()))
    }
}
