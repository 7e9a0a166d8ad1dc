//! Spheres against meshes: no seams, no tunnelling, and what a mesh says of itself.

use collide::{Mesh, Obstacle, Plane};
use proptest::prelude::*;

use crate::support::*;

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn a_soup_of_triangles_is_as_far_as_its_nearest(
        soup in prop::collection::vec(prop::array::uniform3(points(3.0)), 1..30),
        start in points(4.0),
        travel in points(6.0),
        speed in prop::sample::select(vec![0.0, 0.05, 1.0]),
        scale in scales(),
    ) {
        let nearest = soup.iter().map(|&triangle| triangle_distance(start, triangle)).fold(f64::MAX, f64::min);
        let soup = wall(soup.iter().map(|triangle| triangle.map(|corner| mul(corner, scale))));
        prop_assert!((soup.distance(mul(start, scale), f64::INFINITY) / scale - nearest).abs() < 1e-9);
        prop_assert!((soup.distance(mul(start, scale), scale) / scale - nearest.min(1.0)).abs() < 1e-9);
        check_sweep(&soup, ball(mul(start, scale), 0.4 * scale), mul(travel, speed * scale), 0.1 * scale);
    }

    #[test]
    fn hills_and_hollows_stop_hits_and_only_hits(
        start in points(2.0),
        travel in points(3.0),
        speed in prop::sample::select(vec![0.03, 0.3, 1.0]),
        radius in 0.1..1.0,
    ) {
        let land = wall(grid([9, 9], |u, v| [4.0 * u - 2.0, 4.0 * v - 2.0, 0.5 * (9.0 * u).sin() * (7.0 * v).cos()]));
        check_sweep(&land, ball(start, radius), mul(travel, speed), 0.2 * radius);
    }

    #[test]
    fn a_dirty_floor_is_one_plane(
        (x, y, on_seam) in (-2.0..2.0_f64, -2.0..2.0_f64, any::<[bool; 2]>()),
        gap in prop::sample::select(vec![-0.1, 0.0, 1e-13, 0.05]),
        travel in points(1.5),
        sink in prop::sample::select(vec![0.0, 1e-3, 1.0, 1e3]),
        side in prop::sample::select(vec![-1.0, 1.0]),
        (turn, scale, is_single) in (turns(), scales(), any::<bool>()),
    ) {
        let place = |point: Point| mul(rotate(turn, point), scale);
        let stored = |point: Point| place(point).map(|x| if is_single { f64::from(x as f32) } else { x });
        let floor = wall(dirty_floor().into_iter().filter(|[a, b, c]| norm(cross(sub(*b, *a), sub(*c, *a))) > 0.0)
            .map(|triangle| triangle.map(stored)));
        let centre = [if on_seam[0] { x.round() } else { x }, if on_seam[1] { y.round() } else { y }, side * (0.7 + gap)];
        let travel = [travel[0], travel[1], sink * travel[2]];
        let found = touches(&floor, ball(place(centre), 0.7 * scale), place(travel), 0.1 * scale);
        let tolerance = if is_single { 1e-4 } else { 1e-12 };
        prop_assert_eq!(found.len(), 1, "{:?}", found);
        prop_assert!(norm(sub(found[0].normal, rotate(turn, mul(UP, side)))) < tolerance, "{:?}", found);
        prop_assert!((found[0].gap / scale - gap).abs() < tolerance);
    }

    #[test]
    fn a_convex_solid_gives_one_contact(start in points(3.0), travel in points(2.0), turn in turns()) {
        prop_assume!(start.iter().any(|x| x.abs() > 1.0));
        let cube = wall(block([0.0; 3], [2.0; 3]).into_iter().map(|triangle| triangle.map(|at| rotate(turn, at))));
        prop_assert_eq!(touches(&cube, ball(rotate(turn, start), 0.5), travel, 9.0).len(), 1);
    }

    #[test]
    fn a_drum_gives_only_the_normals_of_its_facets(x in -0.9..0.9, y in -3.0..3.0, travel in points(0.5)) {
        let step = std::f64::consts::TAU / 24.0;
        let centre = [x, y, 1.0 - 10.0 * (0.5 * step).cos()];
        let found = touches(&wall(drum(10.0, 24)), ball(centre, 1.0), travel, 0.3);
        let facets: Vec<f64> = found.iter().map(|touch| touch.normal[0].atan2(touch.normal[2]) / step).collect();
        prop_assert!(facets.iter().all(|facet| (facet - facet.round()).abs() < 1e-9), "{:?}", facets);
        prop_assert!((1..=2).contains(&found.len()) && facets.iter().filter(|facet| facet.abs() < 0.5).count() == 1);
    }
}

#[test]
fn a_groove_gives_two_contacts_and_a_corner_three() {
    for slope in [0.01, 0.5, 3.0_f64] {
        let groove = wall(grid([8, 8], |u, v| [8.0 * u - 4.0, 8.0 * v - 4.0, slope * (8.0 * u - 4.0).abs()]));
        for (y, margin) in [(0.0, 0.0), (0.3, 0.5)] {
            let found = touches(&groove, ball([0.0, y, slope.hypot(1.0) - 1e-9], 1.0), [0.0, 0.4, -0.1], margin);
            assert_eq!(found.len(), 2);
            assert!(norm(sub(unit(add(found[0].normal, found[1].normal)), UP)) < 1e-12);
            assert!(found.iter().all(|touch| touch.gap.abs() < 1e-8));
        }
    }
    let found = touches(&wall(block([0.0; 3], [4.0; 3])), ball([1.0; 3], 1.0), [0.0; 3], 0.5);
    assert_eq!((found.len(), found.iter().map(|touch| touch.normal).fold([0.0; 3], add)), (3, [-1.0; 3]));
}

