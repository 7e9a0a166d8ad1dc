//! A data file, as `read_data` takes it and `write_data` gives it.

use std::collections::HashMap;

use super::sections::{Outline, outline};
use super::velocities::Velocities;
use super::{Rows, styles};
use crate::error::Result;
use crate::numbers::{parse, parse_id};
use crate::particles::heading::Heading;
use crate::particles::preview::Preview;
use crate::particles::row::RowParser;
use crate::particles::slots::{ANGULAR_MOMENTUM, ASPHERICAL};
use crate::particles::{About, Column, Particle, ReadOptions, Reader};
use crate::wording::excerpt;

pub(crate) struct Data {
    rows: Rows,
    parser: RowParser,
    outline: Outline,
    /// The number of each type that has a label, since a row may give either.
    numbers: HashMap<String, String>,
    /// Empty if the scene names the columns.
    names: Vec<&'static str>,
    /// The cell that holds the type, whether the scene goes by it or not.
    kind: Option<usize>,
    velocities: Option<Velocities>,
    /// Whether the velocity is read, and the spin.
    wanted: [bool; 2],
    /// The file does not say, but an image flag that is not 0 shows it.
    periodic: [bool; 3],
    warnings: Vec<String>,
}

impl Data {
    pub(in crate::particles) fn new(mut source: Preview, options: &ReadOptions) -> Result<Self> {
        let (mut outline, mut warnings) = (outline(&mut source)?, Vec::new());
        let is_read = |column: Column| !options.ignore.contains(&column);
        let mut object = |line: u64, cause: &str| {
            options.object(cause.to_owned(), &mut warnings).map_err(|cause| source.refuse(line, cause))
        };
        let aspherical = styles::aspherical(&outline);
        if let Some(line) = aspherical.filter(|_| is_read(Column::Aspherical)) {
            object(line, ASPHERICAL)?;
        }
        let refuse = |cause: String| source.refuse(outline.atoms.title, cause);
        let names = if options.columns.is_some() { Vec::new() } else { styles::columns(&outline).map_err(refuse)? };
        let named: Vec<Option<Column>> = (0..outline.atoms.width).map(|at| Column::named(names.get(at)?)).collect();
        let columns = options.columns.as_ref().unwrap_or(&named);
        // Atoms that have a size have their own mass too, and LAMMPS then passes over that of their type.
        let by_type = is_read(Column::Mass)
            && !columns.iter().any(|column| matches!(column, Some(Column::Radius | Column::Diameter)));
        let kind = columns.iter().position(|&column| column == Some(Column::Type));
        let parser = RowParser::new(named.into_iter().map(Heading::of).collect(), options).map_err(refuse)?;

        let (mut velocities, mut wanted) = (None, [false; 2]);
        if let Some(section) = outline.velocities.as_ref().filter(|_| is_read(Column::Vx) || is_read(Column::Wx)) {
            let turns = section.width == 7 && is_read(Column::Wx);
            if turns && aspherical.is_some() {
                object(section.title, &format!("its last three columns cannot be read: {ANGULAR_MOMENTUM}"))?;
            }
            wanted = [is_read(Column::Vx), turns && aspherical.is_none()];
            let needs_end = !options.lenient && wanted[usize::from(section.width == 7)];
            velocities = Some(Velocities::new(&source, section, needs_end)?);
        }
        let needs_end = parser.column(parser.width().saturating_sub(1)).is_some();
        let rows = Rows::after(&source, outline.atoms.title, outline.atoms.rows, needs_end)?;
        outline.masses.retain(|_, _| by_type);
        let numbers = outline.labels.iter().map(|(number, label)| (label.clone(), number.clone())).collect();
        Ok(Self { rows, parser, outline, numbers, names, kind, velocities, wanted, periodic: [false; 3], warnings })
    }
}

impl Reader for Data {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        let Some(line) = self.rows.advance()? else { return Ok(None) };
        let Rows { cells, source, .. } = &self.rows;
        let refuse = |cause: String| source.refuse(line, cause);
        let mut particle = self.parser.parse(cells, line).map_err(refuse)?;

        // Positions stay as written, inside the box. Flags that are not whole betray another atom style.
        let flags = cells.iter().skip(self.names.len()).filter(|_| !self.names.is_empty());
        for (flag, periodic) in flags.zip(&mut self.periodic) {
            let Some(image) = parse(flag).filter(|image| image.fract() == 0.0) else {
                let cause = format!("the image flag `{}` is not a whole number", excerpt(flag));
                return Err(refuse(format!("{cause}; for another atom style, give `columns` in the scene")));
            };
            *periodic |= image != 0.0;
        }
        if let Some(written) = self.kind.map(|cell| cells.get(cell)) {
            let Outline { header, labels, masses, .. } = &self.outline;
            let number = self.numbers.get(written).map_or(particle.kind.unwrap_or(written), String::as_str);
            if let (Some(kind), Some(types)) = (parse(number), header.types)
                && !(1.0..=types as f64).contains(&kind)
            {
                return Err(refuse(format!("the type is {kind}, but the header claims {types} atom types")));
            }
            (particle.kind, particle.label) = (Some(number), labels.get(number).map(String::as_str));
            if particle.density.is_none() && particle.mass.is_none() {
                particle.mass = masses.get(number).or_else(|| masses.get(particle.label?)).cloned();
            }
        }
        if let Some(velocities) = &mut self.velocities {
            let id =
                parse_id(cells.get(0)).map_err(|why| refuse(format!("id is `{}`, {why}", excerpt(cells.get(0)))))?;
            let lacking = || refuse(format!("atom {id} has no row of its own under `Velocities`"));
            let [velocity, spin] = velocities.take(id)?.ok_or_else(lacking)?;
            (particle.velocity, particle.spin) = (self.wanted[0].then_some(velocity), self.wanted[1].then_some(spin));
        }
        Ok(Some(particle))
    }

    fn finish(&self) -> Result<()> {
        self.parser.finish(&self.rows.source)
    }

    fn about(&self) -> About {
        let Outline { atoms, header, masses, skipped, .. } = &self.outline;
        let mut about = self.parser.about("lammps-data");
        if !masses.is_empty() && !about.columns.iter().any(|column| column.weighs()) {
            about.columns.push(Column::Mass);
        }
        let motions = [Column::VELOCITY, Column::SPIN].into_iter().zip(self.wanted);
        about.columns.extend(motions.filter(|&(_, wanted)| wanted).flat_map(|(columns, _)| columns));
        about.warnings.extend_from_slice(&self.warnings);
        about.warnings.extend(skipped.iter().map(|title| format!("the section `{title}` is not read")));
        About { count: Some(atoms.rows), cell: header.cell(self.periodic), units: header.units.clone(), ..about }
    }
}
