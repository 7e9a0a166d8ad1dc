//! A step's contact problem as an FCLIB file.

use std::path::Path;

use ccp_solvers::fclib::Record;
use granular_io::AtomicFile;
use timestep::GlobalProblem;

use crate::error::{Error, Result};

pub(super) fn write(path: &Path, problem: GlobalProblem, title: &str) -> Result<()> {
    let failure = |cause: &dyn std::error::Error| Error::failed(format!("cannot write {}: {cause}", path.display()));
    let GlobalProblem { mass, jacobian, momenta, offsets, cones, .. } = problem;
    let record = Record::global(mass, jacobian, momenta, offsets, cones).map_err(|cause| failure(&cause))?;
    AtomicFile::write_all(path, &record.with_title(title).to_bytes().map_err(|cause| failure(&cause))?)
}
