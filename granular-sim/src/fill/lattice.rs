//! Fills on a lattice. Sites are numbered along x, then y, then z, and each rank takes a run of them.

use std::array::from_fn;

use collide::{Ball, BroadPhase};
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body};

use super::room::{NO_ROOM, Room};
use crate::cover::cover;
use crate::error::Result;
use crate::limits::Memory;
use crate::random::{Dice, Random};
use crate::scene::{LatticeFill, Packing, Region, Scene, Source, Stock};

/// Rounding that is forgiven where a row or a sphere fits exactly, over its size.
const ROUNDING: f64 = 1e-9;

/// The sites that are taken.
pub(crate) struct Sites {
    /// On all ranks.
    pub count: u64,
    /// The number of this rank's first.
    first: u64,
    balls: Vec<Ball>,
}

/// A lattice as layers across z, of rows along x. Odd rows and odd layers are shifted.
struct Grid {
    origin: [f64; 3],
    /// From site to site, row to row and layer to layer.
    pitch: [f64; 3],
    counts: [u64; 3],
    /// In pitches.
    row_shift: f64,
    layer_shift: [f64; 2],
}

impl Sites {
    /// Leaves out those in walls, in single bodies and in `bodies`. `index` is that of the entry. Collective.
    pub fn find(
        scene: &Scene,
        index: usize,
        (stock, source): (&Stock, &LatticeFill),
        bodies: &Bodies,
        group: &Group,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let (place, region) = (&scene.bodies[index].place, &source.plot.region);
        let inset = stock.largest_radius() + source.jitter;
        let grid =
            Grid::new(source, inset).ok_or_else(|| place.refuse("has a `spacing` too wide for the periodic cell"))?;
        let all: u64 = grid.counts.into_iter().fold(1, u64::saturating_mul);
        Memory::of(group).admit(all).map_err(|cause| place.refuse(format!("is too large: {cause}")))?;
        let room = Room::new(scene, &source.plot, stock, place, warnings)?;
        let obstacles = obstacles(scene, index, region, inset, bodies, group);
        let (search, dice) = (BroadPhase::new(&obstacles), Dice::new(scene.seed, index));

        let free = |site: u64| -> Option<Ball> {
            let position = grid.position(site);
            let fits =
                |axis: usize| region.wraps[axis] || position[axis] + inset * (1.0 - ROUNDING) <= region.max[axis];
            let mut random = dice.stream(0, site);
            let radius = stock.sizes.quantile(random.uniform());
            let jitter = in_unit_ball(&mut random);
            let centre: [f64; 3] = scene.domain.wrap(from_fn(|axis| position[axis] + source.jitter * jitter[axis])).0;
            let core = Ball { centre, radius: radius * (1.0 - ROUNDING) };
            let taken = (0..3).all(fits) && room.admits(&core) && search.meeting(core).next().is_none();
            taken.then_some(Ball { centre, radius })
        };
        let [start, end]: [u64; 2] = [0, 1].map(|next| (group.rank() as u64 + next) * all / group.size() as u64);
        let mut balls: Vec<Ball> = (start..end).into_par_iter().filter_map(free).collect();
        let shares = group.all_gather(&[balls.len() as u64]).concat();
        let (first, found): (u64, u64) = (shares[..group.rank()].iter().sum(), shares.iter().sum());
        let count = source.count.unwrap_or(found);
        if found == 0 {
            return Err(place.refuse(format!("has no free site: other bodies take them all, or {NO_ROOM}")));
        } else if count > found {
            return Err(place.refuse(format!("cannot place {count} bodies: the lattice has {found} free sites")));
        }
        balls.truncate(count.saturating_sub(first) as usize);
        Ok(Self { count, first, balls })
    }

    /// This rank's, each with its number.
    pub fn balls(self) -> impl Iterator<Item = (u64, Ball)> {
        (self.first..).zip(self.balls)
    }
}

/// The balls on all ranks that a body in `region` may meet, with their periodic images.
fn obstacles(scene: &Scene, index: usize, region: &Region, reach: f64, bodies: &Bodies, group: &Group) -> Vec<Ball> {
    let later = scene.bodies[index..].iter().filter(|_| group.rank() == 0).filter_map(|entry| match &entry.source {
        Source::One { position, shape, material } => Some(entry.common.body(0, shape.clone(), *material, *position)),
        _ => None,
    });
    let placed = |Ball { centre, radius }: Ball| {
        region
            .images(&scene.domain, scene.domain.wrap(centre).0, radius + reach)
            .map(move |centre| Ball { centre, radius })
    };
    let images = |body: Body| cover(&body, reach, move |&ball| placed(ball).next().is_some()).flat_map(placed);
    group.all_gather(&bodies.iter().chain(later).flat_map(images).collect::<Vec<Ball>>()).concat()
}

fn in_unit_ball(random: &mut Random) -> [f64; 3] {
    loop {
        let point: [f64; 3] = from_fn(|_| 2.0 * random.uniform() - 1.0);
        if point.iter().map(|part| part * part).sum::<f64>() <= 1.0 {
            return point;
        }
    }
}

impl Grid {
    /// Sites keep `inset` from the faces. Along a period they are stretched to repeat, and `None` if they cannot.
    fn new(source: &LatticeFill, inset: f64) -> Option<Self> {
        let [root_2, root_3] = [2f64.sqrt(), 3f64.sqrt()];
        let (pitch, row_shift, layer_shift) = match source.packing {
            Packing::Cubic => ([1.0; 3], 0.0, [0.0; 2]),
            Packing::Bcc => ([2.0 / root_3, 2.0 / root_3, 1.0 / root_3], 0.0, [0.5; 2]),
            Packing::Fcc => ([root_2, 1.0 / root_2, 1.0 / root_2], 0.5, [0.5, 0.0]),
            Packing::Hcp => ([1.0, root_3 / 2.0, root_2 / root_3], 0.5, [0.5, 1.0 / 3.0]),
        };
        let pitch = pitch.map(|share| share * source.spacing);
        let region = &source.plot.region;
        let mut grid = Self { origin: region.min.map(|at| at + inset), pitch, counts: [0; 3], row_shift, layer_shift };
        let repeats: [u64; 3] = [1, 1 + u64::from(row_shift > 0.0), 1 + u64::from(layer_shift[0] > 0.0)];
        for (axis, side) in region.size().into_iter().enumerate() {
            if region.wraps[axis] {
                grid.counts[axis] = (side / pitch[axis] + ROUNDING) as u64 / repeats[axis] * repeats[axis];
                grid.pitch[axis] = side / grid.counts[axis] as f64;
            } else {
                grid.counts[axis] = (((side - 2.0 * inset) / pitch[axis] + ROUNDING) as u64).saturating_add(1);
            }
        }
        (!grid.counts.contains(&0)).then_some(grid)
    }

    fn position(&self, site: u64) -> [f64; 3] {
        let [x, y, _] = self.counts;
        let place = [site % x, site / x % y, site / (x * y)];
        let [odd_row, odd_layer] = [place[1], place[2]].map(|number| (number % 2) as f64);
        let shift =
            [(odd_row * self.row_shift + odd_layer * self.layer_shift[0]) % 1.0, odd_layer * self.layer_shift[1], 0.0];
        from_fn(|axis| self.origin[axis] + (place[axis] as f64 + shift[axis]) * self.pitch[axis])
    }
}
