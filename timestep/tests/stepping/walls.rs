//! Walls that yield are whole bodies: their weight acts at their centre, and they meet walls and fixed bodies.

use timestep::*;

use crate::machines::sheet;
use crate::scenes::*;

const G: f64 = 9.81;

fn diagonal([a, b, c]: [f64; 3]) -> [[f64; 3]; 3] {
    [[a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c]]
}

/// The wall with 5 kg, and these squared radii of gyration about its pivot.
fn freed(wall: Wall, pivot: [f64; 3], gyration: [f64; 3], change: impl Fn(&mut FreeWall)) -> Wall {
    let (mut wall, mut free) = (wall.with_pivot(pivot), FreeWall::new(5.0, diagonal(gyration.map(|part| 5.0 * part))));
    change(&mut free);
    wall.drive = Drive::Free(free);
    wall
}

fn block(min: [f64; 3], max: [f64; 3]) -> Wall {
    let face = |axis: usize, level: f64| {
        [(min, min), (max, min), (max, max), (min, max)].map(|(u, v)| {
            std::array::from_fn(|k| {
                if k == axis {
                    level
                } else if k == (axis + 1) % 3 {
                    u[k]
                } else {
                    v[k]
                }
            })
        })
    };
    quads((0..3).flat_map(|axis| [face(axis, min[axis]), face(axis, max[axis])]))
}

fn cylinder(centre: [f64; 3], axis: [f64; 3], radius: f64, length: f64, caps: [bool; 2]) -> Wall {
    Wall::new(Obstacle::cylinder(Cylinder::new(centre, axis, radius, length).unwrap().with_caps(caps[0], caps[1])), 0)
}

fn free_box(z: f64) -> Wall {
    freed(block([-0.1, -0.1, z], [0.1, 0.1, z + 0.1]), [0.0, 0.0, z + 0.05], [0.0042, 0.0042, 0.0067], |_| {})
}

fn roller(z: f64) -> Wall {
    let centre = [0.0, 0.0, z + 0.1];
    freed(cylinder(centre, [0.0, 1.0, 0.0], 0.1, 0.2, [true; 2]), centre, [0.0058, 0.005, 0.0058], |_| {})
}

fn floors() -> [Wall; 3] {
    [floor(), sheet(3.0, 0.0), block([-3.0, -3.0, -0.2], [3.0, 3.0, 0.0])]
}

/// A grain far away sets the scene's scale.
fn with(surface: Material, walls: Vec<Wall>) -> Stepper {
    let (mut world, mut grain) = (world_of(surface, G), sphere(0, [9.0; 3], [0.0; 3]));
    (world.walls, grain.fixed) = (walls, true);
    start(world, vec![grain], Settings::default())
}

fn flap(slides: [bool; 3]) -> Wall {
    let plate = quads([[[0.0, -0.1, 0.0], [0.3, -0.1, 0.0], [0.3, 0.1, 0.0], [0.0, 0.1, 0.0]]]);
    freed(plate, [0.0; 3], [0.04 / 12.0, 0.03, 0.03 + 0.04 / 12.0], |free| {
        (free.centre, free.slides, free.turns) = ([0.15, 0.0, 0.0], slides, [false, true, false]);
    })
}

#[test]
fn a_hinged_flap_passes_the_bottom_as_its_energy_says() {
    // On a hinge that slides, its centre falls straight, and at the bottom it turns about that.
    for (slides, gyration) in [([false; 3], 0.03), ([true, false, false], 0.0075)] {
        let (mut stepper, mut fastest) = (with(material(0.3, 0.0), vec![flap(slides)]), 0.0_f64);
        for _ in 0..3000 {
            run(&mut stepper, 1e-4, 1);
            let wall = &stepper.world().walls[0];
            fastest = fastest.max(wall.spin[1]);
            assert!(!slides[0] || (wall.place([0.15, 0.0, 0.0])[0] - 0.15).abs() < 1e-9);
        }
        assert_near([fastest / (2.0 * G * 0.15 / gyration).sqrt()], [1.0], 3e-3);
    }
}

