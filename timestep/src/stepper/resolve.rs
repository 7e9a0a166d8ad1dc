//! Finds the contacts, takes the impacts, and solves in rounds until the paths that they give leave no overlap past the limit.
//!
//! An impulse can knock a body into a pair that was not in the problem. Such pairs are added, and the next round goes on
//! from the last one's impulses.

use ccp_solvers::Status;
use contact_graph::envelope::Renewal;
use contact_graph::{Breach, Point, Scope, Side, Start, Tile, Verdict};
use maths::vector::squared;
use rayon::prelude::*;

use super::Stepper;
use super::neighbours::Loaded;
use crate::error::StepError;
use crate::impacts;
use crate::mechanism::{Misfit, Recoil};
use crate::motion::{Struck, bearings};
use crate::profile::Phase;
use crate::ranks::sum_tiles;
use crate::solver::{Effort, Round, wedge};
use crate::task::{Goal, Outcome, Task};

/// How often the paths that impacts have changed are searched for further contacts.
const MOST_PASSES: usize = 64;

/// What follows if a solve does not converge.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    /// It is dropped for shorter ones.
    Trial,
    /// It stands, unless it has no solution.
    Last,
}

/// The worst that is wrong with a round's answer.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    /// It rests on a contact that has dropped out of the lists.
    Dropped,
    /// A contact has yielded that is to bear more, or the reverse.
    HeldBack,
    Overlap(Breach),
    Unconverged,
}

/// What has changed in the problem since.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    None,
    Press,
    Contacts,
}

impl Stepper {
    /// Finds the contacts along the free paths. Returns the largest acceleration that their warm start gives.
    pub(super) fn find_contacts(&mut self, task: &Task, start: Start) -> Result<f64, StepError> {
        self.cover_paths(Renewal::Fit)?;
        let Self { context, bodies, motion, graph, profile, .. } = self;
        // A little less than any impact closes by, for the sake of rounding.
        let closing = 0.99 * task.rebound_threshold * task.step;
        let strongest = graph.find_contacts(&context.group, &motion.paths(context, bodies), start, task.slop, closing);
        profile.lap(Phase::Narrow);
        if task.goal == Goal::Motion {
            bearings::find(context, motion, &mut self.shells, task);
        }
        Ok(strongest)
    }

    /// The root of the mean square of the accelerations that the contacts' warm starts give. Collective.
    pub(super) fn typical_acceleration(&self) -> f64 {
        let mobility = |body: usize| self.bodies.matter[body].inverse_mass;
        let of_tile = |tile: &Tile| {
            let points = tile.points.iter().map(|point| match tile.sides(point.key.members) {
                (own, Side::Body(other)) => (point.force, mobility(own) + mobility(other)),
                (own, Side::Wall(_)) => (point.force, mobility(own)),
            });
            [
                points.map(|(force, mobility)| squared(force) * mobility * mobility).sum::<f64>() + tile.survey.pushes,
                tile.contact_count() as f64,
            ]
        };
        let [squares, count] =
            sum_tiles(&self.context.group, self.graph.tiles.par_iter().map(of_tile).collect::<Vec<[f64; 2]>>());
        (squares / count.max(1.0)).sqrt()
    }

    /// Returns whether the present paths have brought any further contact.
    fn add_contacts(&mut self, scope: Scope<'_>) -> bool {
        let added =
            self.graph.add_contacts(&self.context.group, &self.motion.paths(&self.context, &self.bodies), scope);
        self.profile.lap(Phase::Narrow);
        added
    }

    /// Changes the free motion by the impacts.
    pub(super) fn take_impacts(&mut self, task: &Task) -> Result<(), StepError> {
        self.graph.tiles.iter_mut().for_each(|tile| tile.aside = Default::default());
        if self.context.world.materials.surfaces().all(|surface| surface.restitution == 0.0) {
            return Ok(());
        }
        self.motion.struck.resize(self.motion.free.len(), Struck::default());
        let recoil = Recoil::before(&self.context, &self.bodies, &self.motion);
        let mut seen: Option<Vec<usize>> = None;
        // A fixed margin knows nothing of the pairs that meet on their way, and they too must rebound.
        if self.context.settings.margin.is_some() && self.add_contacts(Scope::Fresh) {
            seen = Some(vec![0; self.graph.tiles.len()]);
        }
        for _ in 0..MOST_PASSES {
            let Self { context, bodies, motion, graph, .. } = self;
            let any = impacts::take(context, bodies, motion, graph, task, recoil.as_ref(), seen.as_deref());
            self.profile.lap(Phase::Impacts);
            if !any {
                break;
            }
            self.motion.follow_impacts(&self.bodies, &self.context, task.step);
            self.cover_paths(Renewal::Grow)?;
            // A new contact may join a chain of trapped grains, which must then be looked at as a whole.
            let (stirred, traps) =
                (std::mem::take(&mut self.motion.stirred), self.context.group.any(self.motion.traps));
            seen = Some(self.graph.tiles.iter().map(|tile| if traps { 0 } else { tile.contacts.len() }).collect());
            let has_moved = self.context.group.any(stirred.len() != self.motion.free.len() + self.motion.walls.len());
            if !self.add_contacts(if has_moved { Scope::Fresh } else { Scope::Struck(&stirred) }) {
                break;
            }
        }
        if let Some(recoil) = recoil.filter(|_| self.motion.impacted) {
            recoil.after(&self.context, &self.bodies, &mut self.motion);
            self.motion.refresh_ghosts(&self.context.group, &self.graph.halo, &self.bodies, true);
        }
        Ok(())
    }

