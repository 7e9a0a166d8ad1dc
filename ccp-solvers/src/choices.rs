//! The alternatives that [`Settings`](crate::Settings) chooses between.

/// The algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that we have. On a back end, Gauss-Seidel sweeps with Nesterov momentum and restarts. On a
    /// [`Problem`](crate::Problem), those for as long as they promise to be cheaper, and then the second-order methods.
    #[default]
    Auto,
    /// Projected Gauss-Jacobi (Balzer, Kleinert, Obermayr, *Parallel Implementation of the Non-Smooth Contact Dynamics
    /// Method*, equation 6).
    Pgj,
    /// Projected Gauss-Seidel (Tasora, Negrut, Anitescu, *Large-Scale Parallel Multibody Dynamics with Frictional
    /// Contact on the GPU*, algorithm 1).
    Pgs,
    /// Accelerated projected gradient descent (De, Corona, Jayakumar, Veerapaneni, *Scalable Solvers for Cone
    /// Complementarity Problems in Frictional Multibody Dynamics*, section III-A).
    Apgd,
    /// The symmetric cone interior point method (De et al., section III-B).
    Scip,
    /// The primal-dual interior point method with a logarithmic barrier (Melanz et al., *Chrono::SPIKE*).
    Pdip,
    /// Proximal semismooth Newton (Acary, Brémond, Huber, *On Solving Contact Problems with Coulomb Friction*). Unlike
    /// the interior point methods, it profits from a warm start.
    Newton,
}

impl Method {
    /// Each choice with its name in files and on command lines.
    pub const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("pgj", Self::Pgj),
        ("pgs", Self::Pgs),
        ("apgd", Self::Apgd),
        ("scip", Self::Scip),
        ("pdip", Self::Pdip),
        ("newton", Self::Newton),
    ];

    /// Whether the method solves Newton systems, and so cannot run on a [`Backend`](crate::backend::Backend).
    pub fn is_second_order(self) -> bool {
        matches!(self, Self::Scip | Self::Pdip | Self::Newton)
    }
}

/// How a second-order method solves its Newton systems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinearSolver {
    /// A factorisation if that is affordable and no preconditioner is named, and otherwise a Krylov method.
    #[default]
    Auto,
    /// Sparse Cholesky over the contacts or the bodies, whichever are fewer. Unsymmetric systems, which Coulomb's law
    /// gives, are factored by LU in the same order.
    Cholesky,
    /// Sparse LU with partial pivoting over the contacts, as published. It needs the feature `faer`.
    Lu,
    /// Conjugate gradients, without forming the matrix. Unsymmetric systems go to BiCGStab(2).
    Cg,
    /// BiCGStab(2), without forming the matrix.
    Bicgstab,
    /// Full [SPIKE](crate::Spike), after reverse Cuthill-McKee.
    Spike,
}

impl LinearSolver {
    /// Each choice with its name in files and on command lines.
    pub const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("cholesky", Self::Cholesky),
        ("lu", Self::Lu),
        ("cg", Self::Cg),
        ("bicgstab", Self::Bicgstab),
        ("spike", Self::Spike),
    ];
}

/// The preconditioner of a Krylov method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preconditioner {
    /// Block Jacobi, if a Krylov method runs.
    #[default]
    Auto,
    /// None.
    None,
    /// The inverse of each contact's diagonal block.
    BlockJacobi,
    /// Truncated [SPIKE](crate::Spike), after a heavy-diagonal permutation, reverse Cuthill-McKee and dropping. It
    /// forms the matrix, and goes with BiCGStab(2).
    Spike,
}

impl Preconditioner {
    /// Each choice with its name in files and on command lines.
    pub const NAMES: &[(&str, Self)] =
        &[("auto", Self::Auto), ("none", Self::None), ("block-jacobi", Self::BlockJacobi), ("spike", Self::Spike)];
}

/// The friction law.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// The convex problem. A sliding contact separates at μ times its sliding speed.
    #[default]
    Relaxed,
    /// Coulomb's law: a sliding contact stays closed. Solutions need not be unique.
    Coulomb,
}

impl Law {
    /// Each choice with its name in files and on command lines.
    pub const NAMES: &[(&str, Self)] = &[("relaxed", Self::Relaxed), ("coulomb", Self::Coulomb)];
}

/// The residual that is compared with the tolerance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stopping {
    /// The largest velocity error of a contact, max |γ/η − Π(γ/η − g)|.
    #[default]
    Velocity,
    /// The natural map's norm relative to that of b, |γ − Π(γ − g)| / |b|, over the whole problem. It adds impulses to
    /// velocities, so it depends on the unit of mass.
    Relative,
    /// The rule in the later version of De et al.: the largest primal or dual violation, or the mean complementarity
    /// gap. It mixes impulse, velocity and energy, so its meaning depends on the units.
    PublishedMean,
    /// The rule in their earlier version, with the largest gap. APGD also stops once its step length is below 1e-9.
    PublishedMax,
}
