//! The three flows, and what an engineer would read off each.

use std::collections::BTreeMap;

use crate::Result;
use crate::curve::slope;

/// A centre and a radius.
pub type Grain = [f64; 4];
/// A time, and the grains then.
pub type Frame = (f64, Vec<Grain>);

/// The depth of the periodic slice, along y.
pub const DEPTH: f64 = 0.018;

pub struct Flow {
    pub name: &'static str,
    pub scene: &'static str,
    pub end: f64,
    /// LAMMPS's least stiffness that keeps all but a thousandth of its overlaps under 1% of a radius.
    pub stiffness: f64,
    pub rolling_friction: f64,
    /// LAMMPS's box along x and z.
    pub room: [[f64; 2]; 2],
    pub quantity: &'static str,
    pub measure: fn(&[Frame]) -> Result<f64>,
}

pub const FLOWS: [Flow; 3] = [
    Flow {
        name: "drum",
        scene: include_str!("../../../scenes/flow-drum.toml"),
        end: 1.5,
        stiffness: 2.3e3,
        rolling_friction: 0.0,
        room: [[-0.074, 0.074]; 2],
        quantity: "tilt in degrees",
        measure: tilt,
    },
    Flow {
        name: "silo",
        scene: include_str!("../../../scenes/flow-silo.toml"),
        end: 0.6,
        stiffness: 6e3,
        rolling_friction: 0.0,
        room: [[-0.049, 0.049], [-0.01, 0.166]],
        quantity: "grains a second",
        measure: discharge,
    },
    Flow {
        name: "collapse",
        scene: include_str!("../../../scenes/flow-collapse.toml"),
        end: 0.7,
        stiffness: 6e3,
        rolling_friction: 0.2,
        room: [[-0.004, 0.6], [-0.01, 0.156]],
        quantity: "run-out of three quarters in mm",
        measure: run_out,
    },
];

/// The mean angle of the bed's centre from below the axis, over the second half.
fn tilt(frames: &[Frame]) -> Result<f64> {
    let late = &frames[frames.len().div_ceil(2)..];
    let angle = |(_, grains): &Frame| {
        let [x, z] = [0, 2].map(|axis| grains.iter().map(|grain| grain[axis]).sum::<f64>());
        x.abs().atan2(-z).to_degrees()
    };
    Ok(late.iter().map(angle).sum::<f64>() / late.len() as f64)
}

/// From 0.08 s after the gate opens.
fn discharge(frames: &[Frame]) -> Result<f64> {
    let above = |(time, grains): &Frame| [*time, grains.iter().filter(|grain| grain[2] > 0.0).count() as f64];
    Ok(-slope(&frames.iter().map(above).collect::<Vec<[f64; 2]>>(), 0.28..=f64::INFINITY)?)
}

fn run_out(frames: &[Frame]) -> Result<f64> {
    let mut reaches: Vec<f64> = frames[frames.len() - 1].1.iter().map(|grain| grain[0]).collect();
    reaches.sort_by(f64::total_cmp);
    Ok(1e3 * reaches.get(3 * reaches.len() / 4).ok_or("no grain is left")?)
}

/// The deepest between two grains, over the smaller radius.
pub fn overlap(grains: &[Grain]) -> f64 {
    let cell = 2.0 * grains.iter().map(|grain| grain[3]).fold(0.0, f64::max);
    let (mut columns, mut deepest): (BTreeMap<[i64; 2], Vec<Grain>>, f64) = Default::default();
    for &grain @ [x, y, z, radius] in grains {
        let [i, k] = [x, z].map(|at| (at / cell).floor() as i64);
        for &[u, v, w, other] in
            (-1..=1).flat_map(|di| columns.range([i + di, k - 1]..=[i + di, k + 1])).flat_map(|(_, own)| own)
        {
            let across = v - y - DEPTH * ((v - y) / DEPTH).round();
            let distance = ((u - x) * (u - x) + across * across + (w - z) * (w - z)).sqrt();
            deepest = deepest.max((radius + other - distance) / radius.min(other));
        }
        columns.entry([i, k]).or_default().push(grain);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_counts_across_the_periodic_face_and_a_corner_of_the_grid() {
        let (first, second) = ([-3e-4, 2e-4, -4e-4, 1e-3], [3e-4, DEPTH - 22e-4, 4e-4, 2e-3]);
        assert!((overlap(&[first, second]) - 0.4).abs() < 1e-12);
        assert_eq!(overlap(&[first, [0.0, 0.009, 0.0, 2e-3]]), 0.0);
    }

    #[test]
    fn the_answers_are_those_of_made_up_films() {
        let film = |grains: &dyn Fn(usize) -> Vec<Grain>| -> Vec<Frame> {
            (0..7).map(|k| (0.1 * k as f64, grains(k))).collect()
        };
        assert!(
            (tilt(&film(&|k| vec![[if k > 3 { -1.0 } else { 0.0 }, 0.0, -1.0, 1.0]])).unwrap() - 45.0).abs() < 1e-9
        );
        assert!((discharge(&film(&|k| vec![[1.0; 4]; 30 - 4 * k.max(2)])).unwrap() - 40.0).abs() < 1e-9);
        assert_eq!(run_out(&film(&|k| (0..=8).map(|place| [(k * place) as f64; 4]).collect())).unwrap(), 36e3);
    }
}
