//! A body's record in version 1 of the checkpoint. All numbers are little-endian.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8, 4, 4 | id, material, number of contacts |
//! | 1, 1 | kind of shape, flags |
//! | by the kind | the shape: kind 0 is a sphere, and has its radius (8); a box (1), capsule (2), hull (3) or clump (4) has the three numbers of its code (8 × 3) |
//! | 8 × 13 | position, orientation, velocity, spin |
//! | 8 × 3 each | force and torque, each if flagged |
//! | 8 | the body's own density, if flagged |
//! | 8 × 4 | the envelope's centre and radius, if flagged |
//! | 45 or more each | a contact: flags (1), partner (8), feature (4), force (8 × 3), allowance (8), then torque (8 × 3) if flagged, and arms (8 × 6) and image (4 × 3) if flagged, and dent (8) if flagged |

use granular_io::{Catalogue, ShapeCode};
use timestep::{Body, BodySnapshot, ContactMemory, Envelope, Partner, Shape};

const SPHERE: u8 = 0;
const FIXED: u8 = 1;
const HAS_FORCE: u8 = 2;
const HAS_ENVELOPE: u8 = 4;
const HAS_TORQUE: u8 = 8;
const HAS_DENSITY: u8 = 16;
const PARTNER_BODY: u8 = 0;
const PARTNER_WALL: u8 = 1;
const PLACED: u8 = 2;
const ROLLS: u8 = 4;
const DENTED: u8 = 8;

pub(super) fn encode(snapshot: &BodySnapshot, catalogue: &Catalogue, out: &mut Vec<u8>) {
    let floats = |out: &mut Vec<u8>, values: &[f64]| values.iter().for_each(|value| out.extend(value.to_le_bytes()));
    let body = &snapshot.body;
    let [force, torque]: [&[f64]; 2] = [&body.force, &body.torque].map(unless_zero);
    let flags = [
        (body.fixed, FIXED),
        (!force.is_empty(), HAS_FORCE),
        (snapshot.envelope.is_some(), HAS_ENVELOPE),
        (!torque.is_empty(), HAS_TORQUE),
        (body.density.is_some(), HAS_DENSITY),
    ];
    out.extend(body.id.to_le_bytes());
    out.extend((body.material as u32).to_le_bytes());
    out.extend((snapshot.contacts.len() as u32).to_le_bytes());
    let (code, radius) = (catalogue.code(&body.shape), [body.shape.equivalent_radius()]);
    out.extend([code.kind as u8, flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum()]);
    for part in [
        if code.is_sphere() { &radius[..] } else { &code.sizes },
        &body.position,
        &body.orientation,
        &body.velocity,
        &body.spin,
        force,
        torque,
        body.density.as_slice(),
    ] {
        floats(out, part);
    }
    if let Some(envelope) = &snapshot.envelope {
        floats(out, &envelope.centre);
        floats(out, &[envelope.radius]);
    }
    for contact in &snapshot.contacts {
        let (kind, id) = match contact.other {
            Partner::Body(id) => (PARTNER_BODY, id),
            Partner::Wall(index) => (PARTNER_WALL, index as u64),
            _ => unreachable!("a scene has only bodies and walls"),
        };
        let (placed, torque) = (contact.arms != [[0.0; 3]; 2] || contact.image != [0; 3], unless_zero(&contact.torque));
        out.push(
            kind + PLACED * u8::from(placed)
                + ROLLS * u8::from(!torque.is_empty())
                + DENTED * u8::from(contact.dent > 0.0),
        );
        out.extend(id.to_le_bytes());
        out.extend(contact.feature.to_le_bytes());
        [&contact.force[..], &[contact.allowance], torque].into_iter().for_each(|part| floats(out, part));
        if placed {
            floats(out, contact.arms.as_flattened());
            out.extend(contact.image.iter().flat_map(|cells| cells.to_le_bytes()));
        }
        if contact.dent > 0.0 {
            floats(out, &[contact.dent]);
        }
    }
}

fn unless_zero(vector: &[f64; 3]) -> &[f64] {
    if vector.map(f64::to_bits) == [0; 3] { &[] } else { vector }
}

/// Takes one record off the front of `bytes`, or gives `None` if what is there is not one.
pub(super) fn decode(bytes: &mut &[u8], catalogue: &Catalogue) -> Option<BodySnapshot> {
    let id = u64::from_le_bytes(take(bytes)?);
    let (material, contacts) = (u32::from_le_bytes(take(bytes)?), u32::from_le_bytes(take(bytes)?));
    let [kind, flags @ ..32] = take(bytes)? else { return None };
    let shape: Shape = match kind {
        SPHERE => Shape::sphere(floats::<1>(bytes)?[0]),
        _ => catalogue.shape(ShapeCode { kind: kind.into(), sizes: floats(bytes)? }, 0.0).ok()?,
    };
    let mut body = Body::new(id, shape, material as usize, floats(bytes)?);
    (body.orientation, body.velocity, body.spin) = (floats(bytes)?, floats(bytes)?, floats(bytes)?);
    body.fixed = flags & FIXED != 0;
    (body.force, body.torque) = (flagged(bytes, flags & HAS_FORCE)?, flagged(bytes, flags & HAS_TORQUE)?);
    if flags & HAS_DENSITY != 0 {
        body.density = Some(floats::<1>(bytes)?[0]);
    }
    let mut snapshot = BodySnapshot::new(body);
    if flags & HAS_ENVELOPE != 0 {
        let [x, y, z, radius] = floats(bytes)?;
        snapshot.envelope = Some(Envelope::new([x, y, z], radius));
    }
    for _ in 0..contacts {
        let [flags @ ..16] = take(bytes)? else { return None };
        let id = u64::from_le_bytes(take(bytes)?);
        let other: Partner =
            if flags & PARTNER_WALL == 0 { Partner::Body(id) } else { Partner::Wall(id.try_into().ok()?) };
        let mut contact = ContactMemory::new(other, u32::from_le_bytes(take(bytes)?));
        (contact.force, [contact.allowance]) = (floats(bytes)?, floats(bytes)?);
        contact.torque = flagged(bytes, flags & ROLLS)?;
        if flags & PLACED != 0 {
            contact.arms = [floats(bytes)?, floats(bytes)?];
            contact.image = [take(bytes)?, take(bytes)?, take(bytes)?].map(i32::from_le_bytes);
        }
        if flags & DENTED != 0 {
            [contact.dent] = floats(bytes)?;
        }
        snapshot.contacts.push(contact);
    }
    Some(snapshot)
}

fn flagged(bytes: &mut &[u8], flag: u8) -> Option<[f64; 3]> {
    if flag == 0 { Some([0.0; 3]) } else { floats(bytes) }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn floats<const N: usize>(bytes: &mut &[u8]) -> Option<[f64; N]> {
    let (words, _) = bytes.split_off(..8 * N)?.as_chunks::<8>();
    Some(std::array::from_fn(|index| f64::from_le_bytes(words[index])))
}
