//! Warnings that a step's report can give cause for.

use timestep::StepReport;

use crate::wording::short;

/// The lift of the relaxed law, over the smaller radius, from which it visibly swells a flow.
const NOTABLE_LIFT: f64 = 0.05;

/// What a simulation has seen since it was made or loaded.
#[derive(Default)]
pub(super) struct Cautions {
    unconverged: u64,
    lifted: bool,
}

impl Cautions {
    pub fn about(&mut self, step: u64, report: &StepReport) -> impl Iterator<Item = String> + use<> {
        self.unconverged(step, report).into_iter().chain(self.lift(step, report))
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
