//! Warnings that a step's report can give cause for.

use timestep::{Partner, StepReport, Yield};

use crate::scene::{Scene, Stride};
use crate::wording::{rough, short};

/// The lift of the relaxed law, over the smaller radius, from which it visibly swells a flow.
const NOTABLE_LIFT: f64 = 0.05;

/// What a simulation has seen since it was made or loaded.
#[derive(Default)]
pub(super) struct Cautions {
    unconverged: u64,
    lifted: bool,
    yielded: bool,
}

impl Cautions {
    pub fn about(
        &mut self,
        scene: &Scene,
        stride: Stride,
        report: &StepReport,
    ) -> impl Iterator<Item = String> + use<> {
        let step = stride.number;
        [self.unconverged(step, report), self.lift(step, report), self.first_yield(scene, stride, report)]
            .into_iter()
            .flatten()
    }

    fn first_yield(&mut self, scene: &Scene, stride: Stride, report: &StepReport) -> Option<String> {
        let &Yield { body, other, position, force, .. } = report.yields.first()?;
        let other = match other {
            Partner::Wall(wall) => format!("the wall \"{}\"", scene.walls[wall].name),
            _ => "another".to_owned(),
        };
        (!std::mem::replace(&mut self.yielded, true)).then(|| {
            let ([time, force], [x, y, z]) = ([stride.end(), force].map(rough), position.map(rough));
            format!(
                "at time {time}, body {body} is pinched and yields to {other} at [{x}, {y}, {z}], under a force of {force}. \
                 yields.csv lists all such contacts, and a material's `strength` sets their force"
            )
        })
    }

    /// Speaks of the first, tenth, hundredth such step and so on.
    fn unconverged(&mut self, step: u64, report: &StepReport) -> Option<String> {
        self.unconverged += u64::from(!report.converged);
        let count = self.unconverged;
        (!report.converged && count == 10u64.pow(count.ilog10())).then(|| {
            let so_far: String = if count > 1 { format!(" ({count} such steps so far)") } else { String::new() };
            format!(
                "step {step} did not converge in {} iterations{so_far}: the residual is {}, and the overlap {:.2}%",
                report.iterations,
                short(report.residual),
                100.0 * report.max_overlap,
            )
        })
    }

    fn lift(&mut self, step: u64, report: &StepReport) -> Option<String> {
        (report.lift > NOTABLE_LIFT && !std::mem::replace(&mut self.lifted, true)).then(|| {
            format!(
                "in step {step} the relaxed law lifts sliding bodies by {:.1}% of a radius, which swells a flow. \
                 `solver.law = \"coulomb\"` has no lift, and a shorter `time.step` has less",
                100.0 * report.lift
            )
        })
    }
}
