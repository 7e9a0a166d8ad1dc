//! Walls that move or give way, periodic cells, and edits between steps.

use timestep::*;

use crate::scenes::*;

pub fn tube(radius: f64) -> Wall {
    Wall::new(Obstacle::cylinder(Cylinder::new([0.0; 3], [0.0, 1.0, 0.0], radius, f64::INFINITY).unwrap()), 0)
}

pub fn sheet(half: f64, z: f64) -> Wall {
    let [a, b, c, d] = [[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]];
    Wall::new(Obstacle::mesh(Mesh::new([[a, b, c], [a, c, d]]).unwrap()), 0)
}

#[test]
fn a_belt_and_a_moving_floor_bring_a_sphere_to_two_sevenths_of_their_speed() {
    let changes: [fn(&mut Wall); 2] = [|wall| wall.velocity[0] = 0.7, |wall| wall.surface_velocity[0] = 0.7];
    for (change, wall) in changes.into_iter().zip([floor(), sheet(1.0, 0.0)]) {
        let mut world = world_of(Material::new(DENSITY, 0.25), 9.81);
        world.walls = vec![wall];
        change(&mut world.walls[0]);
        let mut stepper = start(world, vec![sphere(0, [0.0, 0.0, RADIUS], [0.0; 3])], Settings::default());
        run(&mut stepper, 1e-3, 200);
        assert!((by_id(&stepper)[0].velocity[0] - 0.2).abs() < 1e-3);
    }
}

#[test]
fn a_sphere_on_a_turntable_circles_at_two_sevenths_of_its_rate() {
    let (rate, mut world) = (7.0, world_of(Material::new(DENSITY, 1.0), 9.81));
    world.walls = vec![sheet(1.0, 0.0)];
    world.walls[0].spin = [0.0, 0.0, rate];
    let mut ball = sphere(0, [0.0, 0.0, RADIUS], [0.05, 0.0, 0.0]);
    ball.spin = [0.0, 0.05 / RADIUS, 0.0];
    let mut stepper = start(world, vec![ball], Settings::default());
    run(&mut stepper, 1e-3, 500);
    let [x, y, _] = by_id(&stepper)[0].velocity;
    assert!((y.atan2(x) - 2.0 / 7.0 * rate * 0.5).abs() < 0.01, "{x} {y}");
}

/// It starts along a tangent and goes on along chords, which at up to 0.2 radians a step are 0.5% faster.
#[test]
fn a_fast_sphere_follows_the_inside_of_a_tube_within_the_overlap_limit() {
    for speed in [1.0, 10.0, 60.0] {
        let mut world = space(0.0);
        world.walls = vec![tube(0.1)];
        let mut stepper =
            start(world, vec![sphere(0, [0.0, 0.0, RADIUS - 0.1], [speed, 0.0, 0.0])], Settings::default());
        for _ in 0..100 {
            run(&mut stepper, 1e-3, 1);
            let body = &by_id(&stepper)[0];
            assert!(
                length(body.position) <= 0.1 - 0.99 * RADIUS && length(body.velocity) <= speed * 1.005,
                "{speed}: {body:?}"
            );
        }
    }
}

#[test]
fn a_spinning_paddle_passes_through_no_sphere() {
    let mut world = space(0.3);
    let [a, b, c, d] = [[0.0, 0.0, -1.0], [9.0, 0.0, -1.0], [9.0, 0.0, 1.0], [0.0, 0.0, 1.0]];
    world.walls = vec![Wall::new(Obstacle::mesh(Mesh::new([[a, b, c], [a, c, d]]).unwrap()), 0)];
    world.walls[0].spin = [0.0, 0.0, 100.0];
    let mut stepper = start(world, vec![sphere(0, [0.5, 0.17, 0.0], [0.0; 3])], Settings::default());
    for _ in 0..15 {
        run(&mut stepper, 1e-3, 1);
        assert!(stepper.world().walls[0].locate(by_id(&stepper)[0].position)[1] >= 0.99 * RADIUS);
    }
}