#[test]
fn a_jerk_of_its_hinge_swings_a_flap() {
    let mut stepper = with(material(0.3, 0.0), vec![flap([false; 3])]);
    stepper.update_wall(0, |wall| wall.velocity[2] = 1.0).unwrap();
    assert_near(stepper.world().walls[0].spin, [0.0, 1.5 / 0.3, 0.0], 1e-9);
}

#[test]
fn a_flap_comes_to_lean_on_the_floor_with_half_its_weight() {
    let low = Wall::new(Obstacle::planes([plane([0.0, 0.0, -0.1], [0.0, 0.0, 1.0])]), 0);
    let report = run(&mut with(material(0.0, 0.0), vec![low, flap([false; 3])]), 1e-3, 500).pop().unwrap();
    assert_near([report.walls[0].force[2] / (5.0 * G)], [-0.5], 0.01);
}

#[test]
fn any_free_wall_comes_to_lie_on_any_floor() {
    let plate = |z: f64| freed(sheet(0.1, z), [0.0, 0.0, z], [0.0033, 0.0033, 0.0067], |_| {});
    let kinds: [(&dyn Fn(f64) -> Wall, f64); 3] = [(&free_box, 0.05), (&roller, 0.1), (&plate, 0.0)];
    for (kind, (wall, height)) in kinds.into_iter().enumerate() {
        for (ground, floor) in floors().into_iter().enumerate() {
            for z in [0.15, 0.0, -1e-4].into_iter().filter(|&z| z >= 0.0 || height > 0.0) {
                let mut stepper = with(material(0.4, 0.0), vec![floor.clone(), wall(z)]);
                let load = run(&mut stepper, 1e-3, 300).pop().unwrap().walls[0].force[2];
                let pivot = stepper.world().walls[1].pivot;
                assert!(
                    (pivot[2] - height).abs() < 1e-4 && (load / (5.0 * G) + 1.0).abs() < 0.01,
                    "{kind} {ground} {z}: {pivot:?} {load}"
                );
            }
        }
    }
}

#[test]
fn a_tumbling_wall_lands_with_no_body_in_the_world() {
    for floor in floors() {
        let (mut world, mut wall) = (world_of(material(0.4, 0.3), G), free_box(0.2));
        wall.spin = [2.0, 1.0, 0.5];
        world.walls = vec![wall, floor];
        let mut stepper = start(world, Vec::new(), Settings::default());
        run(&mut stepper, 1e-3, 1500);
        let wall = &stepper.world().walls[0];
        assert_near([wall.pivot[2], length(wall.velocity)], [0.05, 0.0], 1e-3);
    }
}

#[test]
fn a_roller_gains_two_thirds_of_the_slope_and_a_block_slides_by_coulomb_s_law() {
    for floor in floors() {
        for (mut wall, acceleration) in [(roller(0.0), 2.0 / 3.0 * 4.0), (free_box(0.0), 4.0 - 0.2 * G)] {
            if let Drive::Free(free) = &mut wall.drive {
                free.force[0] = 5.0 * 4.0;
            }
            let mut stepper = with(material(0.2, 0.0), vec![floor.clone(), wall]);
            run(&mut stepper, 1e-3, 800);
            assert_near(stepper.world().walls[1].velocity, [0.8 * acceleration, 0.0, 0.0], 0.01);
        }
    }
}

#[test]
fn a_block_slides_off_the_end_of_a_table() {
    let (table, mut wall) = (block([-1.0, -1.0, -0.5], [0.2, 1.0, 0.0]), free_box(0.0));
    wall.velocity[0] = 2.0;
    let mut stepper = with(material(0.0, 0.0), vec![table, wall]);
    run(&mut stepper, 1e-3, 300);
    assert_near([stepper.world().walls[1].velocity[0]], [2.0], 0.02);
}

