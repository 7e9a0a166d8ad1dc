//! What the columns hold, and how a step reads one body from them.

use collide::Shape;
use collide::paths::Solid;
use contact_graph::Side;
use contact_model::Surface;
use maths::vector::{Vector, lesser};
use rayon::prelude::*;

use super::Bodies;
use super::forms::{Form, Rotor};
use crate::world::World;

/// The density of a body that takes its material's.
pub(super) const NO_DENSITY: f64 = f64::NEG_INFINITY;

impl Bodies {
    #[inline(always)]
    pub(crate) fn material(&self, body: usize) -> usize {
        self.matter[body].material as usize
    }

    #[inline(always)]
    pub(crate) fn surface<'a>(&self, world: &'a World, (own, side): (usize, Side)) -> &'a Surface {
        let other = match side {
            Side::Body(other) => self.material(other),
            Side::Wall(wall) => world.walls[wall].material,
        };
        world.materials.surface(self.material(own), other)
    }

    /// The force besides gravity, and the torque.
    #[inline(always)]
    pub(crate) fn load(&self, body: usize) -> [Vector; 2] {
        self.loads.get(body).copied().unwrap_or_default()
    }

    pub(crate) fn set_load(&mut self, body: usize, load: [Vector; 2]) {
        self.loads.resize(self.loads.len().max(body + 1), [[0.0; 3]; 2]);
        self.loads[body] = load;
    }

    /// The body's own, if it has one.
    pub(crate) fn density(&self, body: usize) -> Option<f64> {
        self.densities.get(body).copied().filter(|&density| density != NO_DENSITY)
    }

    pub(crate) fn set_density(&mut self, body: usize, density: f64) {
        self.densities.resize(self.densities.len().max(body + 1), NO_DENSITY);
        self.densities[body] = density;
    }

    /// The radius of the sphere of equal volume.
    #[inline(always)]
    pub(crate) fn radius(&self, body: usize) -> f64 {
        self.forms.get(body).filter(|form| !form.is_sphere()).map_or(self.balls[body].radius, |form| form.radius)
    }

    /// The depth of a dent that reaches its centre, or that of one of its spheres.
    pub(crate) fn thickness(&self, body: usize) -> f64 {
        self.solids.get(body).and_then(Option::as_ref).map_or(self.balls[body].radius, Solid::depth)
    }

    /// The radius that the overlap of two sides is measured in.
    #[inline(always)]
    pub(crate) fn least_radius(&self, (own, side): (usize, Side)) -> f64 {
        match side {
            Side::Body(other) => lesser(self.radius(own), self.radius(other)),
            Side::Wall(_) => self.radius(own),
        }
    }

    #[inline(always)]
    pub(crate) fn rotor(&self, body: usize) -> Option<&Rotor> {
        self.rotors.get(body)?.as_ref()
    }

    #[inline]
    pub(crate) fn shape(&self, body: usize) -> Shape {
        self.forms.get(body).and_then(|form| self.library.shape(form)).unwrap_or(Shape::sphere(self.balls[body].radius))
    }

    pub(crate) fn allow_shapes(&mut self) {
        if !std::mem::replace(&mut self.shaped, true) {
            self.forms.resize(self.ids.len(), Form::default());
        }
    }

    /// Brings the solids and the rotors up to date with the forms.
    pub(crate) fn make_solids(&mut self) {
        let both = |form: &Form| {
            self.library
                .shape(form)
                .and_then(|shape| Some((Rotor::new(&shape)?, Solid::new(shape, form.radius))))
                .unzip()
        };
        self.forms.par_iter().with_min_len(256).map(both).unzip_into_vecs(&mut self.rotors, &mut self.solids);
    }
}
