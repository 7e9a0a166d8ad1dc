use collide::Pose;
use collide::{Cylinder, Obstacle, Plane, Shape};
use granular_io::Prop;
use partition::in_process;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::colour::{Colour, kind};
use super::*;

const SIZE: [u32; 2] = [200, 232];

fn scenery(walls: Vec<Prop>) -> Scenery {
    Scenery {
        gravity: [0.0, 0.0, -1.0],
        step: 1.0,
        periods: [None; 3],
        materials: vec!["sand".into(), "blue".into()],
        walls,
    }
}

fn ball(id: u64, position: Vector, radius: f64) -> Grain {
    Grain::sphere(id, position, radius, [0.0; 3], id as usize % 2, 0)
}

fn look(view: &str) -> Look {
    Look { size: SIZE, view: view.parse().unwrap(), colouring: Some(Colouring::Material), ..Look::default() }
}

fn picture(look: &Look, grains: &[Grain], scenery: &Scenery, pose: Option<Pose>, group: &partition::Group) -> Image {
    let (mut survey, poses) = (Survey::new(0), vec![pose; scenery.walls.len()]);
    let own = || grains.iter().rev().skip(group.rank()).step_by(group.size());
    own().for_each(|grain| survey.add(grain));
    survey.share(group);
    let stage = Stage::new(look, &survey, scenery, &[&poses]);
    // As the report does, on several threads' canvases. One rank draws on one alone.
    let mut canvases: Vec<Canvas> = (0..group.size()).map(|_| stage.canvas()).collect();
    own().enumerate().for_each(|(index, grain)| stage.draw(&mut canvases[index % group.size()], grain));
    let mut canvas = canvases.into_iter().reduce(Canvas::join).unwrap();
    canvas.merge(group);
    stage.finish(canvas, &poses, 0.0)
}

fn draw(look: &Look, grains: &[Grain], walls: Vec<Prop>) -> Image {
    picture(look, grains, &scenery(walls), Some(Pose::default()), &partition::Group::serial())
}

fn is_sand([red, _, blue]: Colour) -> bool {
    red > blue.saturating_add(20)
}

fn is_blue([red, _, blue]: Colour) -> bool {
    blue > red.saturating_add(40)
}

/// The number of pixels above the legend that `match`, and their mean place.
fn find(image: &Image, matches: impl Fn(Colour) -> bool) -> (f64, [f64; 2]) {
    let places: Vec<usize> = (0..200 * 200).filter(|&index| matches(image.pixels[index])).collect();
    let mean =
        |of: fn(usize) -> usize| places.iter().map(|&index| of(index) as f64 + 0.5).sum::<f64>() / places.len() as f64;
    (places.len() as f64, [mean(|index| index % 200), mean(|index| index / 200)])
}

#[test]
fn a_sphere_of_any_size_is_a_disc_lit_from_the_upper_left() {
    for radius in [1e-9, 1.0, 1e9] {
        let image = draw(&look("front"), &[ball(0, [7.0 * radius; 3], radius)], Vec::new());
        let (area, [x, y]) = find(&image, is_sand);
        assert!((area / (std::f64::consts::PI * 94.0 * 94.0) - 1.0).abs() < 0.02, "{area}");
        assert!((x - 100.0).abs() < 0.5 && (y - 100.0).abs() < 0.5);
        assert!(image.pixels[60 * 200 + 70][0] > image.pixels[150 * 200 + 150][0] + 60);
    }
}

