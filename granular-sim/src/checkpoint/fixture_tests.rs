//! A run that version 1 stored opens whole, and goes on. Expected values follow from its scene, not from its solver.
//!
//! `tests/fixtures/run-v1/out` was made in that folder by
//!
//! ```sh
//! granular-sim run scene.toml --out out --overwrite && rm out/report.html
//! ```
//!
//! Once its version is released it is never made again. A later version of the format gets a folder of its own.

use std::f64::consts::PI;
use std::fs;

use timestep::{ContactMemory, Partner, Shape};

use super::*;
use crate::{Existing, RenderOptions, RunOptions, Scene, Summary};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/run-v1");
/// That of a glass sphere of radius 0.1.
const MASS: f64 = 2500.0 * 4.0 / 3.0 * PI * 1e-3;

fn scene(overrides: &[&str]) -> Scene {
    Scene::load(format!("{FOLDER}/scene.toml"), overrides).unwrap()
}

fn stored() -> PathBuf {
    Path::new(FOLDER).join("out")
}

fn open(out: &Path) -> (Header, BTreeMap<u64, BodySnapshot>) {
    let (group, mut snapshots) = (Group::serial(), BTreeMap::new());
    let mut checkpoint = Checkpoint::open(&out.join("checkpoint/state.bin"), &group).unwrap().unwrap();
    checkpoint.read(&group, &scene(&[]).catalogue, |one| drop(snapshots.insert(one.body.id, one))).unwrap();
    (checkpoint.header, snapshots)
}

/// Those between a body and `other`, whichever holds them.
fn contacts(snapshots: &BTreeMap<u64, BodySnapshot>, id: u64, other: Partner) -> Vec<ContactMemory> {
    let held = |id: u64, other: Partner| snapshots[&id].contacts.iter().filter(move |contact| contact.other == other);
    let theirs = if let Partner::Body(other) = other { Some(held(other, Partner::Body(id))) } else { None };
    held(id, other).chain(theirs.into_iter().flatten()).copied().collect()
}

fn load(contacts: &[ContactMemory], axis: usize) -> f64 {
    contacts.iter().map(|contact| contact.force[axis]).sum::<f64>().abs()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match (entry.path(), to.join(entry.file_name())) {
            (from, to) if from.is_dir() => copy(&from, &to),
            (from, to) => fs::write(to, fs::read(from).unwrap()).unwrap(),
        }
    }
}

