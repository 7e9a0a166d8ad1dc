//! `inspect`, and LAMMPS's files on the way in and out.

use serde_json::{Value, json};

use crate::harness::*;

fn inspect(desk: &Desk, arguments: &str, warning: &str) -> Value {
    serde_json::from_str(&desk.command(&format!("inspect {arguments} --json")).expect(0, warning).stdout).unwrap()
}

#[test]
fn inspect_knows_a_file_by_its_content() {
    let desk = Desk::new("");
    desk.write("mesh.csv", "v 0 0 1\nv 2 0 1\nv 2 3 1\nv 0 3 1\nf 1 2 3 4\n");
    let mesh = json!({ "kind": "mesh", "format": "obj", "count": 2, "min": [0.0, 0.0, 1.0], "max": [2.0, 3.0, 1.0],
        "area": 6.0, "warnings": [] });
    assert_eq!(inspect(&desk, "mesh.csv", ""), mesh);
    assert!(desk.command("inspect mesh.csv").expect(0, "").stdout.contains("triangles  2\nx          0 to 2\n"));

    desk.write("bed.stl", "Solid grains\nX,Y,Z,Qw,Qx,Qy,Qz,vz,type\n1,2,3,0,0,0,0,1,a\n-1,5,0,0,0,0,0,1,a\n");
    let bed = inspect(&desk, "bed.stl", "on line 3 the quaternion is zero");
    assert_eq!(
        (&bed["kind"], &bed["min"], &bed["types"]),
        (&json!("particles"), &json!([-1.0, 2.0, 0.0]), &json!({ "a": 2 }))
    );
    assert!(bed.get("radius_min").is_none() && bed["warnings"].as_array().unwrap().len() == 2);

    desk.command("inspect absent").expect(2, "cannot read absent");
    desk.command("inspect .").expect(2, "not an ordinary file");
    desk.command("inspect mesh.csv --frame 0").expect(2, "has no frames");
}

#[test]
fn dumps_of_a_run_read_back_to_the_same_bits() {
    let desk = Desk::new(&scene(2e-3, 0.1, &bed(300, 0.01, [0.2; 3])));
    desk.run("first", "--set output={every=0.05,formats=['lammps','csv']}");
    let frames = [0, 25, 50].map(|step| desk.read(&format!("first/frames/frame-{step:010}.dump")));
    desk.write("all", frames.concat());
    let found = inspect(&desk, "all --frame -2", "");
    for (key, value) in [("count", 300.0), ("frames", 3.0), ("timestep", 25.0), ("radius_max", 0.01)] {
        assert_eq!(found[key].as_f64(), Some(value), "{key}");
    }
    for (choice, expected) in [("", 50), (",frame=0", 0), (",timestep=25", 25)] {
        desk.run("again", &format!("--overwrite --set time.end=0 --set bodies=[{{file='all',types.1='m'{choice}}}]"));
        // A dump counts from 1.
        let (found, frame) =
            (desk.text("again/final.csv"), desk.text(&format!("first/frames/frame-{expected:010}.csv")));
        let renumbered =
            frame.lines().skip(1).zip(1..).map(|(row, id)| format!("{id},{}", row.split_once(',').unwrap().1));
        assert!(found.lines().skip(1).eq(renumbered));
    }
    desk.run("first", "--overwrite --set time.end=0");
    assert!(!desk.path("first/frames").exists());
}

#[test]
fn inspect_describes_a_tilted_box_and_clumps() {
    let desk = Desk::new("");
    let head = "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp pp\n0 5 1\n0 2 0\n0 3 0\n";
    desk.write("bed", format!("{head}ITEM: ATOMS mol x y z radius\n7 1 1 1 0.1\n7 1.1 1 1 0.1\n"));
    let bed = inspect(&desk, "bed", "its box is tilted");
    assert_eq!((&bed["box"], &bed["clumps"]), (&json!([[0.0, 0.0, 0.0], [4.0, 2.0, 3.0]]), &json!(1)));
    assert_eq!(bed["tilted"], json!([[4.0, 0.0, 0.0], [1.0, 2.0, 0.0], [0.0, 0.0, 3.0]]));
}

