//! The program under a real `mpirun`, on one machine and through shared memory.

#[path = "../cli/harness.rs"]
mod harness;

use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use harness::*;

const MPIRUN: &str = "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader \
                      --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

/// One job at a time: ranks that outnumber the cores many times over mostly wait for each other.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn mpirun(desk: &Desk, flags: &str, arguments: &str) -> Command {
    desk.launch(&MPIRUN.split_whitespace().chain(flags.split_whitespace()).collect::<Vec<_>>(), arguments)
}

fn on(ranks: usize, desk: &Desk, flags: &str) -> Command {
    mpirun(desk, &format!("--bind-to none -n {ranks}"), &format!("run scene.toml --quiet --threads 1 {flags}"))
}

fn filmed() -> Desk {
    let output = "output = { every = 0.025, formats = 'csv', checkpoint_every = 0.02 }\n";
    Desk::new(&scene(2.5e-3, 0.2, &format!("{output}{}", bed(5000, 0.01, [0.5, 0.5, 0.3]))))
}

/// Starts a long run on three ranks. Returns once it is under way, with the process id of one rank.
fn under_way(desk: &Desk) -> (Child, u32) {
    let record =
        ["--bind-to", "none", "-n", "3", "sh", "-c", "echo $$ > pid$OMPI_COMM_WORLD_RANK && exec \"$@\"", "sh"];
    let launcher: Vec<&str> = MPIRUN.split_whitespace().chain(record).collect();
    let mut job =
        desk.launch(&launcher, "run scene.toml --quiet --threads 1 --out out --set time.end=1000").spawn().unwrap();
    wait_for_file(&mut job, &desk.path("out/frames/frame-0000000020.csv"));
    (job, desk.text("pid2").trim().parse().unwrap())
}

/// Resumes on two ranks to a little past the last row of the log, and compares with a run in one process.
fn assert_resumes(desk: &Desk) {
    let steps = desk.text("out/steps.csv").lines().count() + 20;
    let end = format!("--set time.end={}", 2.5e-3 * steps as f64);
    finish(&mut on(2, desk, &format!("--out out --resume {end}"))).expect(0, "");
    desk.run("whole", &end);
    desk.assert_same_results("out", "whole");
}

#[test]
fn one_to_four_ranks_change_no_bit() {
    let (_turn, desk) = (take_turn(), filmed());
    desk.run("alone", "");
    for ranks in 1..=4 {
        let exit = finish(&mut on(ranks, &desk, &format!("--out {ranks}"))).expect(0, "");
        assert_eq!(exit.stdout.matches("Results are in").count(), 1);
        let summary = desk.summary(&ranks.to_string());
        assert_eq!(summary["ranks"], ranks);
        assert!(
            (summary["waiting"].as_f64().unwrap() > 0.0) == (ranks > 1)
                && summary["imbalance"].as_f64().unwrap() >= 1.0
        );
        desk.assert_same_results(&ranks.to_string(), "alone");
    }
}

#[test]
fn every_method_and_law_agrees_on_ranks_with_threads() {
    let (_turn, desk) = (take_turn(), filmed());
    for solver in ["law='coulomb'", "method='pgs'", "method='apgd'", "method='pgj',tolerance=0"] {
        let flags = format!("--overwrite --set time.end=0.12 --set solver={{{solver},max_iterations=30}}");
        desk.run("alone", &flags);
        finish(&mut mpirun(&desk, "--bind-to none -n 2", &format!("run scene.toml --threads 2 --out out {flags}")))
            .expect(0, "");
        desk.assert_same_results("out", "alone");
    }
}

#[test]
fn more_ranks_than_bodies_read_a_file_and_run() {
    let (_turn, desk) =
        (take_turn(), Desk::new(&scene(2.5e-3, 0.1, &format!("[[bodies]]\nmaterial = 'm'\nfile = 'in.csv'\n{FLOOR}"))));
    desk.write("in.csv", "id,x,y,z,r\n8589934592,0,0,0.01,0.01\n5,0.001,0,0.035,0.01\n");
    desk.run("alone", "");
    finish(&mut on(4, &desk, "--out out")).expect(0, "");
    desk.assert_same_results("out", "alone");
}

