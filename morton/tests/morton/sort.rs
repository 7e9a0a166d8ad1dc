use morton::{Key, sort_order};
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Masks of the bits that vary: none, few, both ends (as where a grid wraps) or all.
fn varying() -> impl Strategy<Value = u64> {
    prop::sample::select(vec![0, 1, 0xfff, 0xff_ffff, 0xe000_0000_0000_003f, u64::MAX >> 1, u64::MAX])
}

proptest! {
    #![proptest_config(crate::seeded(160))]

    #[test]
    fn the_order_is_that_of_a_stable_sort(
        count in prop_oneof![0..4_usize, 0..600_usize, 0..20_000_usize],
        (key_mask, tie_mask) in (varying(), varying()),
        inverted in prop::sample::select(vec![0, u64::MAX]),
        nearly_sorted: bool,
        threads in 1..5_usize,
        seed: u64,
    ) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut bits: Vec<u64> = (0..count).map(|_| random.next_u64() & key_mask ^ inverted).collect();
        if nearly_sorted {
            bits.sort_unstable();
            bits.iter_mut().step_by(3).for_each(|key| *key ^= 1 << random.next_u64().trailing_zeros().min(63));
        }
        let keys: Vec<Key> = bits.into_iter().map(Key::from_bits).collect();
        let ties: Vec<u64> = (0..count).map(|_| random.next_u64() & tie_mask).collect();

        let mut expected: Vec<u32> = (0..count as u32).collect();
        expected.sort_by_key(|&index| (keys[index as usize], ties[index as usize]));
        prop_assert!(crate::on_threads(threads, || sort_order(&keys, &ties)) == expected);
    }
}
