//! Saves and restores the whole state of a run.
//!
//! A checkpoint is one file: a header in JSON, then a record a body by ascending id, all in checksummed blocks. It is
//! written beside the last one and renamed over it, so there is always one whole checkpoint or none.

mod blocks;
#[cfg(test)]
mod fixture_tests;
mod identity;
mod record;
#[cfg(test)]
mod tests;
mod walls;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use granular_io::Catalogue;
use partition::Group;
use serde::{Deserialize, Serialize};
use timestep::{Bodies, BodySnapshot};

use self::blocks::{BlockReader, BlockWriter, VERSION, damaged};
pub(crate) use self::identity::Identity;
pub(crate) use self::walls::{WallContactState, WallState};
use crate::error::{Error, Result, agree, on_root};
use crate::flow::Flow;
use crate::funnel::{collect_by_id, deal};
use crate::output::{LogMarks, Timing, Totals};

/// Everything in a checkpoint but the bodies.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bookmark {
    pub totals: Totals,
    pub timing: Timing,
    /// How far each log had got.
    pub logs: LogMarks,
    pub identity: Identity,
    pub walls: Vec<WallState>,
    pub wall_contacts: Vec<WallContactState>,
    pub flow: Flow,
    /// Whether the run has had other shapes than spheres, which decides the columns of its outputs.
    pub shaped: bool,
    /// Whether no body ever has the id 0, so that LAMMPS takes the ids as they are.
    pub ids_from_one: bool,
    /// Those so far, for the report.
    pub warnings: Vec<String>,
}

/// The header as the file has it. These names are part of the format.
#[derive(Serialize, Deserialize)]
struct Header {
    bodies: u64,
    steps: u64,
    iterations: u64,
    #[serde(default)]
    inner_iterations: u64,
    unconverged_steps: u64,
    max_overlap: f64,
    seconds: f64,
    waiting: f64,
    working: [f64; 2],
    phases: BTreeMap<String, f64>,
    logs: LogMarks,
    scene: Identity,
    walls: Vec<WallState>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    wall_contacts: Vec<WallContactState>,
    flow: Flow,
    #[serde(default)]
    shaped: bool,
    #[serde(default)]
    ids_from_one: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Header {
    fn new(
        bodies: u64,
        Bookmark { totals, timing, logs, identity, walls, wall_contacts, flow, shaped, ids_from_one, warnings }: Bookmark,
    ) -> Self {
        let Totals { steps, iterations, inner_iterations, unconverged_steps, max_overlap } = totals;
        let Timing { seconds, waiting, working, phases } = timing;
        Self {
            bodies,
            steps,
            iterations,
            inner_iterations,
            unconverged_steps,
            max_overlap,
            seconds,
            waiting,
            working,
            phases,
            logs,
            scene: identity,
            walls,
            wall_contacts,
            flow,
            shaped,
            ids_from_one,
            warnings,
        }
    }

    fn into_bookmark(self) -> Bookmark {
        let Self { steps, iterations, unconverged_steps, max_overlap, seconds, waiting, working, phases, .. } = self;
        Bookmark {
            totals: Totals {
                steps,
                iterations,
                inner_iterations: self.inner_iterations,
                unconverged_steps,
                max_overlap,
            },
            timing: Timing { seconds, waiting, working, phases },
            logs: self.logs,
            identity: self.scene,
            walls: self.walls,
            wall_contacts: self.wall_contacts,
            flow: self.flow,
            shaped: self.shaped,
            ids_from_one: self.ids_from_one,
            warnings: self.warnings,
        }
    }
}

/// Writes rank 0's `bookmark`, and the `snapshot` at each index of every rank's `bodies`. Collective.
pub(crate) fn write(
    path: &Path,
    bookmark: Bookmark,
    bodies: &Bodies,
    snapshot: impl Fn(usize) -> BodySnapshot + Sync,
    catalogue: &Catalogue,
    group: &Group,
) -> Result<()> {
    let header = Header::new(group.sum(bodies.len() as u64), bookmark);
    let begin = || {
        let mut writer = BlockWriter::create(path, VERSION)?;
        writer.block(&serde_json::to_vec(&header).map_err(|cause| Error::writing(path, cause.into()))?)?;
        Ok(writer)
    };
    let mut writer: Option<BlockWriter> = on_root(group, begin)?;
    let encode = |index: usize, out: &mut Vec<u8>| record::encode(&snapshot(index), catalogue, out);
    collect_by_id(group, bodies, encode, |record| writer.as_mut().map_or(Ok(()), |writer| writer.record(record)))?;
    on_root(group, || writer.map_or(Ok(()), BlockWriter::finish)).map(drop)
}

/// A checkpoint whose header has been read.
pub(crate) struct Checkpoint {
    pub bookmark: Bookmark,
    pub bodies: u64,
    path: PathBuf,
    /// On rank 0.
    reader: Option<BlockReader>,
}

impl Checkpoint {
    /// `None` if there is none at `path`. Collective.
    pub fn open(path: &Path, group: &Group) -> Result<Option<Self>> {
        let mut reader: Option<BlockReader> = on_root(group, || BlockReader::open(path))?.flatten();
        if !group.any(reader.is_some()) {
            return Ok(None);
        }
        let header: Option<Vec<u8>> = agree(group, reader.as_mut().map_or(Ok(None), BlockReader::next))?;
        let header: Header = serde_json::from_slice(&group.broadcast(0, header.unwrap_or_default()))
            .map_err(|_| damaged(path, "its header cannot be read"))?;
        Ok(Some(Self { bodies: header.bodies, bookmark: header.into_bookmark(), path: path.to_owned(), reader }))
    }

    /// Hands this rank's share of the bodies to `take`. Collective.
    pub fn read(&mut self, group: &Group, catalogue: &Catalogue, mut take: impl FnMut(BodySnapshot)) -> Result<()> {
        let mut found: u64 = 0;
        let decode = |block: Vec<u8>| {
            let mut rest: &[u8] = &block;
            while !rest.is_empty() {
                take(record::decode(&mut rest, catalogue).ok_or_else(|| damaged(&self.path, "a body cannot be read"))?);
                found += 1;
            }
            Ok(())
        };
        deal(group, || self.reader.as_mut().map_or(Ok(None), BlockReader::next), decode)?;
        match group.sum(found) {
            found if found == self.bodies => Ok(()),
            found => Err(damaged(&self.path, &format!("it holds {found} of its {} bodies", self.bodies))),
        }
    }
}
