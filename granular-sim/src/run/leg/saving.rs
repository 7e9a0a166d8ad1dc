//! What a leg leaves behind: checkpoints, and at its end the final state, the summary and the report.

use std::fs;
use std::time::Instant;

use granular_io::Catalogue;
use granular_io::folder::Folder;

use super::{Leg, Observer};
use crate::checkpoint::{self, Bookmark, WallContactState, WallState};
use crate::error::{Error, Result, agree, on_root};
use crate::output::{LogMarks, Logs, Status, Summary, Timing, Totals, write_bodies};
use crate::report;
use crate::run::Event;
use crate::wording::short;

impl Leg<'_> {
    /// Writes a checkpoint, unless this step has one.
    pub(super) fn save(&mut self) -> Result<()> {
        if self.saved == Some(self.totals.steps) {
            return Ok(());
        }
        let began = Instant::now();
        self.frames.sync()?;
        let logs: LogMarks = agree(self.group, self.logs.as_mut().map(Logs::sync).transpose())?.unwrap_or_default();
        let bookmark = Bookmark {
            totals: self.totals,
            timing: self.timing(),
            logs,
            identity: self.origin.identity.clone(),
            walls: self.stepper.world().walls.iter().map(WallState::of).collect(),
            wall_contacts: self.stepper.world().wall_contacts.iter().map(WallContactState::of).collect(),
            flow: self.flow.clone(),
            shaped: self.origin.shaped,
            ids_from_one: self.origin.ids_from_one,
            warnings: self.warnings.borrow().clone(),
        };
        let (path, snapshots) = (self.folder.join(Folder::CHECKPOINT), self.stepper.snapshots());
        checkpoint::write(
            &path,
            bookmark,
            self.stepper.bodies(),
            |index| snapshots.get(index),
            &self.scene.catalogue,
            self.group,
        )?;
        if self.saved.replace(self.totals.steps).is_none() && self.group.rank() == 0 {
            // A run that resumed from a checkpoint has none.
            let _ = fs::remove_file(self.folder.join(Folder::START));
        }
        self.pace.saved(began, Instant::now());
        Ok(())
    }

    pub(super) fn end(&mut self, status: Status, tell: Observer<'_>) -> Result<Summary> {
        // First, since the count below is not a warning to carry into a resumed run.
        self.save()?;
        if let Totals { steps, unconverged_steps: unconverged @ 1.., .. } = self.totals {
            tell(Event::Warning(&format!(
                "{unconverged} of {steps} steps did not converge, and may pass `solver.max_overlap`; steps.csv marks \
                 them. A higher `solver.max_iterations` or a shorter `time.step` helps"
            )));
        }
        if status != Status::Interrupted {
            self.flow.arrears(self.scene, self.totals.steps).for_each(|warning| tell(Event::Warning(&warning)));
            let shapes: Option<&Catalogue> = self.origin.shaped.then_some(&self.scene.catalogue);
            write_bodies(&self.folder.join(Folder::FINAL), self.stepper.bodies(), self.scene, shapes, self.group)?;
        }
        let summary: Summary = self.summary(status);
        on_root(self.group, || summary.write(&self.folder.join(Folder::SUMMARY)))?;
        report::write(self.scene, &self.stepper, &summary, &self.warnings.borrow(), &self.folder, self.group)?;
        Ok(summary)
    }

    /// Ends with the last good state, and returns the error to report.
    pub(super) fn fail(&mut self, cause: &str, tell: Observer<'_>) -> Error {
        let (step, time): (u64, String) = (self.totals.steps + 1, short(self.scene.schedule.time(self.totals.steps)));
        self.warnings.borrow_mut().insert(0, format!("step {step} failed: {cause}"));
        let rescue: String = match self.end(Status::Failed, tell) {
            Ok(_) => format!("The last good state is in {}", self.folder.join(Folder::FINAL).display()),
            Err(error) => format!("The last good state is lost: {error}"),
        };
        Error::failed(format!("step {step}, from time {time}, failed: {cause}. {rescue}"))
    }

    fn timing(&self) -> Timing {
        let phases: Vec<(&str, f64)> =
            self.stepper.profile().phases().map(|(name, time)| (name, time.as_secs_f64())).collect();
        let mut timing: Timing = self.origin.timing.clone();
        timing.add(self.group, self.stepping.as_secs_f64(), self.waiting.as_secs_f64(), &phases);
        timing
    }

    fn summary(&self, status: Status) -> Summary {
        let (timing, Totals { steps, iterations, inner_iterations, unconverged_steps, max_overlap }) =
            (self.timing(), self.totals);
        Summary {
            status,
            bodies: self.count_bodies(),
            steps,
            time: self.scene.schedule.time(steps),
            seconds: timing.seconds,
            iterations,
            inner_iterations,
            unconverged_steps,
            max_overlap,
            ranks: self.group.size(),
            threads: rayon::current_num_threads(),
            simd: self.stepper.simd().to_string(),
            device: self.stepper.adapter().map_or("cpu".to_owned(), |adapter| format!("gpu: {adapter}")),
            waiting: timing.waiting,
            imbalance: timing.imbalance(),
            phases: timing.phases,
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}
