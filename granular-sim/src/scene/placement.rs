//! `fill` and `pour`: where and when bodies are placed, whatever they are.

use serde_json::json;
use timestep::Domain;

use super::field::Field;
use super::keys::Kind::{Count, NonNegative, Positive, Word};
use super::keys::{Keys, VECTOR, all_of, key, words};
use super::region::{CORNERS, Region};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Cubic,
    Bcc,
    Fcc,
    Hcp,
}

const PACKINGS: [(&str, Packing); 4] =
    [("cubic", Packing::Cubic), ("bcc", Packing::Bcc), ("fcc", Packing::Fcc), ("hcp", Packing::Hcp)];

pub(super) const FILL: Keys = &[
    all_of(CORNERS),
    key("count", Count(0), "How many. A lattice without one takes every free site."),
    key("around", VECTOR, "A point in the part to fill, where meshes or cylinders divide the box."),
    key("lattice", Word(|| words(&PACKINGS)), "The kind of lattice."),
    key("spacing", Positive, "Between nearest sites. By default the largest diameter and twice the jitter."),
    key("jitter", NonNegative, "The farthest that a body lies from its site.").or(|| json!(0)),
];
pub(super) const POUR: Keys = &[
    all_of(CORNERS),
    key("count", Count(0), "How many in all. Without one, it never ends."),
    key("rate", Positive, "Bodies in a unit of time.").required(),
    key("start", NonNegative, "The time at which it begins.").or(|| json!(0)),
];

#[derive(Clone, Debug)]
pub(crate) enum Placement {
    Random(RandomFill),
    Lattice(LatticeFill),
    Pour(Pour),
}

/// A box to fill.
#[derive(Clone, Debug)]
pub(crate) struct Plot {
    pub region: Region,
    /// A point in the part to fill, where walls divide the box.
    pub around: Option<[f64; 3]>,
}

#[derive(Clone, Debug)]
pub(crate) struct RandomFill {
    pub plot: Plot,
    pub count: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct LatticeFill {
    pub plot: Plot,
    pub packing: Packing,
    /// Between nearest sites.
    pub spacing: f64,
    /// The farthest that a body lies from its site.
    pub jitter: f64,
    /// Without one, every free site is taken.
    pub count: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pour {
    pub region: Region,
    /// Bodies in a unit of time.
    pub rate: f64,
    /// Without one, it never ends.
    pub count: Option<u64>,
    pub start: f64,
}

impl Placement {
    /// `kind` is `fill` or `pour`, and `radius` holds the largest body.
    pub(super) fn read(kind: &str, field: &Field<'_>, radius: f64, domain: &Domain) -> Result<Self> {
        let table = field.table()?;
        let (region, count) = (Region::read_in(&table, domain)?, table.optional("count", Field::count)?);
        if kind == "pour" {
            let start = table.or_default("start", Field::non_negative)?;
            return Ok(Self::Pour(Pour { region, rate: table.require("rate")?.positive()?, count, start }));
        }
        let inside = |field: &Field<'_>| match field.numbers()? {
            point if region.images(domain, point, 0.0).next().is_some() => Ok(domain.wrap(point).0),
            _ => Err(field.must_be("a point in the box")),
        };
        let plot = Plot { region, around: table.optional("around", inside)? };
        let Some(packing) = table.optional("lattice", |field| field.choice(&PACKINGS))? else {
            table.forbid(&["spacing", "jitter"], "goes only with `lattice`")?;
            return Ok(Self::Random(RandomFill { plot, count: table.require("count")?.count()? }));
        };
        let jitter = table.or_default("jitter", Field::non_negative)?;
        let least = 2.0 * (radius + jitter);
        let roomy = |field: &Field<'_>| match field.positive()? {
            spacing if spacing >= least * (1.0 - 1e-12) => Ok(spacing),
            _ => Err(field.must_be(format!("at least {least}, the largest diameter and twice the `jitter`"))),
        };
        let spacing = table.optional("spacing", roomy)?.unwrap_or(least);
        Ok(Self::Lattice(LatticeFill { plot, packing, spacing, jitter, count }))
    }

    pub fn region(&self) -> &Region {
        match self {
            Self::Random(RandomFill { plot, .. }) | Self::Lattice(LatticeFill { plot, .. }) => &plot.region,
            Self::Pour(pour) => &pour.region,
        }
    }
}

impl Pour {
    /// How many bodies should have been poured by `time`.
    pub fn due(&self, time: f64) -> u64 {
        // Rounding must not hold back a body that is due exactly now.
        ((self.rate * (time - self.start) + 1e-6) as u64).min(self.count.unwrap_or(u64::MAX))
    }
}
