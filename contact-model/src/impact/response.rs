//! How the sides of an impact answer to impulses.

use bytemuck::{Pod, Zeroable};
use maths::vector::{Vector, add, cross, dot, scale, squared};

use super::Impact;
use crate::{Mobility, Twist};

/// The inverse of a mass matrix, in some form.
pub trait Response: Copy {
    /// Whether pushing along a contact's normal and across it leave each other alone, alike in all directions.
    const IS_ROUND: bool;

    /// Whether any impulse moves it.
    fn moves(&self) -> bool;

    /// The change that an impulse at the reference point and an angular impulse make.
    fn change(&self, impulse: Vector, angular: Vector) -> Twist;

    /// Safe inverse step lengths of a `contact` between two `sides`: along the normal, across it, and for turning.
    fn stiffness(sides: [&Self; 2], contact: &Impact) -> [f64; 3];
}

/// The [`Mobility`] of a sphere whose contacts point through its centre, or with zeros that of anything prescribed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RoundMobility {
    /// One over its mass.
    pub linear: f64,
    /// One over its moment of inertia.
    pub angular: f64,
}

impl Response for RoundMobility {
    const IS_ROUND: bool = true;

    #[inline(always)]
    fn moves(&self) -> bool {
        self.linear != 0.0
    }

    #[inline(always)]
    fn change(&self, impulse: Vector, angular: Vector) -> Twist {
        Twist { velocity: scale(impulse, self.linear), spin: scale(angular, self.angular) }
    }

    #[inline(always)]
    fn stiffness([a, b]: [&Self; 2], Impact { arms, .. }: &Impact) -> [f64; 3] {
        let along = a.linear + b.linear;
        [along, along + a.angular * squared(arms[0]) + b.angular * squared(arms[1]), a.angular + b.angular]
    }
}

impl Response for Mobility {
    const IS_ROUND: bool = false;

    #[inline]
    fn moves(&self) -> bool {
        *self != Self::default()
    }

    #[inline(always)]
    fn change(&self, impulse: Vector, angular: Vector) -> Twist {
        self.response(impulse, angular)
    }

    fn stiffness([a, b]: [&Self; 2], &Impact { normal, arms, .. }: &Impact) -> [f64; 3] {
        let at_contact = |push: Vector| {
            let [first, second] =
                [(a, arms[0]), (b, arms[1])].map(|(mobility, arm)| mobility.response(push, cross(arm, push)).at(arm));
            add(first, second)
        };
        let skew = cross(normal, if normal[0].abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
        let u = scale(skew, 1.0 / squared(skew).sqrt());
        let (v, by_u) = (cross(normal, u), at_contact(u));
        let (uu, uv, vv) = (dot(u, by_u), dot(v, by_u), dot(v, at_contact(v)));
        let across = 0.5 * (uu + vv + ((uu - vv) * (uu - vv) + 4.0 * uv * uv).sqrt());
        let row_sum = |row: usize| add(a.angular[row], b.angular[row]).iter().map(|entry| entry.abs()).sum::<f64>();
        [dot(normal, at_contact(normal)), across, row_sum(0).max(row_sum(1)).max(row_sum(2))]
    }
}