#[test]
fn a_plank_lies_across_two_rails() {
    let rail = |x: f64| cylinder([x, 0.0, -0.02], [0.0, 1.0, 0.0], 0.02, 2.0, [true; 2]);
    let mut stepper = with(material(0.4, 0.0), vec![rail(-0.08), rail(0.04), free_box(0.02)]);
    let loads = run(&mut stepper, 1e-3, 400).pop().unwrap().walls;
    assert_near([0, 1].map(|rail| -loads[rail].force[2] / (5.0 * G)), [1.0 / 3.0, 2.0 / 3.0], 0.01);
}

#[test]
fn a_wall_rebounds_from_another() {
    let mut wall = free_box(0.01);
    wall.velocity[2] = -3.0;
    let mut stepper = with(material(0.4, 0.5), vec![floor(), wall]);
    run(&mut stepper, 1e-4, 40);
    assert_near(stepper.world().walls[1].velocity, [0.0, 0.0, 1.5], 0.02);
}

fn pressed(mut wall: Wall) -> Wall {
    let mut press = Press::new([0.0, 0.0, -5.0 * G]);
    press.max_speed = Some(1.0);
    wall.drive = Drive::Press(press);
    wall
}

#[test]
fn a_lid_that_fits_or_overlaps_its_tube_goes_down_to_the_bottom() {
    let (up, at) = ([0.0, 0.0, 1.0], [0.0, 0.0, 0.2]);
    let cup = cylinder([0.0, 0.0, 0.15], up, 0.1, 0.3, [true, false]);
    let walls = [(-0.1, 1.0), (0.1, -1.0)]
        .into_iter()
        .flat_map(|(at, side)| [plane([at, 0.0, 0.0], [side, 0.0, 0.0]), plane([0.0, at, 0.0], [0.0, side, 0.0])]);
    let bin = Wall::new(Obstacle::planes(walls.chain([plane([0.0; 3], up)])), 0);
    let disc = |radius: f64| cylinder([0.0, 0.0, 0.21], up, radius, 0.02, [true; 2]);
    let flat = Wall::new(Obstacle::planes([plane(at, [0.0, 0.0, -1.0])]), 0);
    for (place, vessel) in [cup, bin].into_iter().enumerate() {
        for (kind, lid) in [disc(0.1), disc(0.1005), disc(0.12), sheet(0.1, 0.2), sheet(0.3, 0.2), flat.clone()]
            .into_iter()
            .enumerate()
        {
            let turns = lid.obstacle.bounds().is_some();
            let square = lid.obstacle.bounds().map_or(1.0, |(_, max)| max[0] * max[0] / 3.0);
            let free = freed(lid.clone(), at, [square, square, 2.0 * square], |free| free.turns = [turns; 3]);
            for (drive, lid) in [free, pressed(lid.with_pivot(at))].into_iter().enumerate() {
                let mut stepper = with(material(0.5, 0.0), vec![vessel.clone(), lid]);
                let load = run(&mut stepper, 1e-3, 300).pop().unwrap().walls[0].force[2];
                let z = stepper.world().walls[1].pivot[2];
                assert!(z.abs() < 2e-4 && (load / (5.0 * G) + 1.0).abs() < 0.01, "{place} {kind} {drive}: {z} {load}");
            }
        }
    }
}

#[test]
fn a_press_bears_on_a_wall_that_slides_and_both_on_the_floor() {
    let lid = pressed(Wall::new(Obstacle::planes([plane([0.0, 0.0, 0.2], [0.0, 0.0, -1.0])]), 0));
    let mut wall = free_box(0.03);
    if let Drive::Free(free) = &mut wall.drive {
        free.slides = [false, false, true];
    }
    let loads = run(&mut with(material(0.4, 0.0), vec![lid, wall, floor()]), 1e-3, 400).pop().unwrap().walls;
    assert_near([0, 1, 2].map(|wall| loads[wall].force[2] / (5.0 * G)), [1.0, 1.0, -2.0], 0.01);
}

