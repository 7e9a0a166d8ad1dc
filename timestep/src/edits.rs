//! What a program can change between steps.

use crate::bodies::{LARGEST, Twist};
use crate::{Bodies, Body, SetupError, Stepper, Wall, setup};

impl Stepper {
    /// Removes the bodies that `leaves` picks and adds `arrivals`, with one search for neighbours. Collective.
    ///
    /// Any rank may add any body. Overlaps of new bodies are initial ones. Returns this rank's removed bodies, by id.
    pub fn exchange(
        &mut self,
        leaves: impl Fn(&Body) -> bool + Sync,
        arrivals: Bodies,
    ) -> Result<Vec<Body>, SetupError> {
        self.separating = true;
        setup::exchange(&mut self.state, leaves, arrivals)
    }

    /// Adds bodies, as [`exchange`](Self::exchange) does.
    pub fn insert(&mut self, arrivals: Bodies) -> Result<(), SetupError> {
        self.exchange(|_| false, arrivals).map(drop)
    }

    /// Removes bodies, as [`exchange`](Self::exchange) does.
    pub fn remove(&mut self, leaves: impl Fn(&Body) -> bool + Sync) -> Result<Vec<Body>, SetupError> {
        self.exchange(leaves, Bodies::new())
    }

    /// Sets the force besides gravity, and the torque, on the body at `index` in [`bodies`](Self::bodies).
    ///
    /// # Panics
    /// If there is no such body.
    pub fn set_load(&mut self, index: usize, force: [f64; 3], torque: [f64; 3]) -> Result<(), SetupError> {
        self.require_finite(index, "force and torque", [force, torque])?;
        self.state.bodies.set_load(index, [force, torque]);
        Ok(())
    }

    /// Sets the velocity and the spin of the free body at `index` in [`bodies`](Self::bodies).
    ///
    /// # Panics
    /// If there is no such body.
    pub fn set_velocity(&mut self, index: usize, velocity: [f64; 3], spin: [f64; 3]) -> Result<(), SetupError> {
        self.require_finite(index, "velocity and spin", [velocity, spin])?;
        let bodies: &mut Bodies = &mut self.state.bodies;
        if bodies.matter[index].inverse_mass == 0.0 {
            return Err(SetupError::Body { id: bodies.id(index), reason: "it is fixed".to_owned() });
        }
        bodies.twists[index] = Twist { velocity, spin };
        Ok(())
    }

    /// Changes the wall at `index` in the world's walls. Collective: every rank must make the same change.
    ///
    /// If the wall is put in a new place or switched on, its overlaps with bodies are initial ones. A change that is
    /// refused leaves the wall as it was.
    ///
    /// # Panics
    /// If there is no such wall.
    pub fn update_wall(&mut self, index: usize, change: impl FnOnce(&mut Wall)) -> Result<(), SetupError> {
        let mut wall: Wall = self.state.world.walls[index].clone();
        change(&mut wall);
        self.separating |= setup::replace_wall(&mut self.state, index, wall)?;
        Ok(())
    }

    fn require_finite(&self, index: usize, names: &str, vectors: [[f64; 3]; 2]) -> Result<(), SetupError> {
        let id: u64 = self.state.bodies.id(index);
        if vectors.as_flattened().iter().all(|part| part.abs() < LARGEST) {
            return Ok(());
        }
        Err(SetupError::Body {
            id,
            reason: format!("its {names} are {vectors:?}; each number must be finite and below {LARGEST:e}"),
        })
    }
}