#[test]
fn each_shape_covers_its_own_outline_as_it_is_turned() {
    use std::f64::consts::{FRAC_1_SQRT_2, PI};
    let pair = [-1.0, 1.0].map(|z| collide::Ball { centre: [0.0, 0.0, z], radius: 1.0 });
    let tips =
        [[2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 2.0]].into_iter().flat_map(|tip| [tip, tip.map(|at: f64| -at)]);
    // Each with its area as seen from the side, and from the end.
    for (shape, areas) in [
        (Shape::cuboid([1.0, 2.0, 3.0]), [3.0, 2.0]),
        (Shape::capsule(1.0, 2.0), [4.0 + PI, PI]),
        (Shape::clump(pair), [2.0 * PI, PI]),
        (Shape::hull(tips), [8.0, 4.0]),
    ] {
        let shape = shape.unwrap();
        for (turn, area) in
            [Pose::default().orientation, [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0]].into_iter().zip(areas)
        {
            let grain = Grain {
                shape: shape.clone(),
                pose: Pose { position: [0.0; 3], orientation: turn },
                ..ball(0, [0.0; 3], 1.0)
            };
            let (pixels, _) = find(&draw(&look("front"), &[grain], Vec::new()), is_sand);
            let ratio = pixels / (area * (94.0 / shape.bounding_radius()).powi(2));
            assert!((ratio - 1.0).abs() < 0.04, "{shape:?}: {ratio}");
        }
    }
}

#[test]
fn each_view_puts_things_where_they_belong() {
    let pair = [ball(0, [0.0; 3], 0.5), ball(1, [3.0, 3.0, 3.0], 0.5)];
    for (view, right, up) in [
        ("front", true, true),
        ("back", false, true),
        ("right", true, true),
        ("left", false, true),
        ("0,-90", true, false),
    ] {
        let (_, [x, y]) = find(&draw(&look(view), &pair, Vec::new()), is_blue);
        assert_eq!((x > 100.0, y < 100.0), (right, up), "{view}");
    }
}

#[test]
fn the_nearer_body_hides_the_farther_until_it_is_cut_away() {
    let pair = [ball(0, [0.0, -2.0, 0.0], 1.0), ball(1, [0.0, 2.0, 0.0], 1.0)];
    let middle = |view: &str, cut: Option<&str>| {
        let look = Look { cut: cut.map(|cut| cut.parse().unwrap()), ..look(view) };
        draw(&look, &pair, Vec::new()).pixels[100 * 200 + 100]
    };
    assert!(is_sand(middle("front", None)) && is_blue(middle("back", None)));
    assert!(is_blue(middle("front", Some("y"))) && is_sand(middle("back", Some("Y=0"))));
    assert_eq!(middle("front", Some("y=3.5")), BACKGROUND);
}

#[test]
fn bodies_show_through_the_near_side_of_a_wall_unless_it_is_solid() {
    let side = |y: f64| Plane::new([2.0 * y, 2.0 * y, 2.0 * y], [0.0, -y, 0.0]).unwrap();
    let container = || Prop::Shape(Obstacle::planes([side(-1.0), side(1.0)]));
    let drum = || Prop::Shape(Obstacle::cylinder(Cylinder::new([0.0; 3], [0.0, 0.0, 1.0], 2.0, 4.0).unwrap()));
    let seen = |walls: WallStyle, wall: Prop| {
        let image = draw(&Look { walls, ..look("front") }, &[ball(0, [0.0; 3], 1.0)], vec![wall]);
        (is_sand(image.pixels[100 * 200 + 100]), image.pixels[100 * 200 + 20] != BACKGROUND)
    };
    assert_eq!(seen(WallStyle::Glass, container()), (true, true));
    assert_eq!(seen(WallStyle::Solid, container()), (true, true));
    assert_eq!(seen(WallStyle::Glass, drum()), (true, true));
    assert_eq!(seen(WallStyle::Solid, drum()), (false, true));
}

#[test]
fn a_wall_is_drawn_where_its_pose_puts_it_and_only_while_it_exists() {
    let blade = [[1.0, 0.0, -0.2], [3.0, 0.0, 0.0], [1.0, 0.0, 0.2]];
    let (look, grains) = (Look { walls: WallStyle::Solid, ..look("front") }, [ball(0, [0.0; 3], 0.5)]);
    let of = |triangle: [Vector; 3], pose| {
        picture(&look, &grains, &scenery(vec![Prop::Triangles(vec![triangle])]), pose, &partition::Group::serial())
    };
    // Half a turn about z, and then a lift.
    let posed = of(blade, Some(Pose { position: [0.0, 0.0, 1.0], orientation: [0.0, 0.0, 0.0, 1.0] }));
    assert!(posed == of(blade.map(|[x, y, z]| [-x, -y, z + 1.0]), Some(Pose::default())));
    assert!(of(blade, None) == draw(&look, &grains, Vec::new()));
}

