//! The coefficients of a material or a pair, and the surface that two sides have between them.

use std::collections::BTreeMap;

use timestep::{Materials, Surface};

use super::field::{Field, Table};
use super::keys::Kind::{NonNegative, Positive, Share};
use super::keys::{Key, Keys, all_of, key, names};
use crate::error::Result;

pub(super) const FRICTION: Key = key("friction", NonNegative, "The Coulomb coefficient.");
pub(super) const OTHER_COEFFICIENTS: Keys = &[
    key("restitution", Share, "Newton's coefficient."),
    key(
        "rolling_friction",
        NonNegative,
        "The largest torque against rolling, over the normal force and the reduced radius.",
    ),
    key(
        "twisting_friction",
        NonNegative,
        "The same against spin about the normal. By default it is the rolling friction.",
    ),
    key("cohesion", NonNegative, "The pull-off force."),
    key(
        "strength",
        Positive,
        "The normal force at which a contact yields, over the smaller body's cross-section. By default only a grain that walls pinch yields.",
    ),
];
pub(super) const COEFFICIENTS: Keys = &[FRICTION, all_of(OTHER_COEFFICIENTS)];

/// Those that a table gives, in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Coefficients([Option<f64>; 6]);

impl Coefficients {
    pub fn read(table: &Table<'_>) -> Result<Self> {
        let mut given = Self::default();
        for (key, coefficient) in names(COEFFICIENTS).iter().zip(&mut given.0) {
            *coefficient = table.optional(key, Field::non_negative)?;
        }
        table.optional("strength", Field::positive)?;
        match table.get("restitution") {
            Some(field) if given.0[1] > Some(1.0) => Err(field.must_be("from 0 to 1")),
            _ => Ok(given),
        }
    }

    /// `surface`, with those that are given.
    pub fn over(self, mut surface: Surface) -> Surface {
        let [friction, restitution, rolling, twisting, cohesion, strength] = self.0;
        surface.friction = friction.unwrap_or(surface.friction);
        surface.restitution = restitution.unwrap_or(surface.restitution);
        surface.rolling_friction = rolling.unwrap_or(surface.rolling_friction);
        surface.twisting_friction = twisting.or(surface.twisting_friction);
        surface.cohesion = cohesion.unwrap_or(surface.cohesion);
        surface.strength = strength.or(surface.strength);
        surface
    }

    /// Those of a wall, which leaves to the `other` side what it does not say of rebound, rolling and twisting.
    fn against(self, Self([_, restitution, rolling, twisting, ..]): Self) -> Self {
        let [friction, own_restitution, own_rolling, own_twisting, cohesion, strength] = self.0;
        let twisting = own_twisting.or(twisting.filter(|_| own_rolling.is_none()));
        Self([friction, own_restitution.or(restitution), own_rolling.or(rolling), twisting, cohesion, strength])
    }
}

/// What the scene says of each material, and of pairs by their ascending indices.
#[derive(Default)]
pub(super) struct Stated {
    pub materials: Vec<Coefficients>,
    pub pairs: BTreeMap<[usize; 2], Coefficients>,
}

impl Stated {
    /// Each side is a material, and whether it is a wall.
    fn between(&self, sides: [(usize, bool); 2]) -> Surface {
        let [a, b] = sides.map(|(material, _)| material);
        let [first, second] = [(sides[0], b), (sides[1], a)].map(|((own, is_wall), other)| {
            let given = if is_wall { self.materials[own].against(self.materials[other]) } else { self.materials[own] };
            given.over(Surface::new(0.0))
        });
        self.pairs.get(&[a.min(b), a.max(b)]).copied().unwrap_or_default().over(first.smaller(&second))
    }

    /// Replaces the material of each of the `walls` by a new one, where it acts otherwise as a wall than as a grain.
    pub fn fit_walls<'a>(&self, materials: &mut Materials, walls: impl Iterator<Item = &'a mut usize>) {
        let mut sides: Vec<(usize, bool)> = (0..self.materials.len()).map(|material| (material, false)).collect();
        for material in walls {
            let wall = (*material, true);
            let differs = |other: usize| self.between([wall, (other, false)]) != *materials.surface(wall.0, other);
            if !sides.contains(&wall) && (0..self.materials.len()).any(differs) {
                let own = *materials.get(wall.0).expect("the wall's material was looked up");
                let new = materials.add(own).expect("it was accepted before");
                sides.push(wall);
                for (other, &side) in sides.iter().enumerate() {
                    materials.set_pair(new, other, self.between([wall, side])).expect("each coefficient was checked");
                }
            }
            *material = sides.iter().position(|&side| side == wall).unwrap_or(wall.0);
        }
    }
}
