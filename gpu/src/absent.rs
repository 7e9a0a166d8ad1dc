//! A build without the feature `vulkan`: no engine can exist, so callers need no conditional code.

use ccp_solvers::{Report, Settings};
use contact_model::tiled::{BodyImpulse, Layout, Tiling};

use crate::{Adapter, Error, Options};

pub(crate) enum Engine {}

impl Engine {
    pub(crate) fn open(_: &Options) -> Result<Self, Error> {
        Err(Error::NotBuilt)
    }

    pub(crate) fn adapter(&self) -> &Adapter {
        match *self {}
    }

    pub(crate) fn load<S>(
        &mut self,
        _: Tiling,
        _: &S,
        _: &impl Fn(usize, usize) -> usize,
        _: f64,
    ) -> Result<(), Error> {
        match *self {}
    }

    pub(crate) fn solve<S>(&mut self, _: &Layout, _: &S, _: &Settings, _: bool) -> Result<Report, Error> {
        match *self {}
    }

    pub(crate) fn impulse(&self, _: usize, _: usize) -> [f64; 3] {
        match *self {}
    }

    pub(crate) fn rolling_impulse(&self, _: usize, _: usize) -> [f64; 3] {
        match *self {}
    }

    pub(crate) fn body_impulses(&self, _: &mut [BodyImpulse]) {
        match *self {}
    }

    pub(crate) fn lose_device(&mut self) {
        match *self {}
    }
}
