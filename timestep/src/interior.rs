//! Solves a step's contacts by a second-order method, and exports them for other solvers.

use ccp_solvers::{LinearSolver, Method, Preconditioner, Report, SettingsError, Solution, SolveError, Status};
use contact_model::tiled::{Factors, GlobalProblem};
use partition::Group;

use crate::contacts::Problem;
use crate::neighbours::Side;
use crate::profile::Phase;
use crate::ranks::Peers;
use crate::resolve::Task;
use crate::solve::Effort;
use crate::state::State;
use crate::{Settings, StepError, StepReport, Stepper, World};
use maths::vector::{Vector, scale};

/// The default tolerance over that of the sweeps. An interior point method stops with errors near its tolerance, where
/// warm sweeps go on improving from step to step, and the digits cost it only a few iterations.
const TIGHTER: f64 = 1e-3;
/// With more contacts than this a factor is seldom affordable, so the matrices are not formed unasked.
const MOST_ASSEMBLED: usize = 100_000;

/// Refuses what the method cannot do in this world or on these ranks.
pub(crate) fn check(settings: &Settings, world: &World, group: &Group) -> Result<(), SettingsError> {
    fn name<T: PartialEq>(names: &[(&'static str, T)], choice: T) -> &'static str {
        names.iter().find(|name| name.1 == choice).map_or("", |name| name.0)
    }
    let Settings { method, linear_solver, preconditioner, .. } = *settings;
    if method.is_second_order() && has_rolling_friction(world) {
        let rule: &str = "auto, pgj, pgs or apgd where a material has rolling friction or twisting friction";
        return Err(SettingsError::new("method", name(Method::NAMES, method), rule));
    }
    if group.size() > 1 && preconditioner == Preconditioner::Spike {
        return Err(SettingsError::new("preconditioner", "spike", "another on several ranks"));
    }
    if group.size() > 1 && !is_iterative(linear_solver) && linear_solver != LinearSolver::Auto {
        let rule: &str = "auto, cg or bicgstab on several ranks";
        return Err(SettingsError::new("linear_solver", name(LinearSolver::NAMES, linear_solver), rule));
    }
    Ok(())
}

fn has_rolling_friction(world: &World) -> bool {
    world.materials.surfaces().any(|surface| surface.bears_torque())
}

fn is_iterative(linear_solver: LinearSolver) -> bool {
    matches!(linear_solver, LinearSolver::Cg | LinearSolver::Bicgstab)
}

/// Sets the contacts' forces, if the task is for a second-order method.
///
/// A problem that has no solution, or is not finite, is left to the sweeps, whose impulses show the bodies at fault.
pub(crate) fn solve(state: &mut State, task: &Task, effort: &mut Effort) -> Result<Option<Report>, StepError> {
    if !effort.solver.method.is_second_order() {
        return Ok(None);
    }
    effort.precision_ran_out();
    let mut solver: ccp_solvers::Settings = effort.solver.clone();
    solver.max_iterations = effort.left();
    solver.tolerance *= if state.settings.tolerance.is_none() { TIGHTER } else { 1.0 };

    let ranks = Peers(&state.group);
    let source = Problem::of(state, task.goal, task.step);
    let mut factors = Factors::new(&state.neighbours.layout, &source, &ranks);
    let (mut impulses, report): (Vec<Vector>, Report) = match solve_factors(state, &mut factors, &solver) {
        Err(SolveError::Settings(cause)) => return Err(StepError::Solver { cause }),
        Ok(Solution { impulses, report, .. }) if ![Status::Infeasible, Status::Diverged].contains(&report.status) => {
            (factors.impulses(&impulses), report)
        }
        _ => {
            let sweeps: &mut ccp_solvers::Settings = &mut effort.solver;
            (sweeps.method, sweeps.linear_solver, sweeps.preconditioner) = Default::default();
            return Ok(None);
        }
    };
    let first = source.tiles.first().map_or(0, |tile| tile.contact_count());
    let of_walls = impulses.drain(first..first + source.tiles.first().map_or(0, |_| source.bearings(0).len()));
    let of_walls: Vec<Vector> = of_walls.map(|impulse| scale(impulse, 1.0 / task.step)).collect();
    crate::walls::bearings::set_forces(state, &of_walls);
    let forces = state.neighbours.tiles.iter_mut().flat_map(|tile| {
        let of_points = tile.points.iter_mut().map(|point| &mut point.force);
        tile.contacts.iter_mut().map(|contact| &mut contact.force).chain(of_points)
    });
    forces.zip(impulses).for_each(|(force, impulse)| *force = scale(impulse, 1.0 / task.step));
    state.inner_iterations += report.inner_iterations;
    state.profile.lap(Phase::Solve);
    Ok(Some(report))
}

fn solve_factors(
    state: &State,
    factors: &mut Factors<'_>,
    solver: &ccp_solvers::Settings,
) -> Result<Solution, SolveError> {
    let start: Vec<f64> = factors.start();
    let needs_entries: bool = match (solver.linear_solver, solver.preconditioner) {
        (_, Preconditioner::Spike) => true,
        (LinearSolver::Auto, Preconditioner::Auto) => state.group.size() == 1 && start.len() <= 3 * MOST_ASSEMBLED,
        (LinearSolver::Auto, _) => false,
        (choice, _) => !is_iterative(choice),
    };
    if needs_entries {
        let GlobalProblem { mass, jacobian, momenta, offsets, cones, .. } = assemble(state, factors)?;
        let problem = ccp_solvers::Problem::from_mass(mass, jacobian, momenta, offsets, cones)?;
        return ccp_solvers::solve_from(&problem, solver, &start);
    }
    let (bias, cones) = (factors.bias(), factors.cones());
    ccp_solvers::solve_shared(factors, &bias, &cones, solver, &start)
}

/// Gathers the problem on rank 0, with the bodies by id and then the walls that yield.
fn assemble(state: &State, factors: &Factors<'_>) -> Result<GlobalProblem, ccp_solvers::ProblemError> {
    let name = |tile: usize, member: usize| -> u64 {
        match state.neighbours.tiles[tile].side(member as u32) {
            Side::Body(body) => state.bodies.ids[body],
            Side::Wall(wall) => u64::MAX - (state.world.walls.len() - 1 - wall) as u64,
        }
    };
    factors.assemble(&name, &|words| state.group.gather(0, words).concat())
}

impl Stepper {
    /// Takes a [`step`](Self::step), and gives rank 0 the contact problem that it solved for the motion.
    ///
    /// The bodies that can move come by ascending id, and after them the walls that yield. If the step was divided, the
    /// problem is that of the last part. A world with rolling friction, which does not fit the form, is refused.
    pub fn step_and_export(&mut self, step: f64) -> Result<(StepReport, Option<GlobalProblem>), StepError> {
        if has_rolling_friction(&self.state.world) {
            let cause = SettingsError::new("rolling_friction", "set", "0 where a step's problem is exported");
            return Err(StepError::Solver { cause });
        }
        let mut problem: Option<GlobalProblem> = None;
        let report: StepReport = self.watch_step(step, &mut |state, task| {
            let (source, ranks) = (Problem::of(state, task.goal, task.step), Peers(&state.group));
            let factors = Factors::new(&state.neighbours.layout, &source, &ranks);
            problem = assemble(state, &factors).ok().filter(|_| state.group.rank() == 0);
        })?;
        Ok((report, problem))
    }
}
