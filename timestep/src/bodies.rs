//! One rank's bodies, in columns.

use bytemuck::{Pod, Zeroable};
use collide::{Ball, Shape};
use contact_model::Materials;
use partition::{Group, Migration};
use rayon::prelude::*;

use crate::vector::Vector;
use crate::{Body, BodySnapshot, ContactMemory};

/// The envelope of a body that has not been in a search yet.
pub(crate) const NO_ENVELOPE: Ball = Ball { centre: [0.0; 3], radius: -1.0 };

/// Numbers up to this size can be squared and summed without overflow.
pub(crate) const LARGEST: f64 = 1e100;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Twist {
    pub(crate) velocity: Vector,
    pub(crate) spin: Vector,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Matter {
    /// 0 for a fixed body.
    pub(crate) inverse_mass: f64,
    pub(crate) material: u64,
}

/// A collection of bodies. Their order means nothing, and a stepper changes it.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    // In a stepper, these three go on with the ghosts.
    pub(crate) ids: Vec<u64>,
    pub(crate) balls: Vec<Ball>,
    pub(crate) matter: Vec<Matter>,

    pub(crate) envelopes: Vec<Ball>,
    pub(crate) twists: Vec<Twist>,
    pub(crate) orientations: Vec<[f64; 4]>,
    pub(crate) forces: Vec<Vector>,
    /// The contacts of snapshots, by body index, until a stepper takes them.
    pub(crate) memories: Vec<(u32, ContactMemory)>,
}

impl Bodies {
    /// No bodies.
    pub fn new() -> Self {
        Self::default()
    }

    /// No bodies, and room for `count`.
    pub fn with_capacity(count: usize) -> Self {
        Self {
            ids: Vec::with_capacity(count),
            balls: Vec::with_capacity(count),
            matter: Vec::with_capacity(count),
            envelopes: Vec::with_capacity(count),
            twists: Vec::with_capacity(count),
            orientations: Vec::with_capacity(count),
            forces: Vec::with_capacity(count),
            memories: Vec::new(),
        }
    }

    /// Adds a body. It may overlap others: the stepper moves them apart without giving them speed.
    pub fn push(&mut self, body: Body) {
        self.push_snapshot(BodySnapshot::new(body));
    }

    /// Adds a body with what a stepper remembered of it.
    pub fn push_snapshot(&mut self, BodySnapshot { body, envelope, contacts }: BodySnapshot) {
        let index: usize = self.len();
        self.drop_ghosts();
        self.ids.push(body.id);
        self.balls.push(Ball { centre: body.position, radius: body.shape.equivalent_radius() });
        // The mass needs the materials, which come with the stepper.
        self.matter.push(Matter { inverse_mass: f64::from(!body.fixed), material: body.material as u64 });
        self.envelopes.push(envelope.map_or(NO_ENVELOPE, |ball| Ball { centre: ball.centre, radius: ball.radius }));
        self.twists.push(Twist { velocity: body.velocity, spin: body.spin });
        self.orientations.push(body.orientation);
        self.forces.push(body.force);
        self.memories.extend(contacts.into_iter().map(|contact| (index as u32, contact)));
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.twists.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id of the body at `index`.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    pub fn id(&self, index: usize) -> u64 {
        self.ids[..self.len()][index]
    }

    /// The body at `index`.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    pub fn get(&self, index: usize) -> Body {
        Body {
            id: self.id(index),
            shape: Shape::sphere(self.balls[index].radius),
            material: self.matter[index].material as usize,
            position: self.balls[index].centre,
            orientation: self.orientations[index],
            velocity: self.twists[index].velocity,
            spin: self.twists[index].spin,
            force: self.forces[index],
            fixed: self.matter[index].inverse_mass == 0.0,
        }
    }

