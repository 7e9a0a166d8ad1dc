use proptest::prelude::*;

use crate::particles::tests::{read_all, read_with};
use crate::particles::{Column, FrameChoice, ReadOptions};
use crate::testing::{mangled, quick};
use crate::text::utf16;

const HEADER: &str = "Bed of 2 atoms\n\n 2  atoms\n2 atom types\n\n0 4 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi\n\n";
const ATOMS: &str = "Atoms\n\n7 2 0.5 2500 1 2 3\n3 1 0.25 1000 0.5 1.5 2.5\n\n";
const VELOCITIES: &str = "Velocities\n\n3 -1 -2 -3 -4 -5 -6\n7 1 2 3 4 5 6\n";
const BODIES: [[f64; 4]; 2] = [[1.0, 2.0, 3.0, 0.25], [0.5, 1.5, 2.5, 0.125]];

fn data() -> String {
    [HEADER, ATOMS, VELOCITIES].concat()
}

fn frame(timestep: u64, names: &str, rows: &[&str]) -> String {
    format!(
        "ITEM: TIMESTEP\n{timestep}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp ff\n0 4\n-2 6\n2 4\n\
         ITEM: ATOMS {names}\n{}",
        rows.len(),
        rows.iter().map(|row| format!("{row} \n")).collect::<String>()
    )
}

fn dump() -> String {
    frame(0, "x y z radius", &[]) + &frame(50, "x y z radius", &["9 9 9 9"]) + &frame(100, "x y z radius", PLAIN)
}

const PLAIN: &[&str] = &["1 2 3 0.25", "0.5 1.5 2.5 0.125"];

#[test]
fn a_data_file_gives_types_densities_and_each_atom_its_own_velocity() {
    for text in [data(), [HEADER, VELOCITIES, ATOMS].concat()] {
        let found = read_all(&text, &ReadOptions::default(), |body| {
            (
                body.id,
                body.kind.map(str::to_owned),
                body.density.map(Result::unwrap),
                body.velocity.unwrap()[2],
                body.spin.unwrap()[0],
            )
        });
        let expected = [(7, "2", 2500.0, 3.0, 4.0), (3, "1", 1000.0, -3.0, -4.0)];
        assert_eq!(
            found.unwrap().0,
            expected.map(|(id, kind, rho, v, w)| (Some(id), Some(kind.into()), Some(rho), v, w))
        );
    }
}

#[test]
fn every_form_of_data_file_and_dump_gives_the_same_bodies() {
    let scaled = ["0.25 0.5 0.5 0.25", "0.125 0.4375 0.25 0.125"];
    // Edges (4, 0, 0), (-1, 8, 0) and (2, 4, 2) from (0, -2, 2).
    let leaning = frame(0, "xs ys zs radius", &["0.0625 0.25 0.5 0.25", "0.078125 0.3125 0.25 0.125"]);
    let upright = "pp pp ff\n0 4\n-2 6\n2 4";
    for text in [
        data(),
        data().to_uppercase().replace('\n', "\r\n").replace(' ', "\t"),
        data()
            .replace("Atoms\n", "# id type ...\nAtoms # sphere\n")
            .replace(" 2 3\n3", " 2 3 33 -1 0 # c\n3")
            .replace("2.5\n", "2.5 0 0 0\n"),
        data().replace("Bed of 2 atoms\n\n", "").replace("0.25", "2.5D-1"),
        data()
            .replace("Atoms\n", "Pair Coeffs # granular\n\n1 5\n\nAtoms #bpm/sphere\n")
            .replace("\n7 2 0", "\n7 9 2 0")
            .replace("\n3 1", "\n3 9 1"),
        dump(),
        format!("ITEM: UNITS\nsi\nITEM: TIME\n0.5\n{}", dump().to_lowercase().replace('\n', "\r\n\r\n")),
        frame(0, "c_r[1] diameter z v_x xs y x", &["9 0.5 3 9 9 2 1", "9 0.25 2.5 9 9 1.5 0.5"]),
        frame(0, "xu yu zu radius diameter", &["1 2 3 0.25 0.5", "0.5 1.5 2.5 0.125 0.25"]),
        frame(0, "xs ys zs radius", &scaled),
        frame(0, "xu yu z radius", PLAIN),
        frame(0, "x y z radius", PLAIN).replace("0.125 \n", "1.25e-01"),
        frame(0, "x ys zu radius", &["1 0.5 3 0.25", "0.5 0.4375 2.5 0.125"]),
        frame(0, "type type x y z radius", &["1 1 1 2 3 0.25", "2 2 0.5 1.5 2.5 0.125"]),
        frame(0, "x y z radius fz", &["1 2 3 0.25 0", "0.5 1.5 2.5 0.125 0"]).trim_end().to_owned(),
        frame(0, "xsu ysu zsu radius", &scaled),
        leaning.replace(upright, "xy xz yz pp pp ff\n-1 6 -1\n-2 10 2\n2 4 4"),
        leaning.replace(upright, "abc origin pp pp ff\n4 0 0 0\n-1 8 0 -2\n2 4 2 2"),
    ] {
        assert_eq!(read_with(&text, &ReadOptions::default()), Ok(BODIES.to_vec()), "{text}");
        assert_eq!(read_with(utf16(&text), &ReadOptions::default()), Ok(BODIES.to_vec()), "{text}");
    }
}

