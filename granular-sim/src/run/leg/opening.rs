//! Opens a leg's outputs. The results that they replace go only once that has succeeded.

use std::cell::RefCell;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use granular_io::folder::Folder;

use super::{Leg, Observer};
use crate::error::{Error, Result, agree, on_root};
use crate::limits::Memory;
use crate::output::{Frames, Logs, Outset};
use crate::report;
use crate::run::cautions::Cautions;
use crate::run::pace::Pace;
use crate::run::start::{Start, signature, start};
use crate::run::{Event, RunOptions};
use crate::scene::Scene;

impl<'a> Leg<'a> {
    /// Collective.
    pub fn start(
        scene: &'a Scene,
        options: &'a RunOptions,
        told: &'a RefCell<Vec<String>>,
        tell: Observer<'_>,
    ) -> Result<Self> {
        let (group, folder, mut warnings) = (&options.group, Folder::new(&options.out), scene.warnings.clone());
        let started = start(scene, options, &folder, &mut warnings);
        warnings.iter().for_each(|warning| tell(Event::Warning(warning)));
        let mut started = started?;
        let latest = told.replace(started.bookmark.warnings.clone());
        latest.iter().for_each(|warning| report::remember(&mut told.borrow_mut(), warning));
        let (frames, logs) = replace_outputs(scene, options, &folder, &mut started)?;

        let Start { stepper, bookmark, claim, .. } = started;
        let bodies = group.sum(stepper.bodies().len() as u64);
        tell(Event::Started { bodies, step: bookmark.totals.steps, steps: scene.schedule.steps });
        Ok(Self {
            scene,
            options,
            group,
            folder,
            _claim: claim,
            frames,
            logs,
            stepper,
            flow: bookmark.flow.clone(),
            memory: Memory::of(group),
            totals: bookmark.totals,
            cautions: Cautions::default(),
            warnings: told,
            origin: bookmark,
            saved: None,
            pace: Pace::new(options.checkpoint_interval, bodies, Instant::now()),
            stepping: Duration::ZERO,
            waiting: Duration::ZERO,
        })
    }
}

/// On success `folder` holds nothing that is later than the start, and on failure it holds the results that it did.
fn replace_outputs<'a>(
    scene: &'a Scene,
    options: &'a RunOptions,
    folder: &Folder,
    Start { stepper, bookmark, resumed, claim }: &mut Start,
) -> Result<(Frames<'a>, Option<Logs>)> {
    let (group, signature) = (&options.group, signature(&bookmark.identity));
    let outset = if *resumed { Outset::Checkpoint(bookmark.totals.steps) } else { Outset::Beginning(&signature) };
    let replacement = agree(group, claim.as_mut().map(|claim| claim.prepare(scene, outset)).transpose())?;
    let has_results = replacement.as_ref().is_some_and(|old| !old.is_empty());
    let open = || {
        agree(group, claim.as_ref().map_or(Ok(()), |claim| claim.sign(outset)))?;
        let mut frames = Frames::open(scene, bookmark, folder, group)?;
        if !*resumed && scene.schedule.frame_after(0) {
            frames.write_contacts(0, stepper)?;
            frames.write(0, stepper)?;
        }
        // With nothing to lose, a run that is stopped now keeps its set-up in a checkpoint.
        if group.any(has_results) && group.any(options.stop.load(Ordering::Relaxed)) {
            let folder = options.out.display();
            return Err(Error::interrupted(format!("Stopped before the first step. {folder} is as it was")));
        }
        // Last, since rows that are cut off cannot be brought back.
        Ok((frames, on_root(group, || Logs::open(scene, folder, bookmark.logs))?))
    };
    let opened = open();
    match claim.as_ref().zip(replacement) {
        Some((claim, _)) if opened.is_ok() => claim.commit(),
        Some((claim, replacement)) => claim.roll_back(replacement),
        None => {}
    }
    // No rank may write on while rank 0 still removes folders that it finds empty.
    group.barrier();
    opened
}
