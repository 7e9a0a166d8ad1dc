//! Why a GPU could not be used. Nothing falls back on the CPU.

use ccp_solvers::SettingsError;

/// Why a GPU could not be opened, or could not solve.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The crate was built without its feature `vulkan`.
    #[error("this build cannot use a GPU; build with `--features gpu`")]
    NotBuilt,
    /// No adapter was found at all.
    #[error("no GPU was found; is a Vulkan driver installed? `vulkaninfo --summary` lists the adapters")]
    NoAdapter,
    /// No adapter has the name that was asked for.
    #[error("no adapter matches `{wanted}`; found {}", found.join(", "))]
    #[non_exhaustive]
    NoSuchAdapter {
        /// The name asked for.
        wanted: String,
        /// The adapters that there are.
        found: Vec<String>,
    },
    /// A setting or an option asks for what this GPU cannot do.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The problem does not fit.
    #[error("the GPU has too little memory for this problem, which needs {} MiB: {reason}", needed.div_ceil(1 << 20))]
    #[non_exhaustive]
    Memory {
        /// The bytes needed, those for transfers included.
        needed: u64,
        /// The limit that it met.
        reason: String,
    },
    /// The device was reset or removed. Its solver is of no more use.
    #[error("the GPU was lost: {reason}")]
    #[non_exhaustive]
    Lost {
        /// What the driver said.
        reason: String,
    },
    /// The driver refused something else.
    #[error("the GPU's driver failed: {reason}")]
    #[non_exhaustive]
    Driver {
        /// What it said.
        reason: String,
    },
}
