//! Spreads points over the unit sphere, and finds those around its north pole.

use morton::{Bounds, Grid, Key, Octree, sort_order};

const COUNT: u32 = 100_000;

fn main() {
    let golden_angle = std::f64::consts::PI * (3.0 - 5.0_f64.sqrt());
    let on_spiral = |n: u32| {
        let z = 1.0 - f64::from(2 * n + 1) / f64::from(COUNT);
        let (sin, cos) = (golden_angle * f64::from(n)).sin_cos();
        let ring = (1.0 - z * z).sqrt();
        [ring * cos, ring * sin, z]
    };
    let points: Vec<[f64; 3]> = (0..COUNT).map(on_spiral).collect();

    let grid = Grid::covering(&Bounds::enclosing(&points));
    let keys: Vec<Key> = points.iter().map(|&point| grid.key(point)).collect();
    let order: Vec<u32> = sort_order(&keys, &vec![0; keys.len()]);
    let (keys, points): (Vec<Key>, Vec<[f64; 3]>) =
        order.iter().map(|&i| (keys[i as usize], points[i as usize])).unzip();
    let tree = Octree::new(&keys, &points);

    let pole = [0.0, 0.0, 1.0];
    for index in tree.nearest(pole, 5) {
        println!("point {} is at {:.4?}", order[index], points[index]);
    }
    // A cap within the distance r of its pole has the area π r², out of the sphere's 4 π.
    println!("{} points lie within 0.2 of the pole; by area, {} should", tree.within(pole, 0.2).count(), COUNT / 100);
}
