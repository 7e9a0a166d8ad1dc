//! The balls that bodies' paths must stay in.
//!
//! A new envelope is centred on the end of the path or beyond, and wider than the body by the way there and a skin. It
//! holds this step, the next at the same speed, and an inelastic deflection in this one. A `padding` is added to each, such as half
//! of a fixed margin.

use collide::{Ball, Domain};
use maths::vector::{Vector, add, greater, lesser, scale, squared, sub};
use rayon::prelude::*;

/// Bodies in the smallest piece of work that is worth a thread.
const GRAIN: usize = 2048;
/// The envelope of a body that has not been in a search yet.
pub const NONE: Ball = Ball { centre: [0.0; 3], radius: -1.0 };

/// The least skin, in radii.
const SKIN: f64 = 0.15;
/// The idle candidates of spheres cost less than searching more often, so they get this skin,
const SPHERES_SKIN: f64 = 0.2;
/// and an envelope whose centre is as far again ahead of them, up to this many radii.
const MOST_AHEAD: f64 = 0.5;
/// Any body may be struck by the fastest, so it gets room for this share of that one's travel,
const STRUCK: f64 = 0.5;
/// up to this many radii.
const MOST_STRUCK: f64 = 0.4;

/// How to replace the envelopes once a path has left its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renewal {
    /// Fit every one to its path.
    Fit,
    /// Only enlarge them, which keeps every candidate.
    Grow,
}

/// What decides the size of new envelopes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    /// Added to each radius.
    pub padding: f64,
    /// The longest travel of any body on any rank.
    pub farthest: f64,
    /// Whether idle candidates cost more than searching again, in time or in memory.
    pub frugal: bool,
}

/// The least radius of a ball about `centre` that holds `body` at both ends of `travel`, less the body's, squared.
#[inline]
fn stray(centre: Vector, body: &Ball, travel: Vector) -> f64 {
    let start = sub(body.centre, centre);
    greater(squared(start), squared(add(start, travel)))
}

/// Whether any path leaves its envelope.
#[inline]
pub fn any_escapes(envelopes: &[Ball], balls: &[Ball], travel: &[Vector], padding: f64) -> bool {
    envelopes.iter().zip(balls).zip(travel).fold(false, |escaped, ((envelope, body), &travel)| {
        let room = envelope.radius - body.radius - padding;
        escaped | (room < 0.0) | (stray(envelope.centre, body, travel) > room * room)
    })
}

/// Makes the envelopes hold their paths.
pub fn renew(
    envelopes: &mut [Ball],
    balls: &[Ball],
    travel: &[Vector],
    renewal: Renewal,
    Room { padding, farthest, frugal }: Room,
) {
    let (least_skin, most_ahead) = if frugal { (SKIN, 0.0) } else { (SPHERES_SKIN, MOST_AHEAD) };
    let columns = (envelopes, balls, travel).into_par_iter().with_min_len(GRAIN);
    columns.for_each(|(envelope, body, &travel)| {
        let struck = lesser(STRUCK * farthest, MOST_STRUCK * body.radius);
        // The last term outweighs rounding far from the origin.
        let skin = least_skin * body.radius + padding + 1e-15 * squared(body.centre).sqrt();
        if renewal == Renewal::Fit {
            let length = squared(travel).sqrt();
            let stretch = 1.0 + most_ahead * body.radius / greater(length, MOST_AHEAD * body.radius);
            let reach = greater(struck, 1.01 * stretch * length);
            *envelope = Ball { centre: add(body.centre, scale(travel, stretch)), radius: body.radius + reach + skin };
        } else {
            envelope.radius =
                greater(envelope.radius, body.radius + 1.25 * stray(envelope.centre, body, travel).sqrt() + skin);
        }
    });
}

/// Gives each body that has no envelope one for standing still.
pub fn enclose_new_bodies(envelopes: &mut [Ball], balls: &[Ball], padding: f64) {
    (envelopes, balls).into_par_iter().for_each(|(envelope, body)| {
        if envelope.radius < 0.0 {
            *envelope = Ball { centre: body.centre, radius: (1.0 + SKIN) * body.radius + padding };
        }
    });
}

/// Moves each body by whole periods, so that its envelope has its centre in the cell. Returns the images that they left.
pub fn wrap(envelopes: &mut [Ball], balls: &mut [Ball], domain: &Domain) -> Vec<[i32; 3]> {
    let columns = (envelopes, balls).into_par_iter().with_min_len(GRAIN);
    let images = columns.map(|(envelope, body)| {
        let (centre, image) = domain.wrap(envelope.centre);
        envelope.centre = centre;
        if image != [0; 3] {
            body.centre = sub(body.centre, domain.shift(image));
        }
        image
    });
    if domain.is_periodic() { images.collect() } else { Vec::new() }
}
