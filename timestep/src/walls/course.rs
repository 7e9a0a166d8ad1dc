//! A wall's motion over one step, as far as it has been solved.
//!
//! To the solver a [`Press`](super::Press) is a light body on a slide, pushed on by its force. What that inertia takes
//! of the force vanishes once the wall starts the step at the speed that it ends with, so the step is solved again
//! from that speed.

use collide::{Domain, Pose, Shell};
use contact_model::{Matrix, Mobility, Rotation, Tumbler, Turning, rotate};

use super::{Drive, FreeWall, Repeat, Wall, WallLoad};
use crate::World;
use crate::bodies::Twist;
use crate::impacts::Struck;
use maths::vector::{Vector, add, cross, dot, scale, squared, sub};

/// A press's default travel in a step, in least radii.
const PRESS_TRAVEL: f64 = 0.5;
/// The share of its force by which a press may be off.
const PRESS_ERROR: f64 = 0.002;

/// A wall yields at a contact if its mobility there is at least this share of its inverse mass.
pub(super) const RIGID: f64 = 1e-4;

/// Where a wall is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub(crate) pivot: Vector,
    anchor: Vector,
    pub(crate) orientation: [f64; 4],
    pub(crate) rotation: Rotation,
    /// Whether it is the world's frame, in which points keep their bits.
    unmoved: bool,
}

impl Frame {
    fn new(anchor: Vector, pivot: Vector, orientation: [f64; 4]) -> Self {
        let unmoved: bool = pivot == anchor && orientation == [1.0, 0.0, 0.0, 0.0];
        Self { pivot, anchor, orientation, rotation: Rotation::new(orientation), unmoved }
    }

    pub(crate) fn of(wall: &Wall) -> Self {
        Self::new(wall.anchor, wall.pivot, wall.orientation)
    }

    /// The pose of the wall's own frame, moved by `shift`.
    pub(crate) fn pose(&self, shift: Vector) -> Pose {
        Pose { position: add(self.to_world([0.0; 3]), shift), orientation: self.orientation }
    }

    /// The same wall with its pivot at this pose.
    #[inline]
    pub(crate) fn moved_to(&self, pose: &Pose) -> Self {
        Self::new(self.anchor, pose.position, pose.orientation)
    }

    #[inline]
    pub(crate) fn local_pose(&self, pose: &Pose) -> Pose {
        let ([w, x, y, z], [own_w, own @ ..]) = (self.orientation, pose.orientation);
        let axis: Vector = [-x, -y, -z];
        let [a, b, c]: Vector = add(add(scale(own, w), scale(axis, own_w)), cross(axis, own));
        Pose { position: self.to_local(pose.position), orientation: [w * own_w - dot(axis, own), a, b, c] }
    }

    #[inline]
    pub(crate) fn to_local(self, point: Vector) -> Vector {
        if self.unmoved { point } else { add(self.anchor, self.rotation.undo(sub(point, self.pivot))) }
    }

    #[inline]
    pub(crate) fn to_world(self, point: Vector) -> Vector {
        if self.unmoved { point } else { add(self.pivot, self.rotation.apply(sub(point, self.anchor))) }
    }
}

