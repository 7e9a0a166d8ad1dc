//! The budget of a task's solves, and what each asks for.

use ccp_solvers::{Report, Status};

use crate::motion::Course;
use crate::task::Task;

/// The factor on the tolerance when meeting it was not enough for the overlap limit.
const TIGHTENING: f64 = 0.25;
/// After this many such rounds, the overlap is not the solver's doing.
const MOST_TIGHTENINGS: u32 = 24;
/// The most solves in a step that only correct the force of a press. Past them it acts as if it had some inertia.
const MOST_PRESSES: u32 = 16;

pub(crate) struct Effort {
    pub(crate) solver: ccp_solvers::Settings,
    /// Those taken so far.
    pub(crate) iterations: u64,
    pub(crate) inner_iterations: u64,
    budget: u64,
    /// The largest velocity in the problem.
    pub(super) speed: f64,
    presses: u32,
    tightenings: u32,
}

impl Effort {
    pub(crate) fn new(task: &Task, speed: f64) -> Self {
        let (solver, budget) = (task.solver.clone(), task.solver.max_iterations);
        Self { solver, iterations: 0, inner_iterations: 0, budget, speed, presses: 0, tightenings: 0 }
    }

    pub(super) fn left(&self) -> u64 {
        self.budget - self.iterations
    }

    /// Whether there is no use in another solve after this one.
    pub(crate) fn is_spent(&self, report: &Report) -> bool {
        self.iterations >= self.budget || report.status == Status::Stalled || self.tightenings == MOST_TIGHTENINGS
    }

    /// Makes the next solves use `f64`.
    pub(crate) fn use_double(&mut self) {
        self.speed = f64::INFINITY;
    }

    /// Asks for more than the `residual` that has been reached.
    pub(crate) fn tighten(&mut self, residual: f64) {
        let tolerance = self.solver.tolerance;
        self.solver.tolerance = TIGHTENING * tolerance.min(residual.max(1e-3 * tolerance));
        self.tightenings += 1;
    }

    /// Returns whether the force of a press is off, and if so prepares another solve.
    pub(crate) fn press_on(&mut self, walls: &mut [Course]) -> bool {
        let off = self.presses < MOST_PRESSES && walls.iter_mut().fold(false, |off, course| course.press_on() | off);
        self.presses += u32::from(off);
        off
    }
}