#[test]
fn a_floor_stays_under_the_bodies_as_it_slides_and_ends_at_a_periodic_face() {
    let mut scenery = scenery(vec![Prop::Shape(Obstacle::planes([Plane::new([0.0; 3], [0.0, 0.0, 1.0]).unwrap()]))]);
    let floor = |scenery: &Scenery, shift: Vector| {
        let (grains, pose) = ([ball(0, [0.0, 0.0, 1.0], 1.0)], Some(Pose::at(shift)));
        let image = picture(&look("top"), &grains, scenery, pose, &partition::Group::serial());
        find(&image, |pixel| pixel != BACKGROUND).0
    };
    assert!((floor(&scenery, [1024.0, 0.0, 0.0]) / (188.0 * 188.0) - 1.0).abs() < 0.03);
    scenery.periods[0] = Some([-5.0, 5.0]);
    // 10 long, and as wide as the body with a margin of 1.2 on either side.
    assert!((floor(&scenery, [0.0; 3]) / (188.0 * 188.0 * 0.44) - 1.0).abs() < 0.04);
}

#[test]
fn ranks_and_strays_change_no_pixel() {
    let place = |id: u64| [id % 17, id / 17 % 19, id / 323].map(|index| 1.5 * index as f64);
    let mut grains: Vec<Grain> = (0..6000).map(|id| ball(id, place(id), 1.0)).collect();
    // The same place in two colours.
    grains.push(ball(6001, place(5814), 1.0));
    let alone = draw(&look("corner"), &grains, Vec::new());
    let shared = in_process(3, |group| picture(&look("corner"), &grains, &scenery(Vec::new()), None, &group));
    assert!(shared.iter().all(|image| *image == alone));
    grains.push(ball(6002, [0.0, 0.0, -1e6], 1.0));
    assert!(find(&draw(&look("corner"), &grains, Vec::new()), is_blue).0 > 0.2 * find(&alone, is_blue).0);
}

#[test]
fn an_empty_scene_and_the_smallest_size_still_give_a_picture() {
    let floor = Prop::Shape(Obstacle::planes([Plane::new([0.0; 3], [0.0, 0.0, 1.0]).unwrap()]));
    assert!(find(&draw(&look("corner"), &[], vec![floor]), |pixel| pixel != BACKGROUND).0 > 5000.0);
    for colouring in [Colouring::Speed, Colouring::Material, Colouring::Rank] {
        let look = Look { size: [160, 160], colouring: Some(colouring), ..Look::default() };
        assert_eq!(draw(&look, &[ball(0, [0.0; 3], 1.0)], Vec::new()).pixels.len(), 160 * 160);
    }
    assert!((1..30).all(|index| kind(index) != kind(0)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(200) })]

    #[test]
    fn triangles_that_tile_the_canvas_paint_each_sample_once(halves in [-8..48i32, -8..48], nudge in [0.0..1.0, 0.0..1.0f64], on_samples: bool) {
        let [x, y] = [0, 1].map(|axis| f64::from(halves[axis]) / 2.0 + if on_samples { 0.0 } else { nudge[axis] });
        let rim = [[-9.5, -9.5, 0.0], [30.5, -9.5, 1.0], [30.5, 30.5, 2.0], [-9.5, 30.5, 3.0]];
        let (mut canvas, mut hits) = (Canvas::new([20, 20]), [0; 400]);
        for side in 0..4 {
            canvas.triangle([[x, y, 0.0], rim[side], rim[(side + 1) % 4]], |_, index, _| hits[index] += 1);
        }
        prop_assert_eq!(hits, [1; 400]);
    }
}