fn resume(end: &str) -> (tempfile::TempDir, Summary) {
    let folder = tempfile::tempdir().unwrap();
    copy(&stored(), folder.path());
    let options = RunOptions { existing: Existing::Resume, ..RunOptions::new(folder.path()) };
    let summary = crate::run(&scene(&[&format!("time.end={end}")]), &options, |_| {}).unwrap();
    (folder, summary)
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], share: f64) {
    let near = |(a, b): (&f64, f64)| (a - b).abs() <= share * b.abs() + 1e-12;
    assert!(found.iter().zip(expected).all(near), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_is_the_scene_after_ten_steps((header, snapshots): &(Header, BTreeMap<u64, BodySnapshot>)) {
    assert_eq!((header.totals.steps, header.totals.unconverged_steps, header.shaped), (10, 0, true));
    let pours: Vec<_> = header.flow.pours.iter().map(|pour| (pour.first_id, pour.poured)).collect();
    assert_eq!((pours, header.flow.sinks[0].count), (vec![(11, 2), (15, 1)], 1));
    assert_near([header.flow.sinks[0].mass], [MASS], 1e-12);

    let [_, bin, drum, gate, _, weight] = header.walls[..] else { panic!("there are six walls") };
    assert_near(bin.pivot, [0.01, 0.0, 0.0], 1e-9);
    assert_near(drum.orientation, [0.1_f64.cos(), 0.0, 0.1_f64.sin(), 0.0], 1e-9);
    assert_eq!((drum.spin, drum.active, gate.active), ([0.0, 2.0, 0.0], true, false));
    assert_near(gate.pivot, [0.1, 0.0, 0.0], 1e-9);
    // Ten steps of semi-implicit Euler fall by 55 g h².
    assert_near([weight.velocity[2], weight.pivot[2], weight.anchor[2]], [-1.0, 5.0 - 0.055, 5.0], 1e-9);

    assert!(snapshots.keys().copied().eq((0..10).chain([11, 12, 15])));
    assert!(snapshots.values().all(|snapshot| snapshot.envelope.is_some()));
    let body = |id: u64| &snapshots[&id].body;
    assert_eq!((body(0).force, body(2).torque, body(2).material), ([0.0, -20.0, 0.0], [0.0, 0.25, 0.0], 1));
    assert_eq!((body(7).fixed, body(8).fixed), (true, false));
    let shapes = [Shape::cuboid([0.4, 0.2, 0.1]).unwrap(), Shape::capsule(0.05, 0.2).unwrap()];
    assert_eq!([body(3).shape.clone(), body(4).shape.clone()], shapes);
    assert!(matches!(
        (&body(5).shape, &body(6).shape),
        (Shape::Hull { scale: 0.2, .. }, Shape::Clump { scale: 0.1, .. })
    ));
    assert_near([body(4).position[2], body(4).velocity[2]], [1.0 - 0.055, -1.0], 1e-9);

    let (seam, floor) = (contacts(snapshots, 0, Partner::Body(1)), Partner::Wall(0));
    assert_eq!(seam[0].image.map(i32::abs), [0, 1, 0]);
    let (rolling, brick) = (contacts(snapshots, 2, floor), contacts(snapshots, 3, floor));
    assert_eq!(brick.len(), 4);
    assert!(brick.iter().all(|point| (point.arms[0][0].abs() - 0.2).abs() < 1e-3));
    let (stack, lid) = (contacts(snapshots, 7, Partner::Body(8)), contacts(snapshots, 9, Partner::Wall(4)));
    assert_near(
        [load(&seam, 1), load(&brick, 2), load(&stack, 2), load(&lid, 2)],
        [20.0, 200.0, 10.0 * MASS, 300.0],
        0.02,
    );
    assert_near([rolling[0].torque[1].abs(), stack[0].allowance], [0.25, 0.0002], 0.05);
}

#[test]
fn the_stored_checkpoint_holds_what_its_scene_leads_to() {
    assert_is_the_scene_after_ten_steps(&open(&stored()));
}

#[test]
fn resuming_without_a_step_loses_nothing() {
    let (folder, _) = resume("0.1");
    let (before, after) = (open(&stored()), open(folder.path()));
    assert_is_the_scene_after_ten_steps(&after);
    assert_eq!((&after.0.totals, &after.0.walls, &after.0.flow), (&before.0.totals, &before.0.walls, &before.0.flow));
    assert!(after.1.values().map(|one| &one.body).eq(before.1.values().map(|one| &one.body)));
    let [then, now] = [stored(), folder.path().into()].map(|out| fs::read_to_string(out.join("final.csv")).unwrap());
    // A later release may add columns at the end.
    assert!(
        then.lines().count() == now.lines().count() && then.lines().zip(now.lines()).all(|(a, b)| b.starts_with(a))
    );
}

#[test]
fn the_stored_run_goes_on_with_its_logs_pours_and_walls() {
    let (folder, summary) = resume("0.2");
    assert_eq!((summary.steps, summary.unconverged_steps), (20, 0));
    for log in granular_io::folder::Folder::LOGS.into_iter().filter(|log| stored().join(log).exists()) {
        let [then, now] = [stored(), folder.path().into()].map(|out| fs::read_to_string(out.join(log)).unwrap());
        assert!(now.len() > then.len() && then.lines().zip(now.lines()).all(|(a, b)| b.starts_with(a)), "{log}");
    }
    let (header, snapshots) = open(folder.path());
    assert!(snapshots.keys().copied().eq((0..10).chain(11..18)));
    assert_near([header.walls[3].pivot[0], header.walls[5].velocity[2]], [0.2, -2.0], 1e-9);
}

#[test]
fn the_stored_results_are_drawn_and_start_another_scene() {
    let pictures = tempfile::tempdir().unwrap();
    let mut options = RenderOptions::default();
    (options.out, options.look.size) = (Some(pictures.path().into()), [160, 160]);
    assert_eq!(crate::render(stored(), &options).unwrap(), [pictures.path().join("final.png")]);

    let next = scene(&["bodies=[{ file = 'out/final.csv' }]"]);
    let bodies = crate::populate::populate(&next, &Group::serial(), &mut Vec::new()).unwrap().bodies;
    let saved = open(&stored()).1;
    assert_eq!(bodies.len(), saved.len());
    assert!(
        bodies
            .iter()
            .all(|body| (body.shape, body.spin) == (saved[&body.id].body.shape.clone(), saved[&body.id].body.spin))
    );
}

#[test]
fn a_newer_file_beside_the_results_is_refused_as_newer() {
    let folder = tempfile::tempdir().unwrap();
    copy(&stored(), folder.path());
    for file in ["shapes.json", "scenery/scenery.json"] {
        fs::write(folder.path().join(file), r#"{"version":2,"novelty":1}"#).unwrap();
        let message = crate::render(folder.path(), &RenderOptions::default()).unwrap_err().to_string();
        assert!(message.contains(&format!("{file} cannot be used: its version is 2")), "{message}");
    }
}
