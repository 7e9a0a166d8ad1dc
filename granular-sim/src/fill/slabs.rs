//! Shares fills among ranks: each rank owns a slab across the longest axis of each fill's box.

use std::borrow::Borrow;
use std::ops::RangeInclusive;

use bytemuck::Pod;
use collide::Ball;
use partition::Group;
use timestep::Domain;

use super::relax::REACH;
use super::{Fill, Grain};

pub(super) struct Slabs<'a> {
    batch: &'a [Fill<'a>],
    pub domain: &'a Domain,
    pub group: &'a Group,
}

/// For each other rank, the indices of our grains that its own may touch during a round.
pub(super) struct Border(Vec<(usize, Vec<usize>)>);

impl<'a> Slabs<'a> {
    pub fn new(batch: &'a [Fill<'a>], domain: &'a Domain, group: &'a Group) -> Self {
        Self { batch, domain, group }
    }

    /// Sends each grain to the rank in whose slab it lies. Collective.
    pub fn migrate<T: Pod + Borrow<Grain>>(&self, grains: &mut Vec<T>) {
        let owner = |grain: &T| {
            let Grain { ball, fill, .. } = *grain.borrow();
            *self.ranks_within(&self.batch[fill as usize], ball.centre, 0.0).start()
        };
        let mut leaving = vec![Vec::new(); self.group.size()];
        for grain in grains.extract_if(.., |grain| owner(grain) != self.group.rank()) {
            leaving[owner(&grain)].push(grain);
        }
        grains.extend(self.group.exchange(addressed(leaving)).into_iter().flat_map(|(_, arrivals)| arrivals));
    }

    /// Takes this rank's `obstacles`, and returns those of all ranks that its grains may touch. Collective.
    pub fn share_obstacles<T: Pod + Borrow<Ball>>(&self, obstacles: impl Iterator<Item = T>) -> Vec<T> {
        let (mut outgoing, mut ranks) = (vec![Vec::new(); self.group.size()], Vec::new());
        for obstacle in obstacles {
            let ball = obstacle.borrow();
            self.ranks_near(ball.centre, ball.radius, &mut ranks);
            ranks.iter().for_each(|&rank| outgoing[rank].push(obstacle));
        }
        self.group.exchange(addressed(outgoing)).into_iter().flat_map(|(_, balls)| balls).collect()
    }

    pub fn border(&self, grains: &[impl Borrow<Grain>]) -> Border {
        let (mut lists, mut ranks): (Vec<Vec<usize>>, Vec<usize>) = (vec![Vec::new(); self.group.size()], Vec::new());
        if self.group.size() > 1 {
            for (index, grain) in grains.iter().map(Borrow::<Grain>::borrow).enumerate() {
                self.ranks_near(grain.ball.centre, REACH * grain.ball.radius, &mut ranks);
                ranks.iter().filter(|&&rank| rank != self.group.rank()).for_each(|&rank| lists[rank].push(index));
            }
        }
        Border(addressed(lists))
    }

    /// The other ranks' border grains, in the same order each time. Collective.
    pub fn ghosts<T: Pod>(&self, border: &Border, ours: &[T]) -> Vec<T> {
        let pick = |(rank, indices): &(usize, Vec<usize>)| (*rank, indices.iter().map(|&index| ours[index]).collect());
        self.group.exchange(border.0.iter().map(pick).collect()).into_iter().flat_map(|(_, balls)| balls).collect()
    }

    fn ranks_near(&self, centre: [f64; 3], radius: f64, ranks: &mut Vec<usize>) {
        ranks.clear();
        for fill in self.batch {
            let reach = radius + REACH * fill.largest_radius();
            for image in fill.region().images(self.domain, centre, reach) {
                ranks.extend(self.ranks_within(fill, image, reach));
            }
        }
        ranks.sort_unstable();
        ranks.dedup();
    }

    fn ranks_within(&self, fill: &Fill<'_>, centre: [f64; 3], distance: f64) -> RangeInclusive<usize> {
        let (axis, region, size) = (fill.longest_axis(), fill.region(), self.group.size());
        let rank = |at: f64| (((at - region.min[axis]) / region.size()[axis] * size as f64) as usize).min(size - 1);
        rank(centre[axis] - distance)..=rank(centre[axis] + distance)
    }
}

fn addressed<T>(by_rank: Vec<Vec<T>>) -> Vec<(usize, Vec<T>)> {
    by_rank.into_iter().enumerate().filter(|(_, items)| !items.is_empty()).collect()
}
