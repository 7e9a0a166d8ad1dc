//! `press` and `free`: walls that the bodies can move.

use std::array::from_fn;

use collide::{MassProperties, Moments};
use timestep::{Drive, FreeWall, Mesh, Obstacle, Press, Wall};

use crate::error::Result;
use crate::scene::field::{Field, Table};
use crate::scene::unit;
use crate::wording::short;

type Tensor = [[f64; 3]; 3];

const AXES: [(&str, usize); 3] = [("x", 0), ("y", 1), ("z", 2)];
/// How a wall's mass is spread, by whether it lies in the surface alone.
const SPREADS: [(&str, bool); 2] = [("solid", false), ("shell", true)];
/// The lever of a wall's weight, over its radius of gyration, that is worth a warning.
const NOTABLE_LEVER: f64 = 0.01;

/// Gives `wall` the drive that its `table` asks for.
pub(super) fn read(table: &Table<'_>, mut wall: Wall, gravity: [f64; 3], warnings: &mut Vec<String>) -> Result<Wall> {
    if let Some(field) = table.get("press") {
        table.forbid(&["free"], "cannot go with `press`")?;
        let keys: Table<'_> = field.table(&["force", "max_speed"], &[])?;
        let force: &Field<'_> = keys.require("force")?;
        let mut press = Press::new(force.numbers()?);
        unit(press.force).ok_or_else(|| force.must_be("a force, not zero"))?;
        press.max_speed = keys.optional("max_speed", Field::positive)?;
        wall.drive = Drive::Press(press);
    }
    let Some(field) = table.get("free") else { return Ok(wall) };
    let keys: Table<'_> = field.table(&["mass", "slides", "turns", "inertia", "force", "torque"], &[])?;
    let slides: [bool; 3] = keys.optional("slides", axes)?.unwrap_or([true; 3]);
    let turns: [bool; 3] = keys.optional("turns", axes)?.unwrap_or([wall.obstacle.bounds().is_some(); 3]);
    let word: Option<&Field<'_>> = keys.get("inertia").filter(|field| !field.is_list());
    let moments: Option<Moments> = moments(&wall.obstacle, word)?;
    let mut free = FreeWall::new(keys.require("mass")?.positive()?, Tensor::default());
    (free.slides, free.turns) = (slides, turns);
    free.force = keys.optional("force", Field::numbers)?.unwrap_or_default();
    free.torque = keys.optional("torque", Field::numbers)?.unwrap_or_default();
    if let (None, Some(moments)) = (table.get("pivot"), moments) {
        wall = wall.with_pivot(moments.centre);
    }
    match (keys.get("inertia").filter(|field| field.is_list()), moments) {
        (Some(given), _) => free.inertia = diagonal(given)?,
        (None, Some(moments)) => {
            free.inertia = inertia_about(wall.pivot, &moments, free.mass);
            warnings.extend(ignored_lever(&moments, wall.pivot, turns, gravity).map(|text| field.place.describe(text)));
        }
        (None, None) if turns == [false; 3] => {}
        (None, None) => return Err(field.place.refuse("turns an endless wall, and so needs `inertia = [x, y, z]`")),
    }
    wall.drive = Drive::Free(free);
    Ok(wall)
}

fn axes(field: &Field<'_>) -> Result<[bool; 3]> {
    let chosen: Vec<usize> = field.items().iter().map(|item| item.choice(&AXES, &[])).collect::<Result<_>>()?;
    Ok(from_fn(|axis| chosen.contains(&axis)))
}

fn diagonal(field: &Field<'_>) -> Result<Tensor> {
    match field.numbers::<3>()? {
        moments if moments.iter().all(|&moment| moment > 0.0) => {
            Ok(from_fn(|row| from_fn(|column| if row == column { moments[row] } else { 0.0 })))
        }
        _ => Err(field.must_be("three moments of inertia above 0")),
    }
}

/// Those of the solid that a wall encloses, or else of its surface, unless a `word` says which. `None` if it is endless.
fn moments(obstacle: &Obstacle, word: Option<&Field<'_>>) -> Result<Option<Moments>> {
    let drawn =
        || Some(Mesh::new(obstacle.bounds().map(|(min, max)| obstacle.triangles(min, max))?).ok()?.mass_properties());
    let found: Option<MassProperties> = obstacle.as_mesh().map(Mesh::mass_properties).or_else(drawn);
    let Some(word) = word else { return Ok(found.map(|found| found.solid.unwrap_or(found.shell))) };
    let shell: bool = word.choice(&SPREADS, &[])?;
    let found: MassProperties = found.ok_or_else(|| word.must_be("three moments, since the wall is endless"))?;
    let moments: Option<Moments> = if shell { Some(found.shell) } else { found.solid };
    moments.map(Some).ok_or_else(|| word.must_be("\"shell\" or three moments, since the wall is not closed"))
}

/// By the theorem of parallel axes.
fn inertia_about(pivot: [f64; 3], moments: &Moments, mass: f64) -> Tensor {
    let arm: [f64; 3] = from_fn(|axis| moments.centre[axis] - pivot[axis]);
    let squared: f64 = arm.iter().map(|part| part * part).sum();
    let shift = |row: usize, column: usize| f64::from(row == column) * squared - arm[row] * arm[column];
    from_fn(|row| from_fn(|column| mass * (moments.inertia[row][column] / moments.measure + shift(row, column))))
}

/// Weight acts at the pivot, so a wall that is hinged off its centre does not swing.
fn ignored_lever(moments: &Moments, pivot: [f64; 3], turns: [bool; 3], gravity: [f64; 3]) -> Option<String> {
    let (down, arm): ([f64; 3], [f64; 3]) = (unit(gravity)?, from_fn(|axis| moments.centre[axis] - pivot[axis]));
    let swings = |axis: usize| {
        let across = |vector: [f64; 3]| libm::hypot(vector[(axis + 1) % 3], vector[(axis + 2) % 3]);
        let gyration: f64 = (moments.inertia[axis][axis] / moments.measure).sqrt();
        turns[axis] && across(arm) * across(down) > NOTABLE_LEVER * gyration
    };
    let [x, y, z]: [String; 3] = moments.centre.map(short);
    (0..3).any(swings).then(|| {
        format!("has its weight act at its `pivot` and not at its centre, [{x}, {y}, {z}], so gravity will not turn it")
    })
}