#[test]
fn a_press_holds_its_force_on_a_sheared_bed() {
    let (bodies, side) = cloud(8, 600, 0.0, 3);
    let mut world = world_of(Material::new(DENSITY, 0.4), 0.0);
    world.domain = Domain::default().with_period(0, 0.0, side).unwrap().with_period(1, 0.0, side).unwrap();
    let mut lid = Wall::new(Obstacle::planes([plane([0.0, 0.0, 0.26], [0.0, 0.0, -1.0])]), 0);
    (lid.drive, lid.velocity) = (Drive::Press(Press::new([0.0, 0.0, -40.0])), [0.05, 0.0, 0.0]);
    world.walls = vec![floor(), lid];
    let mut stepper = start(world, bodies, Settings::default());
    let reports = run(&mut stepper, 1e-3, 400);
    assert!(reports.iter().all(|report| report.walls[1].force[2] <= 40.4), "it pressed too hard");
    assert!(reports[250..].iter().all(|report| (report.walls[1].force[2] - 40.0).abs() <= 0.4));
    assert!((stepper.world().walls[1].pivot[0] - 0.02).abs() < 1e-12);
}

#[test]
fn a_press_with_nothing_to_press_goes_at_its_speed_or_waits() {
    for (max_speed, travel) in [(None, 0.0), (Some(2.0), 0.019)] {
        let (mut world, mut press) = (space(0.0), Press::new([0.0, 0.0, 5.0]));
        press.max_speed = max_speed;
        world.walls = vec![floor()];
        world.walls[0].drive = Drive::Press(press);
        let mut stepper = start(world, Vec::new(), Settings::default());
        run(&mut stepper, 1e-3, 10);
        assert!((stepper.world().walls[0].pivot[2] - travel).abs() <= 1.001e-3 * f64::from(max_speed.is_some()));
    }
}

#[test]
fn a_free_wall_shares_momentum_with_a_sphere_as_a_rigid_body_does() {
    let (wall_mass, moment, arm) = (0.03, 2e-4, 0.05);
    let (mut world, mut wall) = (space(0.0), sheet(0.1, 0.0));
    wall.drive =
        Drive::Free(FreeWall::new(wall_mass, [[moment, 0.0, 0.0], [0.0, moment, 0.0], [0.0, 0.0, 2.0 * moment]]));
    world.walls = vec![wall];
    let mut settings = Settings::default();
    settings.tolerance = Some(1e-9);
    let mut stepper = start(world, vec![sphere(0, [arm, 0.0, RADIUS], [0.0, 0.0, -1.0])], settings);
    run(&mut stepper, 1e-6, 1);
    let (body, wall) = (&by_id(&stepper)[0], &stepper.world().walls[0]);
    let impulse = 1.0 / (1.0 / mass(body) + 1.0 / wall_mass + arm * arm / moment);
    assert!((body.velocity[2] + 1.0 - impulse / mass(body)).abs() < 1e-5);
    assert!(
        (wall.velocity[2] + impulse / wall_mass).abs() < 1e-5 && (wall.spin[1] - impulse * arm / moment).abs() < 1e-4
    );
}

#[test]
fn a_bed_carries_a_free_lid_s_weight_across_tiles() {
    let (bodies, side) = cloud(8, 640, 0.0, 4);
    let (mut world, mut lid, mut free) = (open_box(side), sheet(1.0, 0.26), FreeWall::new(3.0, [[0.0; 3]; 3]));
    (free.slides, free.turns) = ([false, false, true], [false; 3]);
    lid.drive = Drive::Free(free);
    world.walls.push(lid);
    let mut settings = Settings::default();
    settings.tile_size = Some(100);
    let reports = run(&mut start(world, bodies, settings), 2.5e-3, 400);
    let load = reports[300..].iter().map(|report| report.walls[2].force[2]).sum::<f64>() / 100.0;
    assert!((load / (3.0 * 9.81) - 1.0).abs() < 0.005, "{load}");
}

#[test]
fn a_sphere_crushed_between_walls_is_named() {
    let mut world = open_box(1.0);
    world.walls.push(sheet(2.0, 0.025));
    world.walls[2].velocity = [0.0, 0.0, -1.0];
    let mut stepper = start(world, vec![sphere(7, [0.5, 0.5, RADIUS], [0.0; 3])], Settings::default());
    let error = (0..25).find_map(|_| stepper.step(1e-3).err()).unwrap();
    assert!(error.to_string().starts_with("body 7 is crushed flat by walls[2] at [0.5000, 0.5000"), "{error}");
}

