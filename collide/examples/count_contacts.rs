//! Counts the contacts in a face-centred cubic packing, where an inner sphere touches twelve others.

use collide::{Ball, BroadPhase, Plane, ShapeError, plane_sphere, sphere_sphere};

const SIDE: u32 = 60;
const RADIUS: f64 = 1e-3;
/// Surfaces closer than this count as touching.
const MARGIN: f64 = 1e-6;

fn main() -> Result<(), ShapeError> {
    let sites = (0..SIDE.pow(3)).map(|n| [n % SIDE, n / SIDE % SIDE, n / SIDE / SIDE]);
    let sphere_at =
        |site: [u32; 3]| Ball { centre: site.map(|k| f64::from(k) * 2.0_f64.sqrt() * RADIUS), radius: RADIUS };
    let spheres: Vec<Ball> = sites.filter(|[x, y, z]| (x + y + z) % 2 == 0).map(sphere_at).collect();

    let enlarged: Vec<Ball> = spheres.iter().map(|&ball| Ball { radius: ball.radius + MARGIN / 2.0, ..ball }).collect();
    let pairs = BroadPhase::new(&enlarged).pairs();
    let gaps = pairs.iter().map(|&[i, j]| sphere_sphere(spheres[i as usize], spheres[j as usize]).gap);
    let floor = Plane::new([0.0, 0.0, -RADIUS], [0.0, 0.0, 1.0])?;

    println!(
        "{} spheres touch {:.2} others on average",
        spheres.len(),
        (2 * pairs.len()) as f64 / spheres.len() as f64
    );
    println!("the widest gap between them is {:.1e} m", gaps.fold(0.0, f64::max));
    println!("{} rest on the floor", spheres.iter().filter(|&&ball| plane_sphere(&floor, ball).gap < MARGIN).count());
    Ok(())
}