/// How impulses move a wall.
#[derive(Clone, Copy, Debug)]
enum Give {
    None,
    /// Along `direction`, at no more than `max_speed`.
    Slide {
        direction: Vector,
        max_speed: f64,
    },
    Free {
        slides: [bool; 3],
        /// From the pivot to the centre of mass, at the start.
        centre: Vector,
        turning: Turning,
        tumbler: Option<Tumbler>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Course {
    pub(crate) start: Frame,
    pub(crate) end: Frame,
    /// The velocities without contacts.
    pub(crate) free: Twist,
    /// The velocities with them.
    pub(crate) twist: Twist,
    /// The velocity of its surface over it, in the world frame.
    pub(crate) belt: Vector,
    pub(crate) inverse_mass: f64,
    give: Give,
    pub(crate) step: f64,
    /// Whether the end differs from the start.
    pub(crate) moves: bool,
    /// What forces other than contacts add to its velocities in the step.
    pub(crate) pull: Twist,
    pub(crate) struck: Struck,
    pub(crate) repeats: [Repeat; 3],
}

impl Course {
    fn new(wall: &Wall, twist: Twist, step: f64) -> Self {
        let start = Frame::of(wall);
        Self {
            start,
            end: start,
            free: twist,
            twist,
            belt: [0.0; 3],
            inverse_mass: 0.0,
            give: Give::None,
            step,
            moves: false,
            pull: Twist::default(),
            struck: Struck::default(),
            repeats: Default::default(),
        }
    }

    /// Holds the wall still.
    pub(crate) fn rest(wall: &Wall, domain: &Domain) -> Self {
        let mut course = Self::new(wall, Twist::default(), 0.0);
        course.repeats = Repeat::of(&wall.obstacle, &course, domain);
        course
    }

    /// That of a wall with mass, before any force acts.
    pub(super) fn free(wall: &Wall, free: &FreeWall, step: f64) -> Self {
        let course = Self::new(wall, Twist { velocity: wall.velocity, spin: wall.spin }, step);
        let rotation = &course.start.rotation;
        let turning = Turning::new(&free.gyration(rotation), free.turns).unwrap_or(Turning::NONE);
        // Otherwise its tensor is not fixed in its own frame, or something holds it back.
        let tumbles = free.turns == [true; 3] && (free.centre == [0.0; 3] || free.slides == [free.slides[0]; 3]);
        let tumbler = Tumbler::new(&free.gyration(&Rotation::new([1.0, 0.0, 0.0, 0.0]))).filter(|_| tumbles);
        let give = Give::Free { slides: free.slides, centre: rotation.apply(free.centre), turning, tumbler };
        Self { give, inverse_mass: 1.0 / free.mass, ..course }
    }

    /// Lets the wall move for `step` as if it touched nothing.
    pub(crate) fn predict(wall: &Wall, world: &World, step: f64, least_radius: f64) -> Self {
        let mut course = Self::new(wall, Twist { velocity: wall.velocity, spin: wall.spin }, step);
        match &wall.drive {
            Drive::Prescribed => {}
            Drive::Press(press) => {
                let force: f64 = squared(press.force).sqrt();
                let max_speed: f64 = press.max_speed.unwrap_or(PRESS_TRAVEL * least_radius / step);
                course.give = Give::Slide { direction: scale(press.force, 1.0 / force), max_speed };
                course.inverse_mass = 0.5 * max_speed / (force * step);
                course.press_on();
            }
            Drive::Free(free) => {
                course = Self::free(wall, free, step);
                let weight = scale(world.gravity, free.mass);
                let torque = add(free.torque, cross(course.start.rotation.apply(free.centre), weight));
                course.pull = course.response(scale(add(free.force, weight), step), scale(torque, step));
                course.free = course.free.plus(&course.pull, 1.0);
                course.twist = course.free;
            }
        }
        course.belt = course.start.rotation.apply(wall.surface_velocity);
        course.follow_twist(wall, &world.domain);
        course
    }

    /// Starts a press's step again from the speed that it has reached, if its force was off. Returns whether it was.
    pub(crate) fn press_on(&mut self) -> bool {
        let Give::Slide { direction, max_speed } = self.give else { return false };
        let speed: f64 = (dot(self.twist.velocity, direction) + 0.5 * max_speed).min(max_speed);
        let change: f64 = speed - dot(self.free.velocity, direction);
        let off: bool = change.abs() > PRESS_ERROR * 0.5 * max_speed;
        if off {
            self.free.velocity = add(self.free.velocity, scale(direction, change));
        }
        off
    }

    /// The change of velocities that an impulse on the pivot and an angular one make.
    pub(super) fn response(&self, impulse: Vector, angular: Vector) -> Twist {
        let push = scale(impulse, self.inverse_mass);
        match self.give {
            Give::None => Twist::default(),
            Give::Slide { direction, .. } => Twist { velocity: scale(direction, dot(direction, push)), spin: [0.0; 3] },
            Give::Free { centre, turning, .. } => {
                let spin =
                    turning.spin_from_impulse(sub(angular, cross(centre, self.sliding(impulse))), self.inverse_mass);
                Twist { velocity: self.sliding(sub(push, cross(spin, centre))), spin }
            }
        }
    }

    /// The part of `vector` along the axes on which a wall with mass slides.
    fn sliding(&self, vector: Vector) -> Vector {
        let Give::Free { slides, .. } = self.give else { return [0.0; 3] };
        std::array::from_fn(|axis| if slides[axis] { vector[axis] } else { 0.0 })
    }

    pub(crate) fn mobility(&self) -> Mobility {
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let pushed = axes.map(|axis| self.response(axis, [0.0; 3]));
        let angular = axes.map(|axis| self.response([0.0; 3], axis).spin);
        Mobility { linear: pushed.map(|twist| twist.velocity), coupling: pushed.map(|twist| twist.spin), angular }
    }

    /// Whether a push along `normal` at `arm` moves it there.
    pub(crate) fn yields_at(&self, normal: Vector, arm: Vector) -> bool {
        dot(normal, self.response(normal, cross(arm, normal)).at(arm)) > RIGID * self.inverse_mass
    }

    pub(crate) fn has_inertia(&self) -> bool {
        matches!(self.give, Give::Free { .. })
    }

    /// Whether it is a press that a blow along `normal` would only push aside.
    pub(crate) fn gives_way_along(&self, normal: Vector) -> bool {
        matches!(self.give, Give::Slide { direction, .. } if dot(direction, normal).abs() > 0.1)
    }

    /// The direction in which forces other than contacts drive it, at any length.
    pub(super) fn push(&self) -> Vector {
        if let Give::Slide { direction, .. } = self.give { direction } else { self.pull.velocity }
    }

    /// The most that any point of its `shell` travels in the step without contacts.
    pub(super) fn stir(&self, shell: &Shell) -> f64 {
        self.step
            * (squared(self.free.velocity).sqrt() + squared(self.free.spin).sqrt() * shell.reach(self.start.anchor))
    }

    /// Sets the velocities to the free ones plus the effect of `load`.
    pub(crate) fn bear(&mut self, load: &WallLoad) {
        self.twist = self.free.plus(&self.response(scale(load.force, self.step), scale(load.torque, self.step)), 1.0);
    }

    /// Sets where the step ends from the velocities.
    pub(crate) fn follow_twist(&mut self, wall: &Wall, domain: &Domain) {
        let (Twist { velocity, spin }, start): (Twist, &Frame) = (self.twist, &self.start);
        let orientation: [f64; 4] = match self.give {
            _ if spin == [0.0; 3] => start.orientation,
            Give::Free { tumbler: Some(tumbler), .. } => tumbler.tumble(start.orientation, spin, self.step),
            _ => rotate(start.orientation, spin, self.step),
        };
        let mut travel = scale(velocity, self.step);
        if let (Give::Free { centre, .. }, Drive::Free(free)) = (self.give, &wall.drive) {
            // It is the centre of mass that goes straight.
            let swung = sub(Rotation::new(orientation).apply(free.centre), centre);
            travel = add(travel, self.sliding(sub(scale(cross(spin, centre), self.step), swung)));
        }
        self.end = Frame::new(start.anchor, add(start.pivot, travel), orientation);
        self.moves = self.end != self.start;
        self.repeats = Repeat::of(&wall.obstacle, self, domain);
    }

    /// The velocity of its surface over it, where that has this normal.
    #[inline]
    pub(crate) fn belt_at(&self, normal: Vector) -> Vector {
        sub(self.belt, scale(normal, dot(self.belt, normal)))
    }

    /// The velocity of the surface at `arm` from the pivot, when the wall has the velocities `twist`.
    #[inline]
    pub(crate) fn surface_velocity(&self, twist: &Twist, arm: Vector, normal: Vector) -> Vector {
        add(twist.at(arm), self.belt_at(normal))
    }

    /// The wall's side of a contact at `arm`: its lever, the axes along which it yields, and how it turns.
    #[inline]
    pub(crate) fn levers(&self, arm: Vector) -> (Matrix, [bool; 3], Turning) {
        match self.give {
            Give::None => (Matrix::default(), [false; 3], Turning::NONE),
            Give::Slide { direction, .. } => (Turning::slider(direction), [false; 3], Turning::NONE),
            Give::Free { slides, centre, turning, .. } => {
                let (from_pivot, from_centre) = (turning.lever(arm), turning.lever(sub(arm, centre)));
                (
                    std::array::from_fn(|axis| if slides[axis] { from_centre[axis] } else { from_pivot[axis] }),
                    slides,
                    turning,
                )
            }
        }
    }

    /// Moves the wall to the end of the step.
    pub(crate) fn apply(&self, wall: &mut Wall) {
        let Twist { velocity, spin } = self.twist.plus(&self.struck.late, 1.0);
        (wall.pivot, wall.orientation, wall.velocity, wall.spin) =
            (self.end.pivot, self.end.orientation, velocity, spin);
        let (Give::Free { centre, tumbler, .. }, Drive::Free(free)) = (self.give, &wall.drive) else { return };
        let energy = |frame: &Frame| dot(spin, free.gyration(&frame.rotation).map(|row| dot(row, spin)));
        let (from, to) = (self.start.orientation, self.end.orientation);
        wall.spin = match tumbler {
            Some(tumbler) if self.struck.rounds > 0 => tumbler.carry_energy(spin, from, to),
            Some(tumbler) => tumbler.carry(spin, from, to),
            None if (0..3).any(|axis| !free.turns[axis] && spin[axis] != 0.0) || energy(&self.end) <= 0.0 => spin,
            // Its moment of inertia may change as it turns, and what holds it does no work.
            None => scale(spin, (energy(&self.start) / energy(&self.end)).sqrt()),
        };
        let swing = sub(cross(spin, centre), cross(wall.spin, self.end.rotation.apply(free.centre)));
        wall.velocity = add(velocity, self.sliding(swing));
    }
}
