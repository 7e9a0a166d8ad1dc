use std::io::Cursor;

use proptest::prelude::*;

use super::*;

/// The position and radius of each body.
fn read_with(text: &str, options: &ReadOptions) -> Result<Vec<[f64; 4]>> {
    let mut particles = recognise(Lines::new(Path::new("f.csv"), Cursor::new(text.to_owned()), LONGEST_ROW)?, options)?;
    let mut all = Vec::new();
    while let Some(Particle { position: [x, y, z], radius, .. }) = particles.next()? {
        all.push([x, y, z, radius.unwrap_or(f64::NAN)]);
    }
    Ok(all)
}

fn read(text: &str) -> Result<Vec<[f64; 4]>> {
    read_with(text, &ReadOptions::default())
}

const CLEAN: [[f64; 4]; 2] = [[0.5, -1.25, 2.0, 0.0041], [1.0, 0.0, 1500.0, 0.02]];

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in [
        "x,y,z,r\n0.5,-1.25,2,0.0041\n1,0,1500,0.02",
        "0.5 -1.25 2 0.0041\n1 0 1500 0.02\n",
        "  0.5\t\t-1.25  2\t0.0041  # the first\n\n\t1 0 1500 0.02\n# the end",
        "0.5, -1.25, 2, 0.0041,\n1, 0, 1500, 0.02,\n,,,,\n",
        "0,5 -1,25 2 0,0041\n1 0 1500 0,02\n",
        "\u{feff}X;Y;Z;Radius\r\n0,5;-1,25;2;0,0041\r\n;;;\r\n1;0;1500;0,02\r\n",
        "x;y;z;r\n-;-;-;-\n0,500;-1,25;2.0;0,0041\n1.0;0.0;1500;0,02\n",
        "sep=;\nx;y;z;r\n0.5;-1.25;2;0.0041\n1;0;1500;0.02\n",
        "\"x\",\"y\",\"z\",\"r\"\n\"0,5\",\"-1,25\",\"2\",\"0,0041\"\n\"1\",\"0\",\"1500\",\"0,02\"\n",
        "Pos X\tPos Y\tPos Z\tnote\tDiameter\n0.5\t-1.25\t2\t\t0.0082\n1\t0\t1500\ta, b\t0.04\n",
        "r,x_error,z,note,y,x\n0.0041,9,2,\"two\nlines, \"\"quoted\"\"\",-1.25,0.5\n0.02,9,1500,,0,1\n",
        ",x,y,z,r\n0,0.5,-1.25,2,0.0041\n1,1,0,1500,0.02\n",
        "Bed of 3 May, run 2\nExported:,2024-05-03\n\nx,y,z,r\n0.5,-1.25,2,0.0041\n1,0,1500,0.02\n",
        "My packing\n0.5 -1.25 2 0.0041\n1 0 1500 0.02\n",
        "x y z r\n5.0D-01 \u{2212}1.25 +2. 4.1d-3\n1.0+000 0 .15E4 2.0-002\n",
        "x (mm),y [mm],z/m,r_mm\n500,-1250,2,4.1\n1000,0,1500,20\n",
        "x (cm) y (cm) z (cm) d (µm)\n50 -125 200 8200\n100 0 150000 40000\n",
        "x,y,z,r\n[m],[m],[m],[mm]\n0.5,-1.25,2,4.1\n1,0,1500,20\n",
        "# id diameter x y z\n7 0.0082 0.5 -1.25 2\n8 0.04 1 0 1500\n",
        "# columns: z,y,x,r\n# made today\n2 -1.25 0.5 0.0041\n1500 0 1 0.02\n",
        "#format x_y_z_r\n0.5\t-1.25\t2\t0.0041\n1\t0\t1500\t0.02\n",
        "0.5 -1.25 2 0.0041 -1\n1 0 1500 0.02 -1\n",
    ] {
        assert_eq!(read(text), Ok(CLEAN.to_vec()), "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_line() {
    for (text, words) in [
        ("", "line 1: the file holds no bodies"),
        ("x,y,z,r\n\n", "the file holds no bodies"),
        ("x,y,z,r\n1,2,3,4\n\n1,2,3", "line 4: the row is cut short"),
        ("x,y,z,r\n1,2,3,4\n1,2,3,", "line 3: radius is empty"),
        ("x,y,z,r\n1,5,2,3,4\n", "line 2: the row has 5 cells, where 4"),
        ("1 2 3\n1 2 3 4\n", "line 2: the row has 4 cells, where 3"),
        ("1 2\n1 2 3 4\n", "line 1: `1 2` is not a row of 4 numbers"),
        ("1 oops 3 4\n1 2 3 4\n", "line 1: y is `oops`"),
        ("x,y,z,r\n1,2,NaN,4\n", "line 2: z is `NaN`, which is not a finite"),
        ("x,y,z,r\n#N/A,2,3,4\n", "line 2: x is `#N/A`"),
        ("x,y,z,r\n1,2,3,0\n", "line 2: radius is `0`, but it must be above 0"),
        ("x,y,z,r\n1,2,3,\"4\n1,2,3,4\n", "line 2: a quote is never closed"),
        ("x,y,z,r\n\"1,250.5\",2,3,4\n", "without thousands separators"),
        ("x;y;z;r\n1;2;3;4\n1,250;2;3;4\n", "line 3: the mark in `1,250` may part decimals or thousands"),
        ("x;y;z;r\n0,5;2;3;4\n1.250;2;3;4\n", "line 3: the mark in `1.250`"),
        ("x;y;z;r\n1,250;2;3;0,5\n0.5;2;3;4\n", "line 2: the mark in `1,250`"),
        ("x,y,z,r,diameter\n1,2,3,4,8\n", "line 1: columns 4 and 5 both give the radius"),
        ("x,y,z,r (mm)\n1,2,3,4\n", "radius is not in metres and x has no unit"),
        ("x (ell),y,z,r\n1,2,3,4\n", "the unit `ell` of x is not known"),
        ("x,y,z,r,vz\n1,2,3,4,5\n", "there is no column vx"),
        ("a,b,c,size\n1,2,3,4\n", "line 1: `a,b,c,size` does not name the columns"),
        ("1 0.5 0.5 0.5 1\n2 2.5 0.5 0.5 1\n", "line 1: 5 columns without names are ambiguous"),
        ("# x y z d vx\n1 2 3 4\n", "line 1: this comment does not fit"),
        ("name,x,y,z,r\na,1,2,3,4\nTotal,1,2,3,4\n", "line 3: a row of `Total`"),
        ("id,x,y,z,r\n1.5,1,2,3,4\n", "line 2: id is `1.5`"),
        ("x,y,z,r,qw,qx,qy,qz\n1,2,3,4,0,0,0,0\n", "line 2: the quaternion is zero"),
        ("ITEM: TIMESTEP\n0\nITEM: ATOMS x y z radius\n1 2 3 4\n", "LAMMPS"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.starts_with("f.csv, line") && message.contains(words), "`{message}` lacks `{words}`");
    }
}

#[test]
fn a_scene_can_name_and_ignore_columns() {
    use Column::*;
    let columns = Some(vec![None, Some(Diameter), Some(X), Some(Y), Some(Z), Some(Id)]);
    let options = ReadOptions { columns, ignore: vec![Id] };
    for header in ["", "kind size a b c label\n"] {
        let text = format!("{header}1 0.0082 0.5 -1.25 2 0.5\n1 0.04 1 0 1500 0.5\n");
        assert_eq!(read_with(&text, &options), Ok(CLEAN.to_vec()));
    }
    assert!(read_with("1 2 3 4\n", &options).unwrap_err().to_string().contains("`columns` names 6"));
}

#[test]
fn lines_keep_their_numbers_past_the_preview() {
    let text = format!("x,y,z,r\n{}1,2,3\n", "1,2,3,4\n".repeat(2 * PREVIEW_LINES));
    assert!(read(&text).unwrap_err().to_string().contains(&format!("line {}:", 2 * PREVIEW_LINES + 2)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn every_bit_of_a_number_survives(
        rows in prop::collection::vec([-1e9..1e9, -1e-9..1e-9, -1.0..1.0, 1e-6..1e3f64], 1..5),
        (separator, mark) in prop::sample::select(&[(",", "."), (";", ","), ("\t", ","), ("  ", ".")]),
        header: bool,
    ) {
        let line = |row: &[f64; 4]| row.map(|value| format!("{value:e}").replace('.', mark)).join(separator) + "\n";
        let header = if header { ["x", "y", "z", "r"].join(separator) + "\n" } else { String::new() };
        prop_assert_eq!(read(&(header + &rows.iter().map(line).collect::<String>())), Ok(rows));
    }

    #[test]
    fn noise_is_refused_or_read_as_finite_numbers(text in "(x,y,z,r\n|x y z r\n)?([0-9.eé\"#_(-]{0,3}[,; \t\n]){0,24}") {
        if let Ok(rows) = read(&text) {
            prop_assert!(rows.iter().all(|row| row[..3].iter().all(|value| value.is_finite()) && row[3] != 0.0));
        }
    }
}
