//! The space that the walls leave in a fill's box.

use std::array::from_fn;

use collide::{Ball, Obstacle, Plane, Touch};

use super::compartments::Compartments;
use super::proportions::Proportions;
use crate::error::Result;
use crate::scene::{CLEARANCE, NamedWall, Place, Plot, Region, Scene, Stock};

pub(super) const NO_ROOM: &str = "the walls leave no room in the box; check which way their normals point";
/// Rounding that is forgiven where a sphere fits exactly, over its radius.
const ROUNDING: f64 = 1e-12;
/// Spheres are pushed this far from meshes and cylinders, over their radius, whose contacts are only so exact.
const THIN_CLEARANCE: f64 = 2e-3;

pub(super) struct Room {
    /// The sides of planes and containers that reach into the box.
    planes: Vec<Plane>,
    /// The meshes and cylinders that may.
    thin: Vec<Obstacle>,
    /// If there are any of those.
    compartments: Option<Compartments>,
}

impl Room {
    pub fn new(scene: &Scene, plot: &Plot, stock: &Stock, place: &Place, warnings: &mut Vec<String>) -> Result<Self> {
        let (region @ Region { min, max, .. }, [least, greatest]) = (plot.region, stock.sizes.range());
        let reaches_in = |side: &&Plane| {
            side.distance(from_fn(|axis| if side.normal()[axis] > 0.0 { min[axis] } else { max[axis] })) < 0.0
        };
        let reach = 0.5 * region.size().iter().map(|side| side * side).sum::<f64>().sqrt() + greatest;
        let is_near = |wall: &Obstacle| wall.as_planes().is_none() && wall.distance(region.middle(), reach) < reach;
        let walls = || scene.walls.iter().filter_map(NamedWall::at_start);
        let copies =
            scene.walls.iter().filter(|named| named.at_start().is_some()).flat_map(|NamedWall { wall, .. }| {
                let shifts = wall.copies_near(&scene.domain, region.middle(), reach);
                let reaches = |shift: &[f64; 3]| {
                    wall.obstacle.bounds().is_none_or(|(low, high)| {
                        (0..3).all(|k| {
                            shift[k] == 0.0
                                || low[k] + shift[k] < max[k] + greatest && high[k] + shift[k] > min[k] - greatest
                        })
                    })
                };
                shifts.filter(reaches).filter_map(|shift| wall.obstacle.moved(shift).ok()).collect::<Vec<_>>()
            });
        let mut room = Self {
            planes: walls().filter_map(Obstacle::as_planes).flatten().filter(reaches_in).copied().collect(),
            thin: copies.filter(is_near).collect(),
            compartments: None,
        };
        if !room.thin.is_empty() {
            let core = least * Proportions::of(&stock.shape, false).core;
            let mut found = Compartments::find(&region, core, &room.planes, &room.thin);
            let remark = found.choose(plot.around, &room.thin).map_err(|cause| place.refuse(cause))?;
            warnings.extend(remark.map(|predicate| place.describe(predicate)));
            room.compartments = Some(found);
        }
        Ok(room)
    }

    /// The walls, and the faces of the box `region` as one more.
    pub fn walls_with(&self, region: &Region) -> Vec<Obstacle> {
        let faces = (0..3).filter(|&axis| !region.wraps[axis]).flat_map(|axis| {
            [(region.min, 1.0), (region.max, -1.0)].map(|(corner, inwards)| {
                let normal = from_fn(|other| if other == axis { inwards } else { 0.0 });
                Plane::new(corner, normal).expect("a box has finite corners")
            })
        });
        self.thin.iter().cloned().chain([Obstacle::planes(faces.chain(self.planes.iter().copied()))]).collect()
    }

    /// Whether no wall is in the way.
    pub fn is_open(&self) -> bool {
        self.planes.is_empty() && self.thin.is_empty()
    }

    /// Whether `ball` overlaps no wall.
    pub fn is_clear(&self, &Ball { centre, radius }: &Ball) -> bool {
        let least = radius * (1.0 - ROUNDING);
        self.planes.iter().all(|side| side.distance(centre) >= least)
            && self.thin.iter().all(|wall| wall.distance(centre, radius) >= least)
    }

    /// Whether `point` is on the side of the meshes and cylinders that is to be filled.
    pub fn encloses(&self, point: [f64; 3]) -> bool {
        self.compartments.as_ref().is_none_or(|compartments| compartments.hold(point, &self.thin))
    }

    pub fn admits(&self, ball: &Ball) -> bool {
        self.is_clear(ball) && self.encloses(ball.centre)
    }

    /// Moves `ball` out of each wall in turn.
    pub fn push_out(&self, ball: &mut Ball) {
        let shift = |ball: &mut Ball, normal: [f64; 3], depth: f64| {
            ball.centre = from_fn(|axis| ball.centre[axis] + depth.max(0.0) * normal[axis]);
        };
        for side in &self.planes {
            shift(ball, side.normal(), ball.radius * (1.0 + CLEARANCE) - side.distance(ball.centre));
        }
        let (start, mut touches): ([f64; 3], Vec<Touch>) = (ball.centre, Vec::new());
        let swollen = Ball { centre: start, radius: ball.radius * (1.0 + THIN_CLEARANCE) };
        self.thin.iter().for_each(|wall| wall.touches(swollen, [0.0; 3], 0.0, &mut touches));
        for Touch { normal, gap, .. } in touches {
            let gained: f64 = (0..3).map(|axis| normal[axis] * (ball.centre[axis] - start[axis])).sum();
            shift(ball, normal, -gap - gained);
        }
    }
}
