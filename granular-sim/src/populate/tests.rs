use std::fs;

use partition::in_process;
use timestep::Body;

use super::*;

mod clumps;

const HEAD: &str = "time = { step = 1, end = 0 }
gravity = [0, 0, -9.81]
materials.a = { density = 1, friction = 0 }
materials.b = { density = 1, friction = 0 }
materials.light = { friction = 0 }
";
const ONE: &str = "[[bodies]]\nmaterial = 'a'\nsphere.radius = 1\nposition = [0, 0, -9]\n";
const LIGHT: &str = "[[bodies]]\nmaterial = 'light'\nfile = 'f.csv'\n";
const TILTED: &str = "0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n2 0 0 xy xz yz\nAtoms";
const FILE: &str = "[[bodies]]\nmaterial = 'a'\nfile = 'f.csv'\n";

/// Each rank's bodies, and rank 0's warnings.
fn make(ranks: usize, tables: &str, file: &str) -> Result<(Vec<Vec<Body>>, Vec<String>)> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("f.csv"), file).unwrap();
    fs::write(folder.path().join("s.toml"), format!("{HEAD}{tables}")).unwrap();
    let scene = Scene::load(folder.path().join("s.toml"), &[])?;
    let results = in_process(ranks, |group| {
        let mut warnings = Vec::new();
        populate(&scene, &group, &mut warnings).map(|made| (made.bodies.iter().collect(), warnings))
    });
    assert!(results.iter().all(|result| result.as_ref().err() == results[0].as_ref().err()), "ranks disagree");
    let (shares, mut warnings): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().unzip();
    Ok((shares, warnings.swap_remove(0)))
}

fn bodies(tables: &str, file: &str) -> Vec<Body> {
    let mut bodies = make(3, tables, file).unwrap().0.concat();
    bodies.sort_by_key(|body| body.id);
    bodies
}

#[test]
fn ids_count_in_the_scenes_order_and_go_on_above_a_files_own() {
    let ids_and_x =
        |tables: &str, file| bodies(tables, file).iter().map(|body| (body.id, body.position[0])).collect::<Vec<_>>();
    let tables = [ONE, FILE, ONE].concat();
    assert_eq!(ids_and_x(&tables, "5 0 0 1\n3 0 0 1\n"), [(0, 0.0), (1, 5.0), (2, 3.0), (3, 0.0)]);
    let (own, high) = ("id,x,y,z,r\n9007199254740993,5,0,0,1\n7,3,0,0,1\n", (1 << 53) + 1);
    assert_eq!(ids_and_x(&tables, own), [(0, 0.0), (7, 3.0), (high, 5.0), (high + 1, 0.0)]);
    assert_eq!(ids_and_x(&format!("{FILE}ignore = 'id'"), own), [(0, 5.0), (1, 3.0)]);
}

#[test]
fn a_long_file_is_shared_evenly_and_a_repeated_id_is_found_across_ranks() {
    let rows: String = (0..20_000u64).map(|row| format!("{},{row},0,0,0.5\n", row << 33)).collect();
    let (shares, _) = make(4, FILE, &format!("id,x,y,z,r\n{rows}")).unwrap();
    assert!(shares.iter().all(|share| share.len().abs_diff(5000) < 300));
    let message = make(4, FILE, &format!("id,x,y,z,r\n{rows}{},0,9,0,1", 300u64 << 33)).unwrap_err().to_string();
    assert!(message.contains("f.csv, line 20002: id 2576980377600 is also on line 302"), "{message}");
}

#[test]
fn a_file_gives_what_it_has_and_the_scene_gives_the_rest() {
    let file = "x,y,z,vx,vy,vz,material\n0,0,0,1,2,3,b\n5,0,0,0,0,0,\n";
    let made = bodies(&format!("{FILE}sphere.radius = 2\nspin = [0, 0, 4]\nforce = [6, 0, 0]"), file);
    assert_eq!((made[0].material, made[1].material, made[0].shape.equivalent_radius()), (1, 0, 2.0));
    assert_eq!((made[0].velocity, made[0].spin, made[0].force), ([1.0, 2.0, 3.0], [0.0, 0.0, 4.0], [6.0, 0.0, 0.0]));
    let frozen = bodies(&format!("{FILE}sphere.radius = 2\nfixed = true"), file);
    assert_eq!((frozen[0].fixed, frozen[0].velocity), (true, [0.0; 3]));
}

const DATA: &str =
    "\n3 atoms\nAtoms\n1 1 2 1 0 0 0\n2 2 2 5 3 0 0\n3 3 2 7 6 0 0\nVelocities\n3 3 0 0\n2 2 0 0\n1 1 0 0\n";

