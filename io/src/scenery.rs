//! The files of `scenery/`. They are written when a run starts, so `render` needs neither the scene nor its files.

use std::path::Path;

use collide::{Cylinder, Obstacle, Plane, Pose};
use serde::{Deserialize, Serialize};

use crate::bounds::Bounds;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::json;
use crate::mesh::{self, Triangle};

const VERSION: u32 = 1;
const STL_TITLE: &str = "A wall of a granular-sim run";

/// Where each wall is at one time; `None` while it does not exist.
pub type Poses = Vec<Option<Pose>>;

/// What a picture needs besides the bodies: the walls, the materials' names and which way is down.
#[derive(Clone, Debug, Default)]
pub struct Scenery {
    /// The acceleration of free fall.
    pub gravity: [f64; 3],
    /// The time that a frame's number counts: the length of a step, unless each chose its own.
    pub step: f64,
    /// The range of each periodic axis.
    pub periods: [Option<[f64; 2]>; 3],
    /// Their names, by their numbers.
    pub materials: Vec<String>,
    /// In the order of their [`Poses`].
    pub walls: Vec<Prop>,
}

/// A wall's shape, in its own frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Prop {
    /// As it collides.
    Shape(Obstacle),
    /// As it was read from a file.
    Triangles(Vec<Triangle>),
}

/// The file's content. These names are part of the format.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    gravity: [f64; 3],
    step: f64,
    periods: [Option<[f64; 2]>; 3],
    materials: Vec<String>,
    walls: Vec<WallRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WallRecord {
    /// Each as a point and a normal.
    Planes(Vec<[[f64; 3]; 2]>),
    /// Without a length it is endless.
    Cylinder { centre: [f64; 3], axis: [f64; 3], radius: f64, length: Option<f64>, caps: [bool; 2] },
    /// In the STL file of the wall's number.
    Mesh,
}

/// Takes a wall's own frame into the world's: a turn about the origin, then a shift.
#[derive(Serialize, Deserialize)]
struct PoseRecord {
    shift: [f64; 3],
    turn: [f64; 4],
}

impl Prop {
    /// Empty unless it is made of planes.
    pub fn planes(&self) -> &[Plane] {
        if let Self::Shape(shape) = self { shape.as_planes().unwrap_or_default() } else { &[] }
    }

    /// Empty for a lone plane or an endless cylinder. A container's planes pass through its corners.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Shape(_) if self.planes().len() > 1 => self.planes().iter().map(Plane::point).collect(),
            Self::Shape(shape) => shape.bounds().map_or(Bounds::EMPTY, |(min, max)| Bounds { min, max }),
            Self::Triangles(triangles) => triangles.as_flattened().iter().copied().collect(),
        }
    }

    /// Its surface. An endless one is cut to `view`.
    pub fn triangles(&self, view: Bounds) -> Vec<Triangle> {
        match self {
            Self::Shape(shape) => shape.triangles(view.min, view.max),
            Self::Triangles(triangles) => triangles.clone(),
        }
    }
}

impl Scenery {
    /// Writes it into a run's folder, with an STL file for each mesh.
    pub fn write(&self, folder: &Folder) -> Result<()> {
        let record = |(index, wall): (usize, &Prop)| -> Result<WallRecord> {
            match wall {
                Prop::Shape(shape) if let Some(planes) = shape.as_planes() => {
                    Ok(WallRecord::Planes(planes.iter().map(|plane| [plane.point(), plane.normal()]).collect()))
                }
                Prop::Shape(shape) if let Some(tube) = shape.as_cylinder() => Ok(WallRecord::Cylinder {
                    centre: tube.centre(),
                    axis: tube.axis(),
                    radius: tube.radius(),
                    length: Some(tube.length()).filter(|length| length.is_finite()),
                    caps: tube.caps(),
                }),
                _ => mesh::write_stl(&folder.wall_mesh(index), STL_TITLE, &wall.triangles(wall.bounds()))
                    .map(|()| WallRecord::Mesh),
            }
        };
        let walls = self.walls.iter().enumerate().map(record).collect::<Result<_>>()?;
        let Self { gravity, step, periods, .. } = *self;
        let record = Record { version: VERSION, gravity, step, periods, materials: self.materials.clone(), walls };
        json::write(&folder.join(Folder::SCENERY), &record)
    }

    /// The names of the materials of the run that wrote `frame`. Empty if the frame has been moved away from it.
    pub(crate) fn materials_beside(frame: &Path) -> Result<Vec<String>> {
        let frames = frame.parent().filter(|folder| folder.ends_with(Folder::FRAMES));
        match frames.map(|frames| frames.with_file_name(Folder::SCENERY)).filter(|path| path.is_file()) {
            Some(path) => json::read_version(&path, VERSION).map(|record: Record| record.materials),
            None => Ok(Vec::new()),
        }
    }

    /// That of the run in `folder`.
    pub fn read(folder: &Folder) -> Result<Self> {
        let path = folder.join(Folder::SCENERY);
        let refuse = |cause: String| Error::refused(format!("{} cannot be used: {cause}", path.display()));
        let Record { gravity, step, periods, materials, walls, .. } = json::read_version(&path, VERSION)?;
        let prop = |(index, wall): (usize, WallRecord)| {
            let shape = match wall {
                WallRecord::Mesh => return mesh::read(&folder.wall_mesh(index)).map(Prop::Triangles),
                WallRecord::Planes(planes) => (planes.into_iter().map(|[point, normal]| Plane::new(point, normal)))
                    .collect::<Result<Vec<Plane>, _>>()
                    .map(Obstacle::planes),
                WallRecord::Cylinder { centre, axis, radius, length, caps: [low, high] } => {
                    Cylinder::new(centre, axis, radius, length.unwrap_or(f64::INFINITY))
                        .map(|tube| Obstacle::cylinder(tube.with_caps(low, high)))
                }
            };
            shape.map(Prop::Shape).map_err(|cause| refuse(cause.to_string()))
        };
        Ok(Self {
            gravity,
            step,
            periods,
            materials,
            walls: walls.into_iter().enumerate().map(prop).collect::<Result<_>>()?,
        })
    }

    /// Writes nothing while every wall exists, and its own frame is the world's.
    pub fn write_poses(path: &Path, poses: &Poses) -> Result<()> {
        if poses.iter().all(|&pose| pose == Some(Pose::default())) {
            return Ok(());
        }
        let record = |Pose { position, orientation }: Pose| PoseRecord { shift: position, turn: orientation };
        json::write(path, &poses.iter().map(|pose| pose.map(record)).collect::<Vec<Option<PoseRecord>>>())
    }

    /// Reads what [`write_poses`](Self::write_poses) wrote, or left unwritten.
    pub fn read_poses(&self, path: &Path) -> Result<Poses> {
        if !path.exists() {
            return Ok(vec![Some(Pose::default()); self.walls.len()]);
        }
        let pose = |PoseRecord { shift, turn }: PoseRecord| Pose { position: shift, orientation: turn };
        Ok(json::read::<Vec<Option<PoseRecord>>>(path)?.into_iter().map(|record| record.map(pose)).collect())
    }
}