    /// Turns the free motion into the constrained one, and leaves the forces in the contacts.
    pub(super) fn resolve(&mut self, task: &Task, strongest: f64, attempt: Attempt) -> Result<Outcome, StepError> {
        let (mut effort, mut renewal) = (Effort::new(task, task.speed.max(strongest * task.step)), Renewal::Fit);
        if let Some(give) = task.give {
            give.require_sweeps(&mut effort.solver, strongest, task.step);
        }
        let (has_strength, mut dents) = (self.problem(task).has_strength(), Vec::new());
        let (report, verdict, flaw) = loop {
            if has_strength {
                let ceilings = self.problem(task).ceilings();
                self.graph.mark(&ceilings, |point, ceiling| point.strength = ceiling);
            }
            let Self { context, bodies, motion, graph, profile, solver, .. } = self;
            let (report, misfit) =
                solver.solve(Round { context, bodies, task, motion, graph, profile }, &mut effort)?;
            let report = match (report, misfit, attempt) {
                (_, Misfit::Locked(joint), Attempt::Last) => return Err(StepError::Locked { joint }),
                (Some(report), Misfit::None, _) | (Some(report), Misfit::Slight, Attempt::Last) => report,
                _ => return Ok(Outcome::given_up(effort.iterations)),
            };
            motion.follow_impulses(bodies, context, task.step);
            profile.lap(Phase::Verify);
            let loaded = self.cover_paths(renewal)?;
            if report.status == Status::Diverged {
                return Err(StepError::Diverged { bodies: wedge::most_loaded(&self.problem(task)) });
            }
            let mut held_back = false;
            if has_strength {
                let pinched;
                (pinched, held_back) = self.problem(task).pinches();
                self.graph.mark(&pinched, |point, depth| point.dent = depth);
                dents = self.problem(task).dents();
            }
            let verdict =
                self.graph.verify(&self.context.group, &self.motion.paths(&self.context, &self.bodies), &dents);
            self.profile.lap(Phase::Verify);

            let flaw = match (verdict.breach, loaded) {
                _ if !report.converged() => Flaw::Unconverged,
                _ if held_back => Flaw::HeldBack,
                (Breach::None, Loaded::Kept) => Flaw::None,
                (Breach::None, Loaded::Dropped) => Flaw::Dropped,
                (breach, _) => Flaw::Overlap(breach),
            };
            if effort.is_spent(&report) {
                break (report, verdict, flaw);
            }
            match (flaw, self.amend(&mut effort, verdict.missed || flaw != Flaw::None)) {
                (Flaw::None, Change::None) => break (report, verdict, flaw),
                (Flaw::Unconverged, _) => effort.use_double(),
                (Flaw::Overlap(Breach::Unlisted), Change::Contacts)
                | (Flaw::None | Flaw::Dropped | Flaw::HeldBack, _) => {}
                (Flaw::Overlap(_), _) => effort.tighten(report.residual),
            }
            if loaded == Loaded::Dropped {
                renewal = Renewal::Grow;
            }
        };
        let (residual, converged, problem) = (report.residual, flaw == Flaw::None, self.problem(task));
        let mut yields = Vec::new();
        if converged || attempt == Attempt::Last {
            if flaw == Flaw::Unconverged && (verdict.breach != Breach::None || task.goal != Goal::Motion) {
                wedge::check(&problem)?;
            }
            if flaw == Flaw::Unconverged || self.context.census.count == 0 {
                wedge::check_walls(&problem)?;
            }
            if has_strength {
                yields = problem.yields(&dents)?;
                self.graph.mark(&dents, Point::deepen);
            }
        }
        let (Effort { iterations, inner_iterations, .. }, Verdict { deepest, deepest_breach, .. }) = (effort, verdict);
        Ok(Outcome {
            iterations,
            inner_iterations,
            residual,
            converged,
            deepest_overlap: deepest,
            deepest_breach,
            yields,
        })
    }

    /// Whether the impulses of a solve that has not converged show that it has no solution.
    pub(super) fn is_wedged(&self, task: &Task) -> bool {
        self.motion.solved && wedge::check(&self.problem(task)).is_err()
    }

    /// Corrects the presses, and then or if `doubtful` looks for further contacts.
    fn amend(&mut self, effort: &mut Effort, doubtful: bool) -> Change {
        let change = if effort.press_on(&mut self.motion.walls) { Change::Press } else { Change::None };
        let scope = if change == Change::Press { Scope::Fresh } else { Scope::Verified };
        if (doubtful || change == Change::Press) && self.add_contacts(scope) { Change::Contacts } else { change }
    }
}
