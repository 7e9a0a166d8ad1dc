//! `report.html`: one page about a run, with no script and nothing to fetch.
//!
//! Each rank draws its own bodies, and only pixels travel. The plots come from the logs on disk, a row at a time, so
//! they cover resumed runs too, and neither the memory nor the page grows with the run.

mod chart;
mod history;
mod html;
mod page;
mod series;
#[cfg(test)]
mod tests;

use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Stepper};

use self::history::History;
use self::page::Page;
use crate::error::{Result, on_root};
use crate::output::{AtomicFile, Folder, Scenery, Summary};
use crate::picture::{Canvas, Grain, Image, Look, Poses, Stage, Survey};
use crate::scene::Scene;

const PICTURE_SIZE: [u32; 2] = [720, 560];
/// The fewest bodies that a thread draws. Each thread needs a canvas of its own, of 11 MB.
const LEAST_PART: usize = 1 << 20;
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
    stepper: &Stepper,
    summary: &Summary,
    warnings: &[String],
    folder: &Folder,
    group: &Group,
) -> Result<()> {
    let (scenery, poses): (Scenery, Poses) = (Scenery::of(scene), Scenery::poses(stepper.world()));
    let (bodies, rank): (&Bodies, usize) = (stepper.bodies(), group.rank());
    let length: usize = bodies.len().div_ceil(rayon::current_num_threads()).max(LEAST_PART);
    let parts = || (0..bodies.len().max(1)).into_par_iter().step_by(length);
    let grains =
        |first: usize| (first..bodies.len().min(first + length)).map(|index| Grain::of(bodies.get(index), rank));
    let survey_part = |first: usize| {
        let mut survey = Survey::new(summary.steps);
        grains(first).for_each(|grain| survey.add(&grain));
        survey
    };
    let mut survey: Survey = parts().map(survey_part).reduce_with(Survey::join).expect("there is a part");
    survey.share(group);
    let stage = Stage::new(&Look { size: PICTURE_SIZE, ..Look::default() }, &survey, &scenery, &[&poses]);
    let draw_part = |first: usize| {
        let mut canvas: Canvas = stage.canvas();
        grains(first).for_each(|grain| stage.draw(&mut canvas, &grain));
        canvas
    };
    let mut canvas: Canvas = parts().map(draw_part).reduce_with(Canvas::join).expect("there is a part");
    canvas.merge(group);
    let finish = || {
        Scenery::write_poses(&folder.join(Folder::FINAL_POSES), &poses)?;
        let picture: Image = stage.finish(canvas, &poses, summary.time);
        let history = History::read(folder, summary.time, summary.steps)?;
        let page = Page { scene, summary, warnings, history: &history, picture: &picture.png()? };
        AtomicFile::write_all(&folder.join(Folder::REPORT), page.to_string().as_bytes())
    };
    on_root(group, finish).map(drop)
}
