//! Each method on a pile of 216 spheres.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/solvers/piles.rs"]
mod piles;

use ccp_solvers::{Method, Settings, solve};
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let problem = piles::Pile::new([6, 6, 6], &[0.3], 1).factors();
    for method in [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd, Method::Scip, Method::Pdip, Method::Newton] {
        let mut settings = Settings::default();
        (settings.method, settings.tolerance) = (method, 1e-4);
        criterion.bench_function(&format!("{method:?} to 1e-4"), |bencher| bencher.iter(|| solve(&problem, &settings)));
    }
    criterion.final_summary();
}
