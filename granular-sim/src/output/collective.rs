//! How far the bodies reach.

use granular_io::Bounds;
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body};

/// The box around all ranks' `bodies`. Collective.
pub(super) fn bounds_of(bodies: &Bodies, group: &Group) -> Bounds {
    let add = |mut bounds: Bounds, body: Body| {
        bounds.include(body.position, body.shape.bounding_radius());
        bounds
    };
    let all = (0..bodies.len()).into_par_iter().with_min_len(1 << 14).map(|index| bodies.get(index));
    group.all_reduce(all.fold(|| Bounds::EMPTY, add).reduce(|| Bounds::EMPTY, Bounds::union), Bounds::union)
}
