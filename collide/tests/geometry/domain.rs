//! Periodic space.

use collide::Domain;
use proptest::prelude::*;

use crate::support::*;

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn wrapping_and_the_nearest_image_agree_with_trying_every_image(a in points(9.0), b in points(9.0), scale in scales()) {
        let domain = Domain::default().with_period(0, -scale, 2.0 * scale).unwrap().with_period(2, 0.0, scale).unwrap();
        let (a, b) = (mul(a, scale), mul(b, scale));
        let (copy, image) = domain.wrap(a);
        prop_assert!((-scale..2.0 * scale).contains(&copy[0]) && copy[1] == a[1] && (0.0..scale).contains(&copy[2]));
        prop_assert!(norm(sub(add(copy, domain.shift(image)), a)) < 1e-14 * scale);
        prop_assert_eq!(domain.wrap(copy), (copy, [0; 3]));

        let images = (-7..=7).flat_map(|i| (-19..=19).map(move |k| [3.0 * f64::from(i), 0.0, f64::from(k)]));
        let best = images.map(|shift| add(sub(b, a), mul(shift, scale))).min_by(|p, q| norm(*p).total_cmp(&norm(*q)));
        prop_assert!(norm(sub(domain.nearest(a, b), best.unwrap())) < 1e-13 * scale);
        prop_assert_eq!(domain.nearest(a, b), mul(domain.nearest(b, a), -1.0));
    }
}

#[test]
fn the_upper_end_belongs_to_the_next_cell() {
    let domain = Domain::default().with_period(1, 0.0, 0.1).unwrap();
    assert_eq!(domain.wrap([7.0, 0.1, 0.0]), ([7.0, 0.0, 0.0], [0, 1, 0]));
    assert_eq!(domain.wrap([7.0, -1e-30, 0.0]), ([7.0, 0.0, 0.0], [0; 3]));
    assert_eq!([0, 1].map(|axis| domain.period(axis)), [None, Some([0.0, 0.1])]);
}

#[test]
fn a_bad_period_is_refused() {
    for (axis, min, max) in [(3, 0.0, 1.0), (0, 1.0, 1.0), (0, 0.0, f64::INFINITY), (0, f64::NAN, 1.0)] {
        let message = Domain::default().with_period(axis, min, max).unwrap_err().to_string();
        assert!(message.contains(&format!("axis {axis} is [{min}, {max}]")));
    }
}
