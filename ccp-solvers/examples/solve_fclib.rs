//! Solves the problem in an FCLIB file under both laws.

use ccp_solvers::fclib::Record;
use ccp_solvers::{Law, Report, Settings, Stopping, solve};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name an FCLIB file")?;
    let problem = Record::read(path)?.into_problem()?;
    for law in [Law::Relaxed, Law::Coulomb] {
        let mut settings = Settings::default();
        (settings.law, settings.stopping) = (law, Stopping::Relative);
        let Report { status, iterations, residual, .. } = solve(&problem, &settings)?.report;
        println!("{law:?}: {status:?} after {iterations} iterations, at a residual of {residual:.1e}");
    }
    Ok(())
}
