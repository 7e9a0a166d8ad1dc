//! What the writers do with all ranks together. Rank 0 keeps the files.

use std::path::Path;

use granular_io::{AtomicFile, Bounds};
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body};

use crate::error::{Result, on_root};
use crate::gather::collect_by_id;

/// The box around all ranks' `bodies`. Collective.
pub(super) fn bounds_of(bodies: &Bodies, group: &Group) -> Bounds {
    let add = |mut bounds: Bounds, body: Body| {
        bounds.include(body.position, body.shape.bounding_radius());
        bounds
    };
    let all = (0..bodies.len()).into_par_iter().with_min_len(1 << 14).map(|index| bodies.get(index));
    group.all_reduce(all.fold(|| Bounds::EMPTY, add).reduce(|| Bounds::EMPTY, Bounds::union), Bounds::union)
}

/// Begins a file with its `header`. Only rank 0 gets it. Collective.
pub(super) fn begin(path: &Path, header: &[u8], group: &Group) -> Result<Option<AtomicFile>> {
    on_root(group, || AtomicFile::create(path).and_then(|mut file| file.write(header).map(|()| file)))
}

/// Writes `header`, and then a row for each body, by ascending id. Collective.
pub(super) fn write_rows(
    path: &Path,
    header: &str,
    bodies: &Bodies,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
    group: &Group,
) -> Result<()> {
    let mut file = begin(path, header.as_bytes(), group)?;
    collect_by_id(group, bodies, encode, |row| file.as_mut().map_or(Ok(()), |file| file.write(row)))?;
    on_root(group, || file.map_or(Ok(()), AtomicFile::finish)).map(drop)
}
