//! A dump's simulation box, which its scaled coordinates are shares of.

use crate::input::parse_finite;
use crate::wording::excerpt;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    origin: [f64; 3],
    edges: [[f64; 3]; 3],
    pub periodic: [bool; 3],
}

impl Cell {
    /// Reads the three `rows` under `ITEM: BOX BOUNDS`, whose `flags` tell an upright, a tilted and a general box apart.
    pub fn parse(flags: &str, rows: &[String]) -> Result<Self, String> {
        let flags: Vec<&str> = flags.split_whitespace().collect();
        let width: usize = if flags.contains(&"abc") { 4 } else { 2 + usize::from(flags.contains(&"xy")) };
        let row = |text: &String| {
            let mut numbers: Vec<f64> = text.split_whitespace().map(parse_finite).collect::<Result<_, _>>().ok()?;
            let fits: bool = numbers.len() == width;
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
        let periodic: [bool; 3] = flags.last_chunk().map_or([false; 3], |last| last.map(|flag| flag == "pp"));
        if width == 4 {
            let edges: [[f64; 3]; 3] = [x, y, z].map(|[a, b, c, _]| [a, b, c]);
            return Ok(Self { origin: [x[3], y[3], z[3]], edges, periodic });
        }
        // The bounds are those of the upright box around the tilted one.
        let (xy, xz, yz): (f64, f64, f64) = (x[2], y[2], z[2]);
        let origin: [f64; 3] = [x[0] - xy.min(0.0) - xz.min(0.0), y[0] - yz.min(0.0), z[0]];
        let end: [f64; 3] = [x[1] - xy.max(0.0) - xz.max(0.0), y[1] - yz.max(0.0), z[1]];
        let [a, b, c]: [f64; 3] = [0, 1, 2].map(|axis| end[axis] - origin[axis]);
        Ok(Self { origin, edges: [[a, 0.0, 0.0], [xy, b, 0.0], [xz, yz, c]], periodic })
    }

    pub fn point(&self, shares: [f64; 3]) -> [f64; 3] {
        let along = |axis: usize| self.edges.iter().zip(shares).map(|(edge, share)| edge[axis] * share).sum::<f64>();
        [0, 1, 2].map(|axis| self.origin[axis] + along(axis))
    }

    pub fn corners(&self) -> [[f64; 3]; 2] {
        [self.origin, self.point([1.0; 3])]
    }
}
