//! A bounding-volume hierarchy over things that never move: the triangles of a mesh, or the spheres of a clump.

use arrayvec::ArrayVec;

use maths::Vec3;

/// The most items in a leaf.
const LEAF: usize = 4;
/// Splitting at the median keeps a tree of 2³² items shallower than this.
const DEPTH: usize = 34;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub min: Vec3,
    pub max: Vec3,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec3([f64::INFINITY; 3]), max: Vec3([f64::NEG_INFINITY; 3]) };

    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |extent, point| extent.join(Self { min: point, max: point }))
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - Vec3([by; 3]), max: self.max + Vec3([by; 3]) }
    }

    #[inline]
    pub fn middle(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..3)
            .fold(true, |meets, axis| meets & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]))
    }

    #[inline]
    fn distance_squared(&self, point: Vec3) -> f64 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).squared()
    }

    /// Whether the line through `start` along `travel` passes within `reach` of the box, seen along each axis.
    #[inline]
    fn is_near_line(&self, start: Vec3, travel: Vec3, reach: f64) -> bool {
        let half = (self.max - self.min) * 0.5 + Vec3([reach; 3]);
        let moment = travel.cross(start - self.middle());
        [[0, 1, 2], [1, 2, 0], [2, 0, 1]]
            .into_iter()
            .all(|[i, j, k]| moment[i].abs() <= half[j] * travel[k].abs() + half[k] * travel[j].abs())
    }

    fn area(&self) -> f64 {
        let Vec3([x, y, z]) = self.max - self.min;
        x * y + y * z + z * x
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Node {
    extent: Extent,
    /// The first of a leaf's items, or the first of two children.
    first: u32,
    /// The number of items; 0 unless this is a leaf.
    count: u32,
}

/// Finds the items near a place. Callers must not depend on the order in which it does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    items: Vec<u32>,
}

impl Tree {
    /// The tree over one or more items.
    pub fn new(extents: impl Iterator<Item = Extent>) -> Self {
        let mut items: Vec<(Extent, u32)> = extents.zip(0..).collect();
        let mut nodes = vec![leaf(&items, 0)];
        let mut next: usize = 0;
        while let Some(&Node { first, count, .. }) = nodes.get(next) {
            if count as usize > LEAF {
                let children = split(&mut items[first as usize..][..count as usize], first);
                (nodes[next].first, nodes[next].count) = (nodes.len() as u32, 0);
                nodes.extend(children);
            }
            next += 1;
        }
        Self { nodes, items: items.into_iter().map(|(_, item)| item).collect() }
    }

    pub fn extent(&self) -> Extent {
        self.nodes[0].extent
    }

    /// Visits the items of every leaf whose box, like all the boxes around it, is `wanted`.
    #[inline]
    pub fn search(&self, wanted: impl Fn(&Extent) -> bool, mut visit: impl FnMut(u32)) {
        let mut pending: ArrayVec<&Node, DEPTH> = ArrayVec::new();
        let mut next = Some(&self.nodes[0]).filter(|root| wanted(&root.extent));
        while let Some(node) = next {
            if node.count > 0 {
                self.items_of(node).iter().for_each(|&item| visit(item));
                next = pending.pop();
                continue;
            }
            let [left, right] = self.children(node);
            next = match (wanted(&left.extent), wanted(&right.extent)) {
                (true, true) => {
                    pending.push(right);
                    Some(left)
                }
                (true, false) => Some(left),
                (false, true) => Some(right),
                (false, false) => pending.pop(),
            };
        }
    }

    /// Visits each pair of an own item and one of `other` whose leaves, like all the boxes around them, are `near`.
    pub fn pairs(&self, other: &Self, near: impl Fn(&Extent, &Extent) -> bool, mut visit: impl FnMut(u32, u32)) {
        let mut pending = vec![(&self.nodes[0], &other.nodes[0])];
        while let Some((a, b)) = pending.pop() {
            if !near(&a.extent, &b.extent) {
                continue;
            }
            if a.count == 0 && (b.count > 0 || a.extent.area() >= b.extent.area()) {
                pending.extend(self.children(a).map(|child| (child, b)));
            } else if b.count == 0 {
                pending.extend(other.children(b).map(|child| (a, child)));
            } else {
                self.items_of(a).iter().for_each(|&a| other.items_of(b).iter().for_each(|&b| visit(a, b)));
            }
        }
    }

    /// Visits at least the items within `reach` of the path from `start` to `start + travel`.
    #[inline]
    pub fn along(&self, start: Vec3, travel: Vec3, reach: f64, visit: impl FnMut(u32)) {
        let around = Extent::of([start, start + travel]).grown(reach);
        let is_short = travel.largest() <= reach;
        self.search(|extent| extent.meets(&around) && (is_short || extent.is_near_line(start, travel, reach)), visit);
    }

    /// The least squared distance from `point` to an item, up to `limit`. `measure` gets the least so far, and may
    /// return it for an item that is farther.
    #[inline]
    pub fn nearest(&self, point: Vec3, mut limit: f64, measure: impl Fn(u32, f64) -> f64) -> f64 {
        let mut pending: ArrayVec<(f64, &Node), DEPTH> = ArrayVec::new();
        pending.push((self.nodes[0].extent.distance_squared(point), &self.nodes[0]));
        while let Some((mut distance, mut node)) = pending.pop() {
            while distance < limit && node.count == 0 {
                let [a, b] = self.children(node).map(|child| (child.extent.distance_squared(point), child));
                let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                if far.0 < limit {
                    pending.push(far);
                }
                (distance, node) = near;
            }
            if distance < limit {
                limit = self.items_of(node).iter().fold(limit, |least, &item| least.min(measure(item, least)));
            }
        }
        limit
    }

    #[inline]
    fn children(&self, node: &Node) -> [&Node; 2] {
        [&self.nodes[node.first as usize], &self.nodes[node.first as usize + 1]]
    }

    #[inline]
    fn items_of(&self, leaf: &Node) -> &[u32] {
        &self.items[leaf.first as usize..][..leaf.count as usize]
    }
}

fn leaf(items: &[(Extent, u32)], first: u32) -> Node {
    Node { extent: items.iter().fold(Extent::EMPTY, |all, item| all.join(item.0)), first, count: items.len() as u32 }
}

/// Halves the items along the axis that leaves the smallest boxes. For slivers that is not the longest axis.
fn split(items: &mut [(Extent, u32)], first: u32) -> [Node; 2] {
    let half = items.len() / 2;
    let mut halve = |axis: usize| {
        let place = |item: &(Extent, u32)| item.0.min[axis] + item.0.max[axis];
        items.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)).then(a.1.cmp(&b.1)));
        [leaf(&items[..half], first), leaf(&items[half..], first + half as u32)]
    };
    let costs: [f64; 3] = [0, 1, 2].map(|axis| halve(axis).iter().map(|node| node.extent.area()).sum());
    halve((1..3).fold(0, |best, axis| if costs[axis] < costs[best] { axis } else { best }))
}
