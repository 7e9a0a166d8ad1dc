//! What `report.html` says of a run.

use granular_io::folder::Folder;
use granular_io::{AtomicFile, Scenery};
use granular_view::report::{History, Page, count, figure};
use granular_view::{Grain, Image, Look};
use partition::Group;
use timestep::Body;

use crate::error::{Result, on_root};
use crate::output::{Status, Summary};
use crate::scene::{Scene, wall_poses};
use crate::simulation::Simulation;
use crate::wording::{rough, short};

const PICTURE_SIZE: [u32; 2] = [720, 560];
/// With this many warnings, the rest are left to the console.
const MOST_WARNINGS: usize = 50;

/// Adds `text` to the `warnings` that the page will show, unless it is there or they are too many.
pub(crate) fn remember(warnings: &mut Vec<String>, text: &str) {
    if warnings.len() < MOST_WARNINGS && !warnings.iter().any(|known| known == text) {
        warnings.push(text.to_owned());
    }
}

/// Writes the page and the walls' last poses. The logs must be on the disk. Collective.
pub(crate) fn write(
    scene: &Scene,
    simulation: &Simulation,
    summary: &Summary,
    warnings: &[String],
    folder: &Folder,
    group: &Group,
) -> Result<()> {
    let stepper = simulation.stepper();
    let (bodies, poses, mut look) = (stepper.bodies(), wall_poses(stepper.world()), Look::default());
    look.size = PICTURE_SIZE;
    let grain = |index: usize| {
        let Body { id, shape, position, orientation, velocity, material, .. } = bodies.get(index);
        Grain::sphere(id, position, 1.0, velocity, material, group.rank()).shaped(shape, orientation)
    };
    let Summary { steps, time, ranks, .. } = *summary;
    let picture =
        Image::draw(&look, &scene.scenery(simulation.tick()), &poses, (steps, time), bodies.len(), grain, group)?;
    let finish = || {
        Scenery::write_poses(&folder.join(Folder::FINAL_POSES), &poses)?;
        let page = Page {
            name: &scene.name,
            version: &summary.version,
            outcome: &outcome(summary),
            is_finished: summary.status == Status::Finished,
            warnings,
            picture: &picture.expect("rank 0 gets it").png()?,
            facts: &facts(summary, scene.schedule.step),
            history: &History::read(folder, time, steps)?,
            overlap_limit: scene.settings.max_overlap,
            phases: &summary.phases,
            balance: (ranks > 1).then_some([summary.waiting, summary.imbalance]),
            values: &scene.values,
        };
        AtomicFile::write_all(&folder.join(Folder::REPORT), page.to_string().as_bytes())
    };
    on_root(group, finish).map(drop)
}

fn outcome(summary: &Summary) -> String {
    let time = short(summary.time);
    match summary.status {
        Status::Finished => format!("Finished at time {time}."),
        Status::Interrupted => format!("Stopped at time {time}; --resume goes on."),
        Status::Failed => format!("Failed after time {time}. This is the last good state."),
    }
}

fn facts(summary: &Summary, step: Option<f64>) -> [(&'static str, String); 9] {
    let Summary { bodies, steps, seconds, iterations, unconverged_steps, max_overlap, ranks, threads, .. } = *summary;
    let step = step.map_or_else(|| format!("{} on average", rough(summary.time / steps.max(1) as f64)), short);
    [
        ("Bodies", count(bodies)),
        ("Steps", format!("{} of {step}", count(steps))),
        ("Time in stepping", format!("{} s", figure(seconds))),
        ("Iterations a step", figure(iterations as f64 / steps.max(1) as f64)),
        ("Unconverged steps", count(unconverged_steps)),
        ("Steps with yielding", count(summary.yielding_steps)),
        ("Worst overlap", format!("{}% of a radius", figure(100.0 * max_overlap))),
        ("Ranks × threads", format!("{ranks} × {threads}")),
        ("Device", format!("{}, {}", summary.device, summary.simd)),
    ]
}
