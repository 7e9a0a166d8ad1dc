//! Changes to which bodies a rank holds, made alike in every column.

use partition::{Group, Halo, Migration};

use super::Bodies;
use super::columns::NO_DENSITY;

impl Bodies {
    /// Drops the bodies that are `leaving`, and appends the `arrivals`.
    pub(crate) fn exchange(&mut self, leaving: &[bool], arrivals: Self) {
        fn splice<T>(column: &mut Vec<T>, leaving: &[bool], more: Vec<T>) {
            let mut leaving = leaving.iter();
            column.retain(|_| leaving.next() == Some(&false));
            column.extend(more);
        }
        let staying = leaving.iter().filter(|&&leaves| !leaves).count() as u32;
        splice(&mut self.ids, leaving, arrivals.ids);
        splice(&mut self.balls, leaving, arrivals.balls);
        splice(&mut self.matter, leaving, arrivals.matter);
        splice(&mut self.forms, leaving, arrivals.forms);
        splice(&mut self.envelopes, leaving, arrivals.envelopes);
        splice(&mut self.twists, leaving, arrivals.twists);
        splice(&mut self.orientations, leaving, arrivals.orientations);
        splice(&mut self.loads, leaving, Vec::new());
        (staying as usize..).zip(arrivals.loads).for_each(|(body, load)| self.set_load(body, load));
        splice(&mut self.densities, leaving, Vec::new());
        (staying as usize..).zip(arrivals.densities).for_each(|(body, density)| self.set_density(body, density));
        self.memories = arrivals.memories.shifted(staying);
    }

    pub(crate) fn drop_ghosts(&mut self) {
        let count = self.len();
        self.ids.truncate(count);
        self.balls.truncate(count);
        self.matter.truncate(count);
        self.forms.truncate(count);
    }

    /// Fetches the ghosts of a new `halo`. Collective.
    pub(crate) fn refresh_ghosts(&mut self, group: &Group, halo: &Halo) {
        let count = self.len();
        halo.refresh(group, &mut self.ids, count);
        halo.refresh(group, &mut self.balls, count);
        halo.refresh(group, &mut self.matter, count);
        if self.shaped {
            halo.refresh(group, &mut self.forms, count);
            self.make_solids();
        }
    }

    /// Moves the bodies to their new places, a column at a time to spare memory.
    pub(crate) fn migrate(&mut self, group: &Group, migration: &Migration) {
        self.drop_ghosts();
        if group.any(!self.loads.is_empty()) {
            self.loads.resize(self.len(), [[0.0; 3]; 2]);
            self.loads = migration.apply(group, &self.loads);
        }
        if group.any(!self.densities.is_empty()) {
            self.densities.resize(self.len(), NO_DENSITY);
            self.densities = migration.apply(group, &self.densities);
        }
        self.ids = migration.apply(group, &self.ids);
        self.balls = migration.apply(group, &self.balls);
        self.matter = migration.apply(group, &self.matter);
        if self.shaped {
            self.forms = migration.apply(group, &self.forms);
        }
        self.envelopes = migration.apply(group, &self.envelopes);
        self.twists = migration.apply(group, &self.twists);
        self.orientations = migration.apply(group, &self.orientations);
    }
}
