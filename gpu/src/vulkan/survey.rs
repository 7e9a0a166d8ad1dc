//! The first look at a problem: its units, and what each tile holds.

use contact_model::Matrix;
use contact_model::tiled::{Jacobian, Member, Rolling, Source, Tiling};
use rayon::prelude::*;

use super::plan::Kind;
use super::records::{JACOBIAN_QUADS, Quad};

/// What the device counts as 1. In `f32` they keep squares in range, and being powers of two they round nothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Units {
    pub(super) mass: f64,
    pub(super) speed: f64,
}

impl Units {
    pub(super) const AS_GIVEN: Self = Self { mass: 1.0, speed: 1.0 };

    /// The mass halfway between the extremes on a logarithmic scale, and the largest speed.
    pub(super) fn of(tiling: Tiling, source: &impl Source, tolerance: f64) -> Self {
        let largest = |a: [f64; 3], b: [f64; 3]| -> [f64; 3] { std::array::from_fn(|k| a[k].max(b[k])) };
        let of_body = |body: Member| -> [f64; 3] {
            let speed = body.velocity.iter().chain(&body.rim_velocity).fold(0.0, |most, x| x.abs().max(most));
            [speed, body.inverse_mass, if body.inverse_mass > 0.0 { 1.0 / body.inverse_mass } else { 0.0 }]
        };
        let of_tile = |tile: usize| -> [f64; 3] {
            (0..tiling.range(tile).len()).map(|member| of_body(source.body(tile, member))).fold([0.0; 3], largest)
        };
        let [speed, inverse_mass, mass] = (0..tiling.count()).into_par_iter().map(of_tile).reduce(|| [0.0; 3], largest);
        let power_of_two =
            |value: f64| -> f64 { if value.is_normal() { f64::from_bits(value.to_bits() >> 52 << 52) } else { 1.0 } };
        Self { mass: power_of_two((mass / inverse_mass).sqrt()), speed: power_of_two(speed.max(tolerance)) }
    }

    pub(super) fn impulse(self) -> f64 {
        self.mass * self.speed
    }

    #[inline(always)]
    pub(super) fn row(self, body: &Member) -> [Quad; 2] {
        let per_speed = 1.0 / self.speed;
        [quad(body.velocity, per_speed, body.inverse_mass * self.mass), quad(body.rim_velocity, per_speed, 0.0)]
    }
}

/// A vector times `factor`, and one more number.
#[inline(always)]
pub(super) fn quad([x, y, z]: [f64; 3], factor: f64, last: f64) -> Quad {
    [x * factor, y * factor, z * factor, last]
}

/// One tile. Its Jacobians are kept here, since only they tell whether it has rolling friction and so where it goes.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) kind: Kind,
    pub(super) contacts: usize,
    /// The members that are not bodies, by name.
    pub(super) others: Vec<(usize, Member)>,
    /// The rows of both maps, each followed by whether its member yields along that axis, and then the cohesion.
    pub(super) jacobians: Vec<[Quad; JACOBIAN_QUADS]>,
    /// The rows of both maps, and the drift.
    pub(super) rollers: Vec<[Quad; JACOBIAN_QUADS]>,
    /// The rolling impulses and frictions.
    pub(super) rolls: Vec<Quad>,
}

impl Survey {
    pub(super) fn take(
        &mut self,
        (tiling, tile): (Tiling, usize),
        source: &impl Source,
        name: &impl Fn(usize, usize) -> usize,
        units: Units,
    ) {
        let pairs = source.pairs(tile);
        self.contacts = match pairs.size_hint() {
            (least, Some(most)) if least == most => most,
            _ => pairs.count(),
        };
        let members = (tiling.range(tile).len()..source.members(tile)).map(|member| (name(tile, member), member));
        let others = members.filter(|&(name, _)| name >= tiling.bodies);
        self.others = others.map(|(name, member)| (name, source.body(tile, member))).collect();

        self.kind = Kind::Round;
        self.jacobians.clear();
        self.rollers.clear();
        self.rolls.clear();
        if let Some(jacobians) = source.jacobians(tile) {
            self.kind = Kind::Shaped;
            jacobians.for_each(|jacobians| self.push(&jacobians, units));
        }
    }

    #[inline(always)]
    fn push(&mut self, jacobians: &Jacobian, units: Units) {
        let per_impulse = 1.0 / units.impulse();
        if let Some(Rolling { maps, friction, drift, impulse, .. }) = &jacobians.rolling {
            if std::mem::replace(&mut self.kind, Kind::Rolling) != Kind::Rolling {
                self.rollers.resize(self.contacts, Default::default());
                self.rolls.resize(self.contacts, Quad::default());
            }
            self.rollers[self.jacobians.len()] = record(maps, [[false; 3]; 2], quad(*drift, 1.0 / units.speed, 0.0));
            self.rolls[self.jacobians.len()] = quad(*impulse, per_impulse, *friction);
        }
        let cohesion = [0.0, 0.0, 0.0, jacobians.cohesion * per_impulse];
        self.jacobians.push(record(&jacobians.maps, jacobians.yields, cohesion));
    }
}

#[inline(always)]
fn record([first, second]: &[Matrix; 2], yields: [[bool; 3]; 2], last: Quad) -> [Quad; JACOBIAN_QUADS] {
    std::array::from_fn(|row| match row {
        0..3 => quad(first[row], 1.0, yields[0][row].into()),
        3..6 => quad(second[row - 3], 1.0, yields[1][row - 3].into()),
        _ => last,
    })
}
