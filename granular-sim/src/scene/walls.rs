//! `[[walls]]`: planes and containers.

use timestep::{Obstacle, Plane, Wall};

use super::field::{Field, Table};
use super::materials::{MaterialNames, check_name};
use super::region::Region;
use crate::error::Result;

/// The faces of a container, as an axis and an end of it.
const FACES: [(&str, (usize, bool)); 6] = [
    ("-x", (0, false)),
    ("+x", (0, true)),
    ("-y", (1, false)),
    ("+y", (1, true)),
    ("-z", (2, false)),
    ("+z", (2, true)),
];

#[derive(Clone, Debug)]
pub(crate) struct NamedWall {
    pub name: String,
    pub sides: Vec<Plane>,
    pub wall: Wall,
}

pub(super) fn read(scene: &Table<'_>, materials: &MaterialNames) -> Result<Vec<NamedWall>> {
    let mut walls: Vec<NamedWall> = Vec::new();
    for field in scene.list("walls") {
        let keys: [&str; 7] = ["name", "material", "plane", "container", "pivot", "velocity", "spin"];
        let table: Table<'_> = field.table(&keys, &["mesh", "cylinder", "active"])?;
        let name: String =
            table.optional("name", Field::text)?.map_or_else(|| format!("wall{}", walls.len()), str::to_owned);
        let named_at: &Field<'_> = table.get("name").unwrap_or(&field);
        check_name(&name, named_at)?;
        if let Some(earlier) = walls.iter().position(|wall| wall.name == name) {
            return Err(named_at.place.refuse(format!("repeats the name \"{name}\" of `walls[{earlier}]`")));
        }
        for motion in ["velocity", "spin"].iter().filter_map(|key| table.get(key)) {
            if motion.numbers()? != [0.0; 3] {
                return Err(motion.must_be("[0, 0, 0], since moving walls are not supported by this version"));
            }
        }
        let (kind, shape) = table.one_of(&["plane", "container"])?;
        let sides: Vec<Plane> = if kind == "plane" { vec![plane(shape)?] } else { container(shape)? };
        let wall: Wall = Wall::new(Obstacle::planes(sides.clone()), materials.read(table.require("material")?)?)
            .with_pivot(table.optional("pivot", Field::numbers)?.unwrap_or_default());
        walls.push(NamedWall { name, sides, wall });
    }
    Ok(walls)
}

fn plane(field: &Field<'_>) -> Result<Plane> {
    let table: Table<'_> = field.table(&["point", "normal"], &[])?;
    let normal: &Field<'_> = table.require("normal")?;
    Plane::new(table.require("point")?.numbers()?, normal.numbers()?)
        .map_err(|_| normal.must_be("a direction, not zero"))
}

fn container(field: &Field<'_>) -> Result<Vec<Plane>> {
    let table: Table<'_> = field.table(&["min", "max", "open"], &[])?;
    let region = Region::read(&table)?;
    let open: Vec<(usize, bool)> =
        table.list("open").iter().map(|face| face.choice(&FACES, &[])).collect::<Result<_>>()?;
    let side = |(axis, upper): (usize, bool)| {
        let mut normal: [f64; 3] = [0.0; 3];
        normal[axis] = if upper { -1.0 } else { 1.0 };
        Plane::new(if upper { region.max } else { region.min }, normal).ok()
    };
    let sides: Vec<Plane> =
        FACES.iter().map(|&(_, face)| face).filter(|face| !open.contains(face)).filter_map(side).collect();
    if sides.is_empty() { Err(field.place.refuse("has every face open")) } else { Ok(sides) }
}
