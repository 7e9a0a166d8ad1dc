//! Checks the bodies that a stepper is given, and completes them.

use maths::unit_quaternion;
use rayon::prelude::*;

use super::Bodies;
use super::forms::Rotor;
use crate::error::LARGEST;
use crate::world::World;

impl Bodies {
    /// The least id of a body that cannot be simulated, and why.
    pub(crate) fn first_fault(&self, world: &World) -> Option<(u64, String)> {
        let fault = |index: usize| Some((self.ids[index], self.fault(index, world)?));
        (0..self.len()).into_par_iter().filter_map(fault).min()
    }

    fn fault(&self, index: usize, world: &World) -> Option<String> {
        let body = self.unwrapped(index);
        let envelope = &self.envelopes[index];
        let fields: [(&str, &[f64]); 8] = [
            ("position", &body.position),
            ("orientation", &body.orientation),
            ("velocity", &body.velocity),
            ("spin", &body.spin),
            ("force", &body.force),
            ("torque", &body.torque),
            ("envelope", &envelope.centre),
            ("envelope", &[envelope.radius]),
        ];
        if let Some((name, values)) = fields.iter().find(|(_, values)| !values.iter().all(|x| x.abs() < LARGEST)) {
            return Some(format!("its {name} is {values:?}; each number must be finite and below {LARGEST:e}"));
        }
        let Some(material) = world.materials.get(body.material) else {
            return Some(format!("there is no material {}", body.material));
        };
        let density = body.density.unwrap_or(material.density);
        let (radius, mass) = (self.balls[index].radius, density * body.shape.volume());
        if ![radius, mass].iter().all(|size| (1.0 / LARGEST..LARGEST).contains(size)) {
            return Some(format!(
                "its radius is {radius:e} and its mass {mass:e}; both must lie between 1e-100 and 1e100"
            ));
        }
        let usable = |form| self.library.shape(form).and_then(|shape| Rotor::new(&shape)).is_some();
        if self.forms.get(index).is_some_and(|form| !(form.is_sphere() || usable(form))) {
            return Some("its shape is too thin, small or large to have an inertia".to_owned());
        }
        let width = 2.0 * self.balls[index].radius;
        if 2.0 * width > world.narrowest() {
            return Some(format!(
                "it is {width} wide, and the periodic cell {}; the cell must be twice as wide",
                world.narrowest()
            ));
        }
        if body.orientation.iter().all(|part| part.abs() < 1.0 / LARGEST) {
            return Some("its orientation is zero; it must be a quaternion".to_owned());
        }
        let moves = body.velocity != [0.0; 3] || body.spin != [0.0; 3];
        (body.fixed && moves).then(|| "it is fixed, so its velocity and spin must be zero".to_owned())
    }

    /// Gives faultless bodies their masses and unit orientations.
    pub(crate) fn weigh(&mut self, world: &World) {
        self.domain = world.domain;
        let inverse_mass = |index: usize| -> f64 {
            let density = world.materials.get(self.material(index)).map_or(f64::NAN, |material| material.density);
            let density = self.density(index).unwrap_or(density);
            if self.matter[index].inverse_mass > 0.0 { 1.0 / (density * self.shape(index).volume()) } else { 0.0 }
        };
        let inverse_masses: Vec<f64> = (0..self.len()).into_par_iter().map(inverse_mass).collect();
        (&mut self.matter, inverse_masses, &mut self.orientations).into_par_iter().for_each(
            |(matter, inverse_mass, orientation)| {
                (matter.inverse_mass, *orientation) = (inverse_mass, unit_quaternion(*orientation));
            },
        );
    }
}
