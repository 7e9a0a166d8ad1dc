//! One step's problem for bodies of any shape, kept in factors.
//!
//! The velocities after the step are v̂ + M⁻¹ D γ, with v̂ = v + h M⁻¹ f. The impulses γ solve the cone complementarity
//! problem with A = Dᵀ M⁻¹ D and b = Dᵀ v̂ + (gap / h, 0, 0). A body has six rows, velocity and then angular velocity,
//! and a contact three: normal, tangent 1, tangent 2.

use ccp_solvers::{Cones, Operator};
use nalgebra::{Matrix6x3, Vector3, Vector6};

use crate::rigid_body::Mobility;
use crate::{Contact, RigidBody};

/// D, M⁻¹ and b. As an [`Operator`] it applies A without forming it.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub(crate) contacts: Vec<Contact>,
    pub(crate) blocks: Vec<[Matrix6x3<f64>; 2]>,
    pub(crate) mobilities: Vec<Mobility>,
    free: Vec<Vector6<f64>>,
    pub(crate) step: f64,
}

/// Why an assembly was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AssemblyError {
    /// The time step is not a positive number.
    #[error("the time step is {value}; it must be finite and above 0")]
    #[non_exhaustive]
    Step {
        /// The step given.
        value: f64,
    },
    /// A body or a contact breaks a rule.
    #[error("{kind} {index}: {rule}")]
    #[non_exhaustive]
    Item {
        /// `body` or `contact`.
        kind: &'static str,
        /// Its place in its list.
        index: usize,
        /// The rule.
        rule: &'static str,
    },
}

impl Assembly {
    /// The problem of a step of length `step`.
    pub fn new(bodies: &[RigidBody], contacts: &[Contact], step: f64) -> Result<Self, AssemblyError> {
        if !(step.is_normal() && step > 0.0) {
            return Err(AssemblyError::Step { value: step });
        }
        let body_faults = bodies.iter().map(RigidBody::fault).enumerate().map(|fault| ("body", fault));
        let contact_faults =
            contacts.iter().map(|contact| contact.fault(bodies.len())).enumerate().map(|fault| ("contact", fault));
        for (kind, (index, fault)) in body_faults.chain(contact_faults) {
            fault.map_or(Ok(()), |rule| Err(AssemblyError::Item { kind, index, rule }))?;
        }
        Ok(Self {
            contacts: contacts.to_vec(),
            blocks: contacts.iter().map(|contact| contact.blocks(bodies)).collect(),
            mobilities: bodies.iter().map(RigidBody::mobility).collect(),
            free: bodies.iter().map(|body| body.free_velocity(step)).collect(),
            step,
        })
    }

    /// The friction cones.
    pub fn cones(&self) -> Cones {
        Cones::friction(self.contacts.iter().map(|contact| contact.friction)).expect("the frictions were checked")
    }

    /// b, the contacts' velocities with no impulses.
    pub fn bias(&self) -> Vec<f64> {
        let mut bias = vec![0.0; self.size()];
        self.relative(&self.free, &mut bias);
        for (rows, contact) in bias.chunks_exact_mut(3).zip(&self.contacts) {
            rows[0] += contact.gap() / self.step;
        }
        bias
    }

    /// Each body's velocity and angular velocity after the step.
    ///
    /// # Panics
    /// If `impulses` does not hold three numbers for each contact.
    pub fn velocities(&self, impulses: &[f64]) -> Vec<[[f64; 3]; 2]> {
        let changes = self.changes(impulses);
        changes
            .iter()
            .zip(&self.free)
            .map(|(change, free)| bytemuck::cast::<[f64; 6], _>((free + change).into()))
            .collect()
    }

    /// M⁻¹ D γ.
    fn changes(&self, impulses: &[f64]) -> Vec<Vector6<f64>> {
        assert_eq!(impulses.len(), self.size(), "each contact needs three impulses");
        let mut sums = vec![Vector6::zeros(); self.free.len()];
        for ((contact, blocks), impulse) in self.contacts.iter().zip(&self.blocks).zip(impulses.chunks_exact(3)) {
            for (&body, block) in contact.bodies.iter().zip(blocks) {
                sums[body] += block * Vector3::from_column_slice(impulse);
            }
        }
        sums.iter().zip(&self.mobilities).map(|(sum, mobility)| mobility.times(sum)).collect()
    }

    /// Dᵀ v.
    fn relative(&self, velocities: &[Vector6<f64>], out: &mut [f64]) {
        for ((contact, [first, second]), rows) in self.contacts.iter().zip(&self.blocks).zip(out.chunks_exact_mut(3)) {
            let [a, b] = contact.bodies;
            rows.copy_from_slice((first.tr_mul(&velocities[a]) + second.tr_mul(&velocities[b])).as_slice());
        }
    }
}

impl Operator for Assembly {
    fn size(&self) -> usize {
        3 * self.contacts.len()
    }

    fn apply(&self, x: &[f64], y: &mut [f64]) {
        self.relative(&self.changes(x), y);
    }

    fn diagonal(&self) -> Vec<f64> {
        let entry = |contact: &Contact, blocks: &[Matrix6x3<f64>; 2], axis: usize| -> f64 {
            let columns =
                contact.bodies.iter().zip(blocks).map(|(&body, block)| (body, block.column(axis).into_owned()));
            columns.map(|(body, column)| column.dot(&self.mobilities[body].times(&column))).sum()
        };
        let contacts = self.contacts.iter().zip(&self.blocks);
        contacts.flat_map(|(contact, blocks)| [0, 1, 2].map(|axis| entry(contact, blocks, axis))).collect()
    }
}
