use partition::ExactSum;
use proptest::prelude::*;

fn sum(terms: &[f64]) -> f64 {
    terms.iter().copied().collect::<ExactSum>().value()
}

fn finite() -> impl Strategy<Value = f64> {
    any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |term| term.is_finite())
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    /// The hardware rounds one addition correctly.
    #[test]
    fn two_terms_round_as_the_hardware_does(first in finite(), bits: u64, binades in -60i64..60) {
        let exponent = ((first.to_bits() >> 52 & 0x7ff) as i64 + binades).clamp(0, 0x7fe) as u64;
        let second = f64::from_bits(bits & !(0x7ff << 52) | exponent << 52);
        prop_assert_eq!(sum(&[first, second]), first + second);
    }

    #[test]
    fn many_terms_round_as_their_integer_sum_does(
        terms in prop::collection::vec((any::<i32>(), 0..85), 0..60),
        scale in -1000..880,
    ) {
        let scaled = |integer: i128| libm::ldexp(integer as f64, scale);
        let integers = || terms.iter().map(|&(significand, shift)| i128::from(significand) << shift);
        prop_assert_eq!(sum(&integers().map(scaled).collect::<Vec<_>>()), scaled(integers().sum()));
    }

    #[test]
    fn terms_of_any_size_cancel_in_any_grouping(
        noise in prop::collection::vec(finite(), 0..40),
        survivor in finite(),
        group in 1usize..20,
    ) {
        let terms: Vec<_> = noise.iter().copied().chain([survivor]).chain(noise.iter().map(|term| -term)).collect();
        let parts = terms.chunks(group).rev().map(|part| part.iter().copied().collect());
        prop_assert_eq!(parts.fold(ExactSum::default(), ExactSum::merge).value(), survivor);
    }
}

#[test]
fn a_tie_goes_to_even_unless_anything_at_all_breaks_it() {
    let (half, speck) = (f64::EPSILON / 2.0, f64::from_bits(1));
    assert_eq!(sum(&[1.0, half]), 1.0);
    assert_eq!(sum(&[1.0, half, speck]), 1.0 + f64::EPSILON);
    assert_eq!(sum(&[-1.0, -3.0 * half, speck]), -1.0 - f64::EPSILON);
    assert_eq!(sum(&[f64::MIN_POSITIVE, -speck]), f64::MIN_POSITIVE.next_down());
}

#[test]
fn long_sums_do_not_overflow_a_limb() {
    for binade in 0..52 {
        let term = -libm::ldexp(1f64.next_down(), binade);
        let mut total: ExactSum = std::iter::repeat_n(term, 4096).collect();
        (0..50).for_each(|_| total = total.merge(total));
        assert_eq!(total.value(), libm::ldexp(term, 62));
    }
}

#[test]
fn only_the_final_sum_can_overflow() {
    assert_eq!(sum(&[f64::MAX, f64::MAX, -f64::MAX]), f64::MAX);
    assert_eq!(sum(&[-f64::MAX, -f64::MAX]), f64::NEG_INFINITY);
}

#[test]
fn nan_and_infinities_carry_through() {
    let (up, down) = (ExactSum::from_iter([1.0, f64::INFINITY]), ExactSum::from_iter([f64::NEG_INFINITY]));
    assert_eq!((up.value(), down.merge(down).value()), (f64::INFINITY, f64::NEG_INFINITY));
    assert_eq!(up.merge(down).value().to_bits(), sum(&[2.0, -f64::NAN]).to_bits());
    assert!(up.merge(down).value().is_nan());
}
