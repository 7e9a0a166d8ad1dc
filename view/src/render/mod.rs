//! Pictures of a run, from its output folder alone.
//!
//! Each state is read twice, a body at a time: once to frame the view, and once to draw.

mod states;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use granular_io::folder::Folder;
use granular_io::wording::short;
use granular_io::{AtomicFile, Error, Poses, Result, Scenery};
use rayon::prelude::*;

use self::states::State;
use crate::animation::Animation;
use crate::picture::{Colouring, Image, Look, MAKER, Stage, Survey};

/// Bounds the memory of the pictures that are drawn side by side.
const PIXELS_AT_ONCE: usize = 30_000_000;

/// What [`render`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderOptions {
    /// The folder for the pictures. By default `pictures` in the run's folder.
    pub out: Option<PathBuf>,
    /// Replace files in [`out`](Self::out) that have a picture's name even if `render` did not make them.
    pub overwrite: bool,
    /// How they look.
    pub look: Look,
    /// Draw only the frame nearest to this time.
    pub time: Option<f64>,
    /// Write a PNG of every frame, besides the animation.
    pub every_frame: bool,
    /// Frames a second in the animation, from 0.1 to 50.
    pub rate: f64,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { out: None, overwrite: false, look: Look::default(), time: None, every_frame: false, rate: 20.0 }
    }
}

/// Draws the last state of the run in the folder `run` as a PNG, and its frames as an animated GIF.
///
/// Works on the current rayon pool. Returns the files that it wrote.
pub fn render(run: impl AsRef<Path>, options: &RenderOptions) -> Result<Vec<PathBuf>, Error> {
    options.look.validate()?;
    if !(0.1..=50.0).contains(&options.rate) {
        return Err(Error::refused(format!("the rate is {}; it must be from 0.1 to 50 frames a second", options.rate)));
    }
    let (run, folder) = (run.as_ref(), Folder::new(run.as_ref()));
    if !folder.join(Folder::SCENERY).exists() {
        let cause = format!("it has no {}; give the folder that `run` wrote", Folder::SCENERY);
        return Err(Error::refused(format!("cannot render {}: {cause}", run.display())));
    }
    let scenery = Scenery::read(&folder)?;
    let states = states::list(&folder, &scenery, options.look.colouring == Some(Colouring::Rank))?;
    let states: &[State] = choose(&states, options.time, scenery.step)
        .map_err(|cause| Error::refused(format!("cannot render {}: {cause}", run.display())))?;

    let numbered = |state: &State| Folder::frame_name(state.step) + ".png";
    let name = if options.time.is_some() { numbered(&states[0]) } else { Folder::STILL.to_owned() };
    if let Some(out) = options.out.as_ref().filter(|_| !options.overwrite) {
        let stills = states.iter().filter(|_| options.every_frame).map(numbered);
        let film = stills.chain([Folder::ANIMATION.to_owned()]).filter(|_| states.len() > 1);
        film.chain([name.clone()]).try_for_each(|name| require_replaceable(&out.join(name)))?;
    }

    let survey = |state: &State| {
        let mut survey = Survey::new(state.step);
        state.for_each(&scenery, |grain| survey.add(&grain)).map(|()| survey)
    };
    let survey = states.par_iter().map(survey).try_reduce(|| Survey::new(0), |a, b| Ok(a.join(b)))?;
    let poses: Vec<&Poses> = states.iter().map(|state| &state.poses).collect();
    let stage = Stage::new(&options.look, &survey, &scenery, &poses);
    let draw = |state: &State| -> Result<Image> {
        let mut canvas = stage.canvas();
        state.for_each(&scenery, |grain| stage.draw(&mut canvas, &grain))?;
        Ok(stage.finish(canvas, &state.poses, state.step as f64 * scenery.step))
    };

    let out = options.out.clone().unwrap_or_else(|| folder.join(Folder::PICTURES));
    let save =
        |name: String, image: &Image| AtomicFile::write_all(&out.join(&name), &image.png()?).map(|()| out.join(name));
    let last = draw(&states[states.len() - 1])?;
    let mut written = vec![save(name, &last)?];
    if states.len() > 1 {
        let examples = [draw(&states[0])?, draw(&states[states.len() / 2])?, last];
        let mut animation = Animation::create(&out.join(Folder::ANIMATION), &examples, options.rate)?;
        let at_once: usize = (PIXELS_AT_ONCE / examples[0].pixels.len()).clamp(1, rayon::current_num_threads());
        for batch in states.chunks(at_once) {
            let make = |state: &State| {
                let image = draw(state)?;
                let still = options.every_frame.then(|| save(numbered(state), &image)).transpose()?;
                Ok((animation.encode(&image, state.step == states[states.len() - 1].step), still))
            };
            for (frame, still) in batch.par_iter().map(make).collect::<Result<Vec<_>>>()? {
                animation.add(&frame)?;
                written.extend(still);
            }
        }
        written.insert(1, animation.finish()?);
    }
    Ok(written)
}

/// Refuses a file that is there, unless it is an earlier picture of ours.
fn require_replaceable(path: &Path) -> Result<()> {
    // In a GIF, the maker's name follows the palette.
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    if !path.exists() || (read.is_ok() && memchr::memmem::find(&start, MAKER.as_bytes()).is_some()) {
        return Ok(());
    }
    let ways = "pass another --out, or --overwrite to replace it";
    Err(Error::refused(format!("{} is there already, and render did not make it; {ways}", path.display())))
}

/// All `states`, or the one nearest to `time`.
fn choose(states: &[State], time: Option<f64>, step: f64) -> Result<&[State], String> {
    let Some(last) = states.last() else {
        return Err("it has neither final.csv nor frames; finish the run, or set `output.every`".to_owned());
    };
    let Some(time) = time else { return Ok(states) };
    if !(0.0..=(last.step as f64 + 0.5) * step).contains(&time) {
        return Err(format!("the time is {time}; the run goes from 0 to {}", short(last.step as f64 * step)));
    }
    let gap = |state: &&State| (state.step as f64 * step - time).abs();
    Ok(std::slice::from_ref(states.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(last)))
}
