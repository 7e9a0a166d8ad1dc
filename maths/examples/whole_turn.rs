//! Follows a vector on a body that turns about a tilted axis, and shows that a whole turn brings it back.

use std::f64::consts::TAU;

use maths::vector::{length, scale, sub};
use maths::{Rotation, rotate};

fn main() {
    let (axis, arm) = ([1.0, 2.0, 2.0], [1.0, 0.0, 0.0]);
    let (spin, mut orientation) = (scale(axis, TAU / length(axis)), [1.0, 0.0, 0.0, 0.0]);
    for step in 1..=1000 {
        orientation = rotate(orientation, spin, 1e-3);
        if step % 250 == 0 {
            let now = Rotation::new(orientation).apply(arm);
            println!("{:.2} turns: {now:.4?}, {:.1e} from the start", f64::from(step) / 1e3, length(sub(now, arm)));
        }
    }
}
