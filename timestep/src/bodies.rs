//! One rank's bodies, in columns.

use bytemuck::{Pod, Zeroable};
use collide::{Ball, Domain, Shape};
use partition::{Group, Migration};
use rayon::prelude::*;

use crate::forms::{Form, Library, Solid};
use crate::neighbours::Side;
use crate::vector::{Vector, lesser};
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
    pub(crate) material: u32,
    /// 1 for a body that is not a sphere.
    pub(crate) shaped: u32,
}

/// A collection of bodies. Their order means nothing, and a stepper changes it.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    // In a stepper, these go on with the ghosts.
    pub(crate) ids: Vec<u64>,
    /// About the centre of mass, and holding the whole body.
    pub(crate) balls: Vec<Ball>,
    pub(crate) matter: Vec<Matter>,
    /// These two are empty unless `shaped`. The solids follow from the forms.
    pub(crate) forms: Vec<Form>,
    pub(crate) solids: Vec<Option<Solid>>,

    pub(crate) envelopes: Vec<Ball>,
    pub(crate) twists: Vec<Twist>,
    pub(crate) orientations: Vec<[f64; 4]>,
    /// The force and the torque, as far as the last body that has either.
    pub(crate) loads: Vec<[Vector; 2]>,
    /// The contacts of snapshots, by body index, until a stepper takes them.
    pub(crate) memories: Vec<(u32, ContactMemory)>,
    /// The cell that positions are reported in. A body may lie outside it until its neighbours are next searched for.
    pub(crate) domain: Domain,
    /// Whether any body has been other than a sphere: in a stepper, on any rank.
    pub(crate) shaped: bool,
    pub(crate) library: Library,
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

            ..Self::default()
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
        let form: Form = self.library.form(&body.shape);
        if self.shaped || !form.is_sphere() {
            self.allow_shapes();
            self.forms.push(form);
        }
        self.ids.push(body.id);
        self.balls.push(Ball { centre: body.position, radius: body.shape.bounding_radius() });
        // The mass needs the materials, which come with the stepper.
        self.matter.push(Matter {
            inverse_mass: f64::from(!body.fixed),
            material: body.material.try_into().unwrap_or(u32::MAX),
            shaped: u32::from(!form.is_sphere()),
        });
        self.envelopes.push(envelope.map_or(NO_ENVELOPE, |ball| Ball { centre: ball.centre, radius: ball.radius }));
        self.twists.push(Twist { velocity: body.velocity, spin: body.spin });
        self.orientations.push(body.orientation);
        if [body.force, body.torque] != [[0.0; 3]; 2] {
            self.set_load(index, [body.force, body.torque]);
        }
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
        Body { position: self.domain.wrap(self.balls[index].centre).0, ..self.unwrapped(index) }
    }

    /// The index of the body with this id, by a search through all.
    pub fn find(&self, id: u64) -> Option<usize> {
        self.ids[..self.len()].iter().position(|&known| known == id)
    }

    pub(crate) fn unwrapped(&self, index: usize) -> Body {
        Body {
            id: self.id(index),
            shape: self.shape(index),
            material: self.matter[index].material as usize,
            position: self.balls[index].centre,
            orientation: self.orientations[index],
            velocity: self.twists[index].velocity,
            spin: self.twists[index].spin,
            force: self.load(index)[0],
            torque: self.load(index)[1],
            fixed: self.matter[index].inverse_mass == 0.0,
        }
    }

    /// All the bodies, by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Body> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline(always)]
    pub(crate) fn material(&self, body: usize) -> usize {
        self.matter[body].material as usize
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

    /// The radius of the sphere of equal volume.
    #[inline(always)]
    pub(crate) fn radius(&self, body: usize) -> f64 {
        self.forms.get(body).filter(|form| !form.is_sphere()).map_or(self.balls[body].radius, |form| form.radius)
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
    pub(crate) fn solid(&self, body: usize) -> Option<&Solid> {
        self.solids.get(body)?.as_ref()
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

    /// Brings the solids up to date with the forms.
    pub(crate) fn make_solids(&mut self) {
        let solid = |form: &Form| Solid::new(self.library.shape(form)?, form.radius);
        self.forms.par_iter().with_min_len(256).map(solid).collect_into_vec(&mut self.solids);
    }

    /// Drops the bodies that are `leaving`, and appends the `arrivals`.
    pub(crate) fn exchange(&mut self, leaving: &[bool], arrivals: Self) {
        fn splice<T>(column: &mut Vec<T>, leaving: &[bool], more: Vec<T>) {
            let mut leaving = leaving.iter();
            column.retain(|_| leaving.next() == Some(&false));
            column.extend(more);
        }
        let staying: u32 = leaving.iter().filter(|&&leaves| !leaves).count() as u32;
        splice(&mut self.ids, leaving, arrivals.ids);
        splice(&mut self.balls, leaving, arrivals.balls);
        splice(&mut self.matter, leaving, arrivals.matter);
        splice(&mut self.forms, leaving, arrivals.forms);
        splice(&mut self.envelopes, leaving, arrivals.envelopes);
        splice(&mut self.twists, leaving, arrivals.twists);
        splice(&mut self.orientations, leaving, arrivals.orientations);
        splice(&mut self.loads, leaving, Vec::new());
        (staying as usize..).zip(arrivals.loads).for_each(|(body, load)| self.set_load(body, load));
        self.memories = arrivals.memories.into_iter().map(|(body, memory)| (staying + body, memory)).collect();
    }

    pub(crate) fn drop_ghosts(&mut self) {
        let count: usize = self.len();
        self.ids.truncate(count);
        self.balls.truncate(count);
        self.matter.truncate(count);
        self.forms.truncate(count);
    }

    /// Moves the bodies to their new places, a column at a time to spare memory.
    pub(crate) fn migrate(&mut self, group: &Group, migration: &Migration) {
        self.drop_ghosts();
        if group.any(!self.loads.is_empty()) {
            self.loads.resize(self.len(), [[0.0; 3]; 2]);
            self.loads = migration.apply(group, &self.loads);
        }
        self.ids = migration.apply(group, &self.ids);
        self.balls = migration.apply(group, &self.balls);
        self.matter = migration.apply(group, &self.matter);
        if self.shaped {
            self.forms = migration.apply(group, &self.forms);
        }
        self.envelopes = migration.apply(group, &self.envelopes);
        self.twists = migration.apply(group, &self.twists);
        self.orientations = migration.apply(group, &self.orientations);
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
