//! Impacts, meshes, surfaces and periodic cells, each against a known answer.

use crate::harness::*;
use crate::{assert_close, mass};

const G: f64 = 9.81;
const R: f64 = 0.01;
const WEIGHTLESS: &str = "--set gravity=[0,0,0]";
const RELAXED: &str = "--set solver.law=relaxed";
const MESH: &str = "[[walls]]\nname = 'sheet'\nmaterial = 'm'\nmesh.file = 'wall.obj'\n";

type Triangle = [[f64; 3]; 3];

fn moving(radius: f64, position: [f64; 3], velocity: [f64; 3]) -> String {
    format!("{}velocity = {velocity:?}\n", sphere(radius, position))
}

fn tilted(angle: f64) -> String {
    format!("--set gravity=[{},0,{}]", G * angle.sin(), -G * angle.cos())
}

fn sheet(half: f64, cells: u32) -> Vec<Triangle> {
    let corner = |x: u32, y: u32| [x, y].map(|k| half * (2.0 * f64::from(k) / f64::from(cells) - 1.0));
    let quad = |cell: u32| {
        let [p, q, r, s] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[x, y]| corner(cell / cells + x, cell % cells + y));
        [[p, q, r], [p, r, s]].map(|triangle| triangle.map(|[x, y]| [x, y, 0.0]))
    };
    (0..cells * cells).flat_map(quad).collect()
}

fn obj(triangles: &[Triangle]) -> String {
    let face = |triangle: &Triangle| triangle.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f -3 -2 -1\n";
    triangles.iter().map(face).collect()
}

/// Runs the scene, and gives these columns of the first body.
fn outcome<const N: usize>(desk: &Desk, flags: &str, names: [&str; N]) -> [f64; N] {
    desk.run("out", &format!("--overwrite {flags}"));
    desk.columns("out/final.csv", names)[0]
}

#[test]
fn rebound_does_not_depend_on_when_the_impact_falls() {
    for gap in [0.002, 0.0027, 0.0039, 0.004, 0.0051] {
        let desk = Desk::new(&scene(1e-3, 0.02, &(moving(R, [0.0, 0.0, R + gap], [0.0, 0.0, -2.0]) + FLOOR)));
        assert_close(outcome(&desk, &format!("{WEIGHTLESS} --set materials.m.restitution=0.7"), ["vz"])[0], 1.4, 0.005);
    }
}

#[test]
fn oblique_impact_follows_the_rigid_law() {
    let (radius, friction, e) = (2.5e-3, 0.092, 0.98);
    let pair = format!("pairs = {{ materials = ['m', 'm'], friction = {friction}, restitution = {e} }}\n");
    for degrees in [12.0f64, 29.0, 39.4, 60.0, 78.0] {
        let (along, down) = (3.9 * degrees.to_radians().sin(), 3.9 * degrees.to_radians().cos());
        let body = moving(radius, [0.0, 0.0, 1.3 * radius], [along, 0.0, -down]);
        let desk = Desk::new(&scene(1e-5, 3e-3, &(pair.clone() + &body + FLOOR)));
        let [vx, vz] = outcome(&desk, WEIGHTLESS, ["vx", "vz"]);
        assert_close(vx, (5.0 / 7.0 * along).max(along - friction * (1.0 + e) * down), 0.01);
        assert_close(vz, e * down, 0.01);
    }
}

#[test]
fn a_mesh_has_no_seams_and_its_flaws_are_counted() {
    let (angle, clean) = (20f64.to_radians(), sheet(0.5, 10));
    let mut dirty = [&clean[..], &clean[..7], &[[[0.0; 3], [0.1, 0.0, 0.0], [0.2, 0.0, 0.0]]]].concat();
    dirty[20..200].iter_mut().step_by(6).for_each(|triangle| triangle.reverse());
    for (y, triangles) in [(0.0, &clean), (0.137, &clean), (0.0, &dirty), (0.137, &dirty)] {
        let desk = Desk::new(&scene(1e-3, 0.6, &(sphere(R, [-0.4, y, R]) + MESH)));
        desk.write("wall.obj", obj(triangles));
        let [vx, vy, vz] =
            outcome(&desk, &format!("{} --set materials.m.friction=0.5", tilted(angle)), ["vx", "vy", "vz"]);
        assert_close(vx, 5.0 / 7.0 * G * angle.sin() * 0.6, 0.01);
        assert_close(vy.hypot(vz), 0.0, 0.01);
        let warnings = desk.command("check scene.toml").expect(0, "").stderr;
        assert_eq!(warnings.contains("208 triangles: 7 duplicate, 30 flipped, 1 of zero area"), *triangles == dirty);
    }
}

#[test]
fn a_mesh_is_scaled_then_turned_then_placed() {
    let body = moving(R, [0.0, 2.0, 3.0], [9.0, 0.0, 0.0]);
    let desk = Desk::new(&scene(
        1e-3,
        0.2,
        &(body + MESH + "mesh.scale = 0.001\nmesh.position = [1, 2, 3]\nmesh.orientation = [1, 0, 1, 0]"),
    ));
    let lifted: Vec<Triangle> = sheet(100.0, 1).iter().map(|face| face.map(|[x, y, _]| [x, y, 250.0])).collect();
    desk.write("wall.obj", obj(&lifted));
    assert_close(outcome(&desk, WEIGHTLESS, ["x"])[0], 1.25 - R, 0.01 * R);
    desk.write("wall.obj", obj(&sheet(100.0, 1)));
    desk.command(&format!("run scene.toml --out out --resume {WEIGHTLESS}"))
        .expect(2, "`walls[0].mesh.file` (wall.obj) was");
}

