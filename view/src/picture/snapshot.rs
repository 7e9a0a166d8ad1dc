//! One picture of bodies that lie on many ranks. Each rank draws its own, and only pixels travel.

use granular_io::{Poses, Result, Scenery};
use partition::Group;
use rayon::prelude::*;

use super::{Canvas, Grain, Image, Look, Stage, Survey};

/// The fewest bodies that a thread draws. Each thread needs a canvas of its own, of 11 MB.
const LEAST_PART: usize = 1 << 20;

impl Image {
    /// Draws the state at a `step` and its `time`, where this rank holds `count` bodies. Only rank 0 gets it.
    ///
    /// Collective. Works on the current rayon pool.
    pub fn draw(
        look: &Look,
        scenery: &Scenery,
        poses: &Poses,
        (step, time): (u64, f64),
        count: usize,
        grain: impl Fn(usize) -> Grain + Sync,
        group: &Group,
    ) -> Result<Option<Self>> {
        look.validate()?;
        let length = count.div_ceil(rayon::current_num_threads()).max(LEAST_PART);
        let parts = || (0..count.max(1)).into_par_iter().step_by(length);
        let grains = |first: usize| (first..count.min(first + length)).map(&grain);
        let survey_part = |first: usize| {
            let mut survey = Survey::new(step);
            grains(first).for_each(|grain| survey.add(&grain));
            survey
        };
        let mut survey = parts().map(survey_part).reduce_with(Survey::join).expect("there is a part");
        survey.share(group);
        let stage = Stage::new(look, &survey, scenery, &[poses]);
        let draw_part = |first: usize| {
            let mut canvas = stage.canvas();
            grains(first).for_each(|grain| stage.draw(&mut canvas, &grain));
            canvas
        };
        let mut canvas = parts().map(draw_part).reduce_with(Canvas::join).expect("there is a part");
        canvas.merge(group);
        Ok((group.rank() == 0).then(|| stage.finish(canvas, poses, time)))
    }
}
