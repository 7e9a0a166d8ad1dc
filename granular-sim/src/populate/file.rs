//! Turns a particle file into bodies. Rank 0 streams it and deals its rows out.

use granular_io::particles::{About, ParticleFile};
use partition::Group;
use timestep::Bodies;

use super::rows::{RENUMBER, Row, RowReader};
use super::{Ledger, cell};
use crate::by_id;
use crate::error::{Error, Result, agree, on_root};
use crate::gather::deal;
use crate::scene::{FileSource, Scene, Source};

pub(super) struct FileLoader<'a> {
    scene: &'a Scene,
    group: &'a Group,
    /// The id, entry and line of each of this rank's bodies that came from a file.
    claims: Vec<[u64; 3]>,
}

impl<'a> FileLoader<'a> {
    pub fn new(scene: &'a Scene, group: &'a Group) -> Self {
        Self { scene, group, claims: Vec::new() }
    }

    /// Adds this rank's share of the entry at `index` to `bodies`. Collective.
    pub fn load(
        &mut self,
        index: usize,
        source: &FileSource,
        ledger: &mut Ledger,
        bodies: &mut Bodies,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let entry = &self.scene.bodies[index];
        let open = || {
            entry.place.require_file(&source.path)?;
            let file = ParticleFile::open(&source.path, &source.options)?;
            let fits = ledger.memory.admit(ledger.bodies + file.about().count.unwrap_or(0));
            fits.map(|()| file).map_err(|cause| entry.place.refuse(format!("is too large: {cause}")))
        };
        let mut file = on_root(self.group, open)?;
        let mut reader = RowReader::new(self.scene, entry, source, ledger);
        let take = |rows: Vec<Row>| {
            for row in rows {
                bodies.push(row.body(entry, source).map_err(|cause| Error::at_line(&source.path, row.line, cause))?);
                self.claims.push([row.id, index as u64, row.line]);
            }
            Ok(())
        };
        deal(self.group, || file.as_mut().map_or(Ok(None), |file| reader.parcel(file)), take)?;

        let review = |About { cell, converted, warnings: own, .. }: About| {
            let of_cell = cell.map_or(Ok(None), |cell| cell::compare(&cell, &self.scene.domain));
            let predicates = reader.warnings(converted).chain(of_cell.map_err(|cause| entry.place.refuse(cause))?);
            warnings.extend(own.into_iter().chain(source.clumps.iter().flat_map(|clumps| clumps.warning.clone())));
            warnings.extend(predicates.map(|predicate| entry.place.describe(predicate)));
            Ok(())
        };
        agree(self.group, file.map(|file| file.about()).map_or(Ok(()), review))?;
        let after_own_ids: u64 = reader.highest_id.map_or(0, |id| id + 1);
        let [rows, after_own_ids] = self.group.broadcast(0, vec![[reader.rows, after_own_ids]])[0];
        let booked = if after_own_ids == 0 { ledger.count_out(rows, index).map(drop) } else { ledger.admit(rows) };
        ledger.next_id = ledger.next_id.max(after_own_ids);
        booked.map_err(|cause| entry.place.refuse(format!("is too large: {cause}")))
    }

    /// Collective.
    pub fn refuse_repeated_ids(self) -> Result<()> {
        let claims = by_id::meet(self.group, self.claims);
        let twins: Option<&[[u64; 3]]> = claims.windows(2).find(|pair| pair[0][0] == pair[1][0]);
        let lowest = self.group.all_reduce(twins.map_or(u64::MAX, |pair| pair[0][0]), u64::min);
        let Some(&[[id, first_entry, first_line], [_, entry, line]]) = twins.filter(|pair| pair[0][0] == lowest) else {
            return agree(self.group, Ok(()));
        };
        let file = |entry: u64| match &self.scene.bodies[entry as usize].source {
            Source::File(source) => source.path.as_path(),
            _ => unreachable!("only files claim ids"),
        };
        let cause = format!("id {id} is also on line {first_line} of {}; {RENUMBER}", file(first_entry).display());
        agree(self.group, Err(Error::at_line(file(entry), line, cause)))
    }
}
