//! Deals a cloud of points out to ranks, finds their ghosts, and sums a quantity to the same bits on any number.
//!
//! `cargo run -p granular-partition --example share_a_cloud` uses four in-process ranks. Built with `--features mpi`
//! and started by `mpirun`, it uses the launched ones.

use std::process::ExitCode;

use morton::{Bounds, Grid, Key};
use partition::{ExactSum, Group, Halo, Partition, Reach, in_process, launched_ranks};

const POINTS: u64 = 100_000;
const RADIUS: f64 = 0.01;

fn main() -> ExitCode {
    if launched_ranks().is_some() {
        return run_launched();
    }
    in_process(4, |group| share_a_cloud(&group));
    ExitCode::SUCCESS
}

#[cfg(feature = "mpi")]
fn run_launched() -> ExitCode {
    let mpi = partition::Mpi::start().expect("nothing else has started MPI");
    share_a_cloud(&mpi.group());
    ExitCode::SUCCESS
}

#[cfg(not(feature = "mpi"))]
fn run_launched() -> ExitCode {
    eprintln!("this program was started by an MPI launcher, but built without `--features mpi`");
    ExitCode::FAILURE
}

fn share_a_cloud(group: &Group) {
    let ids: Vec<u64> = (group.rank() as u64..POINTS).step_by(group.size()).collect();
    let points: Vec<[f64; 3]> =
        ids.iter().map(|&id| [2.0, 3.0, 5.0].map(|prime: f64| (id as f64 * prime.sqrt()).fract())).collect();
    let grid = Grid::new([0.0; 3], 2.0 * RADIUS).expect("the cell is positive");
    let keys: Vec<Key> = points.iter().map(|&point| grid.key(point)).collect();

    let migration = Partition::default().plan(group, &keys, &ids, &vec![1; ids.len()], 256);
    let points = migration.apply(group, &points);
    let halo = Halo::discover(group, points.len(), |index| Bounds::around(points[index], RADIUS), Reach::AllRanks);
    let ghosts = halo.pull(group, |index| points[index]);

    let heights: ExactSum = group.all_reduce(points.iter().map(|point| point[2]).collect(), ExactSum::merge);
    for (rank, counts) in group.gather(0, &[points.len(), ghosts.len(), halo.neighbours().len()]).iter().enumerate() {
        println!("rank {rank}: {} points, {} ghosts, {} neighbours", counts[0], counts[1], counts[2]);
    }
    if group.rank() == 0 {
        println!("mean height {}", heights.value() / POINTS as f64);
    }
}