#[test]
fn a_frame_is_chosen_by_its_place_or_its_timestep() {
    let choose = |text: &str, choice| read_with(text, &ReadOptions { frame: Some(choice), ..ReadOptions::default() });
    for choice in [FrameChoice::Index(1), FrameChoice::Index(-2), FrameChoice::Timestep(50)] {
        assert_eq!(choose(&dump(), choice), Ok(vec![[9.0; 4]]));
    }
    for (choice, words) in [
        (FrameChoice::Index(0), "line 9: the frame holds no atoms"),
        (FrameChoice::Index(3), "no frame 3, counted from 0; the dump has 3 frames, from timestep 0 to 100"),
        (FrameChoice::Index(-4), "no frame -4"),
        (FrameChoice::Timestep(7), "no timestep 7"),
    ] {
        assert!(choose(&dump(), choice).unwrap_err().to_string().contains(words), "{words}");
    }
    assert!(choose(&data(), FrameChoice::Index(0)).unwrap_err().to_string().contains("not a dump"));

    let options = ReadOptions { frame: Some(FrameChoice::Index(-2)), ..ReadOptions::default() };
    let (_, about) = read_all(dump() + "ITEM: TIMESTEP\n150\n", &options, |_| ()).unwrap();
    assert_eq!((about.frames, about.cell.unwrap().periodic), (Some((4, 100)), [true, true, false]));
    assert!(about.warnings[0].contains("in another frame, on line 32"), "{:?}", about.warnings);
}

#[test]
fn a_scene_can_name_the_columns_of_another_atom_style() {
    use Column::*;
    let text = format!("{HEADER}Atoms # hybrid\n\n7 2 1 2 3 0.5 2500\n3 1 0.5 1.5 2.5 0.25 1000\n");
    let columns = Some(vec![Some(Id), Some(Type), Some(X), Some(Y), Some(Z), Some(Diameter), None]);
    assert_eq!(read_with(&text, &ReadOptions { columns, ..ReadOptions::default() }), Ok(BODIES.to_vec()));
    assert!(read_with(&text, &ReadOptions::default()).unwrap_err().to_string().contains("give `columns`"));
}

