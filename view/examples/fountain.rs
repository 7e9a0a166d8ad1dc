//! Animates a fountain of beads over a floor.

use std::path::PathBuf;

use collide::{Obstacle, Plane, Pose};
use granular_io::{Prop, Scenery};
use granular_view::{Animation, Grain, Look, Stage, Survey};

/// Beads that leave the origin in turn, and fly for a second.
fn beads(time: f64) -> impl Iterator<Item = Grain> {
    (0..400).map(move |id| {
        let (age, (sin, cos)) = ((time + id as f64 / 400.0).fract(), (2.4 * id as f64).sin_cos());
        let position = [cos * age, sin * age, 0.03 + 4.9 * age * (1.0 - age)];
        Grain::sphere(id, position, 0.03, [cos, sin, 4.9 - 9.8 * age], 0, 0)
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("give the .gif file to write")?);
    let floor = Prop::Shape(Obstacle::planes([Plane::new([0.0; 3], [0.0, 0.0, 1.0])?]));
    let scenery = Scenery { gravity: [0.0, 0.0, -9.8], walls: vec![floor], ..Scenery::default() };
    let (poses, mut look, mut survey) = (vec![Some(Pose::default())], Look::default(), Survey::new(0));
    look.size = [480, 360];
    beads(0.0).for_each(|bead| survey.add(&bead));

    let stage = Stage::new(&look, &survey, &scenery, &[&poses]);
    let picture = |time: f64| {
        let mut canvas = stage.canvas();
        beads(time).for_each(|bead| stage.draw(&mut canvas, &bead));
        stage.finish(canvas, &poses, time)
    };
    let mut animation = Animation::create(&path, &[picture(0.0)], 25.0)?;
    for frame in 0..25 {
        animation.add(&animation.encode(&picture(f64::from(frame) / 25.0), false))?;
    }
    println!("Wrote {}.", animation.finish()?.display());
    Ok(())
}
