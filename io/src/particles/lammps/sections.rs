//! The first pass over a data file: its header, and where its sections are.

use std::collections::HashMap;

use super::header::{ASPHERICAL_KINDS, Header};
use super::{miscount, without_comment};
use crate::error::Result;
use crate::numbers::parse_finite;
use crate::particles::preview::Preview;
use crate::text::require_unicode;
use crate::wording::excerpt;

/// The last word of the title of each section that says nothing about loose spheres.
const HARMLESS: [&str; 3] = ["masses", "coeffs", "labels"];
const NO_COUNT: &str = "the header has no line like `1000 atoms`";

#[derive(Debug, Default)]
pub(super) struct Section {
    /// The line of its title.
    pub title: u64,
    /// The comment after its title, in lower case.
    pub hint: String,
    pub rows: u64,
    /// The number of words in its first row.
    pub width: usize,
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub atoms: Section,
    pub velocities: Option<Section>,
    pub header: Header,
    /// The mass and the label of each type, by its number or its label as written.
    pub masses: HashMap<String, Result<f64, String>>,
    pub labels: HashMap<String, String>,
    /// The titles of sections that would have mattered to LAMMPS.
    pub skipped: Vec<String>,
}

/// The comment after a section's title, in lower case.
pub(super) fn hint(title: &str) -> String {
    title.split_once('#').map_or(String::new(), |(_, hint)| hint.trim().to_lowercase())
}

pub(super) fn words(line: &str) -> Vec<String> {
    without_comment(line).split_whitespace().take(8).map(str::to_lowercase).collect()
}

/// Whether the first `lines` hold two of a data file's count, its box and its section of atoms.
pub(crate) fn marks_data<'a>(lines: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = [false; 3];
    for line in lines {
        match &words(line)[..] {
            [_, atoms] if atoms == "atoms" => seen[0] = true,
            [_, _, low, _] if low == "xlo" => seen[1] = true,
            [_, _, _, edge] if edge == "avec" => seen[1] = true,
            [atoms] if atoms == "atoms" => seen[2] = true,
            _ => {}
        }
    }
    seen.iter().filter(|&&seen| seen).count() >= 2
}

/// Reads `source` to its end.
pub(super) fn outline(source: &mut Preview) -> Result<Outline> {
    let (mut outline, mut text): (Outline, String) = Default::default();
    let mut open: Option<(String, Section)> = None;
    outline.header.read_title(source.ahead.front().map_or("", String::as_str));
    while source.next_content(&mut text)? {
        let (line, code) = (source.number(), without_comment(&text));
        // A title is words alone; a row, even one with a label, has a number.
        let is_title = code.split_whitespace().all(|word| word.starts_with(char::is_alphabetic));
        match &mut open {
            Some((title, section)) if !is_title => {
                outline.read_type(title, code).map_err(|cause| source.refuse(line, cause))?;
                section.width = if section.rows == 0 { code.split_whitespace().count() } else { section.width };
                section.rows += 1;
            }
            None if !is_title => outline.header.read(code, line).map_err(|cause| source.refuse(line, cause))?,
            None if outline.header.atoms.is_none() && !code.eq_ignore_ascii_case("atoms") => {}
            _ => {
                let next = (code.to_owned(), Section { title: line, hint: hint(&text), rows: 0, width: 0 });
                open.replace(next).map_or(Ok(()), |(title, section)| outline.add(&title, section, source))?;
            }
        }
    }
    open.map_or(Ok(()), |(title, section)| outline.add(&title, section, source))?;
    match outline.header.atoms {
        Some((0, line)) => Err(source.refuse(line, "the count is 0 atoms, so the file holds no bodies")),
        Some(_) if outline.atoms.title > 0 => Ok(outline),
        Some((claimed, _)) => {
            let cause = format!("the file is cut short: it claims {claimed} atoms, but has no section `Atoms`");
            Err(source.refuse(source.number(), cause))
        }
        None => Err(source.refuse(source.number(), NO_COUNT)),
    }
}

impl Outline {
    /// Keeps a row of the section `title` if it describes a type.
    fn read_type(&mut self, title: &str, code: &str) -> Result<(), String> {
        let is_masses = title.eq_ignore_ascii_case("masses");
        if !is_masses && !title.split_whitespace().map(str::to_lowercase).eq(["atom", "type", "labels"]) {
            return Ok(());
        }
        require_unicode(code)?;
        let mut words = code.split_whitespace();
        let (kind, value) = (words.next().unwrap_or_default().to_owned(), words.next().unwrap_or_default());
        if is_masses {
            let fault =
                || format!("the mass of the type {} is `{}`, not a number above 0", excerpt(&kind), excerpt(value));
            let mass = parse_finite(value).ok().filter(|&mass| mass > 0.0).ok_or_else(fault);
            self.masses.insert(kind, mass);
        } else {
            self.labels.insert(kind, value.to_owned());
        }
        Ok(())
    }

    fn add(&mut self, title: &str, section: Section, source: &Preview) -> Result<()> {
        let name = title.to_lowercase();
        if !["atoms", "velocities"].contains(&name.as_str()) {
            if section.rows > 0 && ASPHERICAL_KINDS.contains(&name.as_str()) {
                self.header.aspherical.get_or_insert(section.title);
            } else if section.rows > 0
                && !HARMLESS.iter().any(|ending| name.ends_with(ending))
                && self.skipped.len() < 10
            {
                self.skipped.push(excerpt(title));
            }
            return Ok(());
        }
        let (claimed, line) = self.header.atoms.ok_or_else(|| source.refuse(section.title, NO_COUNT))?;
        if let Some(cause) = miscount(claimed, section.rows, &format!("`{title}` on line {}", section.title)) {
            return Err(source.refuse(line, cause));
        }
        let place = if name == "atoms" { &mut self.atoms } else { self.velocities.get_or_insert_default() };
        if place.title > 0 {
            return Err(source.refuse(section.title, format!("`{title}` repeats the section on line {}", place.title)));
        }
        *place = section;
        Ok(())
    }
}
