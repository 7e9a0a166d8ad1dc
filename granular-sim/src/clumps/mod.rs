//! Joins the spheres of a file that share a clump's number into one body.

mod templates;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use collide::{Ball, Domain, Pose};
use granular_io::particles::{Cell, Column, Particle, ParticleFile, ReadOptions};
use nalgebra::{Matrix3, Vector3};
use partition::Group;
use timestep::Shape;

use self::templates::Templates;
use crate::error::{Error, Result};
use crate::limits::Memory;

pub(crate) const LOOSEN: &str = "`ignore = [\"clump\"]` takes the spheres as loose bodies";
/// The ratio within which the densities of a clump's spheres are one, rounded.
const EVEN: f64 = 1.05;
/// The share of its spheres' own inertia that keeps a straight clump's from being singular.
const SLIVER: f64 = 1e-7;

/// Two or more spheres of a file, as a rigid body.
#[derive(Clone, Debug)]
pub(crate) struct Clump {
    /// That of its first row.
    pub line: u64,
    /// The lowest of its spheres'.
    id: Option<u64>,
    pub shape: Shape,
    pose: Pose,
    velocity: Option<[f64; 3]>,
    spin: Option<[f64; 3]>,
    /// The mean of its spheres' by volume.
    density: Option<Result<f64, String>>,
    /// The sum of its spheres', if they have no density.
    mass: Option<Result<f64, String>>,
}

impl Clump {
    /// As one row would give it, but for its shape, which its `number` stands for.
    pub fn as_particle(&self, number: u64) -> Particle<'static> {
        let mut row = Particle::default();
        (row.line, row.id, row.clump) = (self.line, self.id, Some(number));
        (row.position, row.orientation) = (self.pose.position, Some(self.pose.orientation));
        (row.velocity, row.spin) = (self.velocity, self.spin);
        (row.density, row.mass) = (self.density.clone(), self.mass.clone());
        row
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clumps {
    /// By the file's number. A sphere that is alone under its number is not here.
    pub numbered: HashMap<u64, Clump>,
    pub warning: Option<String>,
}

/// A row that has a clump's number.
struct Member {
    line: u64,
    id: Option<u64>,
    ball: Ball,
    velocity: Option<[f64; 3]>,
    spin: Option<[f64; 3]>,
    density: Option<Result<f64, String>>,
    mass: Option<Result<f64, String>>,
}

impl Member {
    fn volume(&self) -> f64 {
        Shape::sphere(self.ball.radius).volume()
    }
}

impl Clumps {
    /// Rows without a radius take that of the scene's `shape`. A file without a periodic box is in the scene's `domain`.
    pub fn read(path: &Path, options: &ReadOptions, shape: Option<&Shape>, domain: &Domain) -> Result<Self> {
        let (mut file, memory) = (ParticleFile::open(path, options)?, Memory::of(&Group::serial()));
        let in_scene = shape.filter(|shape| matches!(shape, Shape::Sphere { .. })).map(Shape::equivalent_radius);
        let (mut groups, mut rows) = (BTreeMap::<u64, Vec<Member>>::new(), 0);
        let mut gather = |particle: Particle<'_>| {
            rows += 1;
            let Particle { line, id, position, radius, velocity, spin, density, mass, shape, clump, .. } = particle;
            let Some(number) = clump else { return Ok(()) };
            let radius = radius.or(in_scene).filter(|_| shape.is_none_or(|code| code.is_sphere()));
            let radius = radius.ok_or_else(|| format!("a part of a clump must be a sphere with a radius; {LOOSEN}"))?;
            let ball = Ball { centre: position, radius };
            groups.entry(number).or_default().push(Member { line, id, ball, velocity, spin, density, mass });
            memory.admit(rows)
        };
        while file.next(&mut gather)?.is_some() {}

        let cell = file.about().cell.filter(|cell| cell.periodic.contains(&true)).unwrap_or_else(|| Cell::of(domain));
        let (mut clumps, mut templates) = (Self::default(), Templates::default());
        for (number, mut members) in groups.into_iter().filter(|(_, members)| members.len() > 1) {
            let line = members[0].line;
            members.sort_by_key(|member| member.id);
            unwrap(&mut members, &cell);
            let mut clump = join(line, &members, &mut templates)
                .map_err(|cause| Error::at_line(path, line, format!("clump {number}: {cause}; {LOOSEN}")))?;
            clump.spin = clump.spin.filter(|_| !options.ignore.contains(&Column::Wx));
            let reach = 2.0 * members.iter().map(|member| member.ball.radius).sum::<f64>();
            if clumps.warning.is_none() && (clump.shape.bounding_radius() > reach || members.len() as u64 == rows) {
                let doubt = if members.len() as u64 == rows { "are all that it holds" } else { "lie apart" };
                let fact = format!("the spheres of clump {number} {doubt}, and become one rigid body");
                clumps.warning = Some(format!("{}: {fact}; {LOOSEN}", path.display()));
            }
            clumps.numbered.insert(number, clump);
        }
        Ok(clumps)
    }

