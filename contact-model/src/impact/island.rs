//! Projected Gauss-Seidel on a handful of contacts, one row after another.

use maths::vector::{Vector, add, cross, dot, scale, squared, sub};

use super::{Collider, Impact, Impulse};
use crate::{Resistance, Twist};

/// The error at which sweeps stop, over the fastest approach.
const TOLERANCE: f64 = 1e-5;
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
}

impl<'a> Row<'a> {
    pub fn new(contact: &'a Impact, bodies: &[Collider], drift: Vector) -> Self {
        let ([a, b], normal) = (contact.sides.map(|side| &bodies[side as usize].mobility), contact.normal);
        let at_contact = |push: Vector| {
            let [first, second] = [(a, contact.arms[0]), (b, contact.arms[1])]
                .map(|(mobility, arm)| mobility.response(push, cross(arm, push)).at(arm));
            add(first, second)
        };
        let skew = cross(normal, if normal[0].abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
        let u = scale(skew, 1.0 / squared(skew).sqrt());
        let (v, by_u) = (cross(normal, u), at_contact(u));
        let (uu, uv, vv) = (dot(u, by_u), dot(v, by_u), dot(v, at_contact(v)));
        let across = 0.5 * (uu + vv + ((uu - vv) * (uu - vv) + 4.0 * uv * uv).sqrt());
        let row_sum = |row: usize| add(a.angular[row], b.angular[row]).iter().map(|entry| entry.abs()).sum::<f64>();
        let stiffness = [dot(normal, at_contact(normal)), across, row_sum(0).max(row_sum(1)).max(row_sum(2))];
        Self { contact, drift, least: 0.0, impulse: Impulse::default(), stiffness }
    }

    pub fn velocity(&self, twists: &[Twist]) -> Vector {
        let [a, b] = self.contact.sides.map(|side| &twists[side as usize]);
        add(self.contact.relative(a, b), self.drift)
    }

    pub fn spin(&self, twists: &[Twist]) -> Vector {
        sub(twists[self.contact.sides[1] as usize].spin, twists[self.contact.sides[0] as usize].spin)
    }

    fn push(&mut self, bodies: &[Collider], twists: &mut [Twist], linear: Vector, angular: Vector) {
        self.impulse = self.impulse.plus(&Impulse { linear, angular }, 1.0);
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            let side = self.contact.sides[end] as usize;
            let change = bodies[side].mobility.response(linear, add(cross(self.contact.arms[end], linear), angular));
            twists[side] = twists[side].plus(&change, sign);
        }
    }

    /// Returns the square of the largest change of velocity. One that is `negligible` is not made.
    fn relax(&mut self, bodies: &[Collider], twists: &mut [Twist], friction: bool, negligible: f64) -> f64 {
        let (normal, [along, across, turning]) = (self.contact.normal, self.stiffness);
        if along <= 0.0 {
            return 0.0;
        }
        let old = dot(self.impulse.linear, normal);
        let pressure = (old - dot(self.velocity(twists), normal) / along).max(self.least);
        let mut change = (pressure - old) * along * (pressure - old) * along;
        if change > negligible {
            self.push(bodies, twists, scale(normal, pressure - old), [0.0; 3]);
        }
        if friction && self.contact.friction > 0.0 && across > 0.0 {
            let wanted = sub(self.impulse.linear, scale(self.velocity(twists), 1.0 / across));
            let new = add(scale(normal, pressure), tangent(wanted, normal, self.contact.friction * pressure));
            let step = sub(new, self.impulse.linear);
            let slip = squared(step) * across * across;
            if slip > negligible {
                self.push(bodies, twists, step, [0.0; 3]);
            }
            change = change.max(slip);
        }
        if friction && self.contact.rolling + self.contact.twisting > 0.0 && turning > 0.0 {
            let resistance = Resistance::new(self.contact.rolling, self.contact.twisting, 1.0);
            let spin = resistance.weigh(normal, self.spin(twists));
            let wanted = sub(resistance.impulse(normal, self.impulse.angular), scale(spin, 1.0 / turning));
            let step =
                sub(resistance.weigh(normal, shortened(wanted, resistance.friction * pressure)), self.impulse.angular);
            self.push(bodies, twists, [0.0; 3], step);
            change = change.max(squared(step) * turning * across);
        }
        change
    }
}

/// The part of `vector` across `normal`, cut to the length `limit`.
fn tangent(vector: Vector, normal: Vector, limit: f64) -> Vector {
    shortened(sub(vector, scale(normal, dot(vector, normal))), limit)
}

fn shortened(vector: Vector, limit: f64) -> Vector {
    let length = squared(vector).sqrt();
    if length > limit { scale(vector, limit / length) } else { vector }
}

/// Adds impulses until no contact closes, with errors that are small beside `speed`.
pub(super) fn solve(
    rows: &mut [Row<'_>],
    bodies: &[Collider],
    twists: &mut [Twist],
    speed: f64,
    friction: bool,
    visits: usize,
) {
    let enough = (TOLERANCE * speed) * (TOLERANCE * speed);
    let sweep = |rows: &mut [Row<'_>], twists: &mut [Twist]| {
        rows.iter_mut().map(|row| row.relax(bodies, twists, friction, 1e-6 * enough)).fold(0.0, f64::max) <= enough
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
