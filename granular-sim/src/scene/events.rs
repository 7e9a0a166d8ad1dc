//! What a scene asks of steps that choose themselves: the times that they must end at, and how long they may be.

use std::ops::Range;

use maths::vector::squared;

use super::{Scene, Stride};

/// In a step a poured body falls or travels at most this many radii, as the stepper would have it once the body is there.
const FALL: f64 = 0.015;
const TRAVEL: f64 = 1.0;

impl Scene {
    /// The first time after `time` at which a wall, a pour or a sink starts or stops, or infinity.
    pub(crate) fn next_event(&self, time: f64) -> f64 {
        let of_walls = self.walls.iter().flat_map(|wall| wall.switches());
        let of_sinks = self.sinks.iter().flat_map(|sink| [sink.active.start, sink.active.end]);
        let all = of_walls.chain(of_sinks).chain(self.pours().map(|(_, _, pour)| pour.start));
        all.filter(|&event| event > time * (1.0 + 1e-12)).fold(f64::INFINITY, f64::min)
    }

    /// The longest step that the vibrations and the pours allow during `span`, or infinity.
    pub(crate) fn longest_step(&self, span: Range<f64>) -> f64 {
        let is_pouring = |start: f64, end: f64| start <= span.end && span.start < end;
        let pours = self.pours().filter(|(_, _, pour)| {
            is_pouring(pour.start, pour.start + pour.count.map_or(f64::INFINITY, |count| count as f64 / pour.rate))
        });
        let of_pours = pours.map(|(index, stock, pour)| {
            let (radius, speed) =
                (stock.sizes.range()[0], self.bodies[index].common.velocity.map_or(0.0, squared).sqrt());
            let by_motion = (2.0 * FALL * radius / squared(self.gravity).sqrt()).sqrt().min(TRAVEL * radius / speed);
            if by_motion.is_finite() { by_motion } else { 1.0 / pour.rate }
        });
        let of_walls = self.walls.iter().map(|wall| wall.longest_step(span.start));
        self.schedule.safety * of_pours.chain(of_walls).fold(f64::INFINITY, f64::min)
    }

    /// What the walls are made ready for at the start. One that chooses itself directs them again.
    pub(crate) fn first_stride(&self) -> Stride {
        Stride {
            number: 1,
            start: 0.0,
            length: self.schedule.step.unwrap_or(1e-6 * self.next_event(0.0).min(self.longest_step(0.0..0.0)).min(1.0)),
        }
    }
}
