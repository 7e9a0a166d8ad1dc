//! The grains of a run's VTK frame, each with the rank that held it.

use std::path::Path;

use granular_io::particles::Particle;
use granular_io::particles::vtu::{Piece, pieces};
use granular_io::{Catalogue, Error, Result};

use crate::picture::Grain;

pub(super) fn read(frame: &Path, catalogue: &Catalogue, mut take: impl FnMut(Grain)) -> Result<()> {
    for (rank, path) in pieces(frame)?.iter().enumerate() {
        let mut piece = Piece::open(path)?;
        while let Some((Particle { id, position, radius, velocity, shape, orientation, .. }, material)) =
            piece.read()?
        {
            let (id, radius, velocity) =
                (id.unwrap_or_default(), radius.unwrap_or_default(), velocity.unwrap_or_default());
            let grain = Grain::sphere(id, position, radius, velocity, material, rank);
            let refuse = |cause: String| Error::refused(format!("cannot read {}: {cause}", path.display()));
            take(match shape.zip(orientation) {
                Some((code, turn)) => grain.shaped(catalogue.shape(code, radius).map_err(refuse)?, turn),
                None => grain,
            });
        }
    }
    Ok(())
}