#[test]
fn types_pick_materials_and_fix_bodies() {
    let tables = format!("{FILE}types = {{ 3 = 'b', 9 = 'b' }}\nfixed_types = 2\nforce = [4, 0, 0]");
    let made = bodies(&tables, DATA);
    let facts: Vec<_> = made.iter().map(|body| (body.material, body.fixed, body.velocity[0], body.force[0])).collect();
    assert_eq!(facts, [(0, false, 1.0, 4.0), (0, true, 0.0, 0.0), (1, false, 3.0, 4.0)]);
    let warnings = make(2, &tables, DATA).unwrap().1;
    assert!(warnings.len() == 2 && warnings[0].contains("no body of the type 9"), "{warnings:?}");
    assert!(warnings[1].contains("a density of 7 on line 6, but the 1 of the material \"b\" is used"));
    let labelled =
        bodies(&format!("{FILE}types = {{ Sand = 'b', 2 = 'b' }}"), "x,y,z,r,type\n0,0,0,1,Sand\n3,0,0,1,2.0");
    assert!(labelled.iter().all(|body| body.material == 1));
}

#[test]
fn a_type_goes_by_its_number_or_its_label() {
    let labels = "Atom Type Labels\n1 sand\n2 steel\n3 glass\nAtoms";
    let dump = "ITEM: NUMBER OF ATOMS\n3\nITEM: ATOMS type typelabel x y z radius\n1 sand 0 0 0 1\n2 steel 3 0 0 1\n\
                3 glass 6 0 0 1\n";
    for file in
        [DATA.replace("Atoms", labels), DATA.replace("Atoms", labels).replace("\n2 2 2", "\n2 steel 2"), dump.into()]
    {
        for keys in ["types.steel = 'b'\nfixed_types = 3", "types.2 = 'b'\nfixed_types = 'glass'"] {
            let facts: Vec<_> =
                bodies(&[FILE, keys].concat(), &file).iter().map(|body| (body.material, body.fixed)).collect();
            assert_eq!(facts, [(0, false), (1, false), (0, true)], "{file}");
        }
    }
    assert_eq!(bodies(&format!("{FILE}types.steel = 'b'"), "typelabel,x,y,z,r\nsteel,0,0,0,1")[0].material, 1);
}

#[test]
fn a_body_takes_its_files_density_or_mass_unless_its_material_has_a_density() {
    let densities = |tables: &str, file: &str| bodies(tables, file).iter().map(|body| body.density).collect::<Vec<_>>();
    assert_eq!(densities(&format!("{LIGHT}types.2 = 'a'"), DATA), [Some(1.0), None, Some(7.0)]);
    assert_eq!(densities(LIGHT, "x,y,z,r,rho [g/cm³]\n0,0,0,1,2.65"), [Some(2650.0)]);
    let brick = format!("{LIGHT}box.size = [1, 2, 4]");
    assert_eq!(densities(&brick, "x,y,z,mass_g\n0,0,0,500"), [Some(0.0625)]);
    let atomic = "\n2 atoms\nMasses\n1 16\n2 4\nAtoms # atomic\n1 2 0 0 0\n2 1 9 0 0\n";
    assert_eq!(densities(&brick, atomic), [Some(0.5), Some(2.0)]);
    let hybrid = "\n1 atoms\nMasses\n1 16\nAtoms # hybrid\n1 1 0 0 0 2 5\n";
    let unweighed = format!("{LIGHT}columns = ['id', 'type', 'x', 'y', 'z', 'diameter', 'skip']");
    assert!(make(1, &unweighed, hybrid).unwrap_err().to_string().contains("there is no density or mass"));
    let (_, warnings) = make(1, &format!("{LIGHT}scale = 0.01"), DATA).unwrap();
    assert!(warnings[0].contains("used as they are written"), "{warnings:?}");
}