    /// All the bodies, by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Body> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn drop_ghosts(&mut self) {
        let count: usize = self.len();
        self.ids.truncate(count);
        self.balls.truncate(count);
        self.matter.truncate(count);
    }

    /// Moves the bodies to their new places, a column at a time to spare memory.
    pub(crate) fn migrate(&mut self, group: &Group, migration: &Migration) {
        self.drop_ghosts();
        self.ids = migration.apply(group, &self.ids);
        self.balls = migration.apply(group, &self.balls);
        self.matter = migration.apply(group, &self.matter);
        self.envelopes = migration.apply(group, &self.envelopes);
        self.twists = migration.apply(group, &self.twists);
        self.orientations = migration.apply(group, &self.orientations);
        self.forces = migration.apply(group, &self.forces);
    }

    /// The least id of a body that cannot be simulated, and why.
    pub(crate) fn first_fault(&self, materials: &Materials) -> Option<(u64, String)> {
        let fault = |index: usize| Some((self.ids[index], self.fault(index, materials)?));
        (0..self.len()).into_par_iter().filter_map(fault).min()
    }

    fn fault(&self, index: usize, materials: &Materials) -> Option<String> {
        let body: Body = self.get(index);
        let envelope: &Ball = &self.envelopes[index];
        let fields: [(&str, &[f64]); 7] = [
            ("position", &body.position),
            ("orientation", &body.orientation),
            ("velocity", &body.velocity),
            ("spin", &body.spin),
            ("force", &body.force),
            ("envelope", &envelope.centre),
            ("envelope", &[envelope.radius]),
        ];
        if let Some((name, values)) = fields.iter().find(|(_, values)| !values.iter().all(|x| x.abs() < LARGEST)) {
            return Some(format!("its {name} is {values:?}; each number must be finite and below {LARGEST:e}"));
        }
        let Some(material) = materials.get(body.material) else {
            return Some(format!("there is no material {}", body.material));
        };
        let (radius, mass): (f64, f64) = (self.balls[index].radius, material.density * body.shape.volume());
        if ![radius, mass].iter().all(|size| (1.0 / LARGEST..LARGEST).contains(size)) {
            return Some(format!(
                "its radius is {radius:e} and its mass {mass:e}; both must lie between 1e-100 and 1e100"
            ));
        }
        if body.orientation.iter().all(|part| part.abs() < 1.0 / LARGEST) {
            return Some("its orientation is zero; it must be a quaternion".to_owned());
        }
        let moves: bool = body.velocity != [0.0; 3] || body.spin != [0.0; 3];
        (body.fixed && moves).then(|| "it is fixed, so its velocity and spin must be zero".to_owned())
    }

    /// Gives faultless bodies their masses and unit orientations.
    pub(crate) fn weigh(&mut self, materials: &Materials) {
        (&mut self.matter, &self.balls, &mut self.orientations).into_par_iter().for_each(
            |(matter, ball, orientation)| {
                if matter.inverse_mass > 0.0 {
                    let density: f64 =
                        materials.get(matter.material as usize).map_or(f64::NAN, |material| material.density);
                    matter.inverse_mass = 1.0 / (density * Shape::sphere(ball.radius).volume());
                }
                // One that a stepper wrote must keep its bits.
                let length: f64 = orientation.iter().map(|part| part * part).sum::<f64>().sqrt();
                if (length - 1.0).abs() > 1e-12 {
                    *orientation = orientation.map(|part| part / length);
                }
            },
        );
    }
}

impl FromIterator<Body> for Bodies {
    fn from_iter<I: IntoIterator<Item = Body>>(bodies: I) -> Self {
        let mut all = Self::new();
        bodies.into_iter().for_each(|body| all.push(body));
        all
    }
}

impl FromIterator<BodySnapshot> for Bodies {
    fn from_iter<I: IntoIterator<Item = BodySnapshot>>(snapshots: I) -> Self {
        let mut all = Self::new();
        snapshots.into_iter().for_each(|snapshot| all.push_snapshot(snapshot));
        all
    }
}
