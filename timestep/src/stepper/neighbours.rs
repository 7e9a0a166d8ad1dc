//! Keeps the neighbour lists valid, and the bodies in the graph's order.

use contact_graph::envelope::{self, Renewal, Room};
use contact_graph::{Crowded, Former, Moving, Search};
use contact_model::tiled::Tiling;
use maths::vector::{Vector, greater, squared};
use morton::Grid;
use rayon::prelude::*;

use super::Stepper;
use crate::bodies::Bodies;
use crate::context::Context;
use crate::error::StepError;
use crate::motion::GRAIN;
use crate::profile::Phase;
use crate::ranks::least_ids;
use crate::world::{Wall, World};

/// With more spheres than this, idle candidates cost more memory than they save time.
const MANY_SPHERES: u64 = 50_000;
/// With more bodies than this on a rank, peak memory matters more than the cost of allocating.
const MANY: usize = 200_000;

/// The envelopes leave room for the slip of a deforming cell in this many steps, up to this many radii more than in one.
const SLIPS: f64 = 8.0;
const MOST_SLIP: f64 = 0.3;

/// What has become of the contacts that bore a load in this step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loaded {
    Kept,
    /// One is no longer in the lists.
    Dropped,
}

/// Makes the envelopes hold the paths with this `travel`, while the images of the cell `slip`. Collective.
pub(super) fn renew_envelopes(
    Context { group, census, settings, .. }: &Context,
    bodies: &mut Bodies,
    travel: &[Vector],
    slip: f64,
    renewal: Renewal,
) {
    let travels = travel[..bodies.len()].par_iter().with_min_len(GRAIN);
    let farthest = group.max(travels.map(|&travel| squared(travel)).reduce(|| 0.0, greater)).sqrt();
    let padding = settings.padding() + 0.5 * (SLIPS * slip).min(slip + MOST_SLIP * census.smallest_radius);
    let room = Room { padding, farthest, frugal: census.has_shapes || census.count > MANY_SPHERES };
    envelope::renew(&mut bodies.envelopes, &bodies.balls, travel, renewal, room);
}

impl Stepper {
    /// Makes the lists hold every pair that could meet along the current paths, and gives the ghosts their motion.
    pub(super) fn cover_paths(&mut self, renewal: Renewal) -> Result<Loaded, StepError> {
        let (escaped, mut loaded) = (self.any_escapes()?, Loaded::Kept);
        if escaped {
            self.context.world.searched = None;
            let slip = self.slip();
            renew_envelopes(&self.context, &mut self.bodies, &self.motion.travel, slip, renewal);
            loaded = self.rebuild(None, false).map_err(|Crowded(limit)| StepError::Crowded { limit })?;
        } else {
            self.find_near_walls();
            self.profile.lap(Phase::Detect);
        }
        self.motion.refresh_ghosts(&self.context.group, &self.graph.halo, &self.bodies, escaped);
        self.profile.lap(Phase::Ghosts);
        Ok(loaded)
    }

    /// How far the images of the cell will have moved since the last search, by the end of the step.
    fn slip(&self) -> f64 {
        let World { domain, searched, .. } = &self.context.world;
        self.motion.domain.after(self.motion.step).slip_since(searched.as_ref().unwrap_or(domain))
    }

    /// Whether any path on any rank leaves its envelope. Fails if one has grown past all bounds.
    fn any_escapes(&self) -> Result<bool, StepError> {
        let (Self { context: Context { group, .. }, bodies, motion, .. }, padding) =
            (self, self.context.settings.padding() + 0.5 * self.slip());
        let flags = bodies.envelopes.par_chunks(GRAIN).enumerate().map(|(chunk, envelopes)| {
            let first = chunk * GRAIN;
            let escaped = envelope::any_escapes(envelopes, &bodies.balls[first..], &motion.travel[first..], padding);
            u8::from(escaped) | u8::from(!motion.are_sound(first..first + envelopes.len())) << 1
        });
        let flags = group.all_reduce(flags.reduce(|| 0, |a, b| a | b), |a, b| a | b);
        if flags > 1 {
            let unsound = (0..bodies.len()).filter(|&index| !motion.are_sound(index..index + 1));
            return Err(StepError::Diverged { bodies: least_ids(group, unsound.map(|index| bodies.ids[index])) });
        }
        Ok(flags == 1)
    }

    pub(super) fn find_near_walls(&mut self) {
        self.graph.find_near_walls(&self.motion.paths(&self.context, &self.bodies), &self.bodies.envelopes);
    }

    /// Sorts and shares out the bodies by their envelopes, and lists their neighbours. Contacts follow their bodies.
    pub(super) fn rebuild(&mut self, former: Option<&Former>, new_materials: bool) -> Result<Loaded, Crowded> {
        if self.bodies.len() >= MANY {
            // That memory can hold the copies that are made here.
            self.free_scratch();
        }
        let Self { context: Context { group, settings, world, census, parts }, bodies, motion, graph, profile, .. } =
            self;
        let size =
            settings.tile_size.unwrap_or(Tiling::size_for(census.count, census.has_shapes)).min(u32::MAX as usize);
        let (grid, domain) = (
            &Grid::new([0.0; 3], census.cell).expect("radii are positive and finite"),
            world.searched.as_ref().unwrap_or(&world.domain),
        );
        let wraps = envelope::wrap(&mut bodies.envelopes, &mut bodies.balls, domain);
        if world.deformation.is_some() {
            motion.follow_wraps(bodies, &wraps);
        }
        profile.lap(Phase::Detect);

        let migration = &graph.plan(group, (grid, size), &bodies.envelopes, &bodies.ids, former);
        profile.lap(Phase::Migrate);
        let (memories, walls, during_step) =
            (std::mem::take(&mut bodies.memories), world.walls.len(), motion.is_under_way());
        let (own, ids) = (bodies.len(), &bodies.ids);
        let parcels = graph.pack(
            group,
            Moving { migration, size, own, ids, domain, wraps, former, memories, walls, during_step, new_materials },
        );
        profile.lap(Phase::WarmStart);
        motion.migrate(group, migration, bodies);
        bodies.migrate(group, migration);
        profile.lap(Phase::Migrate);

        let all_plain = !bodies.shaped && world.materials.surfaces().all(|surface| surface.has_only_friction());
        let (materials, limit, simd) = ((!all_plain).then_some(&world.materials), census.pair_limit(), settings.simd());
        let shared_walls = if world.walls.iter().any(Wall::yields) { walls } else { 0 };
        let (deforms, joined) = (world.deformation.is_some(), &parts.joined);
        let search = Search { migration, grid, size, domain, deforms, materials, joined, limit, shared_walls, simd };
        let found = graph.find_ghosts(group, &search, &mut bodies.envelopes, &mut bodies.matter).and_then(|()| {
            profile.lap(Phase::Ghosts);
            graph.find_candidates(group, &search, &mut bodies.envelopes, &bodies.matter)
        });
        profile.lap(Phase::Detect);
        bodies.refresh_ghosts(group, &graph.halo);
        profile.lap(Phase::Ghosts);
        // With no envelopes the next step, if any, searches afresh.
        found.inspect_err(|_| bodies.envelopes.fill(envelope::NONE))?;

        self.find_near_walls();
        self.profile.lap(Phase::Detect);
        let dropped = self.graph.unpack(&self.bodies.ids, parcels);
        self.profile.lap(Phase::WarmStart);
        Ok(if self.motion.solved && self.context.group.any(dropped) { Loaded::Dropped } else { Loaded::Kept })
    }
}
