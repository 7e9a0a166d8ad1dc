//! A problem that is spread over threads, which stand in for ranks.

use crate::judge::{assert_close, assert_obeys, settings};
use crate::piles::Pile;
use ccp_solvers::{Cones, Law, Method, Settings, Share, Solution, SolveError, SparseMatrix, solve, solve_shared};
use std::ops::Range;
use std::sync::{Barrier, Mutex};

struct Table {
    a: SparseMatrix,
    barrier: Barrier,
    places: Vec<Mutex<Vec<f64>>>,
}

struct Seat<'a> {
    table: &'a Table,
    rank: usize,
    rows: Range<usize>,
}

impl Seat<'_> {
    fn gather(&self, own: &[f64]) -> Vec<Vec<f64>> {
        *self.table.places[self.rank].lock().unwrap() = own.to_vec();
        self.table.barrier.wait();
        let all = self.table.places.iter().map(|place| place.lock().unwrap().clone()).collect();
        self.table.barrier.wait();
        all
    }

    fn reduce(&self, values: &mut [f64], combine: fn(f64, f64) -> f64) {
        let all = self.gather(values);
        values.iter_mut().enumerate().for_each(|(i, x)| *x = all.iter().map(|own| own[i]).reduce(combine).unwrap());
    }
}

impl Share for Seat<'_> {
    fn apply(&mut self, x: &[f64], y: &mut [f64]) {
        let mut whole = vec![0.0; self.table.a.rows()];
        self.table.a.multiply(&self.gather(x).concat(), &mut whole);
        y.copy_from_slice(&whole[self.rows.clone()]);
    }

    fn diagonal_blocks(&mut self) -> Vec<f64> {
        let mut blocks = vec![0.0; 3 * self.rows.len()];
        for (row, column, value) in self.table.a.entries().filter(|x| x.0 / 3 == x.1 / 3 && self.rows.contains(&x.0)) {
            blocks[3 * (row - self.rows.start) + column % 3] = value;
        }
        blocks
    }

    fn sum(&mut self, values: &mut [f64]) {
        self.reduce(values, |a, b| a + b);
    }

    fn max(&mut self, values: &mut [f64]) {
        self.reduce(values, f64::max);
    }
}

/// Solves in three shares, of which the middle one is empty.
fn in_shares(pile: &Pile, settings: &Settings) -> Vec<Result<Solution, SolveError>> {
    let cuts = [0, 5, 5, pile.friction.len()];
    let table = Table { a: pile.a(), barrier: Barrier::new(3), places: (0..3).map(|_| Mutex::default()).collect() };
    let work = |rank: usize| {
        let rows = 3 * cuts[rank]..3 * cuts[rank + 1];
        let cones = Cones::friction(pile.friction[cuts[rank]..cuts[rank + 1]].to_vec()).unwrap();
        let mut seat = Seat { table: &table, rank, rows: rows.clone() };
        solve_shared(&mut seat, &pile.b[rows.clone()], &cones, settings, &vec![0.0; rows.len()])
    };
    std::thread::scope(|scope| [0, 1, 2].map(|rank| scope.spawn(move || work(rank))).map(|rank| rank.join().unwrap()))
        .into()
}

#[test]
fn shares_reach_the_solution_of_the_whole_and_one_report() {
    let pile = Pile::new([2, 2, 2], &[0.3, 0.0], 11);
    for (method, law) in [(Method::Scip, Law::Relaxed), (Method::Pdip, Law::Relaxed), (Method::Scip, Law::Coulomb)] {
        let settings = settings(method, law, 1e-7);
        let shares: Vec<Solution> = in_shares(&pile, &settings).into_iter().map(Result::unwrap).collect();
        assert!(shares[0].report.converged() && shares.iter().all(|share| share.report == shares[0].report));
        let impulses: Vec<f64> = shares.iter().flat_map(|share| share.impulses.clone()).collect();
        let velocities: Vec<f64> = shares.iter().flat_map(|share| share.velocities.clone()).collect();
        assert_close(&pile.matrix().velocities(&impulses).unwrap(), &velocities, 1e-12);
        assert_obeys(law, &impulses, &velocities, &pile.friction, 1e-6);
        if law == Law::Relaxed {
            assert_close(&velocities, &solve(&pile.factors(), &settings).unwrap().velocities, 1e-5);
        }
    }
}

#[test]
fn bad_data_in_one_share_ends_them_all() {
    let mut pile = Pile::new([2, 2, 2], &[0.3], 11);
    pile.b[20] = f64::NAN;
    let results = in_shares(&pile, &settings(Method::Scip, Law::Relaxed, 1e-7));
    let errors: Vec<String> = results.into_iter().map(|result| result.unwrap_err().to_string()).collect();
    assert!(errors[0].contains("another process") && errors[2].contains("b has NaN in row 5"), "{errors:?}");
}
