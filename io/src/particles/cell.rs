//! A file's simulation box.

use collide::Domain;

use crate::numbers::parse_finite;
use crate::wording::excerpt;

/// A box that may be tilted, and may repeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The corner at which the edges meet.
    pub origin: [f64; 3],
    /// The three vectors from the origin.
    pub edges: [[f64; 3]; 3],
    /// Whether it repeats along each edge.
    pub periodic: [bool; 3],
    /// LAMMPS's `xhi`, `yhi` and `zhi`, with the file's own bits.
    ends: [f64; 3],
}

impl Cell {
    /// From the range of each axis, and LAMMPS's `xy xz yz`.
    pub(super) fn tilted(ranges: [[f64; 2]; 3], [xy, xz, yz]: [f64; 3], periodic: [bool; 3]) -> Self {
        let [a, b, c] = ranges.map(|[low, high]| high - low);
        let [origin, ends] = [0, 1].map(|end| ranges.map(|range| range[end]));
        Self { origin, edges: [[a, 0.0, 0.0], [xy, b, 0.0], [xz, yz, c]], periodic, ends }
    }

    pub(super) fn general(origin: [f64; 3], edges: [[f64; 3]; 3], periodic: [bool; 3]) -> Self {
        Self { origin, edges, periodic, ends: [0, 1, 2].map(|axis| origin[axis] + edges[axis][axis]) }
    }

    /// That of a `domain`. An axis that does not repeat has a length of 1.
    pub fn of(domain: &Domain) -> Self {
        let periods = [0, 1, 2].map(|axis| domain.period(axis));
        Self::tilted(
            periods.map(|period| period.unwrap_or([0.0, 1.0])),
            [0.0; 3],
            periods.map(|period| period.is_some()),
        )
    }

    /// Reads the three `rows` under `ITEM: BOX BOUNDS`, whose `flags` tell an upright, a tilted and a general box apart.
    pub(super) fn of_dump(flags: &str, rows: &[String]) -> Result<Self, String> {
        let flags: Vec<&str> = flags.split_whitespace().collect();
        let width = if flags.contains(&"abc") { 4 } else { 2 + usize::from(flags.contains(&"xy")) };
        let row = |text: &String| {
            let mut numbers: Vec<f64> = text.split_whitespace().map(parse_finite).collect::<Result<_, _>>().ok()?;
            let fits = numbers.len() == width;
            numbers.resize(4, 0.0);
            <[f64; 4]>::try_from(numbers).ok().filter(|_| fits)
        };
        let parsed = rows.iter().map(|text| {
            row(text).ok_or_else(|| format!("the box's row `{}` is not {width} numbers", excerpt(text.trim())))
        });
        let [x, y, z] = parsed.collect::<Result<Vec<[f64; 4]>, String>>()?[..] else {
            return Err("the box does not have 3 rows".to_owned());
        };
        let is_boundary = |flag: &str| flag.len() == 2 && flag.chars().all(|letter| "pfsm".contains(letter));
        if let Some(flag) =
            flags.iter().find(|flag| !is_boundary(flag) && !["xy", "xz", "yz", "abc", "origin"].contains(flag))
        {
            return Err(format!("`{}` is not a kind of box or of boundary", excerpt(flag)));
        }
        let periodic = flags.last_chunk().map_or([false; 3], |last| last.map(|flag| flag == "pp"));
        if width == 4 {
            return Ok(Self::general([x[3], y[3], z[3]], [x, y, z].map(|[a, b, c, _]| [a, b, c]), periodic));
        }
        // The bounds are those of the upright box around the tilted one.
        let (xy, xz, yz) = (x[2], y[2], z[2]);
        let along_x = [x[0] - xy.min(0.0) - xz.min(0.0), x[1] - xy.max(0.0) - xz.max(0.0)];
        Ok(Self::tilted([along_x, [y[0] - yz.min(0.0), y[1] - yz.max(0.0)], [z[0], z[1]]], [xy, xz, yz], periodic))
    }

    pub(super) fn scaled(mut self, scale: impl Fn(f64) -> f64) -> Self {
        let parts = self.edges.iter_mut().chain([&mut self.origin, &mut self.ends]).flatten();
        parts.for_each(|part| *part = scale(*part));
        self
    }

    pub(super) fn point(&self, shares: [f64; 3]) -> [f64; 3] {
        let along = |axis: usize| self.edges.iter().zip(shares).map(|(edge, share)| edge[axis] * share).sum::<f64>();
        [0, 1, 2].map(|axis| self.origin[axis] + along(axis))
    }

    /// Whether the edge of this number leaves its axis.
    pub fn leans(&self, edge: usize) -> bool {
        (0..3).any(|axis| axis != edge && self.edges[edge][axis] != 0.0)
    }

    /// Whether any edge leaves its axis.
    pub fn is_tilted(&self) -> bool {
        (0..3).any(|edge| self.leans(edge))
    }

    /// Those of the upright box that shearing turns into this one, unless it is also rotated.
    pub fn corners(&self) -> Option<[[f64; 3]; 2]> {
        let [[_, ay, az], [_, _, bz], _] = self.edges;
        ([ay, az, bz] == [0.0; 3]).then_some([self.origin, self.ends])
    }
}
