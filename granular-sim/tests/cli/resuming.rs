//! However a run is cut off, resuming leaves the folder as if it never had been.

use std::sync::atomic::Ordering;
use std::time::Duration;

use granular_sim::{Event, RunOptions, Scene, Status};

use crate::harness::*;

fn filmed() -> Desk {
    let output = "output = { every = 0.01, formats = ['csv', 'vtk'], checkpoint_every = 0.006 }\n";
    Desk::new(&scene(2e-3, 0.24, &format!("{output}{}", bed(1500, 0.01, [0.3, 0.3, 0.25]))))
}

/// Starts or resumes the run, and returns once it has written the frame of `step`.
fn run_until(desk: &Desk, step: u64, flags: &str) -> std::process::Child {
    let mut child = desk.launch(&[], &format!("run scene.toml --out out --quiet --resume {flags}")).spawn().unwrap();
    wait_for_file(&mut child, &desk.path(&format!("out/frames/frame-{step:010}.vtu")));
    child
}

#[test]
fn a_later_end_goes_on_and_the_same_end_changes_nothing() {
    let desk = filmed();
    desk.run("whole", "");
    for end in ["0", "0.102", "0.24", "0.24"] {
        desk.run("out", &format!("--resume --set time.end={end}"));
    }
    desk.assert_same_results("out", "whole");
    desk.command("run scene.toml --out out --resume --set time.end=0.1")
        .expect(2, "at time 0.24, past `time.end` = 0.1");
}

#[test]
fn a_killed_run_resumes() {
    let desk = filmed();
    desk.run("whole", "");
    // The first is before any checkpoint. The pauses spread the rest over a step and its writing.
    for (step, pause) in [(0, 0), (10, 0), (15, 1), (30, 2), (45, 3), (60, 5), (75, 8), (90, 13)] {
        let mut child = run_until(&desk, step, "");
        std::thread::sleep(Duration::from_millis(pause));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    desk.run("out", "--resume");
    desk.assert_same_results("out", "whole");
}

#[test]
fn rows_and_frames_past_the_checkpoint_are_cut_off() {
    let desk = filmed();
    desk.run("whole", "--set time.end=0.1");
    desk.run("early", "--set time.end=0.05");
    desk.run("out", "");
    desk.write("out/checkpoint/state.bin", desk.read("early/checkpoint/state.bin"));
    for litter in
        ["checkpoint/state.bin.partial", "frames/frame-0000000125.csv.partial", "frames/frame-0000000030/rank-0001.vtu"]
    {
        desk.write(&format!("out/{litter}"), "half");
    }
    desk.run("out", "--resume --set time.end=0.1");
    desk.assert_same_results("out", "whole");
}

#[test]
fn a_signal_writes_a_checkpoint_and_stops() {
    let desk = filmed();
    let mut reached = 0;
    for (name, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let child = run_until(&desk, reached / 5 * 5 + 10, "--set time.end=1000 --set output.checkpoint_every=1000");
        signal(name, child.id());
        assert!(wait(child).expect(status, "").stdout.contains("--resume"));
        assert_eq!(desk.summary("out")["status"], "interrupted");
        assert!(!desk.path("out/final.csv").exists());
        reached = desk.summary("out")["steps"].as_u64().unwrap();
    }
    let end = format!("--set time.end={}", 2e-3 * (reached + 10) as f64);
    desk.command(&format!("run scene.toml --out out --resume {end}"))
        .expect(0, &format!("Resuming after step {reached}:"));
    desk.run("whole", &end);
    desk.assert_same_results("out", "whole");
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let desk = filmed();
    let mut child = desk.launch(&["nohup"], "run scene.toml --out out --quiet --set time.end=1000").spawn().unwrap();
    wait_for_file(&mut child, &desk.path("out/frames/frame-0000000000.vtu"));
    signal("STOP", child.id());
    let frames = std::fs::read_dir(desk.path("out/frames")).unwrap().count();
    signal("HUP", child.id());
    signal("CONT", child.id());
    wait_for_file(&mut child, &desk.path(&format!("out/frames/frame-{:010}.vtu", 5 * (frames + 2))));
    signal("TERM", child.id());
    wait(child).expect(143, "");
}

#[test]
fn the_clock_of_one_rank_has_all_write_a_checkpoint_which_changes_no_bit() {
    let desk = Desk::new(&scene(2e-3, 1000.0, &bed(300, 0.01, [0.2; 3])));
    let scene = Scene::load(desk.path("scene.toml"), &[]).unwrap();
    let summaries = partition::in_process(2, |group| {
        let mut options = RunOptions::new(desk.path("out"));
        options.checkpoint_interval = [Duration::MAX, Duration::ZERO][group.rank()];
        options.group = group;
        let keep = |_: Event<'_>| {
            if std::fs::copy(desk.path("out/checkpoint/state.bin"), desk.path("timed.bin")).is_ok() {
                options.stop.store(true, Ordering::Relaxed);
            }
        };
        granular_sim::run(&scene, &options, keep).unwrap()
    });
    assert_eq!(summaries[0].status, Status::Interrupted);
    desk.write("out/checkpoint/state.bin", desk.read("timed.bin"));
    let (steps, end) = (summaries[0].steps, format!("--set time.end={}", summaries[0].time + 0.02));
    desk.command(&format!("run scene.toml --out out --resume {end}")).expect(0, &format!("after step {}:", steps - 1));
    desk.run("whole", &end);
    desk.assert_same_results("out", "whole");
}

