//! Projected Gauss-Seidel on a handful of contacts, one row after another.

use maths::vector::{Vector, add, cross, dot, greater, scale, squared, sub};

use super::{Collider, Impact, Impulse, Response};
use crate::{Resistance, Twist};

/// Every solve may take this many sweeps, whatever its budget of visits to contacts. Later ones have momentum,
const PLAIN_SWEEPS: usize = 40;
/// but for the last few.
const COOLING_SWEEPS: usize = 10;

/// One contact in a solve.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub contact: &'a Impact,
    /// The relative velocity that the twists do not hold.
    pub drift: Vector,
    /// The least normal impulse.
    pub least: f64,
    pub impulse: Impulse,
    /// Safe inverse step lengths: along the normal, across it, and for turning.
    stiffness: [f64; 3],
    /// Their inverses.
    steps: [f64; 3],
}

impl<'a> Row<'a> {
    #[inline]
    pub fn new<M: Response>(contact: &'a Impact, bodies: &[Collider<M>], drift: Vector) -> Self {
        let stiffness = M::stiffness(contact.sides.map(|side| &bodies[side as usize].mobility), contact);
        let steps = stiffness.map(|entry| 1.0 / entry);
        Self { contact, drift, least: 0.0, impulse: Impulse::default(), stiffness, steps }
    }

    #[inline(always)]
    pub fn velocity(&self, twists: &[Twist]) -> Vector {
        let [a, b] = self.contact.sides.map(|side| &twists[side as usize]);
        add(self.contact.relative(a, b), self.drift)
    }

    #[inline(always)]
    pub fn spin(&self, twists: &[Twist]) -> Vector {
        sub(twists[self.contact.sides[1] as usize].spin, twists[self.contact.sides[0] as usize].spin)
    }

    #[inline(always)]
    fn push<M: Response>(&mut self, bodies: &[Collider<M>], twists: &mut [Twist], linear: Vector, angular: Vector) {
        self.impulse = self.impulse.plus(&Impulse { linear, angular }, 1.0);
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            let side = self.contact.sides[end] as usize;
            let change = bodies[side].mobility.change(linear, add(cross(self.contact.arms[end], linear), angular));
            twists[side] = twists[side].plus(&change, sign);
        }
    }

    /// Returns the square of the largest change of velocity. One that is `negligible` is not made.
    #[inline(always)]
    fn relax<M: Response>(
        &mut self,
        bodies: &[Collider<M>],
        twists: &mut [Twist],
        friction: bool,
        negligible: f64,
    ) -> f64 {
        let (normal, [along, across, turning]) = (self.contact.normal, self.stiffness);
        if along <= 0.0 {
            return 0.0;
        }
        let (old, mut velocity) = (dot(self.impulse.linear, normal), self.velocity(twists));
        let pressure = greater(old - dot(velocity, normal) * self.steps[0], self.least);
        let (mut step, mut change) =
            (scale(normal, pressure - old), (pressure - old) * along * (pressure - old) * along);
        if friction && self.contact.friction > 0.0 && across > 0.0 {
            // Between spheres the normal step changes no slip, so one push does for both.
            if !M::IS_ROUND {
                if change > negligible {
                    self.push(bodies, twists, step, [0.0; 3]);
                }
                (step, velocity) = ([0.0; 3], self.velocity(twists));
            }
            let wanted = sub(self.impulse.linear, scale(velocity, self.steps[1]));
            let new = add(scale(normal, pressure), tangent(wanted, normal, self.contact.friction * pressure));
            let before = std::mem::replace(&mut step, sub(new, self.impulse.linear));
            change = greater(squared(sub(step, before)) * across * across, change);
        }
        if change > negligible {
            self.push(bodies, twists, step, [0.0; 3]);
        }
        if friction && self.contact.rolling + self.contact.twisting > 0.0 && turning > 0.0 {
            let resistance = Resistance::new(self.contact.rolling, self.contact.twisting, 1.0);
            let spin = resistance.weigh(normal, self.spin(twists));
            let wanted = sub(resistance.impulse(normal, self.impulse.angular), scale(spin, self.steps[2]));
            let step =
                sub(resistance.weigh(normal, shortened(wanted, resistance.friction * pressure)), self.impulse.angular);
            self.push(bodies, twists, [0.0; 3], step);
            change = change.max(squared(step) * turning * across);
        }
        change
    }

    /// Poisson's law in closed form, for a lone contact between round sides with no rolling friction.
    ///
    /// The slip keeps its direction, so friction over both phases is limited by their whole normal impulse.
    #[inline(always)]
    pub fn rebound_alone<M: Response>(&mut self, bodies: &[Collider<M>], twists: &mut [Twist]) {
        let (&Impact { normal, friction, restitution, .. }, velocity) = (self.contact, self.velocity(twists));
        let pressure = (1.0 + restitution) * greater(-dot(velocity, normal), 0.0) * self.steps[0];
        let grip = tangent(scale(velocity, -self.steps[1]), normal, friction * pressure);
        self.push(bodies, twists, add(scale(normal, pressure), grip), [0.0; 3]);
    }
}

/// The part of `vector` across `normal`, cut to the length `limit`.
#[inline(always)]
fn tangent(vector: Vector, normal: Vector, limit: f64) -> Vector {
    shortened(sub(vector, scale(normal, dot(vector, normal))), limit)
}

#[inline(always)]
fn shortened(vector: Vector, limit: f64) -> Vector {
    if squared(vector) > limit * limit { scale(vector, limit / squared(vector).sqrt()) } else { vector }
}

/// Adds impulses until no contact closes, to within this `error` of velocity.
pub(super) fn solve<M: Response>(
    rows: &mut [Row<'_>],
    bodies: &[Collider<M>],
    twists: &mut [Twist],
    error: f64,
    friction: bool,
    visits: usize,
) {
    let enough = error * error;
    let sweep = |rows: &mut [Row<'_>], twists: &mut [Twist]| {
        rows.iter_mut().map(|row| row.relax(bodies, twists, friction, 1e-6 * enough)).fold(0.0, greater) <= enough
    };
    for _ in 0..PLAIN_SWEEPS {
        if sweep(rows, twists) {
            return;
        }
    }
    let mut previous: Vec<Impulse> = rows.iter().map(|row| row.impulse).collect();
    let (mut starts, mut run): (Vec<Vector>, f64) = (vec![[0.0; 3]; rows.len()], 0.0);
    for left in (0..(visits / rows.len().max(1)).saturating_sub(PLAIN_SWEEPS)).rev() {
        for ((row, previous), start) in rows.iter_mut().zip(&mut previous).zip(&mut starts) {
            let last = row.impulse.plus(&std::mem::replace(previous, row.impulse), -1.0);
            let step = Impulse::default().plus(&last, if left < COOLING_SWEEPS { 0.0 } else { run / (run + 3.0) });
            row.push(bodies, twists, step.linear, step.angular);
            *start = row.impulse.linear;
        }
        if sweep(rows, twists) {
            return;
        }
        let onwards = |((row, previous), &start): ((&Row<'_>, &Impulse), &Vector)| {
            dot(sub(row.impulse.linear, start), sub(row.impulse.linear, previous.linear))
        };
        run = if rows.iter().zip(&previous).zip(&starts).map(onwards).sum::<f64>() < 0.0 { 0.0 } else { run + 1.0 };
    }
}
