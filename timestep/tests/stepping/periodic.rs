//! Walls in a periodic cell.

use timestep::*;

use crate::scenes::*;

const WIDTH: f64 = 0.2;

fn cell(friction: f64, gravity: f64, wall: Wall) -> World {
    let mut world = world_of(Material::new(DENSITY, friction), gravity);
    (world.walls, world.domain) = (vec![wall], Domain::default().with_period(0, 0.0, WIDTH).unwrap());
    world
}

fn across(x: f64) -> [[f64; 3]; 4] {
    [[x, -1.0, -1.0], [x, 1.0, -1.0], [x, 1.0, 1.0], [x, -1.0, 1.0]]
}

fn level([low, high]: [f64; 2], [near, far]: [f64; 2], z: f64) -> [[f64; 3]; 4] {
    [[low, near, z], [high, near, z], [high, far, z], [low, far, z]]
}

fn shapes() -> [Shape; 2] {
    [Shape::sphere(RADIUS), Shape::cuboid([2.0 * RADIUS; 3]).unwrap()]
}

#[test]
fn a_wall_stops_a_body_across_the_face() {
    let post = Cylinder::new([0.008, 0.0, 0.0], [0.0, 0.0, 1.0], 0.005, f64::INFINITY).unwrap();
    let on_a_wide_floor = quads([across(0.003), level([-1.0, 1.0], [-1.0, 1.0], -0.5)]);
    for wall in [quads([across(0.003)]), Wall::new(Obstacle::cylinder(post), 0), on_a_wide_floor] {
        for shape in shapes() {
            let mut body = sphere(0, [0.15, 0.0, 0.0], [1.0, 0.0, 0.0]);
            body.shape = shape;
            let mut stepper = start(cell(0.3, 0.0, wall.clone()), vec![body], Settings::default());
            run(&mut stepper, 1e-3, 100);
            assert_near([by_id(&stepper)[0].position[0]], [WIDTH + 0.003 - RADIUS], 0.04 * RADIUS);
        }
    }
}

#[test]
fn what_a_wide_wall_has_beyond_the_cell_does_not_come_in() {
    let wall = quads([across(-1.5 * RADIUS), across(0.5), level([-1.0, 1.0], [-1.0, 1.0], -0.5)]);
    let mut stepper =
        start(cell(0.3, 0.0, wall), vec![sphere(0, [0.15, 0.0, 0.0], [1.0, 0.0, 0.0])], Settings::default());
    run(&mut stepper, 1e-3, 300);
    assert_eq!(by_id(&stepper)[0].velocity, [1.0, 0.0, 0.0]);
}

#[test]
fn a_floor_as_wide_as_the_cell_has_no_seam() {
    let rounded = f64::from(WIDTH as f32);
    for (width, speed) in [(WIDTH, 0.7), (rounded, 3.0), (WIDTH, 13.0)] {
        for shape in shapes() {
            let mut world = cell(0.0, 9.81, quads([level([0.0, width], [0.0, WIDTH], 0.0)]));
            world.domain = world.domain.with_period(1, 0.0, WIDTH).unwrap();
            let mut body = sphere(0, [0.1, 0.102, RADIUS], [speed, speed, 0.0]);
            body.shape = shape;
            let mut stepper = start(world, vec![body], Settings::default());
            run(&mut stepper, 1e-3, 500);
            assert_near(by_id(&stepper)[0].velocity, [speed, speed, 0.0], 5e-3);
            assert_near([by_id(&stepper)[0].position[2]], [RADIUS], 0.01 * RADIUS);
        }
    }
}

#[test]
fn a_blade_that_leaves_the_cell_comes_back() {
    let mut blade = quads([across(0.15)]);
    blade.velocity[0] = 1.0;
    let mut stepper = start(cell(0.3, 0.0, blade), vec![sphere(0, [0.1, 0.0, 0.0], [0.0; 3])], Settings::default());
    run(&mut stepper, 1e-3, 520);
    // A contact that gives rebounds by a thousandth.
    assert_near([by_id(&stepper)[0].position[0]], [0.07 + RADIUS], 0.04 * RADIUS);
}

#[test]
fn a_paddle_strikes_across_the_face_at_the_speed_that_it_has_there() {
    let mut paddle = quads([[[0.01, 0.0, -1.0], [-0.05, 0.0, -1.0], [-0.05, 0.0, 1.0], [0.01, 0.0, 1.0]]])
        .with_pivot([0.01, 0.0, 0.0]);
    paddle.spin[2] = -10.0;
    let ball = sphere(0, [WIDTH - 0.03, RADIUS, 0.0], [0.0; 3]);
    let mut stepper = start(cell(0.0, 0.0, paddle), vec![ball], Settings::default());
    run(&mut stepper, 1e-4, 1);
    assert_near(by_id(&stepper)[0].velocity, [0.0, 0.4, 0.0], 2e-3);
}
