//! Reuses a tile's arrays. They last for the whole run, so they grow by a sixteenth and not by doubling.

/// Empties `items`, with room for `count`.
pub(super) fn reserve<Item>(items: &mut Vec<Item>, count: usize) {
    items.clear();
    if items.capacity() < count {
        *items = Vec::new();
        items.reserve_exact(count + count / 16);
    }
}

/// Fills `items` with `count` defaults.
pub(super) fn reset<Item: Clone + Default>(items: &mut Vec<Item>, count: usize) {
    reserve(items, count);
    items.resize(count, Item::default());
}

/// Makes `items` that long, with any contents.
pub(super) fn resize<Item: Clone + Default>(items: &mut Vec<Item>, count: usize) {
    if items.capacity() < count {
        reserve(items, count);
    }
    items.resize(count, Item::default());
}

/// Makes `items` a copy of `other`.
pub(super) fn copy<Item: Copy>(items: &mut Vec<Item>, other: &[Item]) {
    reserve(items, other.len());
    items.extend_from_slice(other);
}
