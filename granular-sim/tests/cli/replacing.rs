//! No command removes or replaces a file unless it was asked to, and then only once it is sure to go on.

use std::fs;
use std::sync::atomic::Ordering;

use granular_sim::{ErrorKind, Existing, RunOptions, Scene};

use crate::harness::*;

/// With a finished run and its pictures in `out`.
fn finished() -> Desk {
    let tables = format!("output.every = 0.002\n{}{FLOOR}", sphere(0.01, [0.0, 0.0, 1.0]));
    let desk = Desk::new(&scene(1e-3, 0.004, &tables));
    desk.run("out", "");
    desk.command("render out --size 160x160 --frames").expect(0, "");
    desk
}

#[test]
fn resuming_without_a_checkpoint_is_refused_over_anything_else() {
    let desk = finished();
    fs::remove_dir_all(desk.path("out/checkpoint")).unwrap();
    desk.write("notes/walls.csv", "mine");
    desk.write("nested/checkpoint/mine.bin", "mine");
    for out in ["out", "notes", "nested"] {
        let before = desk.files(out);
        desk.command(&format!("run scene.toml --out {out} --resume")).expect(2, "has no checkpoint to resume from");
        let advice = desk.command(&format!("run scene.toml --out {out}")).expect(2, "is not empty").stderr;
        assert!(desk.files(out) == before && !advice.contains("--resume"), "{out}");
    }
    desk.write("stillborn/checkpoint/start.json.partial", "{");
    desk.run("stillborn", "--resume");
}

#[test]
fn an_unfinished_start_is_resumed_by_its_own_scene_only() {
    let desk = finished();
    // A panic leaves the folder as a kill would.
    let dies = |_: granular_sim::Event<'_>| panic!("killed");
    let scene = Scene::load(desk.path("scene.toml"), &[]).unwrap();
    let options = RunOptions::new(desk.path("begun"));
    assert!(std::thread::spawn(move || granular_sim::run(&scene, &options, dies)).join().is_err());
    let before = desk.files("begun");
    desk.command("run scene.toml --out begun --resume --set seed=2").expect(2, "the start of another scene");
    assert!(desk.files("begun") == before);
    desk.command("run scene.toml --out begun --resume").expect(0, "starts from the beginning");
    fs::remove_dir_all(desk.path("out/pictures")).unwrap();
    desk.assert_same_results("begun", "out");
}

#[test]
fn resuming_keeps_the_pictures() {
    let desk = finished();
    let pictures = desk.files("out/pictures");
    for flags in ["--resume", "--resume --set time.end=0.008"] {
        desk.run("out", flags);
        assert!(pictures.len() == 5 && desk.files("out/pictures") == pictures, "{flags}");
    }
}

#[test]
fn a_stop_during_the_set_up_leaves_the_old_results() {
    let desk = finished();
    let (before, scene) = (desk.files("out"), Scene::load(desk.path("scene.toml"), &["time.end=1"]).unwrap());
    for existing in [Existing::Overwrite, Existing::Resume] {
        let kinds = partition::in_process(2, |group| {
            let mut options = RunOptions::new(desk.path("out"));
            options.stop.store(group.rank() == 1, Ordering::Relaxed);
            (options.group, options.existing) = (group, existing);
            granular_sim::run(&scene, &options, |_| {}).unwrap_err().kind()
        });
        assert!(kinds == [ErrorKind::Interrupted; 2] && desk.files("out") == before, "{existing:?}");
    }
}

#[test]
fn an_overwrite_that_cannot_start_leaves_every_old_result() {
    let desk = finished();
    desk.write("out/scenery/wall-7.stl", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n");
    // The first is in the way of a new frame, and the second of removing an old one.
    for (obstacle, flags, status, complaint) in [
        ("frames/contacts", "--set output.contacts=true", 1, "cannot write out/frames/contacts"),
        ("frames/frame-0000000002.csv/mine", "", 2, "frame-0000000002.csv: it is a folder"),
        ("mine", "--set bodies={material='m',position=[0,0,1],hull.file='out/scenery/wall-7.stl'}", 2, "would replace"),
    ] {
        desk.write(&format!("out/{obstacle}"), "mine");
        let before = desk.files("out");
        desk.command(&format!("run scene.toml --out out --overwrite {flags}")).expect(status, complaint);
        assert!(desk.files("out") == before, "{obstacle}");
        let _ = fs::remove_dir_all(desk.path("out/frames/frame-0000000002.csv"));
    }
}

#[test]
fn an_overwrite_clears_what_a_killed_one_set_aside_and_nothing_that_only_looks_like_ours() {
    let desk = finished();
    let theirs = ["pictures/frame-1.png", "scenery/wall-01.stl", "frames/frame-0000000002/rank-1.vtu"];
    for name in theirs.into_iter().chain(["final.csv.granular-sim-old", "frames/frame-0000000009.csv.granular-sim-old"])
    {
        desk.write(&format!("out/{name}"), "mine");
    }
    desk.run("out", "--overwrite");
    desk.run("fresh", "");
    theirs.iter().for_each(|name| desk.write(&format!("fresh/{name}"), "mine"));
    desk.assert_same_results("out", "fresh");
}

#[test]
fn render_and_solve_replace_only_what_they_wrote_unless_told_to() {
    let desk = finished();
    desk.run("problem", "--set output.formats=fclib --set bodies[0].position=[0,0,0.01]");
    let (render, solve) = ("render out --size 160x160 --out shown", "solve problem/frames/frame-0000000002.hdf5 --out");
    for (command, file) in
        [(render, "shown/final.png"), (render, "shown/animation.gif"), (&format!("{solve} a.csv"), "a.csv")]
    {
        desk.write(file, "mine");
        let before = desk.files(".");
        desk.command(command).expect(2, "--overwrite");
        assert!(desk.files(".") == before, "{file}");
        desk.command(&format!("{command} --overwrite")).expect(0, "");
        desk.command(command).expect(0, "");
        assert_ne!(desk.read(file), b"mine");
    }
}
