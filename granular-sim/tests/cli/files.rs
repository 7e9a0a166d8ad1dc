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
