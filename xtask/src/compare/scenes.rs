//! The races through time: spheres that settle, and a wall that topples.

use super::Arena;
use super::entrants::{self, Film};
use super::overlap::{self, Pose, Shape};
use super::peers::Peer;
use crate::Result;
use crate::report::Section;
use crate::table::Table;
use crate::wording::{count, number, percent, rough};

/// Equal bodies on a floor. Every program is told of it from here.
pub struct Scene {
    title: &'static str,
    file: &'static str,
    description: String,
    pub name: &'static str,
    pub shape: Shape,
    /// The key of a scene file that places the bodies.
    pub placing: String,
    /// The width and height of a square box, if there are sides.
    pub sides: Option<[f64; 2]>,
    pub gravity: [f64; 3],
    pub density: f64,
    pub friction: f64,
    pub end: f64,
    /// The time between the frames that are judged.
    pub interval: f64,
    pub our_step: f64,
    rivals: &'static [Rival],
}

pub struct Rival {
    pub peer: Peer,
    pub step: f64,
    /// The driver's own arguments, with spaces between them.
    pub settings: &'static str,
}

pub fn settling(spheres: u64) -> Scene {
    let (width, height) = ((4e-5 * spheres as f64).sqrt().max(0.04), 0.5);
    Scene {
        title: "Spheres settle",
        file: "settling.csv",
        description: format!(
            "{} spheres of radius 0.01 m fall from random places in a box {} m wide and 0.5 m high, for 0.6 s, with \
             μ = 0.25. We keep every overlap within 1% of a radius. LAMMPS has the cheapest settings found that do the \
             same for 4,000 spheres. Chrono and Rapier have the cheapest found that end within it, which is easier.",
            count(spheres),
            rough(width)
        ),
        name: "settling",
        shape: Shape::Sphere { radius: 0.01 },
        placing: format!("fill = {{ min = [0, 0, 0], max = [{width}, {width}, {height}], count = {spheres} }}"),
        sides: Some([width, height]),
        gravity: [0.0, 0.0, -9.81],
        density: 2500.0,
        friction: 0.25,
        end: 0.6,
        interval: 5e-3,
        our_step: 2.5e-3,
        rivals: &[
            Rival { peer: Peer::Lammps, step: 5e-5, settings: "kn=1e6 zeta=0.55 skin=0.4" },
            Rival { peer: Peer::Chrono, step: 2.5e-3, settings: "iterations=35 keep=0.85 envelope=1e-3 recovery=0.6" },
            Rival {
                peer: Peer::Rapier,
                step: 7.5e-3,
                settings: "substeps=6 hertz=600 prediction=3e-3 unit=0.02 recycle=1e-4",
            },
        ],
    }
}

pub fn bricks(bricks: u64) -> Scene {
    Scene {
        title: "A brick wall topples",
        file: "bricks.csv",
        description: format!(
            "{} bricks stand in 20 courses on a slope of 6°, with μ = 0.6, and fall for 3 s. Rapier runs with its \
             defaults and with stiffer contacts, and never sleeps. The radius is that of the sphere of equal volume.",
            count(bricks)
        ),
        name: "bricks",
        shape: Shape::Brick { half: [0.1, 0.05, 0.03] },
        placing: format!("masonry = {{ min = [0, 0, 0], count = {bricks}, courses = 20 }}"),
        sides: None,
        gravity: [0.0, 1.0, -9.76],
        density: 1900.0,
        friction: 0.6,
        end: 3.0,
        interval: 0.02,
        our_step: 0.01,
        rivals: &[
            Rival { peer: Peer::Rapier, step: 0.01, settings: "" },
            Rival { peer: Peer::Rapier, step: 0.01, settings: "substeps=16 hertz=400 prediction=0.08" },
        ],
    }
}

/// There is no race without a rival.
pub fn race(arena: &mut Arena, scene: &Scene) -> Result<Option<Section>> {
    let rivals: Vec<&Rival> = scene.rivals.iter().filter(|rival| arena.driver(rival.peer).is_some()).collect();
    if rivals.is_empty() {
        return Ok(None);
    }
    let mut data = Table::with_columns(
        "program,step,settings,seconds,seconds_over_ours,worst_overlap,final_overlap,mean_height,remark",
    );
    let mut table =
        Table::with_columns("Program,Step,Settings,Seconds,Over ours,Worst overlap,At the end,Mean height,");
    let ours = entrants::ours(arena, scene)?;
    let mut enter = |program: &str, step: f64, settings: &str, film: std::result::Result<&Film, &str>| {
        let settings = if settings.is_empty() { "its defaults" } else { settings };
        let mut row = vec![program.to_owned(), step.to_string(), settings.to_owned()];
        let mut shown = row.clone();
        if let Ok(film) = film {
            let [worst, last, height] = judge(scene, &film.frames);
            let ratio = film.seconds / ours.seconds;
            row.extend([film.seconds, ratio, worst, last, height].map(number));
            shown.extend([rough(film.seconds), rough(ratio), percent(worst), percent(last), format!("{height:.4}")]);
        }
        let remark = match film {
            Ok(film) => film.usage.caveat(1).unwrap_or_default().to_owned(),
            Err(cause) => format!("failed: {cause}"),
        };
        table.push_remarked(shown, &remark);
        data.push_remarked(row, &remark);
    };
    enter("granular-sim", scene.our_step, "", Ok(&ours));
    for (index, rival) in rivals.into_iter().enumerate() {
        let name = format!("{}-{}-{index}", scene.name, rival.peer).to_lowercase();
        let film = entrants::theirs(arena, &name, scene, rival, &ours.frames[0]).map_err(|error| error.to_string());
        enter(&rival.peer.to_string(), rival.step, rival.settings, film.as_ref().map_err(String::as_str));
        film.err().inspect(|cause| arena.fail(&name, cause));
    }

    let mut section = Section::new(scene.title);
    section.text(&scene.description);
    section.table(format!("Overlaps are shares of the radius, in frames about {} s apart", scene.interval), table);
    section.data(scene.file, data);
    Ok(Some(section))
}

/// The worst overlap, the last one, and the last mean height.
fn judge(scene: &Scene, frames: &[Vec<Pose>]) -> [f64; 3] {
    let width = scene.sides.map(|[width, _]| width);
    let overlaps: Vec<f64> = frames.iter().map(|poses| overlap::deepest(scene.shape, width, poses)).collect();
    let last: &[Pose] = &frames[frames.len() - 1];
    let height = last.iter().map(|pose| pose.centre[2]).sum::<f64>() / last.len() as f64;
    [overlaps.iter().copied().fold(0.0, f64::max), overlaps[overlaps.len() - 1], height]
}
