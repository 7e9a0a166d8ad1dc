//! Converts a table, a LAMMPS file or a Yade packing to spheres that ParaView opens.

use std::path::PathBuf;

use granular_io::particles::{Particle, ParticleFile, ReadOptions};
use granular_io::vtk::{FLOAT, Grid, Layout, array, floats};

static SPHERES: Layout<([f64; 3], f64)> = Layout {
    points: 1,
    active: r#" Scalars="radius""#,
    arrays: &[
        array("PointData", "radius", FLOAT, 1, |(_, radius), out| floats(&[*radius], out)),
        array("Points", "position", FLOAT, 3, |(centre, _), out| floats(centre, out)),
    ],
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths = std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>();
    let [from, to] = &paths[..] else { return Err("give a particle file, and the .vtu file to write".into()) };

    let (mut file, mut spheres) = (ParticleFile::open(from, &ReadOptions::default())?, Vec::new());
    let sphere = |particle: Particle<'_>| Ok((particle.position, particle.radius.ok_or("there is no radius")?));
    while let Some(sphere) = file.next(sphere)? {
        spheres.push(sphere);
    }
    file.about().warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));

    let mut grid = Grid::create(to, &SPHERES, spheres.len() as u64, 0.0)?;
    grid.write(&spheres)?;
    grid.finish()?;
    println!("Wrote {} spheres of a {} to {}.", spheres.len(), file.about().format, to.display());
    Ok(())
}
