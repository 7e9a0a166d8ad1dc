//! The spheres of a file's clump stay where the file has them, and move as it says.

use std::f64::consts::PI;

use collide::Pose;
use maths::vector::{add, advance, cross, length, sub};
use timestep::Shape;

use super::*;

/// The centre and the radius of each sphere of `body`.
fn spheres(body: &Body) -> Vec<[f64; 4]> {
    let Shape::Clump { clump, scale, .. } = &body.shape else { panic!("{body:?} is no clump") };
    let pose = Pose { position: body.position, orientation: body.orientation };
    let place = |ball: collide::Ball| {
        let [x, y, z] = pose.place(sub(ball.centre, clump.centre()).map(|part| part * scale));
        [x, y, z, ball.radius * scale]
    };
    clump.balls().map(place).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

fn dump(names: &str, rows: &[&str]) -> String {
    let head = format!("ITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp ff ff\n0 20\n0 20\n0 20\n", rows.len());
    format!("{head}ITEM: ATOMS {names}\n{}\n", rows.join("\n"))
}

#[test]
fn a_molecule_is_one_body_and_weighs_its_union_or_its_masses() {
    let rows = ["7 4 3 1 1 1 5", "2 0 9 1 1 1 5", "3 4 2 1 1 1 5", "5 0 9 5 1 1 5", "6 8 9 9 1 1 5"];
    let file = |weight: &str| dump(&format!("id mol x y z radius {weight}"), &rows);
    let made = bodies(LIGHT, &file("density"));
    assert_eq!(made.iter().map(|body| body.id).collect::<Vec<_>>(), [2, 3, 5, 6]);
    assert_near(spheres(&made[1]).as_flattened(), &[2.0, 1.0, 1.0, 1.0, 3.0, 1.0, 1.0, 1.0], 1e-12);
    // Two unit spheres a radius apart share a lens of 5π/12.
    assert_near(&[made[1].shape.volume(), made[1].position[0]], &[8.0 * PI / 3.0 - 5.0 * PI / 12.0, 2.5], 2e-3);
    assert_eq!((made[1].density, &made[3].shape), (Some(5.0), &Shape::sphere(1.0)));
    let by_mass = &bodies(LIGHT, &file("mass"))[1];
    assert_near(&[by_mass.density.unwrap() * by_mass.shape.volume()], &[10.0], 1e-12);
    assert_eq!(bodies(&format!("{FILE}ignore = 'clump'"), &file("fx")).len(), 5);
    let data = "\n2 atoms\nAtoms # bpm/sphere\n1 9 1 2 1 0 0 0\n2 9 1 2 1 1 0 0\n";
    assert_eq!(spheres(&bodies(FILE, data)[0]).len(), 2);
}

#[test]
fn a_clump_across_a_periodic_face_is_joined() {
    let wrapped = dump("mol x y z radius", &["1 19.5 1 1 1", "1 0.5 1 1 1"]);
    let table = "clump,x,y,z,r\n0,19.5,1,1,1\n0,0.5,1,1,1\n";
    for made in [bodies(FILE, &wrapped), bodies(&format!("periodic.x = [0, 20]\n{FILE}"), table)] {
        assert_near(spheres(&made[0]).as_flattened(), &[19.5, 1.0, 1.0, 1.0, 20.5, 1.0, 1.0, 1.0], 1e-12);
    }
}

#[test]
fn turned_and_scaled_copies_share_a_shape_and_keep_their_places_and_motion() {
    let skew = [[0.0, 0.0, 0.0, 1.0], [1.2, 0.0, 0.0, 0.7], [0.0, 0.9, 0.0, 0.5], [0.1, 0.2, 0.8, 0.6]];
    let mirrored = skew.map(|[x, y, z, radius]| [x, y, -z, radius]);
    let (velocity, spin) = ([1.0, -2.0, 3.0], [0.5, 4.0, -1.5]);
    let mut expected: Vec<Vec<[f64; 4]>> = Vec::new();
    let mut file = "clump x y z r vx vy vz wx wy wz\n".to_owned();
    for (number, pattern) in [&skew[..], &mirrored, &skew[..2]].into_iter().cycle().take(30).enumerate() {
        let step = number as f64;
        let orientation = crate::scene::unit([step.cos(), (2.0 * step).sin(), 0.3, (3.0 * step).cos()]).unwrap();
        let (pose, scale) = (Pose { position: [10.0 * step, 5.0, -3.0], orientation }, 1.0 + 0.03 * step);
        expected.push(Vec::new());
        for &[x, y, z, radius] in pattern {
            let centre @ [x, y, z] = pose.place([x, y, z].map(|part| part * scale));
            let numbers = [&[x, y, z, radius * scale][..], &add(velocity, cross(spin, centre)), &spin].concat();
            file += &numbers.iter().fold(number.to_string(), |row, value| format!("{row} {value:.9}"));
            file += "\n";
            expected[number].push([x, y, z, radius * scale]);
        }
    }
    let made = bodies(FILE, &file);
    assert_eq!(made.iter().map(|body| &body.shape).collect::<granular_io::Catalogue>().originals().len(), 3);
    for (body, expected) in made.iter().zip(&expected) {
        assert_near(spheres(body).as_flattened(), expected.as_flattened(), 1e-7);
        assert_near(&body.spin, &spin, 1e-7);
        assert_near(&body.velocity, &advance(velocity, cross(spin, body.position), 1.0), 1e-7);
    }
}

#[test]
fn a_clumps_spin_follows_from_its_spheres_velocities() {
    let made = bodies(FILE, "clump,x,y,z,r,vx,vy,vz\n0,-1,0,0,1,0,-3,0\n0,1,0,0,1,0,3,0\n");
    assert_near(&made[0].spin, &[0.0, 0.0, 3.0], 1e-6);
    assert!(length(made[0].velocity) < 1e-3);
}

#[test]
fn doubtful_clumps_are_refused_or_warned_of() {
    let file = "clump,x,y,z,r,material\n0,0,0,0,1,a\n0,1,0,0,1,b\n";
    let message = make(2, FILE, file).unwrap_err().to_string();
    assert!(message.contains("line 3: clump 0 has a sphere on line 2 of another material"), "{message}");
    for weight in ["mass", "density"] {
        let message =
            make(1, LIGHT, &format!("clump,x,y,z,r,{weight}\n0,0,0,0,1,1\n0,1,0,0,1,3\n")).unwrap_err().to_string();
        assert!(message.contains("line 2: the spheres of this clump differ in density"), "{message}");
    }
    let (_, warnings) = make(1, FILE, "mol,x,y,z,r\n1,0,0,0,1\n1,50,0,0,1\n0,9,0,0,1\n").unwrap();
    assert!(warnings[0].contains("the spheres of clump 1 lie apart"), "{warnings:?}");
}