#[test]
fn a_file_at_odds_with_itself_is_refused_with_its_line_and_its_count() {
    let data = |from: &str, to: &str| data().replacen(from, to, 1);
    let dump = |from: &str, to: &str| frame(0, "x y z radius", PLAIN).replacen(from, to, 1);
    for (text, words) in [
        (
            data(" 2  a", "1000000000000 a"),
            "line 3: the count is 1000000000000 atoms, but `Atoms` on line 10 has 2 rows",
        ),
        (data(" 2  a", "1 a"), "line 3: the count is 1 atoms, but `Atoms` on line 10 has 2 rows"),
        (data(" 2  a", "-2 a"), "line 3: `-2 atoms` has a number that cannot be read"),
        (data(" 2  atoms", ""), "line 10: the header has no line like"),
        (HEADER.to_owned(), "line 9: the file is cut short: it claims 2 atoms"),
        (data("7 1 2 3 4 5 6\n", ""), "`Velocities` on line 15 has 1 rows; the file is cut short"),
        (data(" 5 6\n", "\n"), "line 18: the row has 5 cells, where 7"),
        (data("7 1 2", "8 1 2"), "line 12: atom 7 has no row of its own"),
        (data("7 1 2", "3 1 2"), "line 18: atom 3 has a velocity already"),
        (data("-2 -3", "nan -3"), "line 17: vy is `nan`"),
        (data("7 2 0.5", "7 3 0.5"), "line 12: the type is 3, but the header claims 2 atom types"),
        (data("7 2 0.5", "7 2 0"), "line 12: diameter is `0`"),
        (data(" 2.5\n", "\n"), "line 13: the row is cut short"),
        (data("1 2 3\n", "1 2 3 0.5 0 0\n"), "line 12: the image flag `0.5`"),
        (data("Atoms", "Masses\n\n1 1\n2 1\n\nAtoms"), "line 15: the atom style of these 7 columns is not clear"),
        (data("Velocities", "Atoms"), "line 15: `Atoms` repeats the section on line 10"),
        (dump("\n2\n", "\n1000000000000\n"), "line 4: the count is 1000000000000 atoms, but the frame has 2 rows"),
        (dump("\n2\n", "\n1\n"), "line 4: the count is 1 atoms, but the frame has 2 rows"),
        (dump("\n2\n", "\ntwo\n"), "line 4: the number of atoms is `two`"),
        (dump(" 0.125", ""), "line 11: the row is cut short"),
        (dump("x y z radius", ""), "line 9: the columns have no names"),
        (dump("x y z", "x y fz"), "line 9: there is no column z"),
        (dump("0.125 \n", "0.12"), "line 11: the file stops within this line"),
        (data(" 5 6\n", " 5 6"), "line 18: the file stops within this line"),
        (dump("radius", "shapex"), "line 9: column 4 cannot be read: ellipsoids"),
        (dump("radius", "blockiness1"), "line 9: column 4 cannot be read: ellipsoids"),
        (dump("radius", "c_shape[1]"), "line 9: column 4 cannot be read: ellipsoids"),
        (dump("radius", "AsphericalShape.X"), "line 9: column 4 cannot be read: ellipsoids"),
        (dump("radius", "angmomx"), "line 9: column 4 cannot be read: angular momentum is not spin"),
        (data("2 atom types", "2 ellipsoids"), "line 4: ellipsoids and other such shapes"),
        (data("Atoms", "Atoms # ellipsoid"), "line 10: ellipsoids and other such shapes"),
        (dump("pp ff", "pp open"), "line 5: `open` is not a kind of box"),
        (dump("-2 6", "-2"), "line 5: the box's row `-2` is not 2 numbers"),
        (dump("ITEM: ATOMS x y z radius\n", ""), "line 9: `1 2 3 0.25` stands where `ITEM:` should"),
        (dump("", "") + "ITEM: TIMESTEP\n5\nITEM: NUMBER OF ATOMS\n2\n", "line 15: the frame of 2 atoms is cut short"),
    ] {
        let message = read_with(&text, &ReadOptions::default()).unwrap_err().to_string();
        assert!(message.contains(words), "`{message}` lacks `{words}`");
    }
}

#[test]
fn what_is_left_unread_is_said() {
    for (text, words) in [
        (data() + "\nBonds\n\n1 1 3 7\n", "the section `Bonds` is not read"),
        (format!("ITEM: UNITS\nmetal\n{}", dump()), "its units are `metal`, and are not converted"),
    ] {
        assert!(read_all(text, &ReadOptions::default(), |_| ()).unwrap().1.warnings[0].contains(words));
    }
}

#[test]
fn angular_momentum_is_never_taken_for_spin() {
    let text = data().replace("Atoms", "Atoms # ellipsoid").replace("0.5 2500", "1 2500").replace("0.25", "1");
    let motions = |ignore: &[Column]| {
        let options = ReadOptions { ignore: ignore.to_vec(), ..ReadOptions::default() };
        read_all(&text, &options, |body| (body.radius, body.velocity, body.spin)).map(|(all, _)| all[0])
    };
    assert!(motions(&[Column::Aspherical]).unwrap_err().to_string().contains("line 15: its last three columns"));
    assert_eq!(motions(&[Column::Aspherical, Column::Wx]), Ok((None, Some([1.0, 2.0, 3.0]), None)));
}

