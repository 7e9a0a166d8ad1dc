//! The race of dense flows against LAMMPS, from the same start.

mod cases;

use std::f64::consts::PI;

use self::cases::{DEPTH, FLOWS, Flow, Frame, Grain};
use super::Arena;
use super::entrants::{self, finish, lammps_seconds};
use super::peers::{Driver, Peer};
use crate::process::Usage;
use crate::report::Section;
use crate::table::{Table, finite};
use crate::wording::{count, number, percent, rough};
use crate::{Result, files};

const DESCRIPTION: &str = "Glass beads of 3 mm, with μ = 0.5 and e = 0.5, flow in a periodic slice six diameters deep. \
    The collapse has rolling friction. We have our defaults, and choose our steps. LAMMPS has the least stiffness that \
    keeps all but a thousandth of its overlaps under 1% of a radius, and 15 steps to a collision.";
const FRAMES: f64 = 30.0;
const DENSITY: f64 = 2500.0;
/// The reduced mass of two mean grains.
const PAIR_MASS: f64 = DENSITY * 2.0 / 3.0 * PI * 1.5e-3 * 1.5e-3 * 1.5e-3;

struct Film {
    seconds: f64,
    steps: u64,
    usage: Usage,
    frames: Vec<Frame>,
}

/// Races the flows that `is_chosen` by name, if LAMMPS is there.
pub fn race(arena: &mut Arena, is_chosen: impl Fn(&str) -> bool) -> Result<Option<Section>> {
    let flows: Vec<&Flow> = FLOWS.iter().filter(|flow| is_chosen(flow.name)).collect();
    let Some(driver) = arena.driver(Peer::Lammps).filter(|_| !flows.is_empty()).cloned() else { return Ok(None) };
    let mut data =
        Table::with_columns("flow,program,grains,steps,seconds,seconds_over_ours,worst_overlap,answer,remark");
    let mut table = Table::with_columns("Flow,Program,Grains,Steps,Seconds,Over ours,Worst overlap,Answer,");
    for flow in flows {
        let ours = ours(arena, flow)?;
        let start: &[Grain] = &ours.frames[0].1;
        let theirs = theirs(arena, &driver, flow, start).map_err(|error| error.to_string());
        for (program, film) in [("granular-sim", Ok(&ours)), ("LAMMPS", theirs.as_ref())] {
            let mut row = vec![flow.name.to_owned(), program.to_owned(), start.len().to_string()];
            let mut shown = row.clone();
            let remark = match film {
                Ok(Film { seconds, steps, usage, frames }) => {
                    let overlap = frames.iter().map(|(_, grains)| cases::overlap(grains)).fold(0.0, f64::max);
                    let (ratio, answer) = (seconds / ours.seconds, (flow.measure)(frames)?);
                    row.extend([*steps as f64, *seconds, ratio, overlap, answer].map(number));
                    shown.extend([count(*steps), rough(*seconds), rough(ratio), percent(overlap)]);
                    shown.push(format!("{}: {}", flow.quantity, rough(answer)));
                    usage.caveat(1).unwrap_or_default().to_owned()
                }
                Err(cause) => {
                    arena.fail(&format!("{} in LAMMPS", flow.name), cause);
                    format!("failed: {cause}")
                }
            };
            table.push_remarked(shown, &remark);
            data.push_remarked(row, &remark);
        }
    }
    let mut section = Section::new("Dense flows");
    section.text(DESCRIPTION);
    section.table("Overlaps are between grains, as shares of the smaller radius, in 31 frames", table);
    section.data("flows.csv", data);
    Ok(Some(section))
}

fn timed(flow: &Flow, frames: Vec<Vec<Grain>>) -> Result<Vec<Frame>> {
    if frames.len() != FRAMES as usize + 1 {
        return Err(format!("it wrote {} frames of {}", frames.len(), FRAMES + 1.0).into());
    }
    Ok((0..).map(|frame: u32| f64::from(frame) * flow.end / FRAMES).zip(frames).collect())
}

fn ours(arena: &Arena, flow: &Flow) -> Result<Film> {
    let (end, every) = (flow.end, flow.end / FRAMES);
    let text = format!("time.end = {end}\noutput = {{ every = {every}, formats = [\"csv\"] }}\n{}", flow.scene);
    let (run, usage) = entrants::run_scene(arena, flow.name, &text)?;
    let frames = run.frames()?.into_iter().map(|(_, path)| Table::read(&path)?.numbers(["x", "y", "z", "radius"]));
    let frames = timed(flow, frames.collect::<Result<_>>()?)?;
    files::remove(&run.folder.join("frames"))?;
    Ok(Film { seconds: usage.fair(run.summary.seconds, 1), steps: run.summary.steps, usage, frames })
}

fn theirs(arena: &Arena, driver: &Driver, flow: &Flow, start: &[Grain]) -> Result<Film> {
    let name = format!("{}-lammps", flow.name);
    let (folder, [[left, right], [low, high]]) = (arena.folder(&name)?, flow.room);
    let mut text = format!("grains\n\n{} atoms\n1 atom types\n", start.len());
    text += &format!("{left} {right} xlo xhi\n0 {DEPTH} ylo yhi\n{low} {high} zlo zhi\n\nAtoms # sphere\n\n");
    for (id, [x, y, z, radius]) in (1..).zip(start) {
        text += &format!("{id} 1 {} {DENSITY} {x} {y} {z}\n", 2.0 * radius);
    }
    files::write(&folder.join("bodies.data"), text)?;

    // A damped spring loses the share e = 0.5 of its speed in half a period.
    let decay = 2.0_f64.ln();
    let collision = PI.hypot(decay) * (PAIR_MASS / flow.stiffness).sqrt();
    let frame_steps = (15.0 * flow.end / FRAMES / collision).ceil();
    let values = [
        ("kn", flow.stiffness),
        ("damping", 2.0 * decay / collision),
        ("mass", PAIR_MASS),
        ("rolling", flow.rolling_friction),
        ("step", flow.end / FRAMES / frame_steps),
        ("frame_steps", frame_steps),
        ("steps", FRAMES * frame_steps),
    ];
    let mut command = driver.program.command(&folder);
    command.arg("-in").arg(arena.drivers_folder().join("flows.in")).args(["-var", "flow", flow.name]);
    for (name, value) in values {
        command.args(["-var", name, &value.to_string()]);
    }
    let (log, usage) = finish(&mut command, &name, &folder)?;
    let path = folder.join("frames.txt");
    let frames = timed(flow, dump_frames(&files::read(&path)?))?;
    files::remove(&path)?;
    let seconds = usage.fair(lammps_seconds(&log).ok_or("its log gives no time")?, 1);
    Ok(Film { seconds, steps: (FRAMES * frame_steps) as u64, usage, frames })
}

/// Only a grain's line is four numbers.
fn dump_frames(text: &str) -> Vec<Vec<Grain>> {
    let grain = |line: &str| line.split_whitespace().map(finite).collect::<Option<Vec<f64>>>()?.try_into().ok();
    text.split("ITEM: ATOMS").skip(1).map(|frame| frame.lines().filter_map(grain).collect()).collect()
}
