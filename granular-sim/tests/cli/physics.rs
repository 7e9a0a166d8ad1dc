//! Small scenes with known answers, each a kind of fault that simulators of grains are prone to.

use granular_sim::{Event, RunOptions, Scene};

use crate::harness::*;
use crate::{assert_close, mass};

const G: f64 = 9.81;
const R: f64 = 0.01;
const METHODS: [&str; 4] = ["auto", "pgj", "pgs", "apgd"];
const WEIGHTLESS: &str = "--set gravity=[0,0,0]";
const EVERY_STEP: &str = "--set output={every=1e-3,formats='csv'}";

/// The mean vertical force on the only wall over the last steps.
fn load(desk: &Desk, out: &str, steps: usize) -> f64 {
    desk.columns(&format!("{out}/walls.csv"), ["fz"]).iter().rev().take(steps).map(|row| row[0]).sum::<f64>()
        / steps as f64
}

/// One column of each frame from the start to the step `last`.
fn film(desk: &Desk, column: &str, last: u64) -> Vec<Vec<f64>> {
    (0..=last).map(|step| desk.columns(&format!("out/frames/frame-{step:010}.csv"), [column]).concat()).collect()
}

fn sedimentation(count: u64) -> String {
    let side = (4e-5 * count as f64).sqrt();
    bed(count, R, [side, side, 0.5])
}

#[test]
fn every_first_order_method_carries_a_column() {
    let (count, radius) = (22, 0.013);
    let column: String =
        (0..count).map(|level| sphere(radius, [0.0, 0.0, radius * f64::from(2 * level + 1)])).collect();
    let desk = Desk::new(&scene(1e-3, 0.05, &(column + FLOOR)));
    let weight = f64::from(count) * mass(radius) * G;
    for method in METHODS {
        desk.run(method, &format!("--set solver={{method='{method}',tolerance=1e-8,max_iterations=100000}}"));
        assert_close(load(&desk, method, 10), -weight, 1e-3 * weight);
    }
}

#[test]
fn a_sphere_rolls_down_a_slope_at_any_scale() {
    let (sine, cosine) = 21f64.to_radians().sin_cos();
    for radius in [1e-5, 1e-2, 10.0f64] {
        let end = 3.0 * radius.sqrt();
        let desk = Desk::new(&scene(end / 300.0, end, &(sphere(radius, [0.0, 0.0, radius]) + FLOOR)));
        desk.run("out", &format!("--set gravity=[{},0,{}] --set materials.m.friction=0.5", G * sine, -G * cosine));
        let speed = 5.0 / 7.0 * G * sine * end;
        assert_close(desk.columns("out/final.csv", ["vx"])[0][0], speed, 0.01 * speed);
    }
}

#[test]
fn the_default_tolerance_has_no_length_scale() {
    let iterations = [1e-5, 1e-2, 10.0f64].map(|radius| {
        let unit = (radius / R).sqrt();
        let desk =
            Desk::new(&scene(1e-3 * unit, 0.5 * unit, &bed(200, radius, [12.0, 12.0, 30.0].map(|side| side * radius))));
        desk.run("out", "");
        desk.summary("out")["iterations"].as_u64().unwrap()
    });
    assert!(*iterations.iter().max().unwrap() <= 2 * iterations.iter().min().unwrap(), "{iterations:?}");
}

#[test]
fn sliding_turns_to_rolling_without_lift() {
    let desk = Desk::new(&scene(1e-3, 0.3, &(sphere(R, [0.0, 0.0, R]) + "velocity = [1.3, 0, 0]\n" + FLOOR)));
    desk.run("out", EVERY_STEP);
    assert_close(desk.columns("out/final.csv", ["vx"])[0][0], 5.0 / 7.0 * 1.3, 0.005 * 1.3);
    film(&desk, "z", 300).iter().for_each(|heights| assert_close(heights[0], R, 1e-3 * R));
}

#[test]
fn little_or_no_friction_is_ordinary() {
    let big = 0.017;
    let desk = Desk::new(&scene(
        1e-3,
        0.1,
        &(sphere(R, [0.0, 0.0, R]) + "velocity = [1, 0, 0]\n" + &sphere(big, [0.05, 0.0, R])),
    ));
    for friction in ["0", "1e-12"] {
        desk.run(friction, &format!("{WEIGHTLESS} --set materials.m.friction={friction}"));
        let speeds = desk.columns(&format!("{friction}/final.csv"), ["vx"]).concat();
        assert_close(mass(R) * speeds[0] + mass(big) * speeds[1], mass(R), 1e-6 * mass(R));
        speeds.iter().for_each(|&speed| assert_close(speed, mass(R) / (mass(R) + mass(big)), 2e-3));
    }
}

