//! Samples of colour and depth, and the three things that can be drawn on them: spheres, triangles and lines.

use std::ops::Range;

use maths::vector::{advance, sub};
use partition::Group;

use super::Vector;
use super::colour::{BACKGROUND, Colour, mix};
use super::image::Image;
use super::shading::shade_body;

/// A pixel is the mean of this many samples squared.
pub(super) const SAMPLES: usize = 2;
/// Keeps the finest dust in sight: a disc of this radius always covers a sample.
const LEAST_RADIUS: f64 = 0.75;
/// How many samples the ranks merge at a time.
const PIECE: usize = 1 << 16;

/// A picture in the making, with the depth of each sample.
pub struct Canvas {
    pub(super) size: [usize; 2],
    /// Infinite where nothing is.
    pub(super) depths: Vec<f32>,
    pub(super) colours: Vec<Colour>,
}

impl Canvas {
    pub(super) fn new(size: [usize; 2]) -> Self {
        let count = size[0] * size[1];
        Self { size, depths: vec![f32::INFINITY; count], colours: vec![BACKGROUND; count] }
    }

    /// The samples along `axis` whose middles lie from `low` up to, but not at, `high`.
    fn span(&self, axis: usize, low: f64, high: f64) -> Range<usize> {
        let [first, end] = [low, high].map(|edge| ((edge - 0.5).ceil() as usize).min(self.size[axis]));
        first..end
    }

    /// Of two colours at one depth the lesser stays, so that the order of drawing makes no difference.
    pub(super) fn cover(&mut self, index: usize, depth: f32, colour: Colour) {
        if (depth, colour) < (self.depths[index], self.colours[index]) {
            (self.depths[index], self.colours[index]) = (depth, colour);
        }
    }

    pub(super) fn tint(&mut self, index: usize, depth: f32, colour: Colour, opacity: f32) {
        if depth <= self.depths[index] {
            self.colours[index] = mix(self.colours[index], colour, opacity);
        }
    }

    pub(super) fn sphere(&mut self, [x, y, depth]: Vector, radius: f64, colour: Colour) {
        let radius = radius.max(LEAST_RADIUS);
        let nearest = (depth - radius) as f32;
        for row in self.span(1, y - radius, y + radius) {
            let down = row as f64 + 0.5 - y;
            let chord = (radius * radius - down * down).max(0.0);
            for column in self.span(0, x - chord.sqrt(), x + chord.sqrt()) {
                let index = row * self.size[0] + column;
                if nearest > self.depths[index] {
                    continue;
                }
                let right = column as f64 + 0.5 - x;
                let bulge = (chord - right * right).max(0.0).sqrt();
                if (depth - bulge) as f32 <= self.depths[index] {
                    let normal = [right, down, -bulge].map(|part| (part / radius) as f32);
                    self.cover(index, (depth - bulge) as f32, shade_body(colour, normal));
                }
            }
        }
    }

    /// Calls `paint` with the index and the place of each sample inside. Neighbours share none and miss none.
    pub(super) fn triangle(&mut self, mut corners: [Vector; 3], mut paint: impl FnMut(&mut Self, usize, Vector)) {
        corners.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]));
        let [top, middle, bottom] = corners;
        for row in self.span(1, top[1], bottom[1]) {
            let y = row as f64 + 0.5;
            let crossing = |from: Vector, to: Vector| advance(from, sub(to, from), (y - from[1]) / (to[1] - from[1]));
            let short = if y < middle[1] { crossing(top, middle) } else { crossing(middle, bottom) };
            let long = crossing(top, bottom);
            let [left, right] = if short[0] < long[0] { [short, long] } else { [long, short] };
            let slope = (right[2] - left[2]) / (right[0] - left[0]);
            for column in self.span(0, left[0], right[0]) {
                let x = column as f64 + 0.5;
                paint(self, row * self.size[0] + column, [x, y, left[2] + slope * (x - left[0])]);
            }
        }
    }

    /// Like [`Self::triangle`], for a line of about `width` samples.
    pub(super) fn line(&mut self, ends: [Vector; 2], width: f64, mut paint: impl FnMut(&mut Self, usize, Vector)) {
        let [dx, dy, _] = sub(ends[1], ends[0]);
        let stretch = 0.5 * width / (dx * dx + dy * dy).sqrt();
        if stretch.is_finite() {
            let [[a, b], [c, d]] = ends.map(|end| [-stretch, stretch].map(|side| advance(end, [-dy, dx, 0.0], side)));
            self.triangle([a, b, c], &mut paint);
            self.triangle([b, c, d], &mut paint);
        }
    }

    /// The nearest of both canvases' samples.
    pub fn join(mut self, other: Self) -> Self {
        for (index, (depth, colour)) in other.depths.into_iter().zip(other.colours).enumerate() {
            self.cover(index, depth, colour);
        }
        self
    }

    /// Gives every rank the nearest of all ranks' samples. Collective.
    pub fn merge(&mut self, group: &Group) {
        if group.size() == 1 {
            return;
        }
        for (depths, colours) in self.depths.chunks_mut(PIECE).zip(self.colours.chunks_mut(PIECE)) {
            let pack = |(depth, &[r, g, b]): (&f32, &Colour)| [depth.to_bits(), u32::from_be_bytes([0, r, g, b])];
            let mut samples: Vec<[u32; 2]> = depths.iter().zip(&*colours).map(pack).collect();
            let key = |[depth, colour]: [u32; 2]| (f32::from_bits(depth), colour);
            group.all_reduce_each(&mut samples, |a, b| if key(b) < key(a) { b } else { a });
            for ((depth, colour), sample) in depths.iter_mut().zip(colours).zip(samples) {
                let [_, channels @ ..] = sample[1].to_be_bytes();
                (*depth, *colour) = (f32::from_bits(sample[0]), channels);
            }
        }
    }

    pub(super) fn resolve(self) -> Image {
        let size = self.size.map(|side| side / SAMPLES);
        let mut pixels: Vec<Colour> = Vec::with_capacity(size[0] * size[1]);
        for rows in self.colours.chunks(SAMPLES * self.size[0]) {
            pixels.extend((0..size[0]).map(|column| {
                let mut sum = [SAMPLES * SAMPLES / 2; 3];
                for offset in 0..SAMPLES * SAMPLES {
                    let sample = rows[offset / SAMPLES * self.size[0] + column * SAMPLES + offset % SAMPLES];
                    sum = [0, 1, 2].map(|channel| sum[channel] + usize::from(sample[channel]));
                }
                sum.map(|total| (total / (SAMPLES * SAMPLES)) as u8)
            }));
        }
        Image { size, pixels }
    }
}