    /// Their shapes, in the file's order.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        let mut all: Vec<&Clump> = self.numbered.values().collect();
        all.sort_unstable_by_key(|clump| clump.line);
        all.into_iter().map(|clump| &clump.shape)
    }
}

/// Brings back the spheres that were wrapped to the far side of the cell. They leave a gap of more than half of it.
fn unwrap(members: &mut [Member], cell: &Cell) {
    let Some(to_shares) = Matrix3::from(cell.edges).try_inverse() else { return };
    for edge in (0..3).filter(|&edge| cell.periodic[edge]) {
        let share = |member: &Member| (to_shares * Vector3::from(member.ball.centre))[edge];
        let mut shares: Vec<f64> = members.iter().map(share).collect();
        shares.sort_unstable_by(f64::total_cmp);
        let Some(&[below, above]) = shares.array_windows().find(|[below, above]| above - below > 0.5) else { continue };
        let shift = Vector3::from(cell.edges[edge]) * (above - below).round();
        for member in members.iter_mut().filter(|member| share(member) <= below) {
            member.ball.centre = (Vector3::from(member.ball.centre) + shift).into();
        }
    }
}

fn join(line: u64, members: &[Member], templates: &mut Templates) -> Result<Clump, String> {
    let (shape, pose) = templates.fit(&members.iter().map(|member| member.ball).collect::<Vec<Ball>>())?;
    let total = |part: &dyn Fn(&Member) -> Option<Result<f64, String>>| {
        members.iter().map(part).sum::<Option<Result<f64, String>>>()
    };
    // Measured from the first, so that spheres of one density give just that.
    let first = members[0].density.clone().and_then(Result::ok).unwrap_or_default();
    let volume: f64 = members.iter().map(Member::volume).sum();
    let excess = total(&|member| Some(member.density.clone()?.map(|density| (density - first) * member.volume())));
    let density = excess.map(|excess| excess.map(|excess| first + excess / volume));
    let mass = total(&|member| member.mass.clone()).filter(|_| density.is_none());
    let own =
        |member: &Member| member.density.clone().or(member.mass.clone().map(|mass| Ok(mass? / member.volume())))?.ok();
    let (least, most) =
        members.iter().filter_map(own).fold((f64::MAX, 0.0), |(least, most), own| (own.min(least), own.max(most)));
    let uneven = || {
        format!(
            "the spheres of this clump differ in density, and a body has one; give its material a `density`, or {LOOSEN}"
        )
    };
    let [density, mass] =
        [density, mass].map(|given| given.map(|given| if most > EVEN * least { Err(uneven()) } else { given }));
    let (velocity, spin) = motion(members, pose.position);
    Ok(Clump { line, id: members[0].id, shape, pose, velocity, spin, density, mass })
}

/// The velocity at `centre` and the spin of the rigid motion with the spheres' momentum and angular momentum, were they
/// of one density. Spheres that move rigidly give their own motion back.
fn motion(members: &[Member], centre: [f64; 3]) -> (Option<[f64; 3]>, Option<[f64; 3]>) {
    let volume: f64 = members.iter().map(Member::volume).sum();
    let mean = |part: fn(&Member) -> Option<[f64; 3]>| {
        let shares = members.iter().map(|member| Some(Vector3::from(part(member)?) * (member.volume() / volume)));
        shares.sum::<Option<Vector3<f64>>>()
    };
    let (Some(middle), Some(drift)) = (mean(|member| Some(member.ball.centre)), mean(|member| member.velocity)) else {
        return (None, mean(|member| member.spin).map(Into::into));
    };
    let (mut inertia, mut momentum) = (Matrix3::zeros(), Vector3::zeros());
    for member in members {
        let (share, arm) = (member.volume() / volume, Vector3::from(member.ball.centre) - middle);
        let own = 0.4 * member.ball.radius * member.ball.radius * if member.spin.is_some() { 1.0 } else { SLIVER };
        let [velocity, spin] = [member.velocity, member.spin].map(|part| Vector3::from(part.unwrap_or_default()));
        inertia += (Matrix3::identity() * (own + arm.norm_squared()) - arm * arm.transpose()) * share;
        momentum += (arm.cross(&(velocity - drift)) + spin * own) * share;
    }
    let spin = inertia.cholesky().map_or_else(Vector3::zeros, |factors| factors.solve(&momentum));
    (Some((drift + spin.cross(&(Vector3::from(centre) - middle))).into()), Some(spin.into()))
}