#[test]
fn a_gpu_is_refused_on_several_ranks() {
    let (_turn, desk) = (take_turn(), Desk::new(&scene(1e-3, 1e-3, &sphere(0.01, [0.0; 3]))));
    finish(&mut on(2, &desk, "--out out --set solver.device=gpu")).expect(2, "must be cpu on several ranks");
}

#[test]
fn a_signal_to_one_rank_stops_all_at_a_checkpoint() {
    let (_turn, desk) = (take_turn(), filmed());
    let (job, rank) = under_way(&desk);
    signal("TERM", rank);
    wait(job).expect(143, "");
    assert_eq!(desk.summary("out")["status"], "interrupted");
    assert_resumes(&desk);
}

#[test]
fn a_killed_rank_ends_the_job_and_other_ranks_resume_it() {
    let (_turn, desk) = (take_turn(), filmed());
    let (job, rank) = under_way(&desk);
    signal("KILL", rank);
    assert_ne!(wait(job).status, Some(0));
    assert_resumes(&desk);
}

#[test]
fn an_error_ends_every_rank_with_one_message() {
    let (_turn, desk) = (take_turn(), filmed());
    desk.write("short.csv", "x,y,z,r\n0,0,1,0.01\n0,0\n");
    let wedged = format!("--set bodies=[{{material='m',sphere.radius=0.3,position={}}}]", "[0.25,0.25,1]");
    for (flags, status, complaint) in [
        ("--set time.step=-1", 2, "`time.step` is -1"),
        ("--set bodies[0]={material='m',file='short.csv'}", 2, "short.csv, line 3"),
        ("--thread 2", 2, "unexpected argument"),
        (&wedged, 1, "body 0 is wedged"),
    ] {
        let exit = finish(&mut on(3, &desk, flags)).expect(status, complaint);
        assert_eq!(exit.stderr.matches("error:").count(), 1, "{}", exit.stderr);
    }
}

#[test]
fn ranks_that_see_different_scenes_do_not_hang() {
    let (_turn, desk) = (take_turn(), filmed());
    desk.write("other.toml", scene(1e-3, 1.0, &sphere(1.0, [0.0; 3])));
    for (second, complaint) in
        [("absent.toml", "cannot read absent.toml"), ("other.toml", "not the same on ranks 0 and 1")]
    {
        let mut job = mpirun(&desk, "--bind-to none -n 1", "run scene.toml --out out : -n 1");
        finish(job.args([PROGRAM, "run", second, "--out", "out"])).expect(2, complaint);
    }
}

#[test]
fn ranks_divide_the_cores_and_binding_that_starves_threads_is_warned_of() {
    let (_turn, desk) = (take_turn(), filmed());
    let cores = std::thread::available_parallelism().unwrap().get();
    let short = "run scene.toml --out out --overwrite --set time.end=0";
    let free = finish(mpirun(&desk, "--bind-to none -n 2", short).env_remove("RAYON_NUM_THREADS")).expect(0, "");
    assert!(!free.stderr.contains("bound") && desk.summary("out")["threads"] == (cores / 2).max(1));
    let bound = finish(&mut mpirun(&desk, "--bind-to hwthread -n 1", &format!("{short} --threads 2"))).expect(0, "");
    assert_eq!(bound.stderr.contains("--bind-to none"), cores > 1, "{}", bound.stderr);
}

#[test]
fn without_a_launcher_mpi_is_not_started() {
    let desk = filmed();
    // Open MPI could not start with this.
    finish(desk.launch(&[], "run scene.toml --set time.end=0").env("OMPI_MCA_pml", "absent")).expect(0, "");
}
