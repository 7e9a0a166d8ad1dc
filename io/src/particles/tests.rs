use proptest::prelude::*;

use super::preview::PREVIEW_LINES;
use super::*;
use crate::testing::{mangled, quick};

/// What `pick` takes from each body, and what else the file says.
pub(super) fn read_all<T>(
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
    pick: impl Fn(Particle<'_>) -> T,
) -> Result<(Vec<T>, About)> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("f.csv"), bytes).unwrap();
    let (mut file, mut all) = (ParticleFile::open(&folder.path().join("f.csv"), options)?, Vec::new());
    while let Some(picked) = file.next(|particle| Ok(pick(particle)))? {
        all.push(picked);
    }
    Ok((all, file.about()))
}

/// The position and radius of each body.
pub(super) fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Vec<[f64; 4]>> {
    let pick = |Particle { position: [x, y, z], radius, .. }: Particle<'_>| [x, y, z, radius.unwrap_or(f64::NAN)];
    read_all(bytes, options, pick).map(|(all, _)| all)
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
        "# x y z r\n0.5 -1.25 2 0.0041\n# x y z r\n1 0 1500 0.02\n",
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
        "#format id_x_y_z_r_matId\n4 0.5 -1.25 2 0.0041 0\n5 1 0 1500 0.02 1\n",
        "#format x_y_z_r_attrs\n0.5 -1.25 2 0.0041 7 7\n1 0 1500 0.02 7 7\n",
        "Radius[m]\tPosX[m] PosY[m] PosZ[m]\r\n 0.0041 0.5 -1.25 2\r\n 0.02 1 0 1500\r\n",
        "0.5 -1.25 2 0.0041 -1\n1 0 1500 0.02 -1\n",
        "# radius xc yc zc\n0.0041 0.5 -1.25 2\n0.02 1 0 1500\n",
        "## x_c y_c z_c diameter\n0.5 -1.25 2 0.0082\n1 0 1500 0.04\n",
        "Xcoord [mm]  Ycoord [mm]  Zcoord [mm]  Diameter [mm]\n500 -1250 2000 8.2\n1000 0 1.5e6 40\n",
        "xc,yc,zc,x,y,z,r\n9,9,9,0.5,-1.25,2,0.0041\n9,9,9,1,0,1500,0.02\n",
        "# x y z r\n# m m m mm\n0.5 -1.25 2 4.1\n1 0 1500 20\n",
        "x,y,z,r\n\n# Units: m,m,m,mm\n0.5,-1.25,2,4.1\n1,0,1500,20\n",
        "# x y z r\n(m) (m) (m) (mm)\n0.5 -1.25 2 4.1\n1 0 1500 20\n",
        "# Beads of 2 mm diameter\n# made by my script\n0.5 -1.25 2 0.0041\n1 0 1500 0.02\n",
        "x,y,z,r,radius (mm)\n0.5,-1.25,2,0.0041,4.1\n1,0,1500,0.02,20\n",
        "material,x,y,z,r\n#57 stone,0.5,-1.25,2,0.0041\n# a, b\nstone #8,1,0,1500,0.02 #last\n",
        "Grain #,x,y,z,r\n1,0.5,-1.25,2,0.0041\n\"#2\",1,0,1500,0.02\n",
        "x,y,z,r\n#9,9,9,9\n0.5,-1.25,2,0.0041\n# 9,9,9,9\n# box,9,9,9\n########\n1,0,1500,0.02\n",
        "id x y z r\n#3 9 9 9 9\n1 0.5 -1.25 2 0.0041\n# 9 9 9 9\n2 1 0 1500 0.02\n",
        "x,y,z,r,mass (lb),density\n0.5,-1.25,2,0.0041,1,n/a\n1,0,1500,0.02,1,\n",
    ] {
        assert_eq!(read(text), Ok(CLEAN.to_vec()), "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_line() {
    for (text, words) in [
        ("", "line 1: the file is empty"),
        ("0,1,2,3\n1,2,3,0.1\n", "line 1: `0,1,2,3` may number the columns"),
        ("x y z r\n1 2 3 0.1\n# r x y z\n0.1 7 8 9\n", "line 3: this names other columns"),
        ("1 2 3 0.1\n# x_mm y_mm z_mm r_mm\n7 8 9 1\n", "line 2: this names other columns"),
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
        ("x,y,z,r,radius\n1,2,3,4,4\n1,2,3,4,5\n", "line 3: columns 4 and 5 both give the radius, as `4` and `5`"),
        ("# Groesse Lage1 Lage2 Lage3\n1 2 3 4\n", "line 1: `# Groesse Lage1 Lage2 Lage3` does not name the columns"),
        ("# size, then px py pz\n1 2 3 4\n", "line 1: `# size, then px py pz` does not name"),
        ("# centres and diameters\n1 2 3 4\n", "line 1: `# centres and diameters` does not name"),
        ("# column 1: radius\n# column 2: x\n1 2 3 4\n", "line 2: `# column 2: x` does not name"),
        ("A [m] B [m] C [m] Size [m]\n1 2 3 4\n", "line 1: `A [m] B [m] C [m] Size [m]` does not name"),
        ("# all lengths in mm\n1 2 3 4\n", "line 1: the lengths may be in `mm`"),
        ("Units: inches\nx,y,z,r\n1,2,3,4\n", "line 1: the lengths may be in `inches`"),
        ("x,y,z,r,unit\n1,2,3,4,cm\n", "line 2: the lengths may be in `cm`"),
        ("# x y z r\n# [in] [in] [in] [in]\n1 2 3 4\n", "line 2: the unit `in` of x is not known"),
        ("id r x y z\nmm m m m\n1 2 3 4 5\n", "line 2: there are 4 units for 5 columns"),
        ("0.5 0 0 0.1 1\n2.5 0 0 0.1 1\n4.5 0 0 0.1 2\n", "line 1: 5 columns without names are ambiguous"),
        ("0.1 0 0 5 1\n0.1 1 0 5 1\n0.1 2 0 5 2\n0.1 3 0 5 2\n", "line 1: 5 columns without names are ambiguous"),
        ("##PERIODIC:: 1 1\n1 2 3 4\n", "line 1: `##PERIODIC:: 1 1` does not give the three lengths"),
        ("x,y,z,r\n1,2,3,4\n########,2,3,4\n", "line 3: x is `########`"),
        ("x,y,z,r\n1,2,3,4\n####,####,####,####\n", "line 3: x is `####`"),
        ("####\t####\t3\t4\n1\t2\t3\t4\n", "line 1: the row is cut short"),
        ("material,x,y,z,r\n#57 stone,1,2,oops,4\n", "line 2: z is `oops`"),
        ("material,x,y,z,r\n#57 stone,1,2,3\n", "line 2: the row is cut short"),
        ("# radius and centre\n1 2 3 4\n", "line 1: `# radius and centre` does not name"),
        ("#### 2 3 4\n1 2 3 4\n", "line 1: x is `####`"),
        ("name,x,y,z,r\n#7,1,2,3,4\n", "line 2: `#7` may begin a row or a comment"),
        ("id,x,y,z,r\n#7,1,2,3,4\n", "line 2: `#7` may begin a row or a comment"),
        ("x,y,z,r,clump\n1,2,3,4,0.5\n", "line 2: clump is `0.5`, not the whole number"),
        ("x,y,z,r,d\n1,2,3,4,8\n1,2,3,4,4\n", "line 3: the diameter 4 is not twice the radius 4"),
        ("x,y,z,r (mm)\n1,2,3,4\n", "radius is not in metres and x has no unit"),
        ("x (ell),y,z,r\n1,2,3,4\n", "the unit `ell` of x is not known"),
        ("x,y,z,r,vz\n1,2,3,4,5\n", "there is no column vx"),
        ("a,b,c,size\n1,2,3,4\n", "line 1: `a,b,c,size` does not name the columns"),
        ("1 0.5 0.5 0.5 1\n2 2.5 0.5 0.5 1\n", "line 1: 5 columns without names are ambiguous"),
        ("# x y z d vx\n1 2 3 4\n", "line 1: this comment does not fit"),
        ("name,x,y,z,r\na,1,2,3,4\nTotal,1,2,3,4\n", "line 3: a row of `Total`"),
        ("id,x,y,z,r\n1.5,1,2,3,4\n", "line 2: id is `1.5`"),
        ("x,y,z,r,qw,qx,qy,qz\n1,2,3,4,0,0,0,0\n", "line 2: the quaternion is zero"),
    ] {
        let message = read(text).expect_err(text).to_string();
        assert!(message.contains("f.csv, line") && message.contains(words), "`{message}` lacks `{words}`");
    }
}

#[test]
fn bytes_that_are_not_unicode_pass_only_in_comments() {
    let rows = b"0.5 -1.25 2 0.0041 # \xe4\n1 0 1500 0.02\n";
    assert_eq!(
        read_with([b"# Sch\xfcttung, 5 \xb5m\n", &rows[..]].concat(), &ReadOptions::default()),
        Ok(CLEAN.to_vec())
    );
    for (bytes, line) in [
        (&b"x (\xb5m),y (\xb5m),z (\xb5m)\n1,2,3\n"[..], 1),
        (b"# x_\xb5m y_\xb5m z_\xb5m r_\xb5m\n1 2 3 4\n", 1),
        (b"# in \xb5m\nx,y,z\n1,2,3\n", 1),
        (b"x,y,z\n\xb5m,\xb5m,\xb5m\n1,2,3\n", 2),
        (b"material,x,y,z\n#57 gr\xe8s,1,2,3\n", 2),
    ] {
        let message = read_with(bytes, &ReadOptions::default()).unwrap_err().to_string();
        assert!(message.contains(&format!("line {line}: ")) && message.contains("save the file as UTF-8"), "{message}");
    }
}

#[test]
fn a_name_keeps_its_hash_sign() {
    let text = "material,x,y,z\n#57 stone,0,0,0\nstone #8,0,0,0\n";
    let (names, _) = read_all(text, &ReadOptions::default(), |body| body.material.unwrap().to_owned()).unwrap();
    assert_eq!(names, ["#57 stone", "stone #8"]);
}

#[test]
fn yades_packings_give_their_clumps_and_their_cell() {
    let clumps = |text: &str| read_all(text, &ReadOptions::default(), |body| body.clump).unwrap();
    assert_eq!(clumps("0 0 0 1 0\n2 0 0 1 0\n9 0 0 1 -1\n").0, [Some(0), Some(0), None]);
    assert_eq!(clumps("0 0 0 1 0\n1 0 0 1 0\n5 0 0 1 1\n6 0 0 1 1\n").0, [0, 0, 1, 1].map(Some));
    assert_eq!(clumps("#format x_y_z_r_clumpId\n0 0 0 1 4\n").0, [Some(4)]);
    let (numbers, About { cell, .. }) = clumps("##PERIODIC:: 1 2 3\n0.5 0.5 0.5 0.1 7\n");
    assert_eq!((numbers, cell.unwrap().periodic), (vec![Some(7)], [true; 3]));
    assert_eq!(cell.unwrap().corners(), Some([[0.0; 3], [1.0, 2.0, 3.0]]));
}

#[test]
fn a_huge_header_cell_takes_no_longer_than_its_length() {
    // Trying each of its gaps as the start of a unit would take hours.
    let text = format!("x,y,z,r,{}\n0.5,-1.25,2,0.0041,\n1,0,1500,0.02,\n", "a_b ".repeat(200_000));
    assert_eq!(read(&text), Ok(CLEAN.to_vec()));
}

#[test]
fn a_scene_can_name_and_ignore_columns() {
    use Column::*;
    let columns = Some(vec![None, Some(Diameter), Some(X), Some(Y), Some(Z), Some(Id)]);
    let options = ReadOptions { columns, ignore: vec![Id], ..ReadOptions::default() };
    for header in ["", "kind size a b c label\n"] {
        let text = format!("{header}1 0.0082 0.5 -1.25 2 0.5\n1 0.04 1 0 1500 0.5\n");
        assert_eq!(read_with(&text, &options), Ok(CLEAN.to_vec()));
    }
    assert!(read_with("1 2 3 4\n", &options).unwrap_err().to_string().contains("`columns` names 6"));
}

#[test]
fn a_scene_can_scale_lengths_and_stop_before_a_row_that_is_no_body() {
    let options = ReadOptions { scale: Some(1e-3), rows: Some(2), ..ReadOptions::default() };
    assert_eq!(read_with("500 -1250 2000 4.1\n1000 0 1.5e6 20\n5 0 0 0 0 6\n", &options), Ok(CLEAN.to_vec()));
    assert!(read_with("1 2 3 4", &options).unwrap_err().to_string().contains("holds 1 bodies, but the scene's `rows`"));
    let inches = ReadOptions { scale: Some(0.25), ..ReadOptions::default() };
    let (motions, about) =
        read_all("x_cm y_cm z_cm vx_m_s vy_m_s vz_m_s wx wy wz\n0 0 0 4 8 0 1 2 3", &inches, |body| {
            (body.velocity, body.spin)
        })
        .unwrap();
    assert_eq!(motions, [(Some([1.0, 2.0, 0.0]), Some([1.0, 2.0, 3.0]))]);
    assert!(about.warnings[0].contains("converted to metres, and then scaled by 0.25"));
}

#[test]
fn lines_keep_their_numbers_past_the_preview() {
    let text = format!("x,y,z,r\n{}1,2,3\n", "1,2,3,4\n".repeat(2 * PREVIEW_LINES));
    assert!(read(&text).unwrap_err().to_string().contains(&format!("line {}:", 2 * PREVIEW_LINES + 2)));
}

proptest! {
    #![proptest_config(quick(500))]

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
    fn a_mangled_table_is_refused_by_name_or_read_as_finite_numbers(bytes in mangled(vec![
        "Title\nid;x (mm);y (mm);z (mm);r_mm;type\n1;0,5;1;2;3;\"a\"\n2;4;5;6;7;2.0\n".into(),
        "#format x_y_z_r_attrs\n0.5 1D3 2 0.25 -1\n1 2 3 4 5\n".into(),
    ])) {
        match read_with(bytes, &ReadOptions::default()) {
            Ok(rows) => prop_assert!(rows.iter().all(|row| row[..3].iter().all(|value| value.is_finite()))),
            Err(error) => prop_assert!(error.to_string().contains("f.csv")),
        }
    }

    #[test]
    fn noise_is_refused_or_read_as_finite_numbers(text in "(x,y,z,r\n|x y z r\n)?([0-9.eé\"#_(-]{0,3}[,; \t\n]){0,24}") {
        if let Ok(rows) = read(&text) {
            prop_assert!(rows.iter().all(|row| row[..3].iter().all(|value| value.is_finite()) && row[3] != 0.0));
        }
    }
}