#[test]
fn ovitos_names_are_read() {
    let names = "x y z AngularVelocityX AngularVelocityY AngularVelocity.Z OrientationX OrientationY OrientationZ \
                 OrientationW MoleculeIdentifier";
    let text = frame(0, names, &["0 0 0 4 5 6 0 0.6 0 0.8 3"]);
    let (found, _) = read_all(text, &ReadOptions::default(), |body| (body.spin, body.orientation, body.clump)).unwrap();
    assert_eq!(found, [(Some([4.0, 5.0, 6.0]), Some([0.8, 0.0, 0.6, 0.0]), Some(3))]);
}

#[test]
fn a_tilted_box_keeps_its_own_size() {
    let edges = [[4.0, 0.0, 0.0], [-1.0, 8.0, 0.0], [2.0, 4.0, 2.0]];
    let upright = "0 4 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi";
    for text in [
        frame(0, "x y z radius", PLAIN)
            .replace("pp pp ff\n0 4\n-2 6\n2 4", "xy xz yz pp pp ff\n-1 6 -1\n-2 10 2\n2 4 4"),
        data().replace(upright, "0 4 xlo xhi\n-2 6 ylo yhi\n2 4 zlo zhi\n-1 2 4 xy xz yz"),
        data().replace(upright, "4 0 0 avec\n-1 8 0 bvec\n2 4 2 cvec\n0 -2 2 abc origin"),
    ] {
        let cell = read_all(text, &ReadOptions::default(), |_| ()).unwrap().1.cell.unwrap();
        assert_eq!((cell.edges, cell.corners()), (edges, Some([[0.0, -2.0, 2.0], [4.0, 6.0, 4.0]])));
    }
}

#[test]
fn a_system_of_units_becomes_si_unless_the_scene_scales_otherwise() {
    let first = |units: &str, scale: Option<f64>| {
        let text = data().replace("Bed of 2 atoms", &format!("LAMMPS data file, timestep = 0, units = {units}"));
        let (all, about) = read_all(text, &ReadOptions { scale, ..ReadOptions::default() }, |body| {
            [body.radius.unwrap(), body.velocity.unwrap()[0], body.spin.unwrap()[0], body.density.unwrap().unwrap()]
        })
        .unwrap();
        (all[0], about.cell.unwrap().edges[0][0])
    };
    assert_eq!(first("cgs", None), ([0.0025, 0.01, 4.0, 2.5e6], 0.04));
    assert_eq!(first("cgs", Some(0.01)), first("cgs", None));
    assert_eq!(first("cgs", Some(1.0)), ([0.25, 1.0, 4.0, 2500.0], 4.0));
    // Micrometres, microseconds and picograms.
    assert_eq!(first("micro", None), ([2.5e-7, 1.0, 4e6, 2.5e6], 4e-6));
}

proptest! {
    #![proptest_config(quick(400))]

    #[test]
    fn velocities_in_any_order_find_their_atoms(order in Just((1..=30u64).collect::<Vec<_>>()).prop_shuffle()) {
        let atoms: String = (1..=30).map(|id| format!("{id} 1 1 1 {id} 0 0\n")).collect();
        let velocities: String = order.iter().map(|id| format!("{id} {id} 0 0\n")).collect();
        let text = format!("\n30 atoms\nAtoms\n{atoms}Velocities\n{velocities}");
        let (pairs, _) = read_all(text, &ReadOptions::default(), |body| (body.position, body.velocity)).unwrap();
        prop_assert!(pairs.len() == 30 && pairs.iter().all(|&(position, velocity)| Some(position) == velocity));
    }

    #[test]
    fn a_mangled_file_is_refused_by_name_or_read_as_finite_numbers(
        bytes in mangled(vec![data().into(), dump().into(), frame(0, "xs ys zs radius", PLAIN).into()]),
    ) {
        match read_with(bytes, &ReadOptions::default()) {
            Ok(rows) => prop_assert!(!rows.is_empty() && rows.iter().all(|row| row[..3].iter().all(|x| x.is_finite()))),
            Err(error) => prop_assert!(error.to_string().contains("f.csv")),
        }
    }
}
