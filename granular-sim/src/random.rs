//! Random numbers that are keyed by what they are for, so that no thread or rank waits for another's draws.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// 2⁶⁴ over the golden ratio. Its multiples spread more evenly than those of any other number.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The source of all streams of one entry of a scene.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dice {
    key: [u64; 2],
    offset: u64,
}

impl Dice {
    pub fn new(seed: u64, entry: usize) -> Self {
        let dice = Self { key: [seed, entry as u64], offset: 0 };
        Self { offset: dice.stream(u64::MAX, 1).0.next_u64(), ..dice }
    }

    pub fn stream(&self, round: u64, stream: u64) -> Random {
        let key = [self.key[0], self.key[1], round, 0].map(u64::to_le_bytes);
        let mut generator = ChaCha8Rng::from_seed(bytemuck::cast(key));
        generator.set_stream(stream);
        Random(generator)
    }

    /// From 0 up to 1. Any run of numbers covers that range evenly, so even a few large grains get their share.
    pub fn spread(&self, number: u64) -> f64 {
        share(self.offset.wrapping_add(number.wrapping_mul(GOLDEN)))
    }
}

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// From 0 up to 1.
    pub fn uniform(&mut self) -> f64 {
        share(self.0.next_u64())
    }

    /// A unit quaternion, every rotation being as likely as any other.
    pub fn orientation(&mut self) -> [f64; 4] {
        loop {
            let point: [f64; 4] = std::array::from_fn(|_| 2.0 * self.uniform() - 1.0);
            let length = point.iter().map(|part| part * part).sum::<f64>().sqrt();
            if (0.1..=1.0).contains(&length) {
                return point.map(|part| part / length);
            }
        }
    }
}

fn share(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}
