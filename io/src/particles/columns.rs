//! What a column can hold, and the names that it goes by.

/// What a column holds: V is for velocity, W for spin and Q for the quaternion of the orientation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "most are their own description")]
#[non_exhaustive]
pub enum Column {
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
    /// LAMMPS's name for a type.
    TypeLabel,
    Shape,
    Density,
    Mass,
    /// The number of a sphere's clump. Below 0 it is loose.
    Clump,
    /// The same as LAMMPS counts, where 0 is loose too.
    Molecule,
    /// Any measure of an ellipsoid or a superquadric. This and the next are known only so as to be refused.
    Aspherical,
    AngularMomentum,
}

use Column::*;

/// How the columns of ellipsoids and superquadrics begin, in OVITO, LIGGGHTS and LAMMPS's usual computes.
const ASPHERICAL_STEMS: [&str; 7] =
    ["asphericalshape", "superquadric", "blockiness", "semiaxis", "semiaxes", "halfaxis", "cshape"];
/// What may stand before or after the letter of an axis in a coordinate's name.
const COORDINATE_WORDS: [&str; 13] = [
    "c",
    "0",
    "pos",
    "position",
    "centre",
    "center",
    "centroid",
    "coord",
    "coords",
    "coordinate",
    "com",
    "loc",
    "location",
];

impl Column {
    /// Those that can be read, and that a scene's `columns` can name.
    pub const ALL: [Self; 24] = [
        X, Y, Z, Radius, Diameter, Vx, Vy, Vz, Wx, Wy, Wz, Qw, Qx, Qy, Qz, Id, Material, Type, TypeLabel, Shape,
        Density, Mass, Clump, Molecule,
    ];
    /// The parts of a position.
    pub const POSITION: [Self; 3] = [X, Y, Z];
    /// The parts of a velocity.
    pub const VELOCITY: [Self; 3] = [Vx, Vy, Vz];
    /// The parts of a spin.
    pub const SPIN: [Self; 3] = [Wx, Wy, Wz];
    /// The parts of a quaternion.
    pub const ORIENTATION: [Self; 4] = [Qw, Qx, Qy, Qz];
    /// What a scene's `ignore` can name.
    pub const OPTIONAL_GROUPS: [(&str, &[Self]); 9] = [
        ("id", &[Id]),
        ("radius", &[Radius, Diameter]),
        ("velocity", &Self::VELOCITY),
        ("spin", &[Wx, Wy, Wz, AngularMomentum]),
        ("orientation", &Self::ORIENTATION),
        ("material", &[Material]),
        ("shape", &[Shape, Aspherical]),
        ("density", &[Density, Mass]),
        ("clump", &[Clump, Molecule]),
    ];

    /// The plainest of its names.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// In lower case, without spaces or punctuation.
    fn names(self) -> &'static [&'static str] {
        match self {
            X => &["x", "posx", "xpos", "positionx", "xposition", "centrex", "centerx", "points0"],
            Y => &["y", "posy", "ypos", "positiony", "yposition", "centrey", "centery", "points1"],
            Z => &["z", "posz", "zpos", "positionz", "zposition", "centrez", "centerz", "points2"],
            Radius => &["radius", "r", "rad", "radii", "particleradius"],
            Diameter => &["diameter", "d", "dia", "diam", "particlediameter"],
            Vx => &["vx", "velx", "xvel", "velocityx", "xvelocity", "velocity0", "v0"],
            Vy => &["vy", "vely", "yvel", "velocityy", "yvelocity", "velocity1", "v1"],
            Vz => &["vz", "velz", "zvel", "velocityz", "zvelocity", "velocity2", "v2"],
            Wx => &["wx", "omegax", "omega0", "spinx", "spin0", "angvelx", "angularvelocityx", "angularvelocity0"],
            Wy => &["wy", "omegay", "omega1", "spiny", "spin1", "angvely", "angularvelocityy", "angularvelocity1"],
            Wz => &["wz", "omegaz", "omega2", "spinz", "spin2", "angvelz", "angularvelocityz", "angularvelocity2"],
            Qw => &["qw", "quatw", "orientationw", "orientation0"],
            Qx => &["qx", "quati", "quatx", "orientationx", "orientation1"],
            Qy => &["qy", "quatj", "quaty", "orientationy", "orientation2"],
            Qz => &["qz", "quatk", "quatz", "orientationz", "orientation3"],
            Id => &["id", "particleid", "bodyid", "particleidentifier"],
            Material => &["material"],
            Type => &["type", "atomtype", "particletype", "matid"],
            TypeLabel => &["typelabel"],
            Shape => &["shape"],
            Density => &["density", "particledensity"],
            Mass => &["mass", "particlemass"],
            Clump => &["clump", "clumpid", "idmultisphere"],
            Molecule => &["mol", "molid", "molecule", "moleculeid", "moleculeidentifier"],
            Aspherical => &["shapex", "shapey", "shapez", "shape1", "block1", "block2", "cdiameter1"],
            AngularMomentum => &[
                "angmomx",
                "angmomy",
                "angmomz",
                "angmom0",
                "angularmomentumx",
                "angularmomentumy",
                "angularmomentumz",
                "angularmomentum0",
            ],
        }
    }

    /// The column with this name in lower case, whatever its spaces and punctuation.
    pub fn named(text: &str) -> Option<Self> {
        let name = letters(text);
        let mut known = Self::ALL.into_iter().chain([Aspherical, AngularMomentum]);
        let by_stem = || ASPHERICAL_STEMS.iter().any(|stem| name.starts_with(stem)).then_some(Aspherical);
        known.find(|column| column.names().contains(&name.as_str())).or_else(by_stem)
    }

    /// The column that a name such as `xc` stands for, in a table that has no plainer name for it.
    pub(super) fn loosely_named(text: &str) -> Option<Self> {
        let name = letters(text);
        let is_along = |axis: &Self| {
            let rest = [name.strip_prefix(axis.name()), name.strip_suffix(axis.name())];
            rest.into_iter().flatten().any(|word| COORDINATE_WORDS.contains(&word))
        };
        Self::POSITION.into_iter().find(is_along).or((name == "rho").then_some(Density))
    }

    pub(super) fn is_length(self) -> bool {
        matches!(self, X | Y | Z | Radius | Diameter)
    }

    /// Whether the unit of length bears on the column.
    pub(super) fn scales(self) -> bool {
        self.is_length() || Self::VELOCITY.contains(&self)
    }

    pub(super) fn weighs(self) -> bool {
        matches!(self, Density | Mass)
    }

    pub(super) fn groups(self) -> bool {
        matches!(self, Clump | Molecule)
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).collect()
}