#[test]
fn a_pair_of_materials_has_its_own_friction_or_else_the_smaller() {
    let tables = sphere(R, [0.0, 0.0, R]) + "velocity = [1, 0, 0]\n" + &FLOOR.replace("'m'", "'ice'");
    let desk =
        Desk::new(&scene(1e-3, 0.05, &format!("materials.ice = {{ density = 900, friction = 0.05 }}\n{tables}")));
    for (friction, flags) in [(0.05, ""), (0.4, "--set pairs=[{materials=['m','ice'],friction=0.4}]")] {
        desk.run("out", &format!("--overwrite --set solver.law=coulomb {flags}"));
        assert_close(desk.columns("out/final.csv", ["vx"])[0][0], 1.0 - friction * G * 0.05, 1e-3);
    }
}

#[test]
fn a_heavy_sphere_rests_on_a_light_one() {
    let tables = sphere(R, [0.0, 0.0, R]) + &sphere(R, [0.0, 0.0, 3.0 * R]).replace("'m'", "'heavy'") + FLOOR;
    let desk =
        Desk::new(&scene(1e-3, 0.5, &format!("materials.heavy = {{ density = 2e7, friction = 0.25 }}\n{tables}")));
    desk.run("out", "");
    let weight = 8001.0 * mass(R) * G;
    assert_close(load(&desk, "out", 200), -weight, 0.02 * weight);
    let heights = desk.columns("out/final.csv", ["z"]).concat();
    assert_close(heights[0], R, 0.02 * R);
    assert_close(heights[1], 3.0 * R, 0.02 * R);
}

#[test]
fn an_initial_overlap_launches_nothing() {
    for distance in [1.6 * R, 0.0] {
        let desk = Desk::new(&scene(1e-3, 0.5, &(sphere(R, [0.0; 3]) + &sphere(R, [distance, 0.0, 0.0]))));
        desk.run("out", WEIGHTLESS);
        desk.columns("out/final.csv", ["vx", "vy", "vz"])
            .concat()
            .iter()
            .for_each(|&speed| assert_close(speed, 0.0, 1e-3));
        let centres = desk.columns("out/final.csv", ["x", "y", "z"]);
        let squared: f64 = (0..3).map(|axis| (centres[0][axis] - centres[1][axis]).powi(2)).sum();
        assert_close(squared.sqrt(), 2.0 * R, 0.05 * R);
    }
}

#[test]
fn a_struck_row_keeps_the_overlap_limit() {
    let row: String = (0..12).map(|place| sphere(R, [f64::from(place) * 2.3 * R, 0.0, 0.0])).collect();
    for speed in [25, 180] {
        let desk = Desk::new(&scene(
            1e-3,
            0.02,
            &format!("{}velocity = [{speed}, 0, 0]\n{row}", sphere(R, [-4.0 * R, 0.0, 0.0])),
        ));
        desk.run("out", &format!("{WEIGHTLESS} {EVERY_STEP}"));
        for places in film(&desk, "x", 20) {
            assert!(places.windows(2).all(|pair| pair[1] - pair[0] >= 1.99 * R), "{places:?}");
        }
    }
}

#[test]
fn threads_and_output_change_no_bit() {
    let desk = Desk::new(&scene(2.5e-3, 0.2, &sedimentation(6000)));
    for method in METHODS {
        let finals = ["--threads 1", "--threads 2", "--threads 5 --set output={every=0.05,checkpoint_every=0.07}"].map(
            |flags| {
                desk.run("out", &format!("--overwrite --set solver={{method='{method}',max_iterations=60}} {flags}"));
                desk.read("out/final.csv")
            },
        );
        assert!(finals[0] == finals[1] && finals[0] == finals[2], "{method} differs");
    }
}

#[test]
fn a_giant_and_a_stray_add_little_to_the_search() {
    let candidates = |extra: &str| {
        let desk = Desk::new(&scene(1e-3, 0.05, &(sedimentation(20_000) + extra)));
        let (scene, mut total) = (Scene::load(desk.path("scene.toml"), &[]).unwrap(), 0);
        let count = |event: Event<'_>| {
            if let Event::Stepped { report, .. } = event {
                total += report.candidates;
            }
        };
        granular_sim::run(&scene, &RunOptions::new(desk.path("out")), count).unwrap();
        total
    };
    let (plain, mixed) = (candidates(""), candidates(&(sphere(0.4, [0.45, 0.45, 1.0]) + &sphere(R, [0.1, 0.1, 2e4]))));
    assert!(plain > 0 && 2 * mixed <= 3 * plain, "{mixed} candidate pairs against {plain}");
}
