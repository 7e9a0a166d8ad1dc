//! Conservation and loads in beds large enough for tiles and `f32`.

use timestep::*;

use crate::scenes::*;

#[test]
fn a_gas_keeps_its_momentum_and_gains_no_energy() {
    let (bodies, _) = cloud(14, 2744, 1.0, 6);
    let (before, mut energy) = (momentum(&bodies), f64::INFINITY);
    let mut stepper = start(space(0.3), bodies, Settings::default());
    for _ in 0..40 {
        let report = stepper.step(1e-3).unwrap();
        assert!(report.kinetic_energy <= energy);
        energy = report.kinetic_energy;
    }
    let after = momentum(&by_id(&stepper));
    assert!(length([0, 1, 2].map(|k| after[k] - before[k])) < 1e-12);
}

#[test]
fn the_walls_bear_a_settled_bed_s_weight_and_its_moment() {
    let (bodies, side) = cloud(9, 800, 0.0, 7);
    let mut stepper = start(open_box(side), bodies, Settings::default());
    let reports: Vec<StepReport> = (0..400).map(|_| stepper.step(2.5e-3).unwrap()).collect();
    let mean = |part: fn(&WallLoad) -> f64| {
        reports[300..].iter().flat_map(|report| &report.walls).map(part).sum::<f64>() / 100.0
    };
    let weight: f64 = stepper.bodies().iter().map(|body| 9.81 * mass(&body)).sum();
    let moment: f64 = stepper.bodies().iter().map(|body| 9.81 * mass(&body) * body.position[0]).sum();
    assert!((mean(|load| load.force[2]) / weight + 1.0).abs() < 1e-3);
    assert!((mean(|load| load.torque[1]) / moment - 1.0).abs() < 1e-2);
}

#[test]
fn a_rolling_sphere_turns_by_the_distance_over_its_radius() {
    let mut ball = sphere(0, [0.1, 0.1, RADIUS], [0.2, 0.0, 0.0]);
    ball.spin = [0.0, 0.2 / RADIUS, 0.0];
    let mut stepper = start(open_box(1.0), vec![ball], Settings::default());
    (0..100).for_each(|_| assert!(stepper.step(1e-3).unwrap().converged));
    let [w, _, y, _] = by_id(&stepper)[0].orientation;
    assert!((2.0 * y.atan2(w) - 2.0).abs() < 1e-9);
}

#[test]
fn bad_bodies_are_refused_by_id() {
    let refusal = |change: fn(&mut Body)| {
        let mut body = sphere(12, [0.0; 3], [1.0, 0.0, 0.0]);
        change(&mut body);
        Stepper::new(space(0.1), [body].into_iter().collect(), Settings::default()).unwrap_err().to_string()
    };
    assert!(refusal(|body| body.position[1] = f64::NAN).starts_with("body 12: its position"));
    assert!(refusal(|body| body.shape = Shape::sphere(0.0)).starts_with("body 12: its radius"));
    assert!(refusal(|body| body.material = 3).starts_with("body 12: there is no material 3"));
    assert!(refusal(|body| body.orientation = [0.0; 4]).starts_with("body 12: its orientation"));
    assert!(refusal(|body| body.fixed = true).starts_with("body 12: it is fixed"));
}

#[test]
fn a_stepper_can_move_to_another_thread() {
    let mut stepper = start(open_box(1.0), vec![sphere(0, [0.5; 3], [0.0; 3])], Settings::default());
    assert_eq!(std::thread::spawn(move || stepper.step(1e-3).unwrap().bodies).join().unwrap(), 1);
}