#[test]
fn a_fast_ball_is_stopped_by_a_sheet_but_not_by_an_edge_that_it_misses() {
    let (floor, travel) = (wall(dirty_floor()), [0.0, 0.0, -1e6]);
    let [hit] = touches(&floor, ball([1.0, 1.0, 500.0], 0.1), travel, 0.01)[..] else { panic!() };
    assert_eq!((hit.normal, hit.gap), (UP, 499.9));
    let [miss] = touches(&floor, ball([5.101, 1.0, 500.0], 0.1), travel, 0.01)[..] else { panic!() };
    assert!((miss.gap + dot(miss.normal, travel) - 0.001).abs() < 1e-5);
}

#[test]
fn a_centre_on_the_surface_is_pushed_out_along_the_normal() {
    for centre in [[0.0; 3], [-1.0, 0.3, 0.0], [-0.2, 0.4, 0.0], [5.0, 5.0, 0.0]] {
        let [touch] = touches(&wall(dirty_floor()), ball(centre, 0.5), [0.0; 3], 0.1)[..] else { panic!() };
        assert_eq!((touch.normal[2].abs(), touch.gap), (1.0, -0.5));
    }
}

#[test]
fn flaws_are_counted_and_do_not_change_the_solid() {
    let mut triangles = block([1e3, 2.0, 3.0], [1.0, 2.0, 3.0]);
    triangles[0].reverse();
    triangles[7].reverse();
    triangles.extend([triangles[3], [triangles[4][1], triangles[4][0], triangles[4][2]], [triangles[0][0]; 3]]);
    let mesh = Mesh::new(triangles).unwrap();
    let flaws = mesh.flaws();
    assert_eq!((mesh.triangles().len(), flaws.duplicate, flaws.flipped, flaws.zero_area), (12, 2, 2, 1));
    let solid = mesh.mass_properties().solid.unwrap();
    assert!((solid.measure - 6.0).abs() < 1e-12 && norm(sub(solid.centre, [1e3, 2.0, 3.0])) < 1e-12);
    let expected = [[6.5, 0.0, 0.0], [0.0, 5.0, 0.0], [0.0, 0.0, 2.5]];
    assert!((0..3).all(|row| norm(sub(solid.inertia[row], expected[row])) < 1e-12));
}

#[test]
fn a_hollow_is_taken_away_and_an_open_mesh_is_only_a_shell() {
    let parts = [block([0.0; 3], [3.0; 3]), block([0.0; 3], [1.0; 3]), block([9.0, 0.0, 0.0], [2.0; 3])];
    assert!((Mesh::new(parts.concat()).unwrap().mass_properties().solid.unwrap().measure - 34.0).abs() < 1e-12);

    let plate = Mesh::new(grid([3, 2], |u, v| [2.0 * u, 3.0 * v, 1.0])).unwrap().mass_properties();
    assert!(plate.solid.is_none() && (plate.shell.measure - 6.0).abs() < 1e-12);
    assert!(norm(sub(plate.shell.centre, [1.0, 1.5, 1.0])) < 1e-12);
    assert!(norm(sub([0, 1, 2].map(|k| plate.shell.inertia[k][k]), [4.5, 2.0, 6.5])) < 1e-12);
}

#[test]
fn a_bad_mesh_is_refused_by_name() {
    let message = |triangles: &[Triangle]| Mesh::new(triangles.to_vec()).unwrap_err().to_string();
    assert!(message(&[]).contains("mesh is empty") && message(&[[UP; 3]]).contains("some area"));
    assert!(message(&[[UP; 3], [UP, UP, [f64::NAN; 3]]]).contains("triangle 2 is at [NaN"));
}

#[test]
fn a_container_is_drawn_between_its_faces_and_touched_by_index() {
    let faces = [([0.0; 3], UP), ([0.0; 3], [1.0, 0.0, 0.0]), ([2.0; 3], [-1.0, 0.0, 0.0])];
    let trough = Obstacle::planes(faces.map(|(point, normal)| Plane::new(point, normal).unwrap()));
    let area = |[a, b, c]: Triangle| 0.5 * norm(cross(sub(b, a), sub(c, a)));
    let drawn: f64 = trough.triangles([-5.0, 0.0, 0.0], [5.0, 3.0, 4.0]).into_iter().map(area).sum();
    assert!((drawn - 30.0).abs() < 1e-9 && trough.bounds().is_none());

    let found = touches(&trough, ball([1.0, 0.0, 0.25], 0.5), [3.0, 0.0, 0.0], 0.1);
    assert_eq!(found.iter().map(|touch| (touch.feature, touch.gap)).collect::<Vec<_>>(), [(0, -0.25), (2, 0.5)]);
    assert_eq!(trough.swept_gap(ball([1.0; 3], 0.5), [3.0, 0.0, 0.0], 0.1), -2.5);
    assert_eq!(trough.distance([1.0, 0.0, -7.0], 1.0), -7.0);
}