#[test]
fn a_wall_that_is_switched_on_inside_a_sphere_launches_nothing() {
    let mut world = space(0.3);
    world.walls = vec![sheet(1.0, 0.0)];
    world.walls[0].active = false;
    let mut stepper = start(world, vec![sphere(0, [0.0, 0.0, 0.3 * RADIUS], [0.0; 3])], Settings::default());
    run(&mut stepper, 1e-3, 3);
    stepper.update_wall(0, |wall| wall.active = true).unwrap();
    (0..10).for_each(|_| assert_eq!(stepper.step(1e-3).unwrap().kinetic_energy, 0.0));
    assert!((by_id(&stepper)[0].position[2] / RADIUS - 1.0).abs() < 0.01);
}

#[test]
fn a_gas_in_the_narrowest_cell_keeps_its_momentum_and_overlaps_no_image() {
    for (speed, cells) in [(1.0, [2, 8, 8]), (15.0, [2, 2, 8])] {
        let (bodies, _) = cloud(8, 512, speed, 5);
        let periods = cells.map(|cells| 2.5 * RADIUS * f64::from(cells));
        let bodies: Vec<Body> =
            bodies.into_iter().filter(|body| (0..3).all(|k| body.position[k] < periods[k])).collect();
        let mut world = space(0.3);
        world.domain = (0..3).fold(Domain::default(), |cell, k| cell.with_period(k, 0.0, periods[k]).unwrap());
        let before = momentum(&bodies);
        let mut stepper = start(world, bodies, Settings::default());
        for _ in 0..60 {
            let (reported, bodies) = (run(&mut stepper, 1e-3, 1)[0].max_overlap, by_id(&stepper));
            assert!(bodies.iter().all(|body| (0..3).all(|k| (0.0..periods[k]).contains(&body.position[k]))));
            assert!((deepest_overlap_in(&bodies, periods) - reported).abs() < 1e-9);
        }
        assert!(length([0, 1, 2].map(|k| momentum(&by_id(&stepper))[k] - before[k])) < 1e-12);
    }
}

#[test]
fn bodies_come_and_go_and_take_loads() {
    let mut stepper =
        start(space(0.3), vec![sphere(0, [0.0; 3], [0.0; 3]), sphere(1, [1.0; 3], [0.0; 3])], Settings::default());
    let refusal = stepper.insert([sphere(1, [2.0; 3], [0.0; 3])].into_iter().collect()).unwrap_err();
    assert_eq!(refusal.to_string(), "body 1: its id is in use");
    let gone = stepper.exchange(|body| body.id == 0, [sphere(0, [3.0; 3], [0.0; 3])].into_iter().collect()).unwrap();
    assert_eq!((gone.len(), gone[0].position), (1, [0.0; 3]));
    stepper.set_load(stepper.bodies().find(0).unwrap(), [0.01, 0.0, 0.0], [0.0, 1e-6, 0.0]).unwrap();
    run(&mut stepper, 0.01, 10);
    let body = &by_id(&stepper)[0];
    assert!((body.velocity[0] * mass(body) - 1e-3).abs() < 1e-15);
    assert!((body.spin[1] * 0.4 * mass(body) * RADIUS * RADIUS - 1e-7).abs() < 1e-18);
    assert_eq!(stepper.remove(|_| true).unwrap().len(), 2);
    assert_eq!(run(&mut stepper, 0.01, 1)[0].bodies, 0);
}

#[test]
fn the_contacts_of_a_column_carry_what_lies_above_them() {
    let bodies: Vec<Body> = (0..5).map(|k| sphere(k, [0.5, 0.5, RADIUS * (2 * k + 1) as f64], [0.0; 3])).collect();
    let (weight, mut settings) = (9.81 * mass(&bodies[0]), Settings::default());
    settings.tolerance = Some(1e-10);
    let mut stepper = start(open_box(1.0), bodies, settings);
    run(&mut stepper, 1e-3, 3);
    assert_eq!(stepper.contacts().count(), 5);
    for contact in stepper.contacts() {
        let (above, sign) = if let Partner::Body(id) = contact.other { (5 - id, 1.0) } else { (5, -1.0) };
        assert!((contact.force[2] / weight - sign * above as f64).abs() < 1e-5);
        assert!((contact.position()[2] - 2.0 * RADIUS * (5 - above) as f64).abs() < 1e-9);
    }
}
