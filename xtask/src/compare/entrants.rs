//! Runs a scene in our program or in a peer, and reads back its frames.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Arena;
use super::overlap::{Pose, Shape};
use super::peers::{Peer, Program};
use super::scenes::{Rival, Scene};
use crate::process::{self, Ending, Limits, Usage};
use crate::simulator::Run;
use crate::table::{Table, finite};
use crate::{Result, files};

pub struct Film {
    /// Of stepping alone.
    pub seconds: f64,
    pub usage: Usage,
    /// At least one. Ours begin with the start.
    pub frames: Vec<Vec<Pose>>,
}

pub fn ours(arena: &Arena, scene: &Scene) -> Result<Film> {
    let output = format!("every = {}, formats = [\"csv\"]", scene.interval);
    let (run, usage) = simulate(arena, scene.name, scene, &output)?;
    let read = |(_, path): (f64, PathBuf)| -> Result<Vec<Pose>> {
        let rows = Table::read(&path)?.numbers(["x", "y", "z", "qw", "qx", "qy", "qz"])?;
        Ok(rows.iter().filter_map(|row| pose(row)).collect())
    };
    let frames = run.frames()?.into_iter().map(read).collect::<Result<_>>()?;
    files::remove(&run.folder.join("frames"))?;
    Ok(Film { seconds: usage.fair(run.summary.seconds, 1), usage, frames })
}

/// Runs our program, with these keys of `[output]`.
pub fn simulate(arena: &Arena, name: &str, scene: &Scene, output: &str) -> Result<(Run, Usage)> {
    let Scene { gravity, density, friction, end, our_step, placing, .. } = scene;
    let wall = match scene.sides {
        Some([width, height]) => {
            format!("container = {{ min = [0, 0, 0], max = [{width}, {width}, {height}], open = [\"+z\"] }}")
        }
        None => "plane = { point = [0, 0, 0], normal = [0, 0, 1] }".to_owned(),
    };
    let shape = match scene.shape {
        Shape::Sphere { radius } => format!("sphere = {{ radius = {radius} }}"),
        Shape::Brick { half } => format!("box = {{ size = {:?} }}", half.map(|half| 2.0 * half)),
    };
    let text = format!(
        "gravity = {gravity:?}\ntime = {{ step = {our_step}, end = {end} }}\noutput = {{ {output} }}\n\
         materials.solid = {{ density = {density}, friction = {friction} }}\n\n\
         [[walls]]\nmaterial = \"solid\"\n{wall}\n\n[[bodies]]\nmaterial = \"solid\"\n{shape}\n{placing}\n"
    );
    run_scene(arena, name, &text)
}

pub fn run_scene(arena: &Arena, name: &str, text: &str) -> Result<(Run, Usage)> {
    let folder = arena.folder(name)?;
    files::write(&folder.join("scene.toml"), text)?;
    let mut command = Program::new(&[&arena.binary]).command(&folder);
    let (_, usage) = finish(command.args(["run", "scene.toml", "--out", "out", "--threads", "1"]), name, &folder)?;
    Ok((Run::open(&folder.join("out"))?, usage))
}

pub fn theirs(arena: &Arena, name: &str, scene: &Scene, rival: &Rival, start: &[Pose]) -> Result<Film> {
    let folder = arena.folder(name)?;
    let mut command = arena.driver(rival.peer).ok_or("it has no driver")?.program.command(&folder);
    let arguments = arguments(scene, rival);
    if rival.peer == Peer::Lammps {
        files::write(&folder.join("bodies.data"), lammps_data(scene, start)?)?;
        command.arg("-in").arg(arena.drivers_folder().join("lammps.in"));
        command.args(arguments.iter().filter_map(|word| word.split_once('=')).flat_map(|(a, b)| ["-var", a, b]));
    } else {
        let lines = start.iter().map(|Pose { centre: [x, y, z], .. }| format!("{x} {y} {z}\n"));
        files::write(&folder.join("bodies.txt"), lines.collect::<String>())?;
        command.args(arguments);
    }
    let (log, usage) = finish(&mut command, name, &folder)?;
    let seconds = if rival.peer == Peer::Lammps { lammps_seconds(&log) } else { last_number(&log) };
    let path = folder.join("frames.txt");
    let frames = frames(&files::read(&path)?, start.len()).map_err(|cause| format!("{}: {cause}", path.display()))?;
    files::remove(&path)?;
    Ok(Film { seconds: usage.fair(seconds.ok_or("its log gives no time")?, 1), usage, frames })
}

pub fn last_number(log: &str) -> Option<f64> {
    log.lines().rev().find_map(|line| finite(line.trim()))
}

