//! A wall's motion over one step, as far as it has been solved.
//!
//! To the solver a [`Press`](super::Press) is a light body on a slide, pushed on by its force. What that inertia takes
//! of the force vanishes once the wall starts the step at the speed that it ends with, so the step is solved again
//! from that speed.

use collide::Pose;
use contact_model::{Matrix, Rotation, Tumbler, Turning, rotate};

use super::{Drive, Wall, WallLoad};
use crate::bodies::Twist;
use crate::vector::{Vector, add, cross, dot, scale, squared, sub};

/// A press's default travel in a step, in least radii.
const PRESS_TRAVEL: f64 = 0.5;
/// The share of its force by which a press may be off.
const PRESS_ERROR: f64 = 0.002;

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
}

impl Course {
    /// Holds the wall still.
    pub(crate) fn rest(wall: &Wall) -> Self {
        let (start, still): (Frame, Twist) = (Frame::of(wall), Twist::default());
        Self {
            start,
            end: start,
            free: still,
            twist: still,
            belt: [0.0; 3],
            inverse_mass: 0.0,
            give: Give::None,
            step: 0.0,
            moves: false,
        }
    }

    /// Lets the wall move for `step` as if it touched nothing.
    pub(crate) fn predict(wall: &Wall, gravity: Vector, step: f64, least_radius: f64) -> Self {
        let twist = Twist { velocity: wall.velocity, spin: wall.spin };
        let mut course = Self { free: twist, twist, step, ..Self::rest(wall) };
        course.belt = course.start.rotation.apply(wall.surface_velocity);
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
                let turning: Turning = free.turning(&course.start.rotation).unwrap_or(Turning::NONE);
                let tumbler: Option<Tumbler> = Tumbler::new(&free.gyration()).filter(|_| free.turns == [true; 3]);
                (course.give, course.inverse_mass) =
                    (Give::Free { slides: free.slides, turning, tumbler }, 1.0 / free.mass);
                course.bear(&WallLoad { force: add(free.force, scale(gravity, free.mass)), torque: free.torque });
                course.free = course.twist;
            }
        }
        course.follow_twist();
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

    /// The change of velocities that `load` makes in the step.
    pub(crate) fn response(&self, load: &WallLoad) -> Twist {
        let push: Vector = scale(load.force, self.step * self.inverse_mass);
        match self.give {
            Give::None => Twist::default(),
            Give::Slide { direction, .. } => Twist { velocity: scale(direction, dot(direction, push)), spin: [0.0; 3] },
            Give::Free { slides, turning, .. } => Twist {
                velocity: std::array::from_fn(|axis| if slides[axis] { push[axis] } else { 0.0 }),
                spin: turning.spin_from_impulse(scale(load.torque, self.step), self.inverse_mass),
            },
        }
    }

    /// Sets the velocities to the free ones plus the effect of `load`.
    pub(crate) fn bear(&mut self, load: &WallLoad) {
        let Twist { velocity, spin } = self.response(load);
        self.twist = Twist { velocity: add(self.free.velocity, velocity), spin: add(self.free.spin, spin) };
    }

    /// Sets where the step ends from the velocities.
    pub(crate) fn follow_twist(&mut self) {
        let (Twist { velocity, spin }, start): (Twist, &Frame) = (self.twist, &self.start);
        let orientation: [f64; 4] = match self.give {
            _ if spin == [0.0; 3] => start.orientation,
            Give::Free { tumbler: Some(tumbler), .. } => tumbler.tumble(start.orientation, spin, self.step),
            _ => rotate(start.orientation, spin, self.step),
        };
        self.end = Frame::new(start.anchor, add(start.pivot, scale(velocity, self.step)), orientation);
        self.moves = self.end != self.start;
    }

    /// The velocity of the surface at `arm` from the pivot, when the wall has the velocities `twist`.
    #[inline]
    pub(crate) fn surface_velocity(&self, twist: &Twist, arm: Vector, normal: Vector) -> Vector {
        let belt: Vector = sub(self.belt, scale(normal, dot(self.belt, normal)));
        add(add(twist.velocity, cross(twist.spin, arm)), belt)
    }

    /// The wall's side of a contact at `arm`: its lever, the axes along which it yields, and how it turns.
    #[inline]
    pub(crate) fn levers(&self, arm: Vector) -> (Matrix, [bool; 3], Turning) {
        match self.give {
            Give::None => (Matrix::default(), [false; 3], Turning::NONE),
            Give::Slide { direction, .. } => (Turning::slider(direction), [false; 3], Turning::NONE),
            Give::Free { slides, turning, .. } => (turning.lever(arm), slides, turning),
        }
    }

    /// Moves the wall to the end of the step.
    pub(crate) fn apply(&self, wall: &mut Wall) {
        (wall.pivot, wall.orientation) = (self.end.pivot, self.end.orientation);
        (wall.velocity, wall.spin) = (self.twist.velocity, self.twist.spin);
        if let Give::Free { tumbler: Some(tumbler), .. } = self.give {
            wall.spin = tumbler.carry(wall.spin, self.start.orientation, self.end.orientation);
        }
    }
}
