//! The balls that bodies' paths must stay in.
//!
//! A new envelope is centred on the end of the path or beyond, and wider than the body by the way there and a skin. It
//! holds this step, the next at the same speed, and an inelastic deflection in this one.

use std::ops::Range;

use collide::Ball;
use rayon::prelude::*;

use crate::motion::GRAIN;
use crate::state::State;
use maths::vector::{Vector, add, greater, lesser, scale, squared, sub};

/// The least skin, in radii.
const SKIN: f64 = 0.15;
/// The idle candidates of spheres cost less than searching more often, so they get this skin,
const SPHERES_SKIN: f64 = 0.2;
/// and an envelope whose centre is as far again ahead of them, up to this many radii,
const MOST_AHEAD: f64 = 0.5;
/// unless there are so many that their memory matters more.
const MANY_SPHERES: u64 = 50_000;
/// Any body may be struck by the fastest, so it gets room for this share of that one's travel,
const STRUCK: f64 = 0.5;
/// up to this many radii.
const MOST_STRUCK: f64 = 0.4;

/// How to replace the envelopes once a path has left its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Renewal {
    /// Fit every one to its path.
    Fit,
    /// Only enlarge them, which keeps every candidate.
    Grow,
}

/// Half of a fixed margin, by which each of two bodies must be padded.
fn padding(state: &State) -> f64 {
    state.settings.margin.map_or(0.0, |margin| 0.5 * margin)
}

/// The least radius of a ball about `centre` that holds `body` at both ends of `travel`, less the body's, squared.
#[inline]
fn stray(centre: Vector, body: &Ball, travel: Vector) -> f64 {
    let start: Vector = sub(body.centre, centre);
    greater(squared(start), squared(add(start, travel)))
}

/// Whether any path on any rank leaves its envelope, and whether any is unsound.
pub(super) fn survey(state: &State) -> [bool; 2] {
    let State { bodies, motion, .. } = state;
    let padding: f64 = padding(state);
    let flags = bodies.envelopes.par_chunks(GRAIN).enumerate().map(|(chunk, envelopes)| {
        let own: Range<usize> = chunk * GRAIN..chunk * GRAIN + envelopes.len();
        let mut escaped: bool = false;
        for ((envelope, body), &travel) in
            envelopes.iter().zip(&bodies.balls[own.clone()]).zip(&motion.travel[own.clone()])
        {
            let room: f64 = envelope.radius - body.radius - padding;
            escaped |= (room < 0.0) | (stray(envelope.centre, body, travel) > room * room);
        }
        u8::from(escaped) | u8::from(!motion.are_sound(own)) << 1
    });
    let flags: u8 = state.group.all_reduce(flags.reduce(|| 0, |a, b| a | b), |a, b| a | b);
    [flags & 1 != 0, flags & 2 != 0]
}

pub(super) fn renew(state: &mut State, renewal: Renewal) {
    let padding: f64 = padding(state);
    let State { bodies, motion, group, census, .. } = state;
    let frugal: bool = census.has_shapes || census.count > MANY_SPHERES;
    let (least_skin, most_ahead): (f64, f64) = if frugal { (SKIN, 0.0) } else { (SPHERES_SKIN, MOST_AHEAD) };
    let travels = motion.travel[..bodies.len()].par_iter().with_min_len(GRAIN);
    let farthest: f64 = group.max(travels.map(|&travel| squared(travel)).reduce(|| 0.0, greater)).sqrt();
    let columns = (&mut bodies.envelopes, &bodies.balls, &motion.travel).into_par_iter().with_min_len(GRAIN);
    columns.for_each(|(envelope, body, &travel)| {
        let struck: f64 = lesser(STRUCK * farthest, MOST_STRUCK * body.radius);
        // The last term outweighs rounding far from the origin.
        let skin: f64 = least_skin * body.radius + padding + 1e-15 * squared(body.centre).sqrt();
        if renewal == Renewal::Fit {
            let length: f64 = squared(travel).sqrt();
            let stretch: f64 = 1.0 + most_ahead * body.radius / greater(length, MOST_AHEAD * body.radius);
            let reach: f64 = greater(struck, 1.01 * stretch * length);
            *envelope = Ball { centre: add(body.centre, scale(travel, stretch)), radius: body.radius + reach + skin };
        } else {
            envelope.radius =
                greater(envelope.radius, body.radius + 1.25 * stray(envelope.centre, body, travel).sqrt() + skin);
        }
    });
}

/// Gives each body that has no envelope one for standing still.
pub(crate) fn enclose_new_bodies(state: &mut State) {
    let padding: f64 = padding(state);
    (&mut state.bodies.envelopes, &state.bodies.balls).into_par_iter().for_each(|(envelope, body)| {
        if envelope.radius < 0.0 {
            *envelope = Ball { centre: body.centre, radius: (1.0 + SKIN) * body.radius + padding };
        }
    });
}

/// Moves each body by whole periods, so that its envelope has its centre in the cell. Returns the images that they left.
pub(super) fn wrap(State { bodies, world, .. }: &mut State) -> Vec<[i32; 3]> {
    let columns = (&mut bodies.envelopes, &mut bodies.balls).into_par_iter().with_min_len(GRAIN);
    let images = columns.map(|(envelope, body)| {
        let (centre, image): (Vector, [i32; 3]) = world.domain.wrap(envelope.centre);
        envelope.centre = centre;
        if image != [0; 3] {
            body.centre = sub(body.centre, world.domain.shift(image));
        }
        image
    });
    if world.domain.is_periodic() { images.collect() } else { Vec::new() }
}
