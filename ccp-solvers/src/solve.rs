//! Hands a [`Problem`] to the method that the settings name.

use crate::coupling::Coupling;
use crate::reference::Reference;
use crate::small::{Triple, scalars, triples};
use crate::{Method, Problem, ProblemError, Report, Settings, SettingsError, SolveError, iterate};

/// The answer to a problem. Read the report first: the impulses are a solution only if it converged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The impulses γ. Where A is singular, as it usually is, other impulses give the same velocities.
    pub impulses: Vec<f64>,
    /// The velocities A γ + b.
    pub velocities: Vec<f64>,
    /// How the solve ended.
    pub report: Report,
}

/// Solves `problem`, starting from no impulses.
pub fn solve(problem: &Problem, settings: &Settings) -> Result<Solution, SolveError> {
    solve_from(problem, settings, &vec![0.0; problem.size()])
}

/// Solves `problem`, starting from the impulses `start`, such as those of the step before.
pub fn solve_from(problem: &Problem, settings: &Settings, start: &[f64]) -> Result<Solution, SolveError> {
    settings.validate()?;
    ProblemError::check_vector("the warm start", "the length of the warm start", start, problem.size())?;
    let coupling: &Coupling = problem.coupling(settings.law);
    if settings.method == Method::Pgs && matches!(coupling, Coupling::Operator(_)) {
        let rule: &str = "another for an operator, which has no rows for Gauss-Seidel to visit";
        return Err(SettingsError::new("method", "pgs", rule).into());
    }
    let mut backend = Reference::new(problem, settings.law, triples(start).to_vec());
    let report: Report = iterate(&mut backend, settings)?;
    let impulses: Vec<Triple> = backend.into_impulses();
    let velocities: Vec<Triple> = coupling.velocities(&impulses, &problem.b);
    Ok(Solution { impulses: scalars(&impulses).to_vec(), velocities: scalars(&velocities).to_vec(), report })
}
