//! What the result files hold.

use std::f64::consts::PI;

use crate::harness::*;
use crate::{assert_close, mass};

#[test]
fn logs_and_summary_describe_free_fall_and_a_resting_load() {
    let tables = sphere(0.01, [0.5, 0.0, 0.01]) + &sphere(0.02, [0.0, 0.0, 1.0]) + FLOOR + "pivot = [0.25, 0, 0]";
    let desk = Desk::new(&scene(1e-3, 0.1, &tables));
    desk.run("out", "--threads 3");
    for (file, header) in [
        ("final", "id,x,y,z,radius,vx,vy,vz,wx,wy,wz,qw,qx,qy,qz,material\n0,0.5,"),
        (
            "steps",
            "step,time,bodies,contacts,iterations,residual,converged,max_overlap,kinetic_energy,step_length\n1,0.001,2,1,",
        ),
        ("walls", "time,wall,fx,fy,fz,tx,ty,tz,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,power\n0.001,floor,"),
    ] {
        assert!(desk.text(&format!("out/{file}.csv")).starts_with(header), "{file}");
    }
    let steps = desk.columns("out/steps.csv", ["time", "kinetic_energy", "iterations"]);
    assert_eq!((steps.len(), steps[99][0]), (100, 0.1));
    assert_close(steps[99][1], 0.5 * mass(0.02) * 0.981f64.powi(2), 1e-9);
    let ([force, torque], weight) = (desk.columns("out/walls.csv", ["fz", "ty"])[99], 9.81 * mass(0.01));
    assert_close(force, -weight, 1e-6);
    assert_close(torque, 0.25 * weight, 1e-6);

    let summary = desk.summary("out");
    for (key, value) in
        [("bodies", 2.0), ("steps", 100.0), ("ranks", 1.0), ("threads", 3.0), ("waiting", 0.0), ("imbalance", 1.0)]
    {
        assert_eq!(summary[key].as_f64(), Some(value), "{key}");
    }
    assert_eq!(summary["iterations"].as_f64(), Some(steps.iter().map(|row| row[2]).sum()));
    let phases: f64 = summary["phases"].as_object().unwrap().values().map(|time| time.as_f64().unwrap()).sum();
    assert!(phases > 0.0 && phases <= summary["seconds"].as_f64().unwrap());
}

#[test]
fn a_final_state_reads_back_to_the_same_bytes_whatever_the_materials_are_called() {
    let names = ["wet, \\\"fine\\\" #2", "=1+1", "Ölsand"];
    let materials = names.map(|name| format!("materials.\"{name}\" = {{ density = 900, friction = 0.5 }}\n")).concat();
    let extras: String = (0..3)
        .map(|k| sphere(0.02, [0.1, 0.1, 0.3 + 0.1 * k as f64]).replace("'m'", &format!("\"{}\"", names[k])))
        .collect();
    let desk = Desk::new(&scene(2e-3, 0.2, &(materials + &extras + &bed(300, 0.01, [0.2; 3]))));
    desk.run("first", "");
    desk.run("again", "--set time.end=0 --set bodies=[{file='first/final.csv'}]");
    assert!(desk.read("again/final.csv") == desk.read("first/final.csv"));
    assert!(desk.text("first/final.csv").contains(",'=1+1\n"), "a spreadsheet would run the name");
}

/// The bytes of a named array of a `.vtu` file.
fn array<'a>(file: &'a [u8], name: &str) -> &'a [u8] {
    let marker = b"<AppendedData encoding=\"raw\">\n_";
    let start = file.windows(marker.len()).position(|window| window == marker).unwrap() + marker.len();
    let element = str::from_utf8(&file[..start]).unwrap().split_once(&format!("Name=\"{name}\"")).unwrap().1;
    let offset: usize = element.split_once("offset=\"").unwrap().1.split_once('"').unwrap().0.parse().unwrap();
    let (length, data) = file[start + offset..].split_first_chunk().unwrap();
    &data[..u64::from_le_bytes(*length) as usize]
}

#[test]
fn a_paraview_frame_holds_what_the_csv_frame_does() {
    let desk = Desk::new(&scene(1e-3, 0.002, &bed(40_000, 0.01, [1.0; 3])));
    desk.run("out", "--set output={every=0.002,formats=['vtk','csv']}");
    let frame = desk.read("out/frames/frame-0000000002.vtu");
    let floats =
        |name| array(&frame, name).as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect::<Vec<_>>();
    assert_eq!(floats("position"), desk.columns("out/final.csv", ["x", "y", "z"]).concat());
    assert_eq!(floats("velocity"), desk.columns("out/final.csv", ["vx", "vy", "vz"]).concat());
    assert_eq!(floats("orientation"), desk.columns("out/final.csv", ["qw", "qx", "qy", "qz"]).concat());
    assert!(array(&frame, "id").as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).eq(0..40_000));
    assert!(array(&frame, "offsets").as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).eq(1..=40_000));
    assert!(frame.ends_with(b"\x01\n</AppendedData>\n</VTKFile>\n"));
    assert!(desk.read("out/frames/frame-0000000002.csv") == desk.read("out/final.csv"));
    assert!(desk.text("out/frames.pvd").ends_with(
        "<Collection>\n<DataSet timestep=\"0.0\" file=\"frames/frame-0000000000.vtu\"/>\n\
         <DataSet timestep=\"0.002\" file=\"frames/frame-0000000002.vtu\"/>\n</Collection>\n</VTKFile>\n"
    ));
}