#[test]
fn a_wall_lands_on_fixed_bodies_and_passes_those_that_it_was_built_through() {
    let fixed = |id: u64, position: [f64; 3]| {
        let mut body = sphere(id, position, [0.0; 3]);
        body.fixed = true;
        body
    };
    let mut bodies: Vec<Body> =
        (0..4).map(|k| fixed(k, [0.1 * (k % 2) as f64 - 0.05, 0.1 * (k / 2) as f64 - 0.05, 0.0])).collect();
    bodies.push(fixed(4, [0.0, 0.0, 0.1]));
    for wall in [free_box(0.1), pressed(sheet(0.2, 0.1).with_pivot([0.0, 0.0, 0.15]))] {
        let mut world = world_of(material(0.4, 0.0), G);
        world.walls = vec![wall];
        let mut stepper = start(world, bodies.clone(), Settings::default());
        let reports = run(&mut stepper, 1e-3, 300);
        assert_near(
            [stepper.world().walls[0].pivot[2], reports[299].walls[0].force[2] / (500.0 * G)],
            [0.06, 0.01],
            2e-4,
        );
    }
}

#[test]
fn a_roller_rolls_on_over_a_periodic_floor() {
    let (mut world, mut wall) = (world_of(material(0.4, 0.0), G), roller(0.0));
    (wall.velocity[0], wall.spin[1]) = (1.0, 10.0);
    (world.walls, world.domain) =
        (vec![sheet(0.25, 0.0), wall], Domain::default().with_period(0, -0.25, 0.25).unwrap());
    let mut stepper = start(world, Vec::new(), Settings::default());
    run(&mut stepper, 1e-3, 1200);
    assert_near(stepper.world().walls[1].pivot, [1.2, 0.0, 0.1], 2e-3);
}

#[test]
fn a_belt_s_power_is_its_friction_times_its_speed() {
    let mut world = world_of(material(0.3, 0.0), G);
    world.walls = vec![floor()];
    world.walls[0].surface_velocity[0] = 2.0;
    let ball = sphere(0, [0.0, 0.0, RADIUS], [0.0; 3]);
    let want = 0.3 * mass(&ball) * G * 2.0;
    assert_near(
        [run(&mut start(world, vec![ball], Settings::default()), 1e-3, 20)[19].walls[0].power / want],
        [1.0],
        0.01,
    );
}

#[test]
fn a_bar_across_another_weighs_the_same_in_every_step() {
    let bar = freed(block([-0.02, -0.2, 0.1], [0.02, 0.2, 0.14]), [0.0, 0.0, 0.12], [0.0135, 0.00027, 0.0135], |_| {});
    let reports =
        run(&mut with(material(0.5, 0.0), vec![block([-0.2, -0.02, 0.0], [0.2, 0.02, 0.04]), bar]), 1e-3, 600);
    reports[300..].iter().for_each(|report| assert_near([report.walls[1].force[2] / (5.0 * G)], [1.0], 0.01));
}

#[test]
fn every_sweep_stops_a_press_on_the_floor() {
    for method in [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd] {
        let (mut world, mut settings) = (world_of(material(0.4, 0.0), G), Settings::default());
        (world.walls, settings.method) = (vec![pressed(sheet(0.2, 0.02)), floor()], method);
        let mut stepper = start(world, vec![sphere(0, [9.0, 9.0, RADIUS], [0.0; 3])], settings);
        let load = run(&mut stepper, 1e-3, 100)[99].walls[0].force[2];
        assert_near([stepper.world().walls[0].pivot[2], load / (500.0 * G)], [-0.02, 0.01], 2e-4);
    }
}

#[test]
fn a_wall_that_is_crushed_between_others_is_named() {
    let mut ram = sheet(0.3, 0.11);
    ram.velocity = [0.0, 0.0, -0.5];
    let mut stepper = with(material(0.4, 0.0), vec![floor(), free_box(0.0), ram]);
    let error = (0..23).find_map(|_| stepper.step(1e-3).err());
    assert!(matches!(error, Some(StepError::WedgedWall { wall: 1, .. })), "{error:?}");
}
