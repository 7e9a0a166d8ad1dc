//! Tells which bodies a step has taken into a sink, and counts them.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use partition::{ExactSum, Group};
use rayon::prelude::*;
use timestep::{Body, Domain, Part, Stepper, World};

use crate::measure::Tally;
use crate::scene::{Region, Scene, Stride};

/// Where a body was before the step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Approach {
    id: u64,
    start: [f64; 3],
}

/// The sinks during one step.
#[derive(Default)]
pub(super) struct ActiveSinks {
    domain: Domain,
    /// Each with its index in the scene.
    sinks: Vec<(usize, Region)>,
    /// The bodies of all ranks that head for one, by id. A fast body may cross a thin sink within the step.
    approaches: Vec<Approach>,
    /// What joints hold, which no sink takes.
    held: Vec<Part>,
}

impl ActiveSinks {
    /// Looks at the bodies before the `stride` is taken. Collective.
    pub fn watch(scene: &Scene, stride: Stride, stepper: &Stepper, group: &Group) -> Self {
        let (bodies, World { domain, joints, .. }) = (stepper.bodies(), stepper.world());
        let active = scene.sinks.iter().enumerate().filter(|(_, sink)| stride.is_in(&sink.active));
        let sinks = active.map(|(index, sink)| (index, sink.region.within(domain))).collect();
        let mut watched = Self {
            domain: *domain,
            sinks,
            held: joints.iter().flat_map(|joint| joint.parts).collect(),
            approaches: Vec::new(),
        };
        if !watched.sinks.is_empty() {
            let approach = |index: usize| {
                let (id, (position, velocity)) = (bodies.id(index), bodies.flight(index));
                // Twice the travel leaves room for what the step adds to the velocity.
                let travel = velocity.map(|part| 2.0 * part * stride.length);
                let is_near = watched.sinks.iter().any(|(_, sink)| !sink.is_clear_of(domain, position, travel));
                (is_near && watched.crossed(position, travel).is_some()).then_some(Approach { id, start: position })
            };
            let ours: Vec<Approach> =
                (0..bodies.len()).into_par_iter().with_min_len(4096).filter_map(approach).collect();
            watched.approaches = group.all_gather(&ours).concat();
            watched.approaches.sort_unstable_by_key(|approach| approach.id);
        }
        watched
    }

    /// The index of the sink that `body` has entered in the step.
    pub fn sink_of(&self, body: &Body) -> Option<usize> {
        let passed = || {
            let found = self.approaches.binary_search_by_key(&body.id, |approach| approach.id).ok()?;
            let start = self.approaches[found].start;
            self.crossed(start, self.domain.nearest(start, body.position))
        };
        let holder = || self.sinks.iter().find(|(_, sink)| sink.contains(body.position)).map(|&(index, _)| index);
        if body.fixed { None } else { holder().or_else(passed).filter(|_| !self.held.contains(&Part::Body(body.id))) }
    }

    /// Adds the bodies that each rank has `removed` to the `tallies`. Collective.
    pub fn count(&self, scene: &Scene, removed: &[Body], tallies: &mut [Tally], group: &Group) {
        if !group.any(!removed.is_empty()) {
            return;
        }
        let mut sums: Vec<[ExactSum; 2]> = vec![Default::default(); tallies.len()];
        for (body, sink) in removed.iter().filter_map(|body| Some((body, self.sink_of(body)?))) {
            sums[sink][0].add(1.0);
            sums[sink][1].add(scene.density_of(body) * body.shape.volume());
        }
        group.all_reduce_each(sums.as_flattened_mut(), ExactSum::merge);
        for (tally, [count, mass]) in tallies.iter_mut().zip(sums) {
            *tally = Tally { count: tally.count + count.value() as u64, mass: tally.mass + mass.value() };
        }
    }

    /// The first sink that a line passes through, as it leaves its start and as it comes to its wrapped end.
    fn crossed(&self, start: [f64; 3], travel: [f64; 3]) -> Option<usize> {
        let (end, image) = self.domain.wrap(from_fn(|axis| start[axis] + travel[axis]));
        let meets = |sink: &Region| {
            sink.share_of_line(start, travel) > 0.0
                || (image != [0; 3] && sink.share_of_line(end, travel.map(|part| -part)) > 0.0)
        };
        self.sinks.iter().find(|(_, sink)| meets(sink)).map(|&(index, _)| index)
    }
}
