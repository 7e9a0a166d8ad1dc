//! The scenes built into the program.

use crate::error::{Error, Result};
use crate::wording::{excerpt, suggest};

/// A built-in scene.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Example {
    /// What `--example` calls it.
    pub name: &'static str,
    /// What it shows, in a line.
    pub summary: &'static str,
    /// Its scene file.
    pub text: &'static str,
}

impl Example {
    /// Every built-in scene.
    pub fn all() -> &'static [Example] {
        &[
            Example {
                name: "sedimentation",
                summary: "25,000 spheres settle in a box",
                text: include_str!("../../scenes/sedimentation.toml"),
            },
            Example {
                name: "impact",
                summary: "a steel ball drops into a bed of glass beads of mixed sizes",
                text: include_str!("../../scenes/impact.toml"),
            },
        ]
    }

    /// The built-in scene called `name`.
    pub fn named(name: &str) -> Result<Example, Error> {
        Self::all().iter().copied().find(|example| example.name == name).ok_or_else(|| {
            let names: Vec<&str> = Self::all().iter().map(|example| example.name).collect();
            Error::refused(format!("there is no example `{}`; {}", excerpt(name), suggest(name, &names)))
        })
    }
}
