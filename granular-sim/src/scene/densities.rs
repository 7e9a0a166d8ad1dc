//! Where a body's density comes from: its material, or else its file.

use timestep::Body;

use super::{Scene, Source, Stock};
use crate::error::Result;

/// Stands for the density of a material that gives none. A stepper would refuse a body this light.
pub(super) const FROM_FILE: f64 = f64::MIN_POSITIVE;

impl Scene {
    /// That of a material, if the scene gives it.
    pub(crate) fn density(&self, material: usize) -> Option<f64> {
        self.materials.get(material).map(|material| material.density).filter(|&density| density != FROM_FILE)
    }

    pub(crate) fn density_of(&self, body: &Body) -> f64 {
        body.density.or_else(|| self.density(body.material)).unwrap_or(FROM_FILE)
    }

    /// Whether bodies may have densities of their own, which the outputs must then hold.
    pub(crate) fn takes_densities_from_files(&self) -> bool {
        self.bodies.iter().any(|entry| matches!(entry.source, Source::File(_)))
            && (0..self.material_names.0.len()).any(|material| self.density(material).is_none())
    }

    /// Refuses an entry whose bodies have neither a file nor a material to weigh them.
    pub(super) fn require_densities(&self) -> Result<()> {
        for entry in self.bodies.iter() {
            if let Source::One { material, .. }
            | Source::Masonry(_, material)
            | Source::Placed(Stock { material, .. }, _) = entry.source
                && self.density(material).is_none()
            {
                let name = &self.material_names.0[material];
                return Err(entry.place.refuse(format!(
                    "places bodies of the material \"{name}\", which has no `density`; only a `file` can give its own"
                )));
            }
        }
        Ok(())
    }
}