#[test]
fn densities_stay_with_their_bodies_as_they_are_sorted_shared_and_removed() {
    use timestep::{Material, Materials, Settings, Stepper, World};
    let rows: String = (0..600).map(|id| format!("{},0,0,1,{},{}\n", id * 37 % 600 * 9, id + 1, id % 3)).collect();
    let (shares, _) = make(3, &format!("{LIGHT}types.0 = 'a'"), &format!("x,y,z,r,density,type\n{rows}")).unwrap();
    let mut materials = Materials::new();
    for _ in 0..3 {
        materials.add(Material::new(0.5, 0.0)).unwrap();
    }
    let ends = in_process(3, |group| {
        let pushed = |mut body: Body| {
            body.force = [1.0, 0.0, 0.0];
            body
        };
        let (bodies, mut settings) = (shares[group.rank()].iter().cloned().map(pushed).collect(), Settings::default());
        settings.tile_size = Some(64);
        let mut stepper = Stepper::distributed(World::new(materials.clone()), bodies, settings, group).unwrap();
        stepper.step(0.01).unwrap();
        stepper.remove(|body| body.id % 2 == 0).unwrap();
        stepper.step(0.01).unwrap();
        stepper.bodies().iter().collect::<Vec<Body>>()
    });
    assert_eq!(ends.concat().len(), 300);
    for body in ends.concat() {
        let density = if body.id % 3 == 0 { 0.5 } else { body.id as f64 + 1.0 };
        let momentum = density * 4.0 / 3.0 * std::f64::consts::PI * body.velocity[0];
        assert!((momentum - 0.02).abs() < 1e-12, "{body:?}");
    }
}

#[test]
fn a_periodic_box_that_the_scene_lacks_is_warned_of() {
    let warnings = |cell: &str| make(1, &[cell, FILE].concat(), "##PERIODIC:: 5 6 7\n1 1 1 1 -1\n").unwrap().1;
    assert!(warnings("periodic = { x = [0, 5], y = [0, 7] }\n")[0].ends_with("need y = [0, 6] and z = [0, 7]"));
    assert!(warnings("periodic = { x = [0, 5], y = [-1, 5], z = [0, 7] }\n").is_empty());
}

#[test]
fn a_file_at_odds_with_its_scene_is_refused() {
    for (tables, file, words) in [
        ([ONE, FILE].concat(), "id,x,y,z,r\n0,0,0,0,1", "line 2: id 0 is taken by `bodies[0]`"),
        (FILE.repeat(2), "id,x,y,z,r\n4,0,0,0,1", "line 2: id 4 is also on line 2"),
        (FILE.into(), "x,y,z\n0,0,0", "line 2: there is no radius"),
        (format!("{FILE}sphere.radius = 1"), "0 0 0 1", "both the file and the scene give the radius"),
        (FILE.into(), "x,y,z,r,material\n0,0,0,1,sand", "line 2: the material is \"sand\""),
        (FILE.replace("material = 'a'", ""), "0 0 0 1", "line 1: there is no material"),
        (FILE.replace("f.csv", "absent.csv"), "", "s.toml, line 8: `bodies[0].file` names"),
        (FILE.replace("material = 'a'", "types.1 = 'a'"), DATA, "line 5: the type 2 has no material"),
        (format!("{FILE}fixed_types = [1]"), "0 0 0 1", "line 1: there is no type"),
        (format!("{FILE}frame = 0\ntimestep = 5"), "", "`bodies[0].timestep` cannot go with `frame`"),
        (format!("{ONE}scale = 2"), "", "`bodies[0].scale` goes only with `file`"),
        (ONE.replace("'a'", "'light'"), "", "places bodies of the material \"light\", which has no `density`"),
        (LIGHT.into(), "0 0 0 1", "line 1: there is no density or mass, and the material \"light\" has no"),
        (LIGHT.into(), "x,y,z,r,density\n0,0,0,1,-2", "line 2: density is `-2`, but it must be above 0"),
        (LIGHT.into(), "x,y,z,r,mass (lb)\n0,0,0,1,2", "line 2: the unit `lb` of mass is not known"),
        (LIGHT.into(), "x_mm,y_mm,z_mm,r_mm,mass\n0,0,0,1,2", "line 2: x is not in metres and mass has no unit"),
        (LIGHT.into(), "x,y,z,r,density,mass\n0,0,0,1,2,2", "line 2: the density is 2, but the mass makes it 0.477"),
        (format!("periodic.y = [0, 9]\n{FILE}"), &DATA.replace("Atoms", TILTED), "has a tilted box"),
        ("bodies = []".into(), "", "holds no body"),
    ] {
        let message = make(2, &tables, file).unwrap_err().to_string();
        assert!(message.contains(words), "`{message}` lacks `{words}`");
    }
}

#[test]
fn likely_mistakes_are_warned_of() {
    let floor = "[[walls]]\nname = 'floor'\nmaterial = 'a'\nplane = { point = [0, 0, 0], normal = [0, 0, 1] }\n";
    let (_, warnings) = make(2, &[FILE, ONE, ONE, floor].concat(), "x,y,z,r,material\n0,0,5,1,b").unwrap();
    assert!(warnings[0].contains("none is the entry's `material`"), "{warnings:?}");
    assert!(warnings[1].starts_with("2 bodies start in the solid behind the wall \"floor\", the first with id 1"));
}
