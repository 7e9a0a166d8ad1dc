//! Makes a scene's bodies, shared among the ranks.
//!
//! Ids count from 0 in the scene's order. A file may give its own; counting then goes on above the highest so far.

mod file;
#[cfg(test)]
mod tests;
mod types;

use std::ops::Range;

use partition::Group;
use timestep::Bodies;

use self::file::FileLoader;
use crate::error::Result;
use crate::fill::{self, Fill};
use crate::limits::Memory;
use crate::mistakes;
use crate::scene::{Scene, Source};
use crate::wording::counted;

/// What the entries so far have used up. The same on every rank.
struct Ledger {
    memory: Memory,
    bodies: u64,
    next_id: u64,
    /// The ids that were counted out, ascending, each range with its entry's index.
    counted: Vec<(Range<u64>, usize)>,
}

impl Ledger {
    /// Counts out ids for the entry at `index`, and returns the first.
    fn count_out(&mut self, count: u64, index: usize) -> Result<u64, String> {
        self.admit(count)?;
        self.counted.push((self.next_id..self.next_id + count, index));
        self.next_id += count;
        Ok(self.next_id - count)
    }

    fn admit(&mut self, count: u64) -> Result<(), String> {
        self.bodies = self.bodies.saturating_add(count);
        self.memory.admit(self.bodies)
    }

    /// The entry to which `id` was counted out.
    fn holder(&self, id: u64) -> Option<usize> {
        let (range, index) = self.counted.get(self.counted.partition_point(|(range, _)| range.end <= id))?;
        range.contains(&id).then_some(*index)
    }
}

/// Returns this rank's share of the bodies. Collective; rank 0 gets the warnings.
pub(crate) fn populate(scene: &Scene, group: &Group, warnings: &mut Vec<String>) -> Result<Bodies> {
    let mut ledger = Ledger { memory: Memory::of(group), bodies: 0, next_id: 0, counted: Vec::new() };
    let (mut bodies, mut files, mut fills) = (Bodies::new(), FileLoader::new(scene, group), Vec::<Fill<'_>>::new());
    for (index, entry) in scene.bodies.iter().enumerate() {
        let too_large = |cause: String| entry.place.refuse(format!("is too large: {cause}"));
        match &entry.source {
            &Source::One { position, radius, material } => {
                let id: u64 = ledger.count_out(1, index).map_err(too_large)?;
                if index % group.size() == group.rank() {
                    bodies.push(entry.common.sphere(id, radius, material, position));
                }
            }
            Source::File(source) => files.load(index, source, &mut ledger, &mut bodies, warnings)?,
            Source::Fill(source) if source.count == 0 => {}
            Source::Fill(source) => {
                let first_id: u64 = ledger.count_out(source.count, index).map_err(too_large)?;
                fills.push(Fill::new(scene, index, source, first_id)?);
            }
        }
    }
    if ledger.bodies == 0 {
        return Err(crate::Error::refused(format!("{}: `bodies` holds no body", scene.name)));
    }
    files.refuse_repeated_ids()?;
    warn_of_bodies_behind_walls(scene, &bodies, group, warnings);
    fill::place(fills, &mut bodies, group)?;
    mistakes::review(scene, &bodies, group, warnings);
    Ok(bodies)
}

/// The usual sign of a normal that points the wrong way, or of a file in other units.
fn warn_of_bodies_behind_walls(scene: &Scene, bodies: &Bodies, group: &Group, warnings: &mut Vec<String>) {
    let mut behind: Vec<[u64; 2]> = vec![[0, u64::MAX]; scene.walls.len()];
    for body in bodies.iter() {
        for (wall, [count, first]) in scene.walls.iter().zip(&mut behind) {
            if !body.fixed && wall.sides.iter().any(|side| side.distance(body.position) < 0.0) {
                (*count, *first) = (*count + 1, body.id.min(*first));
            }
        }
    }
    group.all_reduce_each(&mut behind, |a, b| [a[0] + b[0], a[1].min(b[1])]);
    for (wall, [count, first]) in scene.walls.iter().zip(behind).filter(|(_, [count, _])| *count > 0) {
        warnings.push(format!(
            "{} in the solid behind the wall \"{}\", the first with id {first}; check its normal and the units",
            counted(count, "body starts", "bodies start"),
            wall.name
        ));
    }
}