/// Two spheres and a clump of two that only touch, all of radius 0.01 and on the floor, of a material without a density.
fn weighed_by_their_file() -> Desk {
    let bodies = "materials.ore.friction = 0.5\n[[bodies]]\nfile = 'bed.csv'\nmaterial = 'ore'\n";
    let output = "[output]\nevery = 0.02\nformats = ['vtk', 'csv', 'lammps']\n";
    let desk = Desk::new(&scene(1e-3, 0.04, &[bodies, FLOOR, output].concat()));
    let rows = ["0,0,7000,-1", "0.1,0,1000,-1", "0.2,0,3000,0", "0.22,0,3000,0"];
    desk.write(
        "bed.csv",
        rows.iter().fold("x,y,density,clump,z,r\n".to_owned(), |text, row| text + row + ",0.01,0.01\n"),
    );
    desk
}

fn assert_weight(desk: &Desk, out: &str) {
    let walls = desk.text(&format!("{out}/walls.csv"));
    let column = walls.lines().next().unwrap().split(',').position(|name| name == "fz").unwrap();
    let load: f64 = walls.lines().last().unwrap().split(',').nth(column).unwrap().parse().unwrap();
    let weight = 14_000.0 * 4.0 / 3.0 * std::f64::consts::PI * 1e-6 * 9.81;
    assert!((load / weight + 1.0).abs() < 0.01, "the floor of {out} bears {load}, not {weight}");
}

#[test]
fn a_files_densities_and_clumps_last_through_a_checkpoint() {
    let desk = weighed_by_their_file();
    desk.run("whole", "");
    assert_weight(&desk, "whole");
    desk.run("halves", "--set time.end=0.02");
    desk.run("halves", "--resume");
    desk.assert_same_results("halves", "whole");
}

#[test]
fn every_output_starts_another_run_with_the_same_masses() {
    let desk = weighed_by_their_file();
    desk.run("first", "");
    let frame = "frames/frame-0000000040";
    for file in ["final.csv".to_owned(), format!("{frame}.csv"), format!("{frame}.vtu")] {
        desk.run("again", &format!("--overwrite --set time.end=0 --set bodies=[{{file='first/{file}'}}]"));
        assert!(desk.read("again/final.csv") == desk.read("first/final.csv"), "{file}");
    }
    // A dump holds the sphere of a clump's volume, and so of its mass.
    desk.run("dumped", &format!("--set bodies=[{{file='first/{frame}.dump',material='ore'}}]"));
    assert_weight(&desk, "dumped");
}

#[test]
fn a_vtk_frame_is_read_whole_or_in_pieces_and_refused_if_cut() {
    let desk = Desk::new(&scene(2e-3, 0.02, &bed(50, 0.01, [0.2; 3])));
    desk.run("first", "--set output={every=0.02,formats=['vtk']}");
    let frame = desk.read("first/frames/frame-0000000010.vtu");
    desk.write("moved", &frame);
    let found = inspect(&desk, "moved", "");
    assert_eq!((&found["format"], &found["types"]), (&json!("vtk-frame"), &json!({ "0": 50 })));
    desk.run("again", "--set time.end=0 --set bodies=[{file='moved',material='m'}]");
    assert!(desk.read("again/final.csv") == desk.read("first/final.csv"));

    let pieces = "<Piece Source=\"moved\"/>\n".repeat(2);
    desk.write("joined", format!("<VTKFile>\n<PUnstructuredGrid>\n{pieces}</PUnstructuredGrid>\n</VTKFile>\n"));
    assert_eq!(inspect(&desk, "joined", "")["count"], 100);
    desk.write("cut", &frame[..frame.len() / 2]);
    desk.command("inspect cut").expect(2, "cut is cut short");
    desk.command("inspect first/frames/walls/frame-0000000000.vtu").expect(2, "not a frame of bodies");
}
