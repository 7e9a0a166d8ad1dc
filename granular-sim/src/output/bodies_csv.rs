//! `final.csv` and the CSV frames: a body a row, by ascending id.

use std::path::Path;

use granular_io::Catalogue;
use granular_io::csv::{end_row, name_cell, push_count, push_number};
use partition::Group;
use timestep::Bodies;

use super::collective::write_rows;
use crate::error::Result;
use crate::scene::Scene;

const HEADER: &str = "id,x,y,z,radius,vx,vy,vz,wx,wy,wz,qw,qx,qy,qz,material";

/// With a column for the shape if there is a catalogue of `shapes`. Collective.
pub(crate) fn write_bodies(
    path: &Path,
    bodies: &Bodies,
    scene: &Scene,
    shapes: Option<&Catalogue>,
    group: &Group,
) -> Result<()> {
    let weighed = scene.takes_densities_from_files();
    let density = if weighed { ",density" } else { "" };
    let header = format!("{HEADER}{}{density}\n", if shapes.is_some() { ",shape" } else { "" });
    let names: Vec<String> = scene.material_names.0.iter().map(|name| name_cell(name)).collect();
    let encode = |index: usize, row: &mut Vec<u8>| {
        let body = bodies.get(index);
        push_count(row, body.id);
        let radius = [body.shape.equivalent_radius()];
        for part in [&body.position[..], &radius, &body.velocity, &body.spin, &body.orientation] {
            part.iter().for_each(|&value| push_number(row, value));
        }
        row.extend_from_slice(names[body.material].as_bytes());
        if let Some(catalogue) = shapes {
            row.extend_from_slice(format!("{},", catalogue.code(&body.shape)).as_bytes());
        }
        if weighed {
            push_number(row, scene.density_of(&body));
        }
        end_row(row);
    };
    write_rows(path, &header, bodies, encode, group)
}
