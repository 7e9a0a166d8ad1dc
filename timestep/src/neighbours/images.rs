//! The pairs that meet across the faces of a periodic cell.
//!
//! Envelopes have their centres in the cell. If two meet across a face, the larger has an image within two of its own
//! radii of the cell, so no body needs to know how large the others are.

use std::ops::RangeInclusive;

use collide::{Ball, BroadPhase, Domain};
use morton::Bounds;
use rayon::prelude::*;

use crate::motion::GRAIN;
use maths::vector::{Vector, add};

/// A pair by the indices of its earlier and its later body, and the image of the later.
pub(super) type Crossing = ([u32; 2], [i32; 3]);

fn ranges(domain: &Domain, centre: Vector, reach: f64) -> [RangeInclusive<i32>; 3] {
    std::array::from_fn(|axis| {
        let Some([min, max]) = domain.period(axis) else { return 0..=0 };
        let cells = |offset: f64| -> i32 { (offset / (max - min)) as i32 };
        -cells(centre[axis] + reach - min)..=cells(max - centre[axis] + reach)
    })
}

/// The images but 0 of a point in the cell that lie within `reach` of the cell, along each axis.
pub(super) fn images(domain: &Domain, centre: Vector, reach: f64) -> impl Iterator<Item = [i32; 3]> + use<> {
    each_image(ranges(domain, centre, reach)).filter(|image| *image != [0; 3])
}

/// The images within these ranges, in ascending order.
pub(crate) fn each_image([xs, ys, zs]: [RangeInclusive<i32>; 3]) -> impl Iterator<Item = [i32; 3]> {
    let columns = xs.flat_map(move |x| ys.clone().map(move |y| [x, y]));
    columns.flat_map(move |[x, y]| zs.clone().map(move |z| [x, y, z]))
}

/// The number of images that a search among these envelopes looks at.
pub(super) fn count(domain: &Domain, envelopes: &[Ball]) -> u64 {
    let of_one = |envelope: &Ball| -> u64 {
        let span = |range: RangeInclusive<i32>| f64::from(*range.end()) - f64::from(*range.start()) + 1.0;
        (ranges(domain, envelope.centre, 2.0 * envelope.radius).map(span).iter().product::<f64>() - 1.0).min(1e12)
            as u64
    };
    if domain.is_periodic() {
        envelopes.par_iter().with_min_len(GRAIN).map(of_one).reduce(|| 0, u64::saturating_add)
    } else {
        0
    }
}

fn placed<'a>(domain: &'a Domain, envelope: &'a Ball) -> impl Iterator<Item = ([i32; 3], Ball)> {
    let place = |image: [i32; 3]| (image, Ball { centre: add(envelope.centre, domain.shift(image)), ..*envelope });
    images(domain, envelope.centre, 2.0 * envelope.radius).map(place)
}

/// The boxes of the envelopes' images, each with its body.
pub(super) fn boxes(domain: &Domain, envelopes: &[Ball]) -> Vec<(u32, Bounds)> {
    let all = envelopes.par_iter().with_min_len(GRAIN).enumerate().flat_map_iter(|(body, envelope)| {
        placed(domain, envelope).map(move |(_, ball)| (body as u32, Bounds::around(ball.centre, ball.radius)))
    });
    if domain.is_periodic() { all.collect() } else { Vec::new() }
}

/// The crossings whose earlier body is among the first `own` of `envelopes`, in order, or `None` past `limit` of them.
pub(super) fn crossings(
    domain: &Domain,
    search: &BroadPhase<'_>,
    envelopes: &[Ball],
    own: usize,
    limit: u64,
) -> Option<Vec<Crossing>> {
    if !domain.is_periodic() {
        return Some(Vec::new());
    }
    let found = std::sync::atomic::AtomicU64::new(0);
    let of_chunk = |(chunk, balls): (usize, &[Ball])| -> Option<Vec<Crossing>> {
        let mut crossings: Vec<Crossing> = Vec::new();
        for (envelope, body) in balls.iter().zip((chunk * GRAIN) as u32..) {
            let before: usize = crossings.len();
            for (image, ball) in placed(domain, envelope) {
                let smaller = |other: &u32| (envelopes[*other as usize].radius, *other) < (envelope.radius, body);
                let pairs = search.meeting(ball).filter(smaller).map(|other| {
                    if other < body { ([other, body], image) } else { ([body, other], image.map(|cells| -cells)) }
                });
                crossings.extend(pairs.filter(|([first, _], _)| (*first as usize) < own));
            }
            let more: u64 = (crossings.len() - before) as u64;
            if more > 0 && found.fetch_add(more, std::sync::atomic::Ordering::Relaxed) > limit {
                return None;
            }
        }
        Some(crossings)
    };
    let mut all: Vec<Crossing> =
        envelopes.par_chunks(GRAIN).enumerate().map(of_chunk).collect::<Option<Vec<_>>>()?.concat();
    all.par_sort_unstable();
    Some(all)
}
