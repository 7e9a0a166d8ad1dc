//! Carries impulses from one assembly to the next.

use std::collections::BTreeMap;

use nalgebra::Vector3;

use crate::{Assembly, Contact, ContactId};

/// Contact forces by name. They are kept in the world frame, so they outlast a change of tangents or of the step.
#[derive(Clone, Debug, Default)]
pub struct WarmStarts {
    forces: BTreeMap<ContactId, Vector3<f64>>,
}

impl WarmStarts {
    /// Remembers a solved assembly.
    ///
    /// # Panics
    /// If `impulses` does not hold three numbers for each contact.
    pub fn new(assembly: &Assembly, impulses: &[f64]) -> Self {
        assert_eq!(impulses.len(), 3 * assembly.contacts.len(), "each contact needs three impulses");
        let force = |(contact, impulse): (&Contact, &[f64])| {
            (contact.id, contact.frame() * Vector3::from_column_slice(impulse) / assembly.step)
        };
        Self { forces: assembly.contacts.iter().zip(impulses.chunks_exact(3)).map(force).collect() }
    }

    /// The impulses to start `assembly` from. A new contact starts from zero.
    pub fn impulses(&self, assembly: &Assembly) -> Vec<f64> {
        let impulse = |contact: &Contact| -> [f64; 3] {
            self.forces
                .get(&contact.id)
                .map_or([0.0; 3], |force| (contact.frame().tr_mul(force) * assembly.step).into())
        };
        assembly.contacts.iter().flat_map(impulse).collect()
    }
}
