//! A data file, as `read_data` takes it and `write_data` gives it.

use super::Rows;
use super::sections::{Outline, Section, outline};
use super::velocities::Velocities;
use crate::error::Result;
use crate::input::columns::{Column, Heading};
use crate::input::numbers::{parse, parse_id};
use crate::input::preview::Preview;
use crate::input::row::RowParser;
use crate::input::{About, Particle, ReadOptions, Reader};
use crate::wording::excerpt;

const SPHERE: &str = "id type diameter density x y z";
const ATOMIC: &str = "id type x y z";
/// The columns of each atom style. Three image flags may follow.
const STYLES: [(&[&str], &str); 6] = [
    (&["sphere", "granular"], SPHERE),
    (&["bpm/sphere"], "id molecule type diameter density x y z"),
    (&["atomic"], ATOMIC),
    (&["charge"], "id type charge x y z"),
    (&["bond", "angle", "molecular"], "id molecule type x y z"),
    (&["full"], "id molecule type charge x y z"),
];

pub(crate) struct Data {
    rows: Rows,
    parser: RowParser,
    outline: Outline,
    /// Empty if the scene names the columns.
    names: Vec<&'static str>,
    velocities: Option<Velocities>,
    /// Whether the scene wants the velocity, and the spin.
    wanted: [bool; 2],
}

impl Data {
    pub(in crate::input) fn new(mut source: Preview, options: &ReadOptions) -> Result<Self> {
        let outline: Outline = outline(&mut source)?;
        let refuse = |cause: String| source.refuse(outline.atoms.title, cause);
        let names: Vec<&str> = if options.columns.is_some() { Vec::new() } else { style(&outline).map_err(refuse)? };
        let heading = |index: usize| Heading::of(names.get(index).and_then(|name| Column::exactly(name)));
        let parser = RowParser::new((0..outline.atoms.width).map(heading).collect(), options).map_err(refuse)?;
        let wanted: [bool; 2] = [Column::Vx, Column::Wx].map(|column| !options.ignore.contains(&column));
        let section: Option<&Section> = outline.velocities.as_ref().filter(|_| wanted.contains(&true));
        let velocities: Option<Velocities> = section.map(|section| Velocities::new(&source, section)).transpose()?;
        let wanted: [bool; 2] =
            velocities.as_ref().map_or([false; 2], |found| [wanted[0], wanted[1] && found.has_spins()]);
        let rows = Rows::after(&source, outline.atoms.title, outline.atoms.rows)?;
        Ok(Self { rows, parser, outline, names, velocities, wanted })
    }
}

/// The names of the columns of `Atoms`, without the image flags.
fn style(outline: &Outline) -> Result<Vec<&'static str>, String> {
    let (width, hint): (usize, &str) =
        (outline.atoms.width, outline.atoms.hint.split_whitespace().next().unwrap_or(""));
    let named: Option<&str> = STYLES.iter().find(|(names, _)| names.contains(&hint)).map(|&(_, columns)| columns);
    // Spheres carry their own masses, so a section of them marks another style of the same width.
    let columns: &str = match (named, width, outline.has_masses) {
        (Some(columns), ..) => columns,
        (None, 7 | 10, false) if !["hybrid", "ellipsoid", "line", "peri", "body"].contains(&hint) => SPHERE,
        (None, 5, _) | (None, 8, true) if hint != "hybrid" => ATOMIC,
        _ => {
            return Err(format!(
                "the atom style of these {width} columns is not clear; write `Atoms # sphere` if they are `{SPHERE}`, \
                 or give `columns` in the scene"
            ));
        }
    };
    let names: Vec<&str> = columns.split(' ').collect();
    if width != names.len() && width != names.len() + 3 {
        return Err(format!("its first row has {width} columns, not `{columns}` with or without three image flags"));
    }
    Ok(names)
}

impl Reader for Data {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        let Some(line) = self.rows.advance()? else { return Ok(None) };
        let Rows { cells, source, .. } = &self.rows;
        let refuse = |cause: String| source.refuse(line, cause);
        let mut particle: Particle<'_> = self.parser.parse(cells, line).map_err(refuse)?;
        let cell = |name: &str| self.names.iter().position(|&known| known == name).map(|index| cells.get(index));
        particle.density = cell("density").and_then(parse);

        // Positions stay as written, inside the box. Flags that are not whole betray another atom style.
        let mut flags = cells.iter().skip(self.names.len()).filter(|_| !self.names.is_empty());
        if let Some(flag) = flags.find(|flag| parse(flag).is_none_or(|flag| flag.fract() != 0.0)) {
            let cause: String = format!("the image flag `{}` is not a whole number", excerpt(flag));
            return Err(refuse(format!("{cause}; for another atom style, give `columns` in the scene")));
        }
        if let (Some(kind), Some(types)) = (cell("type").and_then(parse), self.outline.types)
            && !(1.0..=types as f64).contains(&kind)
        {
            return Err(refuse(format!("the type is {kind}, but the header claims {types} atom types")));
        }
        if let Some(velocities) = &mut self.velocities {
            let id: u64 =
                parse_id(cells.get(0)).map_err(|why| refuse(format!("id is `{}`, {why}", excerpt(cells.get(0)))))?;
            let lacking = || refuse(format!("atom {id} has no row of its own under `Velocities`"));
            let [velocity, spin]: [[f64; 3]; 2] = velocities.take(id)?.ok_or_else(lacking)?;
            (particle.velocity, particle.spin) = (self.wanted[0].then_some(velocity), self.wanted[1].then_some(spin));
        }
        Ok(Some(particle))
    }

    fn finish(&self) -> Result<()> {
        self.parser.finish(&self.rows.source)
    }

    fn about(&self) -> About {
        let mut about: About = self.parser.about("lammps-data");
        let motions = [Column::VELOCITY, Column::SPIN].into_iter().zip(self.wanted);
        about.columns.extend(motions.filter(|&(_, wanted)| wanted).flat_map(|(columns, _)| columns));
        about.count = Some(self.outline.atoms.rows);
        if let [Some(x), Some(y), Some(z)] = self.outline.bounds {
            about.cell = Some([0, 1].map(|end| [x[end], y[end], z[end]]));
        }
        let skipped = self.outline.skipped.iter();
        about
            .warnings
            .extend(skipped.map(|title| format!("the section `{title}` is not read; atoms become loose spheres")));
        about
    }
}
