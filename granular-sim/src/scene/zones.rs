//! `[[sinks]]` and `[[regions]]`: named boxes that remove bodies, or measure them.

use std::ops::Range;

use timestep::Domain;

use super::field::{Field, Table};
use super::materials::unique_name;
use super::region::Region;
use super::schedule::Schedule;
use crate::error::Result;

#[derive(Clone, Debug)]
pub(crate) struct Sink {
    pub name: String,
    pub region: Region,
    /// The steps in which it takes bodies, counted from 0.
    pub active: Range<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub name: String,
    pub region: Region,
    /// The time between measurements.
    pub every: f64,
    /// A body with fewer loaded contacts is a rattler.
    pub least_contacts: u64,
}

pub(super) fn read_sinks(scene: &Table<'_>, schedule: &Schedule, domain: &Domain) -> Result<Vec<Sink>> {
    let mut sinks: Vec<Sink> = Vec::new();
    for field in scene.list("sinks") {
        let table: Table<'_> = field.table(&["name", "min", "max", "active"], &[])?;
        sinks.push(Sink {
            name: unique_name(&table, &field, "sink", sinks.iter().map(|sink| &sink.name))?,
            region: Region::read_in(&table, domain)?,
            active: schedule.read_span(&table, "active")?,
        });
    }
    Ok(sinks)
}

pub(super) fn read_probes(scene: &Table<'_>, schedule: &Schedule, domain: &Domain) -> Result<Vec<Probe>> {
    let mut probes: Vec<Probe> = Vec::new();
    for field in scene.list("regions") {
        let table: Table<'_> = field.table(&["name", "min", "max", "every", "least_contacts"], &[])?;
        let region: Region = Region::read_in(&table, domain)?;
        if region.volume() < 1e-90 {
            return Err(field.place.refuse("has no volume to measure in"));
        }
        probes.push(Probe {
            name: unique_name(&table, &field, "region", probes.iter().map(|probe| &probe.name))?,
            region,
            every: table.optional("every", Field::positive)?.unwrap_or(schedule.step),
            least_contacts: table.optional("least_contacts", Field::count)?.unwrap_or(2),
        });
    }
    Ok(probes)
}
