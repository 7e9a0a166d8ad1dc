//! Finds room for the bodies that a pour owes.
//!
//! Bodies come strictly in turn, so a large one is never passed over for small ones, and the sizes keep their
//! distribution however full the inlet is. Every rank sees all that lies in the inlet and makes the same draws.

use std::array::from_fn;
use std::collections::HashMap;

use collide::{Ball, BroadPhase};
use partition::Group;
use rayon::prelude::*;
use timestep::{Body, Stepper, Wall};

use crate::checkpoint::PourState;
use crate::cover::cover;
use crate::random::Dice;
use crate::scene::{BodyEntry, CLEARANCE, Pour, Scene, Stock};

/// The places that a body tries in one step.
const TRIES: usize = 300;

pub(super) struct Inlet<'a> {
    scene: &'a Scene,
    entry: &'a BodyEntry,
    stock: &'a Stock,
    pour: &'a Pour,
    dice: Dice,
}

impl<'a> Inlet<'a> {
    /// `index` is that of its entry in the scene.
    pub fn new(scene: &'a Scene, index: usize, stock: &'a Stock, pour: &'a Pour) -> Self {
        Self { scene, entry: &scene.bodies[index], stock, pour, dice: Dice::new(scene.seed, index) }
    }

    /// Adds to `arrivals`, which are those of all ranks, what is due by `time`, after so many `steps`, and has room. Collective.
    pub fn pour(
        &self,
        state: &mut PourState,
        (steps, time): (u64, f64),
        stepper: &Stepper,
        group: &Group,
        arrivals: &mut Vec<Body>,
    ) {
        let due = self.pour.due(time);
        if state.poured >= due {
            return;
        }
        let own = (0..stepper.bodies().len()).into_par_iter().with_min_len(4096);
        let own: Vec<Ball> = own.flat_map_iter(|index| self.images(&stepper.bodies().get(index))).collect();
        let mut present = group.all_gather(&own).concat();
        present.extend(arrivals.iter().flat_map(|body| self.images(body)));
        let search = BroadPhase::new(&present);
        let mut fresh = Fresh { cell: 2.1 * self.stock.largest_radius(), balls: HashMap::new() };
        let walls: &[Wall] = &stepper.world().walls;
        let is_free = |ball: Ball, fresh: &Fresh| {
            let clears = |wall: &Wall| {
                wall.copies_near(&stepper.world().domain, ball.centre, ball.radius).all(|shift| {
                    let centre = wall.locate(std::array::from_fn(|axis| ball.centre[axis] - shift[axis]));
                    wall.obstacle.distance(centre, ball.radius) >= ball.radius * (1.0 - 1e-12)
                })
            };
            let swollen = Ball { radius: ball.radius * (1.0 + CLEARANCE), ..ball };
            search.meeting(swollen).next().is_none()
                && !fresh.meets(swollen)
                && walls.iter().filter(|wall| wall.active).all(clears)
        };
        let mut random = self.dice.stream(steps, 0);
        while state.poured < due {
            let radius = self.stock.sizes.quantile(self.dice.spread(state.poured));
            let draw = |_| Ball { centre: self.pour.region.centre_at(from_fn(|_| random.uniform()), radius), radius };
            let Some(ball) = (0..TRIES).map(draw).find(|&ball| is_free(ball, &fresh)) else { return };
            let body = self.stock.body(&self.entry.common, state.first_id + state.poured * state.id_stride, ball);
            self.images(&body).for_each(|image| fresh.add(image));
            arrivals.push(body);
            state.poured += 1;
        }
    }

    /// The balls that hold `body`, and their periodic images, as far as a new body may meet them.
    fn images<'s>(&'s self, body: &Body) -> impl Iterator<Item = Ball> + use<'s> {
        let largest = self.stock.largest_radius();
        let placed = move |Ball { centre, radius }: Ball| {
            self.pour
                .region
                .images(&self.scene.domain, centre, radius + 1.01 * largest)
                .map(move |centre| Ball { centre, radius })
        };
        cover(body, largest, move |&ball| placed(ball).next().is_some()).flat_map(placed)
    }
}

/// The balls placed in this step, by the cell that each one's centre is in.
struct Fresh {
    cell: f64,
    balls: HashMap<[i64; 3], Vec<Ball>>,
}

impl Fresh {
    fn cell_of(&self, ball: &Ball) -> [i64; 3] {
        ball.centre.map(|at| (at / self.cell).floor() as i64)
    }

    fn add(&mut self, ball: Ball) {
        self.balls.entry(self.cell_of(&ball)).or_default().push(ball);
    }

    fn meets(&self, ball: Ball) -> bool {
        let home = self.cell_of(&ball);
        let beside = |code: i64| from_fn(|axis| home[axis].wrapping_add(code / [1, 3, 9][axis] % 3 - 1));
        (0..27).filter_map(|code| self.balls.get::<[i64; 3]>(&beside(code))).flatten().any(|other| other.meets(&ball))
    }
}
