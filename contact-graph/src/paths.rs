//! What the graph is told of the bodies and the walls.

use bytemuck::{Pod, Zeroable};
use collide::paths::{Placement, Solid, Swing, WallPath};
use collide::{Ball, Domain};
use contact_model::Mobility;
use maths::SimdLevel;
use maths::vector::{Vector, add, advance, sub};

use crate::tile::Tile;

/// What decides the kind of a body's contacts.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Matter {
    /// 0 for a fixed body.
    pub inverse_mass: f64,
    /// Its number among the materials.
    pub material: u32,
    /// 1 for a body that is not a sphere.
    pub shaped: u16,
    /// Its number among the parts of mechanisms, from 1, or 0.
    pub part: u16,
}

/// Whether two [`parts`](Matter::part) are among the [`joined`](Paths::joined).
#[inline]
pub fn are_joined(joined: &[[u16; 2]], [a, b]: [u16; 2]) -> bool {
    a != 0 && joined.binary_search(&[a.min(b), a.max(b)]).is_ok()
}

/// A wall on its way, and how it gives way.
#[derive(Clone, Debug)]
pub struct WallSide {
    /// Its way.
    pub path: WallPath,
    /// As for a [body](Matter::part).
    pub part: u16,
    /// Whether bodies touch it.
    pub active: bool,
    /// Whether it ever gives way, so that every tile needs a copy of it.
    pub yields: bool,
    /// 0 while its motion is prescribed.
    pub inverse_mass: f64,
    /// About its pivot.
    pub mobility: Mobility,
}

impl WallSide {
    /// A wall whose mobility at a contact is below this share of its inverse mass does not yield there.
    pub const RIGID: f64 = 1e-4;

    pub(crate) fn yields_at(&self, normal: Vector, arm: Vector) -> bool {
        self.mobility.along(normal, arm) > Self::RIGID * self.inverse_mass
    }
}

/// What the list of the bodies near a wall depends on besides the envelopes, if it moves: its ends, and how it gives way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed(Option<([Placement; 2], f64, Mobility)>);

impl Listed {
    pub(crate) fn of(WallSide { path, yields, inverse_mass, mobility, .. }: &WallSide) -> Self {
        Self((path.sweeps || *yields).then_some(([path.start, path.end], *inverse_mass, *mobility)))
    }
}

/// Where the bodies and walls are, and where they are going. Columns hold own bodies and then ghosts.
#[derive(Clone, Copy, Debug)]
pub struct Paths<'a> {
    /// The bodies' lasting names.
    pub ids: &'a [u64],
    /// About each centre of mass, and holding the whole body.
    pub balls: &'a [Ball],
    /// What each is made of.
    pub matter: &'a [Matter],
    /// The displacements over the step. Empty to take the bodies as standing still.
    pub travel: &'a [Vector],
    /// The shapes of those that are not spheres. Empty if all are.
    pub solids: &'a [Option<Solid>],
    /// How those turn.
    pub swings: &'a [Swing],
    /// Whether any rank has a fixed body that is not a sphere.
    pub has_blocks: bool,
    /// The walls.
    pub walls: &'a [WallSide],
    /// The parts that pass through each other, as ascending pairs in order.
    pub joined: &'a [[u16; 2]],
    /// The time in which bodies and images go their ways.
    pub step: f64,
    /// The cell.
    pub domain: &'a Domain,
    /// If set, the pairs within this gap are contacts, and not those whose paths come close.
    pub margin: Option<f64>,
    /// The deepest overlap that is allowed, in radii.
    pub max_overlap: f64,
    /// The instruction set, which changes no result.
    pub simd: SimdLevel,
}

impl<'a> Paths<'a> {
    /// Spheres at rest, with no walls and an overlap limit of 1%.
    pub fn new(ids: &'a [u64], balls: &'a [Ball], matter: &'a [Matter], domain: &'a Domain) -> Self {
        let (margin, max_overlap, simd) = (None, 0.01, SimdLevel::best());
        Self {
            ids,
            balls,
            matter,
            travel: &[],
            solids: &[],
            swings: &[],
            has_blocks: false,
            walls: &[],
            joined: &[],
            step: 0.0,
            domain,
            margin,
            max_overlap,
            simd,
        }
    }

    #[inline(always)]
    pub(crate) fn travel(&self, body: usize) -> Vector {
        self.travel.get(body).copied().unwrap_or_default()
    }

    /// That of a body's periodic image.
    #[inline(always)]
    pub(crate) fn travel_of_image(&self, body: usize, image: [i32; 3]) -> Vector {
        if self.travel.is_empty() {
            [0.0; 3]
        } else {
            advance(self.travel[body], self.domain.velocity(image), self.step)
        }
    }

    #[inline(always)]
    pub(crate) fn solid(&self, body: usize) -> Option<&'a Solid> {
        self.solids.get(body)?.as_ref()
    }

    /// A body's ball in a periodic image.
    #[inline(always)]
    pub(crate) fn ball_in(&self, body: usize, image: [i32; 3]) -> Ball {
        Ball { centre: add(self.balls[body].centre, self.domain.shift(image)), ..self.balls[body] }
    }

    /// Each of a tile's spheres with its travel, if it has any plain candidate.
    #[inline(always)]
    pub(crate) fn spheres(self, tile: &'a Tile) -> impl Iterator<Item = (Ball, Vector)> {
        // A range, unlike a chain, is collected without a check for each item.
        (0..if tile.pairs.is_empty() { 0 } else { tile.bodies.len() + tile.copies.len() }).map(
            #[inline(always)]
            move |sphere| {
                let Some(&body) = tile.bodies.get(sphere) else {
                    let (member, image) = tile.copies[sphere - tile.bodies.len()];
                    let body = tile.bodies[member as usize] as usize;
                    return (self.ball_in(body, image), self.travel(body));
                };
                (self.balls[body as usize], self.travel(body as usize))
            },
        )
    }

    /// The balls of a plain candidate, and the travel of the second relative to the first.
    #[inline(always)]
    pub(crate) fn pair(&self, tile: &Tile, candidate: u32) -> (Ball, Ball, Vector) {
        let ((own, other), image) = (tile.pair_bodies(candidate), tile.key(candidate).image);
        let ball = if image == [0; 3] { self.balls[other] } else { self.ball_in(other, image) };
        (self.balls[own], ball, sub(self.travel(other), self.travel(own)))
    }
}
