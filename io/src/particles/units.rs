//! The units that files name, each as the power of ten that makes it SI.

use super::Particle;
use super::columns::Column;
use crate::numbers::shift;

const LENGTHS: [(&[&str], i32); 6] = [
    (&["m", "metre", "metres", "meter", "meters"], 0),
    (&["dm"], -1),
    (&["cm", "centimetre", "centimetres", "centimeter", "centimeters"], -2),
    (&["mm", "millimetre", "millimetres", "millimeter", "millimeters"], -3),
    (&["um", "µm", "μm", "micron", "microns", "micrometre", "micrometres", "micrometer", "micrometers"], -6),
    (&["nm", "nanometre", "nanometres", "nanometer", "nanometers"], -9),
];
const MASSES: [(&[&str], i32); 4] = [(&["kg"], 0), (&["g"], -3), (&["mg"], -6), (&["ug", "µg", "μg"], -9)];

pub(super) const KNOWN: &str = "lengths may be in m, cm, mm, um or nm, velocities in those per s, spins in rad/s, \
                                masses in kg, g, mg or ug, and densities in those per m3 or cm3";

fn look_up(units: &[(&[&str], i32)], unit: &str) -> Option<i32> {
    units.iter().find(|(names, _)| names.contains(&unit)).map(|&(_, power)| power)
}

pub(super) fn length(unit: &str) -> Option<i32> {
    look_up(&LENGTHS, unit)
}

fn volume(unit: &str) -> Option<i32> {
    let side = || ["^3", "3", "³"].iter().find_map(|cubed| unit.strip_suffix(cubed));
    if matches!(unit, "cc" | "ml") { Some(-6) } else { Some(3 * length(side()?)?) }
}

/// That of `unit`, if it is a unit of `column`.
pub(super) fn exponent(column: Column, unit: &str) -> Option<i32> {
    match column {
        _ if column.is_length() => length(unit),
        _ if column.scales() => length(unit.strip_suffix("/s")?),
        _ if Column::SPIN.contains(&column) => matches!(unit, "rad/s" | "1/s").then_some(0),
        Column::Mass => look_up(&MASSES, unit),
        Column::Density => unit.split_once('/').and_then(|(mass, per)| Some(look_up(&MASSES, mass)? - volume(per)?)),
        _ => Some(0),
    }
}

/// One of LAMMPS's systems of units.
#[derive(Clone, Copy, Debug)]
pub(super) struct System {
    pub length: i32,
    time: i32,
    mass: i32,
}

impl System {
    /// Those that grains are measured in, other than SI.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "cgs" => Some(Self { length: -2, time: 0, mass: -3 }),
            "micro" => Some(Self { length: -6, time: -6, mass: -15 }),
            "nano" => Some(Self { length: -9, time: -9, mass: -21 }),
            _ => None,
        }
    }

    pub fn convert(self, particle: &mut Particle<'_>) {
        let Self { length, time, mass } = self;
        let Particle { position, radius, velocity, spin, density, mass: weight, .. } = particle;
        position.iter_mut().chain(radius).for_each(|part| *part = shift(*part, length));
        velocity.iter_mut().flatten().for_each(|part| *part = shift(*part, length - time));
        spin.iter_mut().flatten().for_each(|part| *part = shift(*part, -time));
        density.iter_mut().flatten().for_each(|value| *value = shift(*value, mass - 3 * length));
        weight.iter_mut().flatten().for_each(|value| *value = shift(*value, mass));
    }
}
