//! The solved cells as tables and plots.

use std::collections::BTreeSet;

use super::cell::{Cell, LATER, Method, Row, SCIP, Version};
use super::published;
use crate::plot::Panel;
use crate::report::Section;
use crate::scaling::job::{Measured, NotRun, Outcome};
use crate::scaling::sedimentation::{CENTIMETRES, METRES};
use crate::table::Table;
use crate::wording::{count, number, rough};

pub struct Results {
    pub sizes: &'static [u64],
    pub cells: Vec<Cell>,
    /// One for each cell.
    pub outcomes: Vec<Outcome>,
}

impl Results {
    fn of(&self, cell: &Cell) -> &Outcome {
        &self.outcomes[self.cells.iter().position(|other| other == cell).expect("every cell was asked for")]
    }

    pub fn add_grids(&self, section: &mut Section, version: &'static Version) {
        let name = version.name;
        let iterations = |run: &Measured| format!("{}{}", iteration_count(run), if converged(run) { "" } else { "*" });
        let threads: BTreeSet<u64> = self.outcomes.iter().flatten().map(|run| run.run.summary.threads).collect();
        let threads = threads.iter().map(u64::to_string).collect::<Vec<String>>().join(" or ");
        let residuals = |outcomes: [&Outcome; 3]| -> String {
            let runs: Vec<&Measured> = outcomes.into_iter().flatten().collect();
            let worst = runs.iter().map(|run| run.residual).reduce(f64::max);
            let met = runs.iter().filter(|run| converged(run)).count();
            worst.map_or_else(|| "not run".to_owned(), |worst| format!("{}; {met} of {}", rough(worst), runs.len()))
        };
        section.table(format!("Our iterations, {name} version"), self.grid(version, |all| each(all, iterations)));
        section.table(
            format!("Our seconds, {name} version; threads: {threads}"),
            self.grid(version, |all| each(all, seconds)),
        );
        section.table(format!("Our worst residual and share converged, {name} version"), self.grid(version, residuals));
    }

    fn grid(&self, version: &'static Version, show: impl Fn([&Outcome; 3]) -> String) -> Table {
        let sizes: Vec<String> = self.sizes.iter().map(|&size| count(size)).collect();
        let header: Vec<&str> = ["Unit", "Method", "Tolerance"].into_iter().chain(sizes.iter().map(|s| &**s)).collect();
        let mut table = Table::new(&header);
        for row in Row::all(version) {
            let figures = self.sizes.iter().map(|&size| show(row.cells(size).map(|cell| self.of(&cell))));
            let tolerance = row.tolerance.map_or_else(|| "its own".to_owned(), |value| value.to_string());
            table.push([row.units.name.to_owned(), row.method.title(), tolerance].into_iter().chain(figures));
        }
        table
    }

    pub fn linear_solvers(&self) -> Table {
        let mut table = Table::new(&["Linear solver", "Iterations", "Residual", "Seconds", ""]);
        for cell in Cell::by_linear_solver(self.sizes[0]) {
            let mut shown = vec![cell.row.method.linear_solver().unwrap_or_default().to_owned()];
            if let Ok(run) = self.of(&cell) {
                shown.extend([iteration_count(run), rough(run.residual), seconds(run)]);
            }
            table.push_remarked(shown, self.of(&cell).as_ref().err().map(NotRun::to_string).unwrap_or_default());
        }
        table
    }

    /// At the second size, which is the largest that the later version has.
    pub fn panels(&self) -> [Panel; 2] {
        let spheres = self.sizes[1.min(self.sizes.len() - 1)];
        [(Method::Apgd, "APGD iterations"), (SCIP, "SCIP iterations")].map(|(method, label)| {
            let rows: Vec<Row> = Row::all(&LATER).into_iter().filter(|row| row.method == method).collect();
            let mut panel = Panel::new("Tolerance", label).logarithmic(true, method == Method::Apgd);
            for units in [METRES, CENTIMETRES] {
                let point =
                    |row: &Row| Some([row.tolerance?, self.of(&row.cells(spheres)[1]).as_ref().ok()?.iterations()]);
                let points = rows.iter().filter(|row| row.units == units).filter_map(point);
                panel = panel.curve(&format!("Ours, {}, in {}", count(spheres), units.name), points);
            }
            let size = published::SIZES[1];
            let points =
                rows.iter().filter_map(|&row| Some([row.tolerance?, published::iterations(row, size)?.into()]));
            panel.curve(&format!("Published, {}, in m", count(size)), points)
        })
    }

    pub fn data(&self) -> Table {
        let columns = "version,unit,method,linear_solver,tolerance,spheres,saved_time,published_iterations,\
            iterations,inner_iterations,contacts,residual,converged,max_overlap,threads,solve_seconds,\
            cpu_seconds,remark";
        let mut table = Table::with_columns(columns);
        for (&Cell { row, spheres, time }, outcome) in self.cells.iter().zip(&self.outcomes) {
            let names = [row.version.name, row.units.name, row.method.name(), row.method.linear_solver().unwrap_or("")];
            let published = published::iterations(row, spheres).map(f64::from);
            let figures = [row.tolerance, Some(spheres as f64), Some(time), published];
            let figures = figures.map(|figure| figure.map(number).unwrap_or_default());
            let mut cells: Vec<String> = names.map(str::to_owned).into_iter().chain(figures).collect();
            if let Ok(measured @ Measured { run, contacts, residual, .. }) = outcome {
                cells.extend([run.summary.iterations, run.summary.inner_iterations].map(|whole| whole.to_string()));
                cells.extend([contacts.to_string(), number(*residual), u8::from(converged(measured)).to_string()]);
                cells.extend([run.summary.max_overlap, run.summary.threads as f64, measured.resolution()].map(number));
                cells.push(measured.cpu_seconds());
            }
            table.push_remarked(cells, outcome.as_ref().map_or_else(NotRun::to_string, Measured::remark));
        }
        table
    }
}

fn converged(measured: &Measured) -> bool {
    measured.run.summary.unconverged_steps == 0
}

/// On one thread they are processor time, which other programs do not spoil.
fn seconds(measured: &Measured) -> String {
    let spoilt = measured.record.job.threads > 1 && measured.caveat().is_some();
    format!("{}{}", rough(measured.record.usage.busy_seconds()), if spoilt { "†" } else { "" })
}

fn iteration_count(measured: &Measured) -> String {
    count(measured.run.summary.iterations)
}

fn each(outcomes: [&Outcome; 3], show: impl Fn(&Measured) -> String) -> String {
    let shown = outcomes.map(|outcome| match outcome {
        Ok(measured) => show(measured),
        Err(NotRun::NotReached | NotRun::LeftOut(_)) => "–".to_owned(),
        Err(NotRun::Failed(_)) => "failed".to_owned(),
        Err(NotRun::TooLong(_) | NotRun::TooLarge | NotRun::Harder(_)) => "limit".to_owned(),
    });
    shown.join(" / ")
}
