//! Frames as LAMMPS's text dumps, which OVITO opens: a body a row, by ascending id.

use std::path::Path;

use partition::Group;
use timestep::{Bodies, Body, Stepper};

use super::AtomicFile;
use crate::bounds::Bounds;
use crate::error::{Result, on_root};
use crate::gather::collect_by_id;
use crate::scene::Scene;

const COLUMNS: &str = "id type x y z radius vx vy vz omegax omegay omegaz quatw quati quatj quatk";

/// LAMMPS has no atom 0, so a run that has such a body must `shift` its ids. Collective.
pub(super) fn write(path: &Path, step: u64, scene: &Scene, stepper: &Stepper, shift: u64, group: &Group) -> Result<()> {
    let bodies: &Bodies = stepper.bodies();
    let (count, bounds): (u64, Bounds) = (group.sum(bodies.len() as u64), Bounds::of_bodies(bodies, group));
    let Bounds { min, max } = if count > 0 { bounds } else { Bounds { min: [0.0; 3], max: [1.0; 3] } };
    let periods: [Option<[f64; 2]>; 3] = [0, 1, 2].map(|axis| stepper.world().domain.period(axis));
    let kinds: String = periods.map(|period| if period.is_some() { "pp" } else { "ss" }).join(" ");
    let ranges = (0..3).map(|axis| periods[axis].unwrap_or([min[axis], max[axis]]));
    let sides: String = ranges.map(|[low, high]| format!("{low:e} {high:e}\n")).collect();
    let weighed = scene.takes_densities_from_files();
    let density = if weighed { " density" } else { "" };
    let header: String = format!(
        "ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {kinds}\n{sides}ITEM: ATOMS {COLUMNS}{density}\n"
    );
    let encode = |index: usize, row: &mut Vec<u8>| {
        let body: Body = bodies.get(index);
        row.extend_from_slice(itoa::Buffer::new().format(body.id + shift).as_bytes());
        row.push(b' ');
        row.extend_from_slice(itoa::Buffer::new().format(body.material + 1).as_bytes());
        let radius: [f64; 1] = [body.shape.equivalent_radius()];
        for &value in [&body.position[..], &radius, &body.velocity, &body.spin, &body.orientation].into_iter().flatten()
        {
            row.push(b' ');
            row.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
        }
        if weighed {
            row.push(b' ');
            row.extend_from_slice(zmij::Buffer::new().format(scene.density_of(&body)).as_bytes());
        }
        row.push(b'\n');
    };
    let begin = || AtomicFile::create(path).and_then(|mut file| file.write(header.as_bytes()).map(|()| file));
    let mut file: Option<AtomicFile> = on_root(group, begin)?;
    collect_by_id(group, bodies, encode, |row| file.as_mut().map_or(Ok(()), |file| file.write(row)))?;
    on_root(group, || file.map_or(Ok(()), AtomicFile::finish)).map(drop)
}
