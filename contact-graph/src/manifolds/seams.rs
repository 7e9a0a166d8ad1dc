//! Makes ground that is put together from several walls and fixed blocks act as one surface.
//!
//! Each part is searched alone, so the edge of the next part gives a point although it is level with the face that the
//! body is on. Such a point is dropped, since a body that stays in front of that face stays clear of it.

use bytemuck::{Pod, Zeroable};
use collide::{Ball, Shape};
use maths::vector::{Vector, add, dot, scale, squared, sub};
use partition::Group;
use rayon::prelude::*;

use super::{Manifold, of_key};
use crate::contact::Point;
use crate::graph::ContactGraph;
use crate::paths::Paths;
use crate::tile::{Side, Tile};

/// In radii, how far an edge may stand out of a face and still be level with it,
const LEVEL: f64 = 1e-3;
/// and how far from the face's plane its point may lie.
const NEAR_PLANE: f64 = 0.02;
/// Normals with this cosine are the same,
const SAME: f64 = 1.0 - 1e-10;
/// and with this one so alike that only the gaps tell the face from the edge.
const ALIKE: f64 = 0.99;
/// Walls are named from here on.
const WALLS: u64 = 1 << 63;

/// A point between a moving body and the ground.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Footing {
    /// The body's global index.
    body: u64,
    /// That of the fixed body, or the wall's name.
    ground: u64,
    /// Towards the body.
    normal: Vector,
    /// On the ground, from the body's centre.
    place: Vector,
    gap: f64,
    grip: f64,
}

/// Those of the bodies that stand on several parts of the ground, by body and part.
pub(crate) struct Footings(Vec<Footing>);

/// The moving body of a point and which side the ground is, if it has one.
#[inline]
fn standing(tile: &Tile, paths: &Paths<'_>, point: &Point) -> Option<(usize, Side, usize)> {
    let is_block = |body: usize| paths.matter[body].inverse_mass == 0.0 && paths.matter[body].shaped != 0;
    match tile.sides(point.key.members) {
        (own, side @ Side::Wall(_)) => (paths.matter[own].inverse_mass > 0.0).then_some((own, side, 1)),
        (own, side @ Side::Body(other)) if is_block(other) => Some((own, side, 1)),
        (own, Side::Body(other)) => is_block(own).then_some((other, Side::Body(own), 0)),
    }
}

impl Footing {
    fn of<'a>(
        graph: &ContactGraph,
        tile: &Tile,
        paths: &Paths<'a>,
        point: &Point,
    ) -> Option<(Self, Manifold<'a>, usize)> {
        let (body, side, end) = standing(tile, paths, point)?;
        let ground = match side {
            Side::Body(block) => graph.position_of(block),
            Side::Wall(wall) => WALLS + wall as u64,
        };
        let (manifold, &Point { gap, grip, .. }) = (of_key(tile, paths, point.key, None), point);
        let (normal, place) = (scale(point.normal, 1.0 - 2.0 * end as f64), manifold.pair.footing(&point.swept(), end));
        Some((Self { body: graph.position_of(body), ground, normal, place, gap, grip }, manifold, end))
    }

    /// Whether the ground here lies behind the plane of `face`, and only its edge gave another normal.
    fn is_hidden_by(&self, face: &Self, Manifold { pair, .. }: &Manifold<'_>, end: usize) -> bool {
        let (radius, cosine, offset) = (pair.radius, dot(self.normal, face.normal), sub(self.place, face.place));
        let height = dot(offset, face.normal);
        // A plane keeps only that sphere of a clump clear which stands on it.
        let is_clump =
            [pair.own, pair.other][1 - end].solid.is_some_and(|solid| matches!(solid.shape, Shape::Clump { .. }));
        let probe =
            Ball { centre: add(self.place, scale(face.normal, radius - height)), radius: (1.0 - LEVEL) * radius };
        face.ground != self.ground
            && (cosine < ALIKE || cosine < SAME && face.gap < self.gap)
            && height.abs() <= NEAR_PLANE * radius
            && (!is_clump || squared(offset).sqrt() < 0.5 * radius + pair.stir())
            && pair.is_clear_of(probe, end)
    }
}

impl Footings {
    /// Those among the graph's points, and each tile's `more`. Collective.
    pub(crate) fn gather(graph: &ContactGraph, group: &Group, paths: &Paths<'_>, more: &[&[Point]]) -> Self {
        if !paths.has_blocks && paths.walls.iter().filter(|wall| wall.active).count() < 2 {
            return Self(Vec::new());
        }
        let of_tile = |(index, tile): (usize, &Tile)| {
            let between_bodies = |point: &Point| (point.key.members[1] as usize) < tile.bodies.len();
            let known = &tile.points[if paths.has_blocks { 0 } else { tile.points.partition_point(between_bodies) }..];
            let points = || known.iter().chain(more.get(index).copied().unwrap_or_default());
            // Without blocks all of a body's footings are in its own tile, and few have two.
            let mut counts: Vec<u8> = vec![0; tile.own];
            points().for_each(|point| {
                counts[point.key.members[0] as usize] = counts[point.key.members[0] as usize].saturating_add(1)
            });
            let doubtful = points().filter(|point| paths.has_blocks || counts[point.key.members[0] as usize] > 1);
            doubtful.filter_map(|point| Some(Footing::of(graph, tile, paths, point)?.0)).collect::<Vec<Footing>>()
        };
        let mut all: Vec<Footing> = graph.tiles.par_iter().enumerate().flat_map_iter(of_tile).collect();
        if paths.has_blocks && group.size() > 1 {
            let mut shared = vec![true; paths.balls.len()];
            shared[..graph.tiling().bodies].fill(false);
            graph.halo.given().for_each(|body| shared[body] = true);
            let is_shared = |footing: &mut Footing| graph.index_of(footing.body).is_some_and(|body| shared[body]);
            let ours: Vec<Footing> = all.extract_if(.., is_shared).collect();
            all.extend(group.all_gather(&ours).into_iter().flatten());
        }
        all.sort_unstable_by_key(|footing| (footing.body, footing.ground));
        let on_several = all.chunk_by(|a, b| a.body == b.body).filter(|own| own[0].ground != own[own.len() - 1].ground);
        Self(on_several.flatten().copied().collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Drops those of a tile's `points` that a seam gave, and shares cohesion between parts that lie in one plane.
    pub(crate) fn mend(&self, graph: &ContactGraph, tile: &Tile, paths: &Paths<'_>, points: &mut Vec<Point>) {
        points.retain_mut(|point| {
            let Some((body, ..)) = standing(tile, paths, point) else { return true };
            let body = graph.position_of(body);
            let later = &self.0[self.0.partition_point(|footing| footing.body < body)..];
            let others = &later[..later.partition_point(|footing| footing.body == body)];
            let Some((own, manifold, end)) = others.first().and_then(|_| Footing::of(graph, tile, paths, point)) else {
                return true;
            };
            let grips =
                |part: &&[Footing]| part.iter().any(|other| other.grip > 0.0 && dot(other.normal, own.normal) >= SAME);
            point.grip /= others.chunk_by(|a, b| a.ground == b.ground).filter(grips).count().max(1) as f64;
            point.allowance > 0.0 || !others.iter().any(|face| own.is_hidden_by(face, &manifold, end))
        });
    }
}