#[test]
fn a_paraview_frame_declares_its_arrays_last_first_as_meshio_needs() {
    let rods = "[[bodies]]\nmaterial = 'm'\nbox.size = [1, 2, 3]\nposition = [0, 0, 1.5]\n";
    let desk = Desk::new(&scene(1e-3, 1e-3, &format!("output = {{ every = 1e-3, contacts = true }}\n{FLOOR}{rods}")));
    desk.run("out", "");
    for frame in ["frame-0000000001", "shapes/frame-0000000001", "contacts/frame-0000000001", "walls/frame-0000000000"]
    {
        let text = desk.text(&format!("out/frames/{frame}.vtu"));
        let offsets: Vec<u64> =
            text.split(" offset=\"").skip(1).map(|rest| rest.split('"').next().unwrap().parse().unwrap()).collect();
        assert!(offsets.len() >= 5 && offsets.is_sorted_by(|a, b| a > b), "{frame}: {offsets:?}");
    }
}

/// Two spheres with these ids fall, and the first is gone from step 5 on.
fn dumped(ids: [u64; 2]) -> Desk {
    let tables = "output = { every = 0.01, formats = 'lammps' }\nbodies = { material = 'm', file = 'in.csv' }
        sinks = { min = [-1, -1, 0], max = [0.2, 1, 2], active = [0.004, 1] }";
    let desk = Desk::new(&scene(1e-3, 0.01, tables));
    desk.write("in.csv", format!("id,x,y,z,r\n{},0,0,1,0.01\n{},0.5,0.25,1,0.01\n", ids[0], ids[1]));
    desk.run("out", "--set time.end=0.007");
    desk.run("out", "--resume");
    desk
}

#[test]
fn a_dump_has_no_atom_0_and_keeps_the_ids_that_lammps_gave() {
    for (ids, atom) in [([0, 1], "2"), ([1, 2], "2"), ([7, 9], "9")] {
        let desk = dumped(ids);
        let dump = desk.text("out/frames/frame-0000000010.dump");
        assert_eq!(dump.lines().last().unwrap().split(' ').next(), Some(atom), "{ids:?}");
        assert_eq!(desk.columns("out/final.csv", ["id"]), [[ids[1] as f64]]);
    }
}

#[test]
fn lammps_puts_each_atom_where_a_dump_says() {
    if std::process::Command::new("lmp").arg("-h").output().is_err() {
        return eprintln!("skipped: there is no lmp on the PATH");
    }
    let desk = dumped([0, 1]);
    let script = "atom_style sphere\natom_modify map array\nboundary s s s\nregion box block -1 1 -1 1 0 2
        create_box 1 box\ncreate_atoms 1 single 0.9 0.9 0.1\ncreate_atoms 1 single -0.9 -0.9 0.1
        read_dump out/frames/frame-0000000000.dump 0 x y z\nprint \"$(x[1]) $(y[1]) $(x[2]) $(y[2])\" file read.txt\n";
    desk.write("in.lmp", script);
    let read = std::process::Command::new("lmp").args(["-in", "in.lmp"]).current_dir(desk.path("")).output().unwrap();
    assert!(read.status.success(), "{}", String::from_utf8_lossy(&read.stdout));
    assert_eq!(desk.text("read.txt").trim(), "0 0 0.5 0.25");
}

#[test]
fn a_region_holds_the_part_of_a_shape_that_lies_in_it() {
    let regions = "gravity = [0, 0, 0]\nperiodic.x = [0, 2]\n\
        regions = [{ min = [1.8, -0.05, -0.05], max = [1.9, 0.05, 0.05] }, { min = [0, -1, -1], max = [2, 1, 1] }]\n";
    let beads = (0..6).map(|k| format!("[0, 0, {}, 0.05],", 0.1 * f64::from(k))).collect::<String>();
    // Each lies along x through the seam, and the first region takes a tenth of a metre from it.
    for (shape, slice, whole) in [
        ("box.size = [0.02, 0.02, 0.6]".to_owned(), 4e-5, 24e-5),
        ("capsule = { radius = 0.01, length = 0.6 }".to_owned(), PI * 1e-5, PI * (6e-5 + 4e-6 / 3.0)),
        (format!("clump.spheres = [{beads}]"), PI / 6e3, PI / 1e3),
    ] {
        let body = format!("[[bodies]]\nmaterial = 'm'\n{shape}\nposition = [0.03, 0, 0]\norientation = [1, 0, 1, 0]");
        let desk = Desk::new(&scene(1e-3, 1e-3, &format!("{regions}{body}")));
        desk.run("out", "");
        let fractions = desk.columns("out/regions.csv", ["solid_fraction"]);
        assert_close(fractions[0][0] * 1e-3 / slice, 1.0, 2e-3);
        assert_close(fractions[1][0] * 8.0 / whole, 1.0, 1e-7);
    }
}