/// Returns what it printed.
pub fn finish(command: &mut Command, name: &str, folder: &Path) -> Result<(String, Usage)> {
    eprintln!("Running {name}");
    let log = folder.join("log.txt");
    match process::watch(command, &log, Limits::NONE)? {
        (Ending::Failed(cause), _) => Err(format!("{cause}; see {}", log.display()).into()),
        (_, usage) => Ok((files::read(&log)?, usage)),
    }
}

/// Each is `NAME=VALUE`.
fn arguments(scene: &Scene, rival: &Rival) -> Vec<String> {
    let mut values = vec![("density", scene.density), ("friction", scene.friction)];
    values.extend(["gravity_x", "gravity_y", "gravity_z"].into_iter().zip(scene.gravity));
    values.extend(["width", "height"].into_iter().zip(scene.sides.into_iter().flatten()));
    match scene.shape {
        Shape::Sphere { radius } => values.push(("radius", radius)),
        Shape::Brick { half } => values.extend(["half_x", "half_y", "half_z"].into_iter().zip(half)),
    }
    let steps = |time: f64| -> f64 { (time / rival.step).round().max(1.0) };
    values.extend([("step", rival.step), ("steps", steps(scene.end)), ("frame_steps", steps(scene.interval))]);
    let common = values.into_iter().map(|(name, value)| format!("{name}={value}"));
    common.chain(rival.settings.split_whitespace().map(str::to_owned)).collect()
}

fn lammps_data(scene: &Scene, start: &[Pose]) -> Result<String> {
    let (Shape::Sphere { radius }, Some([width, height])) = (scene.shape, scene.sides) else {
        return Err("the driver takes only spheres in a box".into());
    };
    let diameter = 2.0 * radius;
    let mut text = format!("spheres\n\n{} atoms\n1 atom types\n", start.len());
    for (axis, length) in [('x', width), ('y', width), ('z', height)] {
        text += &format!("-{diameter} {} {axis}lo {axis}hi\n", length + diameter);
    }
    text += "\nAtoms # sphere\n\n";
    for (id, Pose { centre: [x, y, z], .. }) in (1..).zip(start) {
        text += &format!("{id} 1 {diameter} {} {x} {y} {z}\n", scene.density);
    }
    Ok(text)
}

/// The time of its loops, less that of writing the frames.
pub fn lammps_seconds(log: &str) -> Option<f64> {
    let after = |start: &str| {
        let times = log.lines().filter_map(|line| line.strip_prefix(start)?.split_whitespace().find_map(finite));
        times.reduce(|sum, time| sum + time)
    };
    Some(after("Loop time of")? - after("Output ")?)
}

/// Lines of three or seven numbers are bodies. No other line of a LAMMPS dump is such.
fn frames(text: &str, bodies: usize) -> std::result::Result<Vec<Vec<Pose>>, String> {
    let mut poses: Vec<Pose> = Vec::new();
    for (line, words) in (1..).zip(text.lines()) {
        let numbers: Vec<f64> = words.split_whitespace().map_while(|word| word.parse().ok()).collect();
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(format!("line {line} is not finite"));
        }
        poses.extend(pose(&numbers));
    }
    if poses.is_empty() || !poses.len().is_multiple_of(bodies) {
        return Err(format!("its {} places are not whole frames of {bodies} bodies", poses.len()));
    }
    Ok(poses.chunks(bodies).map(<[Pose]>::to_vec).collect())
}

fn pose(numbers: &[f64]) -> Option<Pose> {
    match *numbers {
        [x, y, z] => Some(Pose { centre: [x, y, z], orientation: [1.0, 0.0, 0.0, 0.0] }),
        [x, y, z, w, i, j, k] => Some(Pose { centre: [x, y, z], orientation: [w, i, j, k] }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dump_gives_its_bodies_and_a_broken_one_is_refused() {
        let head = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS\n0 1\n0 1\n0 1\nITEM: ATOMS\n";
        let read = frames(&format!("{head}1 2 3\n4 5 6\n{head}7 8 9\n1 1 1\n"), 2).unwrap();
        assert_eq!(read.iter().map(|frame| frame[0].centre).collect::<Vec<_>>(), [[1.0, 2.0, 3.0], [7.0, 8.0, 9.0]]);
        assert_eq!(frames("1 2 3\n4 -nan 6\n", 2).err().unwrap(), "line 2 is not finite");
        assert_eq!(frames("1 2 3\n", 2).err().unwrap(), "its 1 places are not whole frames of 2 bodies");
    }

    #[test]
    fn lammps_is_not_charged_for_its_frames() {
        let log = "Loop time of 9.5 on 1 procs for 12000 steps\nPair    | 5 | 5 | 5\nOutput  | 0.5 | 0.5 | 0.5\n";
        assert_eq!([lammps_seconds(log), lammps_seconds(&log.repeat(2))], [Some(9.0), Some(18.0)]);
        assert_eq!(lammps_seconds("ERROR: Lost atoms"), None);
    }
}
