//! One rank's bodies, as a program adds and reads them.

mod body;
mod census;
mod columns;
mod faults;
mod forms;
mod moves;
mod snapshot;

use collide::paths::Solid;
use collide::{Ball, Domain};
use contact_graph::{Matter, Memories, envelope};
use contact_model::Twist;
use maths::vector::{Vector, sub};

pub use self::body::Body;
pub(crate) use self::census::Census;
use self::forms::Library;
pub(crate) use self::forms::{Form, Rotor};
pub use self::snapshot::{BodySnapshot, Envelope};

/// A collection of bodies. Their order means nothing: in a stepper, an index holds until the next step or change.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    // In a stepper, these go on with the ghosts.
    pub(crate) ids: Vec<u64>,
    /// About the centre of mass, and holding the whole body.
    pub(crate) balls: Vec<Ball>,
    pub(crate) matter: Vec<Matter>,
    /// These three are empty unless `shaped`. The others follow from the forms.
    pub(crate) forms: Vec<Form>,
    pub(crate) solids: Vec<Option<Solid>>,
    pub(crate) rotors: Vec<Option<Rotor>>,

    pub(crate) envelopes: Vec<Ball>,
    pub(crate) twists: Vec<Twist>,
    pub(crate) orientations: Vec<[f64; 4]>,
    /// The force and the torque, as far as the last body that has either.
    pub(crate) loads: Vec<[Vector; 2]>,
    /// Their own, as far as the last body that has one.
    pub(crate) densities: Vec<f64>,
    /// The contacts of snapshots, by body index, until a stepper takes them.
    pub(crate) memories: Memories,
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
        let index = self.len();
        self.drop_ghosts();
        let form = self.library.form(&body.shape);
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
            shaped: u16::from(!form.is_sphere()),
            part: 0,
        });
        self.envelopes.push(envelope.map_or(envelope::NONE, |ball| Ball { centre: ball.centre, radius: ball.radius }));
        self.twists.push(Twist { velocity: body.velocity, spin: body.spin });
        self.orientations.push(body.orientation);
        if [body.force, body.torque] != [[0.0; 3]; 2] {
            self.set_load(index, [body.force, body.torque]);
        }
        if let Some(density) = body.density {
            self.set_density(index, density);
        }
        contacts.into_iter().for_each(|contact| self.memories.push(index as u32, contact));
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
    #[inline]
    pub fn id(&self, index: usize) -> u64 {
        self.ids[..self.len()][index]
    }

    /// The body at `index`.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    #[inline(always)]
    pub fn get(&self, index: usize) -> Body {
        let (position, velocity) = self.flight(index);
        Body { position, velocity, ..self.unwrapped(index) }
    }

    /// The position that [`get`](Self::get) gives, and far quicker.
    #[inline]
    pub fn position(&self, index: usize) -> [f64; 3] {
        self.domain.wrap(self.balls[..self.len()][index].centre).0
    }

    /// The position and the velocity that [`get`](Self::get) gives, and far quicker.
    #[inline]
    pub fn flight(&self, index: usize) -> ([f64; 3], [f64; 3]) {
        let (velocity, (position, image)) = (self.twists[index].velocity, self.domain.wrap(self.balls[index].centre));
        let is_fixed = self.matter[index].inverse_mass == 0.0;
        (position, if image == [0; 3] || is_fixed { velocity } else { sub(velocity, self.domain.velocity(image)) })
    }

    /// The index of the body with this id, by a search through all.
    pub fn find(&self, id: u64) -> Option<usize> {
        self.ids[..self.len()].iter().position(|&known| known == id)
    }

    #[inline(always)]
    pub(crate) fn unwrapped(&self, index: usize) -> Body {
        Body {
            id: self.id(index),
            shape: self.shape(index),
            material: self.matter[index].material as usize,
            density: self.density(index),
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