#[test]
fn nothing_crosses_a_thin_mesh() {
    for side in [1.0, -1.0] {
        let desk =
            Desk::new(&scene(1e-3, 0.02, &(moving(R, [0.0, 0.0, 0.5 * side], [0.0, 0.0, -230.0 * side]) + MESH)));
        desk.write("wall.obj", obj(&sheet(1.0, 2)));
        assert!(outcome(&desk, WEIGHTLESS, ["z"])[0] * side >= 0.99 * R);
    }
    let desk = Desk::new(&scene(1e-3, 0.02, &(sphere(R, [0.1, 0.2, 0.5]) + MESH + "velocity = [0, 0, 230]")));
    desk.write("wall.obj", obj(&sheet(1.0, 2)));
    assert!(outcome(&desk, WEIGHTLESS, ["z"])[0] >= 230.0 * 0.02 + 0.99 * R);
}

#[test]
fn a_moving_floor_and_a_belt_drag_a_sphere() {
    for key in ["velocity", "surface_velocity"] {
        let desk = Desk::new(&scene(1e-3, 0.3, &format!("{}{FLOOR}{key} = [0.6, 0, 0]", sphere(R, [0.0, 0.0, R]))));
        assert_close(outcome(&desk, "", ["vx"])[0], 2.0 / 7.0 * 0.6, 0.003);
    }
}

#[test]
fn rolling_friction_slows_and_then_holds() {
    let flags = "--set materials.m.friction=0.6 --set materials.m.rolling_friction=0.1".to_owned();
    let rolling = moving(R, [0.0, 0.0, R], [1.0, 0.0, 0.0]) + "spin = [0, 100, 0]\n";
    let desk = Desk::new(&scene(1e-3, 0.4, &(rolling + FLOOR)));
    assert_close(outcome(&desk, &flags, ["vx"])[0], 1.0 - 5.0 / 7.0 * 0.1 * G * 0.4, 0.01);
    let desk = Desk::new(&scene(1e-3, 2.0, &(sphere(R, [0.0, 0.0, R]) + FLOOR)));
    assert_close(outcome(&desk, &format!("{flags} {}", tilted(0.08f64.atan())), ["x"])[0], 0.0, 0.05 * R);
}

#[test]
fn cohesion_holds_up_to_the_pull_off_force() {
    let desk = Desk::new(&scene(1e-3, 0.5, &(sphere(R, [0.0, 0.0, -R]) + &FLOOR.replace("0, 0, 1", "0, 0, -1"))));
    for (share, holds) in [(1.1, true), (0.9, false)] {
        let [z] = outcome(&desk, &format!("--set materials.m.cohesion={}", share * mass(R) * G), ["z"]);
        assert_eq!(z > -1.1 * R, holds);
    }
}

#[test]
fn a_torque_spins_a_body_up() {
    let desk = Desk::new(&scene(1e-3, 0.5, &(sphere(R, [0.0; 3]) + "torque = [0, 1e-6, 0]")));
    assert_close(outcome(&desk, "", ["wy"])[0], 1e-6 * 0.5 / (0.4 * mass(R) * R * R), 1e-9);
}

#[test]
fn a_periodic_box_wraps_and_collides() {
    let cell = "periodic = { x = [0, 0.1], y = [0, 0.1], z = [0, 0.1] }\n".to_owned();
    let velocity = [0.53, 0.77, 0.91];
    let desk = Desk::new(&scene(1e-3, 1.0, &(cell.clone() + &moving(R, [0.05; 3], velocity))));
    for (found, speed) in outcome(&desk, WEIGHTLESS, ["x", "y", "z"]).into_iter().zip(velocity) {
        assert_close(found, (0.05 + speed) % 0.1, 1e-9);
    }
    let pair = moving(R, [0.085, 0.05, 0.05], [1.0, 0.0, 0.0]) + &sphere(R, [0.312, 0.05, 0.05]);
    let desk = Desk::new(&scene(1e-3, 0.012, &(cell + &pair)));
    assert_close(outcome(&desk, WEIGHTLESS, ["vx"])[0], 0.5, 2e-3);
    let checked = desk.command("check scene.toml").expect(0, "1 body starts outside the periodic cell");
    assert!(checked.stdout.contains("x       0.002 to 0.095, periodic from 0 to 0.1"), "{}", checked.stdout);
}

#[test]
fn the_relaxed_laws_lift_is_warned_of_once_it_is_large() {
    let warns = |speed: f64, flags: &str| {
        let desk = Desk::new(&scene(1e-3, 0.01, &(moving(R, [0.0, 0.0, R], [speed, 0.0, 0.0]) + FLOOR)));
        desk.run("out", flags).stderr.matches("the relaxed law lifts").count()
    };
    // The lift is friction times step times the speed of sliding, which a glancing blow barely lowers.
    assert_eq!([warns(1.0, RELAXED), warns(9.0, RELAXED), warns(9.0, "")], [0, 1, 0]);
}