#[test]
fn two_runs_never_share_a_folder() {
    let desk = filmed();
    let child = run_until(&desk, 0, "--set time.end=1000");
    signal("STOP", child.id());
    let second = desk.command("run scene.toml --out out --overwrite");
    signal("KILL", child.id());
    wait(child);
    second.expect(2, "in use by another run");
}

#[test]
fn a_full_disk_leaves_the_last_good_checkpoint() {
    let desk = Desk::new(&scene(2e-3, 0.1, &bed(1500, 0.01, [0.3, 0.3, 0.25])));
    desk.run("whole", "");
    desk.run("out", "--set time.end=0.05");
    let good = desk.read("out/checkpoint/state.bin");
    // The logs fit under this limit on a file's size, and a checkpoint does not.
    let cramped = ["sh", "-c", "ulimit -f 100 && exec \"$@\"", "sh"];
    finish(&mut desk.launch(&cramped, "run scene.toml --out out --resume"))
        .expect(1, "cannot write out/checkpoint/state.bin");
    assert!(desk.read("out/checkpoint/state.bin") == good && !desk.path("out/checkpoint/state.bin.partial").exists());
    desk.run("out", "--resume");
    desk.assert_same_results("out", "whole");
}

#[test]
fn what_cannot_be_honoured_is_refused_and_touches_nothing() {
    let desk = Desk::new(&scene(1e-3, 0.01, &format!("[[bodies]]\nmaterial = 'm'\nfile = 'in.csv'\n{FLOOR}")));
    desk.write("in.csv", "0 0 1 0.01\n");
    desk.run("out", "");
    let before = desk.results("out");
    let resume = |flags: &str| desk.command(&format!("run scene.toml --out out --resume --set time.end=0.02 {flags}"));
    resume("--set materials.m.friction=0.3").expect(2, "`materials.m.friction` was 0.25, and is now 0.3");
    for (file, complaint) in [
        ("in.csv", "`bodies[0].file` (in.csv)"),
        ("out/walls.csv", "walls.csv has changed"),
        ("out/checkpoint/state.bin", "is damaged"),
    ] {
        let good = desk.read(file);
        let mut changed = good.clone();
        changed[good.len() - 2] ^= 2;
        desk.write(file, changed);
        resume("").expect(2, complaint);
        desk.write(file, good);
    }
    assert_eq!(desk.results("out"), before);

    std::fs::rename(desk.path("in.csv"), desk.path("moved.csv")).unwrap();
    std::fs::remove_file(desk.path("out/steps.csv")).unwrap();
    resume("--set bodies[0].file=moved.csv").expect(0, "steps.csv is gone");
    assert_eq!(desk.columns("out/steps.csv", ["step"])[0], [11.0]);
}
