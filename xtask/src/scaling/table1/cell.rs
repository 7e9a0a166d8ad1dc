//! The cells of Table I: one solve each.

use crate::scaling::job::{Job, Purpose};
use crate::scaling::sedimentation::{self, CENTIMETRES, LONG_STEP, METRES, SAVED_TIMES, Units};

/// One of the two versions of the paper.
#[derive(Debug, PartialEq)]
pub struct Version {
    pub name: &'static str,
    pub units: Units,
    pub step: f64,
    pub stopping: &'static str,
    /// From loose to tight.
    pub tolerances: &'static [f64],
    pub most_iterations: u64,
}

pub static LATER: Version = Version {
    name: "later",
    units: METRES,
    step: 1e-3,
    stopping: "published-mean",
    tolerances: &[1e-1, 1e-2, 1e-3, 1e-4],
    most_iterations: 10_000,
};
pub static EARLIER: Version = Version {
    name: "earlier",
    units: CENTIMETRES,
    step: LONG_STEP,
    stopping: "published-max",
    tolerances: &[5e-2],
    most_iterations: 5000,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Apgd,
    /// With this linear solver.
    Scip(&'static str),
    Default,
}

/// The one that reaches the published sizes.
pub const SCIP: Method = Method::Scip("cg");

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Apgd => "apgd",
            Self::Scip(_) => "scip",
            Self::Default => "auto",
        }
    }

    pub fn title(self) -> String {
        if self == Self::Default { "Our default".to_owned() } else { self.name().to_uppercase() }
    }

    pub fn linear_solver(self) -> Option<&'static str> {
        if let Self::Scip(linear_solver) = self { Some(linear_solver) } else { None }
    }
}

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub version: &'static Version,
    pub units: Units,
    pub method: Method,
    /// The default method finds its own.
    pub tolerance: Option<f64>,
}

impl Row {
    /// The paper's own units come first.
    pub fn all(version: &'static Version) -> Vec<Self> {
        let other = if version.units == METRES { CENTIMETRES } else { METRES };
        let mut rows: Vec<Self> = Vec::new();
        for units in [version.units, other] {
            for method in [Method::Apgd, SCIP] {
                let row = |&tolerance: &f64| Self { version, units, method, tolerance: Some(tolerance) };
                rows.extend(version.tolerances.iter().map(row));
            }
            rows.push(Self { version, units, method: Method::Default, tolerance: None });
        }
        rows
    }

    pub fn cells(self, spheres: u64) -> [Cell; 3] {
        SAVED_TIMES.map(|time| Cell { row: self, spheres, time })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub row: Row,
    pub spheres: u64,
    /// That of the saved step.
    pub time: f64,
}

impl Cell {
    /// The same solve by each linear solver, where a factor is still affordable.
    pub fn by_linear_solver(spheres: u64) -> [Self; 3] {
        ["lu", "cholesky", "cg"].map(|linear_solver| {
            let row =
                Row { version: &LATER, units: METRES, method: Method::Scip(linear_solver), tolerance: Some(1e-4) };
            row.cells(spheres)[0]
        })
    }

    pub fn job(&self, threads: usize) -> Job {
        let Self { row: Row { version, units, method, tolerance }, spheres, time } = *self;
        let mut name = format!("table1-{}-{spheres}-{time}-{}-{}", version.name, units.name, method.name());
        let mut changes: Vec<String> = Vec::new();
        if let Some(tolerance) = tolerance {
            name += &format!("-{tolerance:e}");
            let Version { stopping, most_iterations, .. } = *version;
            changes.push(sedimentation::as_published(method.name(), stopping, tolerance, most_iterations, units));
        }
        if let Some(linear_solver) = method.linear_solver() {
            name += &format!("-{linear_solver}");
            changes.push(format!("solver.linear_solver={linear_solver}"));
        }
        let scene = sedimentation::from_saved(spheres, version.step, time, units, 1);
        Job::new(name, scene, threads).set(changes).purpose(Purpose::Cell)
    }

    /// Whether `self` is the same solve as `other`, but stops sooner.
    pub fn is_looser_than(&self, other: &Self) -> bool {
        let tightened = Self { row: Row { tolerance: other.row.tolerance, ..self.row }, ..*self };
        tightened == *other && self.row.tolerance > other.row.tolerance
    }

    pub fn is_smaller_than(&self, other: &Self) -> bool {
        self.spheres < other.spheres && Self { spheres: other.spheres, ..*self } == *other
    }
}
