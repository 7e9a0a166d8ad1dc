//! What a column can hold, and the names and units that it goes by.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    X,
    Y,
    Z,
    Radius,
    Diameter,
    Vx,
    Vy,
    Vz,
    Wx,
    Wy,
    Wz,
    Qw,
    Qx,
    Qy,
    Qz,
    Id,
    Material,
    Type,
    Shape,
}

use Column::*;

/// Each unit of length, with the power of ten that makes it metres.
const LENGTHS: [(&[&str], i32); 6] = [
    (&["m", "metre", "metres", "meter", "meters"], 0),
    (&["dm"], -1),
    (&["cm"], -2),
    (&["mm"], -3),
    (&["um", "µm", "μm", "micron", "microns"], -6),
    (&["nm"], -9),
];

impl Column {
    pub const ALL: [Self; 19] =
        [X, Y, Z, Radius, Diameter, Vx, Vy, Vz, Wx, Wy, Wz, Qw, Qx, Qy, Qz, Id, Material, Type, Shape];
    pub const POSITION: [Self; 3] = [X, Y, Z];
    pub const VELOCITY: [Self; 3] = [Vx, Vy, Vz];
    pub const SPIN: [Self; 3] = [Wx, Wy, Wz];
    pub const ORIENTATION: [Self; 4] = [Qw, Qx, Qy, Qz];
    /// What a scene's `ignore` can name.
    pub const OPTIONAL_GROUPS: [(&str, &[Self]); 7] = [
        ("id", &[Id]),
        ("radius", &[Radius, Diameter]),
        ("velocity", &Self::VELOCITY),
        ("spin", &Self::SPIN),
        ("orientation", &Self::ORIENTATION),
        ("material", &[Material]),
        ("shape", &[Shape]),
    ];

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// In lower case, without spaces or punctuation.
    fn names(self) -> &'static [&'static str] {
        match self {
            X => &["x", "posx", "xpos", "positionx", "xposition", "centrex", "centerx", "points0"],
            Y => &["y", "posy", "ypos", "positiony", "yposition", "centrey", "centery", "points1"],
            Z => &["z", "posz", "zpos", "positionz", "zposition", "centrez", "centerz", "points2"],
            Radius => &["radius", "r", "rad", "radii"],
            Diameter => &["diameter", "d", "dia", "diam"],
            Vx => &["vx", "velx", "velocityx", "xvelocity", "velocity0"],
            Vy => &["vy", "vely", "velocityy", "yvelocity", "velocity1"],
            Vz => &["vz", "velz", "velocityz", "zvelocity", "velocity2"],
            Wx => &["wx", "omegax", "spinx", "spin0"],
            Wy => &["wy", "omegay", "spiny", "spin1"],
            Wz => &["wz", "omegaz", "spinz", "spin2"],
            Qw => &["qw", "quatw", "orientation0"],
            Qx => &["qx", "quati", "orientation1"],
            Qy => &["qy", "quatj", "orientation2"],
            Qz => &["qz", "quatk", "orientation3"],
            Id => &["id", "particleid", "bodyid"],
            Material => &["material"],
            Type => &["type", "atomtype", "particletype", "matid"],
            Shape => &["shape"],
        }
    }

    /// The column with just this name, in lower case.
    pub(super) fn exactly(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|column| column.names().contains(&name))
    }

    /// The column with this name in lower case, whatever its spaces and punctuation.
    pub fn named(text: &str) -> Option<Self> {
        Self::exactly(&text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>())
    }

    pub(super) fn is_length(self) -> bool {
        matches!(self, X | Y | Z | Radius | Diameter)
    }

    /// Whether the unit of length bears on the column.
    pub(super) fn scales(self) -> bool {
        self.is_length() || Self::VELOCITY.contains(&self)
    }

    /// The power of ten that turns `unit` into SI, if it is a unit of this column.
    pub(super) fn exponent(self, unit: &str) -> Option<i32> {
        let length = |unit: &str| LENGTHS.iter().find(|(names, _)| names.contains(&unit)).map(|&(_, power)| power);
        match self {
            X | Y | Z | Radius | Diameter => length(unit),
            Vx | Vy | Vz => length(unit.strip_suffix("/s")?),
            Wx | Wy | Wz => matches!(unit, "rad/s" | "1/s").then_some(0),
            Qw | Qx | Qy | Qz | Id | Material | Type | Shape => Some(0),
        }
    }
}

/// A cell of a header.
#[derive(Clone, Debug, Default)]
pub(super) struct Heading {
    pub column: Option<Column>,
    pub unit: Option<String>,
}

impl Heading {
    pub fn of(column: Option<Column>) -> Self {
        Self { column, unit: None }
    }

    /// Reads `Radius`, `x (mm)`, `vx [m/s]`, `z/m` or `r_mm`.
    pub fn parse(cell: &str) -> Self {
        let cell: String = cell.to_lowercase();
        if let Some(column) = Column::named(&cell) {
            return Self { column: Some(column), unit: None };
        }
        if let Some((name, unit)) = cell.split_once(['(', '[']) {
            return Self { column: Column::named(name), unit: bare_unit(unit) };
        }
        // Without brackets only a known unit counts: `x_error` is not x.
        let with_unit = |(at, _): (usize, &str)| {
            let (column, unit) = (Column::named(&cell[..at])?, cell[at + 1..].trim().replace('_', "/"));
            (column.scales() || Column::SPIN.contains(&column)).then(|| column.exponent(&unit))??;
            Some(Self { column: Some(column), unit: Some(unit) })
        };
        cell.match_indices(['_', ' ', '/']).find_map(with_unit).unwrap_or_default()
    }
}

/// A unit without its brackets, unless it is a blank or a dash.
pub(super) fn bare_unit(text: &str) -> Option<String> {
    let unit: &str = text.trim_matches(['(', ')', '[', ']', ' ']);
    (!matches!(unit, "" | "-")).then(|| unit.to_lowercase())
}
