use morton::{Bounds, Grid, Key};
use proptest::prelude::*;

const PERIOD: i64 = 1 << 21;

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_key_interleaves_the_low_bits_of_its_coordinates(cell: [u32; 3]) {
        let expected: u64 = (0..63).map(|bit| u64::from(cell[bit % 3] >> (bit / 3) & 1) << bit).sum();
        prop_assert_eq!(Key::encode(cell).to_bits(), expected);
        prop_assert_eq!(Key::from_bits(expected).decode(), cell.map(|x| x % PERIOD as u32));
    }

    #[test]
    fn cells_include_their_lower_border_and_wrap(
        cell in prop::array::uniform3(prop_oneof![-3..3_i64, -(1_i64 << 45)..1 << 45]),
        inside in prop::sample::select(vec![0.0, 0.25, 0.984375]),
    ) {
        let origin = [3.0, -7.5, 0.0];
        let point = [0, 1, 2].map(|axis| origin[axis] + 0.25 * (cell[axis] as f64 + inside));
        prop_assert_eq!(Grid::new(origin, 0.25).unwrap().key(point).decode(), cell.map(|x| x.rem_euclid(PERIOD) as u32));
    }

    #[test]
    fn a_covering_grid_spans_its_box_without_wrapping(min in prop::array::uniform3(-9.0..9.0), side in 0.1..9.0, power in -99..99) {
        let scaled = |x: f64| x * 10_f64.powi(power);
        let bounds = Bounds { min: min.map(scaled), max: [min[0] + side / 3.0, min[1] + side, min[2]].map(scaled) };
        let grid = Grid::covering(&bounds);
        prop_assert_eq!(grid.key(bounds.min).decode(), [0; 3]);
        let [x, y, z] = grid.key(bounds.max).decode().map(i64::from);
        prop_assert!((x - PERIOD / 3).abs() <= 1 && y >= PERIOD - 2 && z == 0);
    }
}

#[test]
fn a_wild_coordinate_leaves_the_others_alone() {
    let grid = Grid::new([0.0; 3], 0.5).unwrap();
    for wild in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, -1e19] {
        assert_eq!(grid.key([wild, 1.0, 2.0]).decode()[1..], [2, 4]);
    }
}

#[test]
fn a_box_without_a_size_is_covered_by_unit_cells() {
    for bounds in [Bounds::EMPTY, Bounds::around([2.0; 3], 0.0), Bounds::around([0.0; 3], f64::INFINITY)] {
        assert_eq!(Grid::covering(&bounds).cell(), 1.0);
    }
}

#[test]
fn a_bad_grid_is_refused_with_its_value() {
    for cell in [0.0, -1.0, f64::NAN, f64::INFINITY, 5e-324] {
        assert!(Grid::new([0.0; 3], cell).unwrap_err().to_string().contains(&format!("cell size is {cell:?}")));
    }
    assert!(Grid::new([0.0, f64::NAN, 0.0], 1.0).unwrap_err().to_string().contains("origin is [0.0, NaN, 0.0]"));
}

#[test]
fn boxes_are_closed_and_the_empty_one_holds_nothing() {
    let unit = Bounds::around([0.0; 3], 1.0);
    assert!(unit.overlaps(&Bounds::around([2.0; 3], 1.0)) && unit.contains([1.0, -1.0, 0.0]));
    assert!(!unit.overlaps(&Bounds::around([0.0, 0.0, 2.5], 1.0)) && !unit.overlaps(&Bounds::EMPTY));
    assert!(Bounds::EMPTY.is_empty() && !unit.expanded(-1.0).is_empty());
    assert_eq!(Bounds::EMPTY.union(&unit), unit);
    assert_eq!(unit.distance_squared([4.0, -5.0, 0.5]), 25.0);
}
