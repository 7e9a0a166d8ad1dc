//! The parts into which meshes and cylinders divide a box.
//!
//! Such a wall has no solid side, so only a flood tells the inside of a drum from the corners around it, or a tool from
//! the soil. The flood runs along a grid, as a ball half as wide as the smallest grain, so it passes no crack.

use std::array::from_fn;

use collide::{Ball, Obstacle, Plane};
use rayon::prelude::*;

use crate::scene::Region;

const MOST_NODES: f64 = 200_000.0;
const MOST_PER_SIDE: f64 = 400.0;
/// Unless a point picks one, the parts that are filled are those with this share of the largest one's volume.
const WORTHWHILE: f64 = 0.25;
/// The label of a node in a wall.
const BLOCKED: u32 = u32::MAX;

pub(super) struct Compartments {
    origin: [f64; 3],
    spacing: [f64; 3],
    counts: [usize; 3],
    /// The radius of the ball that floods.
    probe: f64,
    /// The part that each node lies in.
    labels: Vec<u32>,
    /// The number of nodes in each part, or 0 once it is passed over.
    sizes: Vec<u64>,
}

impl Compartments {
    /// `radius` is that of the smallest grain.
    pub fn find(region: &Region, radius: f64, planes: &[Plane], walls: &[Obstacle]) -> Self {
        let aim = radius.max(libm::cbrt(region.volume() / MOST_NODES));
        let counts: [usize; 3] = region.size().map(|side| (side / aim).ceil().clamp(1.0, MOST_PER_SIDE) as usize);
        let spacing: [f64; 3] = from_fn(|axis| region.size()[axis] / counts[axis] as f64);
        let origin: [f64; 3] = from_fn(|axis| region.min[axis] + 0.5 * spacing[axis]);
        let mut this = Self { origin, spacing, counts, probe: 0.5 * radius, labels: Vec::new(), sizes: Vec::new() };
        // For a free node, whether the way to the next is open along each axis.
        let ways_on = |node: usize| -> Option<[bool; 3]> {
            let (centre, radius) = (this.position(this.place(node)), this.probe);
            let limit = 2.0 * radius + spacing.into_iter().fold(0.0, f64::max);
            let room = walls.iter().map(|wall| wall.distance(centre, limit)).fold(limit, f64::min);
            let open = |axis: usize| {
                let travel: [f64; 3] = from_fn(|other| if other == axis { spacing[axis] } else { 0.0 });
                this.place(node)[axis] + 1 < counts[axis]
                    && (room >= limit || passes(Ball { centre, radius }, travel, walls))
            };
            (room > radius && planes.iter().all(|side| side.distance(centre) > 0.0)).then(|| from_fn(open))
        };
        let ways: Vec<Option<[bool; 3]>> = (0..counts.iter().product()).into_par_iter().map(ways_on).collect();
        this.flood(&ways);
        this
    }

    fn flood(&mut self, ways: &[Option<[bool; 3]>]) {
        self.labels = vec![BLOCKED; ways.len()];
        let strides: [usize; 3] = [1, self.counts[0], self.counts[0] * self.counts[1]];
        let is_open = |node: usize, axis: usize| ways[node].is_some_and(|open| open[axis]);
        for seed in 0..ways.len() {
            let (mut front, mut size): (Vec<usize>, u64) = (vec![seed], 0);
            while let Some(node) = front.pop() {
                if ways[node].is_none() || self.labels[node] != BLOCKED {
                    continue;
                }
                (self.labels[node], size) = (self.sizes.len() as u32, size + 1);
                for (axis, stride) in strides.into_iter().enumerate() {
                    front.extend(is_open(node, axis).then_some(node + stride));
                    front.extend(node.checked_sub(stride).filter(|&before| is_open(before, axis)));
                }
            }
            self.sizes.extend((size > 0).then_some(size));
        }
    }

    /// Keeps the part `around` a point, or else the large ones. Both answers end a sentence about the fill.
    pub fn choose(&mut self, around: Option<[f64; 3]>, walls: &[Obstacle]) -> Result<Option<String>, &'static str> {
        let (largest, all): (u64, u64) = (self.sizes.iter().copied().max().unwrap_or(0), self.sizes.iter().sum());
        let picked = match around {
            Some(point) => Some(self.part_at(point, walls).ok_or("has its point `around` in a wall, or too near one")?),
            None => None,
        };
        for (label, size) in (0..).zip(&mut self.sizes) {
            if picked.map_or((*size as f64) < WORTHWHILE * largest as f64, |picked| picked != label) {
                *size = 0;
            }
        }
        let (parts, kept): (usize, u64) =
            (self.sizes.iter().filter(|&&size| size > 0).count(), self.sizes.iter().sum());
        Ok((parts > 1).then(|| {
            let share = 100.0 * kept as f64 / all as f64;
            format!(
                "is divided by walls, and {parts} parts with {share:.0}% of its room are filled; `around` picks one"
            )
        }))
    }

    /// Whether `point` lies in a part that was chosen.
    pub fn hold(&self, point: [f64; 3], walls: &[Obstacle]) -> bool {
        self.part_at(point, walls).is_some()
    }

    /// That of a node near `point` which can be seen from it.
    fn part_at(&self, point: [f64; 3], walls: &[Obstacle]) -> Option<u32> {
        let along: [f64; 3] = from_fn(|axis| (point[axis] - self.origin[axis]) / self.spacing[axis]);
        (0..8).find_map(|corner: usize| {
            let place: [usize; 3] =
                from_fn(|axis| ((along[axis] + (corner >> axis & 1) as f64) as usize).min(self.counts[axis] - 1));
            let label = self.labels[place[0] + self.counts[0] * (place[1] + self.counts[1] * place[2])];
            let travel: [f64; 3] = from_fn(|axis| self.position(place)[axis] - point[axis]);
            let chosen = self.sizes.get(label as usize).is_some_and(|&size| size > 0);
            (chosen && passes(Ball { centre: point, radius: 0.01 * self.probe }, travel, walls)).then_some(label)
        })
    }

    fn place(&self, node: usize) -> [usize; 3] {
        let [x, y, _] = self.counts;
        [node % x, node / x % y, node / (x * y)]
    }

    fn position(&self, place: [usize; 3]) -> [f64; 3] {
        from_fn(|axis| self.origin[axis] + place[axis] as f64 * self.spacing[axis])
    }
}

fn passes(ball: Ball, travel: [f64; 3], walls: &[Obstacle]) -> bool {
    walls.iter().all(|wall| wall.swept_gap(ball, travel, ball.radius) > 0.0)
}
