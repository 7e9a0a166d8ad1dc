//! Whole runs on ranks within one process, which need no MPI.

use std::sync::atomic::Ordering;

use granular_sim::{Error, ErrorKind, Event, Existing, RunOptions, Scene, Status, Summary};
use partition::in_process;

use crate::harness::*;

/// Resumes the scene in `out`, and has rank 0 alone ask to stop after the step `stop`.
fn on(ranks: usize, desk: &Desk, out: &str, overrides: &[&str], stop: u64) -> Vec<Result<Summary, Error>> {
    let scene = Scene::load(desk.path("scene.toml"), overrides).unwrap();
    in_process(ranks, |group| {
        let mut options = RunOptions::new(desk.path(out));
        (options.group, options.existing) = (group, Existing::Resume);
        granular_sim::run(&scene, &options, |event| {
            options.stop.store(matches!(event, Event::Stepped { step, .. } if step == stop), Ordering::Relaxed);
        })
    })
}

#[test]
fn a_run_passes_among_rank_counts_and_changes_no_bit() {
    let desk = Desk::new(&scene(
        2.5e-3,
        0.2,
        &format!("output = {{ every = 0.05, formats = 'csv' }}\n{}", bed(4000, 0.01, [0.5, 0.5, 0.25])),
    ));
    desk.run("whole", "");
    for (ranks, stop, status) in [
        (3, 25, Status::Interrupted),
        (1, 40, Status::Interrupted),
        (5, 61, Status::Interrupted),
        (2, 80, Status::Finished),
    ] {
        for summary in on(ranks, &desk, "out", &[], stop).into_iter().map(Result::unwrap) {
            assert_eq!((summary.status, summary.steps, summary.ranks, summary.bodies), (status, stop, ranks, 4000));
        }
    }
    desk.assert_same_results("out", "whole");
}

#[test]
fn ranks_with_no_bodies_write_their_pieces_too() {
    let desk = Desk::new(&scene(1e-3, 0.002, &(sphere(0.01, [0.0, 0.0, 0.01]) + FLOOR)));
    assert!(on(3, &desk, "out", &["output.every=0.002"], 0).iter().all(Result::is_ok));
    let joined = desk.text("out/frames/frame-0000000002.pvtu");
    let pieces = joined
        .split("Source=\"")
        .skip(1)
        .map(|rest| desk.text(&format!("out/frames/{}", rest.split('"').next().unwrap())));
    let mut counts: Vec<bool> = pieces.map(|piece| piece.contains("NumberOfPoints=\"0\"")).collect();
    counts.sort_unstable();
    assert_eq!(counts, [false, true, true]);
    assert!(desk.text("out/frames.pvd").contains("timestep=\"0.002\" file=\"frames/frame-0000000002.pvtu\""));
}

#[test]
fn a_write_that_fails_on_one_rank_ends_all_with_the_same_error() {
    let desk = Desk::new(&scene(1e-3, 0.01, &bed(100, 0.01, [0.2; 3])));
    assert!(on(3, &desk, "out", &["output.every=0.005"], 7).iter().all(Result::is_ok));
    // A folder in the way of rank 2's last piece, made after the start has cleared the way.
    let scene = Scene::load(desk.path("scene.toml"), &["output.every=0.005"]).unwrap();
    let errors = in_process(3, |group| {
        let mut options = RunOptions::new(desk.path("out"));
        (options.group, options.existing) = (group, Existing::Resume);
        let obstruct = |_: Event<'_>| desk.write("out/frames/frame-0000000010/rank-0002.vtu/mine", "");
        granular_sim::run(&scene, &options, obstruct).unwrap_err()
    });
    assert!(errors[0].kind() == ErrorKind::Failed && errors[0].to_string().contains("rank-0002.vtu"), "{}", errors[0]);
    assert!(errors.iter().all(|error| *error == errors[0]));
}
