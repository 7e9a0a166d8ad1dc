//! A surface acts as its shape, however it is divided and however it turns.

use crate::harness::{Desk, FLOOR, scene, sphere};
use crate::{assert_close, mass};

const R: f64 = 0.01;
const WEIGHTLESS: &str = "gravity = [0, 0, 0]\n";

fn cuboid(size: [f64; 3], position: [f64; 3]) -> String {
    format!("[[bodies]]\nmaterial = 'm'\nbox.size = {size:?}\nposition = {position:?}\n")
}

/// Level ground from x = -0.05 to 0.25, in three walls or three fixed blocks.
fn grounds() -> [String; 2] {
    let wall = |from: f64, to: f64| {
        let corners = [[from, -1.0, 0.0], [to, -1.0, 0.0], [to, 1.0, 0.0], [from, 1.0, 0.0]];
        format!("[[walls]]\nmaterial = 'm'\nmesh = {{ vertices = {corners:?}, faces = [[0, 1, 2, 3]] }}\n")
    };
    let block = |x: f64| cuboid([0.1, 0.1, 0.02], [x, 0.0, -0.01]) + "fixed = true\n";
    [wall(-0.05, 0.05) + &wall(0.05, 0.15) + &wall(0.15, 0.25), [0.0, 0.1, 0.2].map(block).concat()]
}

#[test]
fn a_box_slides_over_seams_as_over_a_plane() {
    for ground in grounds() {
        let slider = cuboid([4.0 * R, 3.0 * R, 2.0 * R], [0.0, 0.0, R]) + "velocity = [1.2, 0, 0]\n";
        let desk = Desk::new(&scene(1e-3, 0.2, &(slider + &ground)));
        desk.run("out", "");
        let [vx, vz] = desk.columns("out/final.csv", ["vx", "vz"])[0];
        assert_close(vx, 1.2 - 0.25 * 9.81 * 0.2, 0.01);
        assert_close(vz, 0.0, 0.01);
    }
}

#[test]
fn rolling_friction_is_that_of_a_plane_on_divided_ground() {
    for ground in grounds() {
        let roller = sphere(R, [0.0, 0.0, R]) + "velocity = [1, 0, 0]\nspin = [0, 100, 0]\n";
        let desk = Desk::new(&scene(1e-3, 0.2, &(roller + &ground)));
        desk.run("out", "--set materials.m.rolling_friction=0.1");
        assert_close(desk.columns("out/final.csv", ["vx"])[0][0], 1.0 - 5.0 / 7.0 * 0.1 * 9.81 * 0.2, 4e-3);
    }
}

#[test]
fn a_seam_is_no_stickier_than_a_face() {
    for (ground, (weights, hangs)) in
        grounds().iter().flat_map(|ground| [(ground, (1.2, true)), (ground, (0.8, false))])
    {
        let desk =
            Desk::new(&scene(1e-3, 0.05, &format!("gravity = [0, 0, 9.81]\n{}{ground}", sphere(R, [0.05, 0.0, R]))));
        desk.run("out", &format!("--set materials.m.cohesion={}", weights * 9.81 * mass(R)));
        assert_eq!(desk.columns("out/final.csv", ["z"])[0][0] < 1.02 * R, hangs, "{weights} weights");
    }
}

#[test]
fn a_box_that_just_misses_a_corner_flies_on() {
    let flier = cuboid([2.0 * R; 3], [-0.1, 0.0, 0.0]) + "velocity = [6, 0, 0]\n";
    let post = cuboid([2.0 * R; 3], [0.0, 2.03 * R, 0.0]) + "fixed = true\n";
    let desk = Desk::new(&scene(1e-3, 0.03, &format!("{WEIGHTLESS}{flier}{post}")));
    desk.run("out", "");
    let [vx, vy] = desk.columns("out/final.csv", ["vx", "vy"])[0];
    assert_close(vx, 6.0, 1e-3);
    assert_close(vy, 0.0, 1e-3);
}

#[test]
fn a_block_keeps_its_place_on_a_turntable() {
    let block = cuboid([2.0 * R, 2.0 * R, R], [0.08, 0.0, 0.5 * R]) + "velocity = [0, 0.32, 0]\nspin = [0, 0, 4]\n";
    let desk = Desk::new(&scene(1e-3, 2.0, &format!("{FLOOR}spin = [0, 0, 4]\n{block}")));
    desk.run("out", "");
    let [x, y] = desk.columns("out/final.csv", ["x", "y"])[0];
    assert_close(x, 0.08 * 8.0_f64.cos(), 0.05 * R);
    assert_close(y, 0.08 * 8.0_f64.sin(), 0.05 * R);
}

#[test]
fn a_smooth_tube_does_no_work_on_a_ball() {
    let tube = "[[walls]]\nmaterial = 'm'\ncylinder = { axis = [0, 0, 1], radius = 0.2 }\n";
    let ball = sphere(R, [0.19, 0.0, 0.0]) + "velocity = [0, 4, 0]\n";
    let desk = Desk::new(&scene(1e-3, 1.0, &format!("{WEIGHTLESS}{tube}{ball}")));
    desk.run("out", "--set materials.m.friction=0");
    let [vx, vy] = desk.columns("out/final.csv", ["vx", "vy"])[0];
    assert_close(vx.hypot(vy), 4.0, 0.04);
}

#[test]
fn a_paddle_that_turns_radians_in_a_step_strikes_at_its_speed() {
    let paddle = "[[walls]]\nmaterial = 'm'\nspin = [0, 0, 2000]\n\
        mesh = { vertices = [[0, 0, -1], [0.2, 0, -1], [0.2, 0, 1], [0, 0, 1]], faces = [[0, 1, 2, 3]] }\n";
    let desk = Desk::new(&scene(1e-3, 3e-3, &format!("{WEIGHTLESS}{paddle}{}", sphere(R, [0.1, 0.03, 0.0]))));
    desk.run("out", "--set materials.m.friction=0");
    // In the paddle's frame the centrifugal force takes it from 0.104 to the tip, where it has both parts of its speed.
    let [vx, vy] = desk.columns("out/final.csv", ["vx", "vy"])[0];
    assert_close(vx.hypot(vy) / 2000.0, (2.0 * 0.2_f64.powi(2) - 0.104_f64.powi(2)).sqrt(), 0.025);
}
