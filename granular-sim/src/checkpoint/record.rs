//! A body's record in version 1 of the checkpoint. All numbers are little-endian.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8, 4, 4 | id, material, number of contacts |
//! | 1, 1 | shape (0 is a sphere), flags |
//! | 8 × 14 | radius, position, orientation, velocity, spin |
//! | 8 × 3 | force, if flagged |
//! | 8 × 4 | the envelope's centre and radius, if flagged |
//! | 45 each | a contact: partner's kind (1) and id (8), feature (4), force (8 × 3), allowance (8) |

use timestep::{Body, BodySnapshot, ContactMemory, Envelope, Partner, Shape};

const SPHERE: u8 = 0;
const FIXED: u8 = 1;
const HAS_FORCE: u8 = 2;
const HAS_ENVELOPE: u8 = 4;
const PARTNER_BODY: u8 = 0;
const PARTNER_WALL: u8 = 1;

pub(super) fn encode(snapshot: &BodySnapshot, out: &mut Vec<u8>) {
    let floats = |out: &mut Vec<u8>, values: &[f64]| values.iter().for_each(|value| out.extend(value.to_le_bytes()));
    let body: &Body = &snapshot.body;
    let has_force: bool = body.force.map(f64::to_bits) != [0; 3];
    let flags: [(bool, u8); 3] =
        [(body.fixed, FIXED), (has_force, HAS_FORCE), (snapshot.envelope.is_some(), HAS_ENVELOPE)];
    out.extend(body.id.to_le_bytes());
    out.extend((body.material as u32).to_le_bytes());
    out.extend((snapshot.contacts.len() as u32).to_le_bytes());
    out.extend([SPHERE, flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum()]);
    let force: &[f64] = if has_force { &body.force } else { &[] };
    for part in
        [&[body.shape.equivalent_radius()][..], &body.position, &body.orientation, &body.velocity, &body.spin, force]
    {
        floats(out, part);
    }
    if let Some(envelope) = &snapshot.envelope {
        floats(out, &envelope.centre);
        floats(out, &[envelope.radius]);
    }
    for contact in &snapshot.contacts {
        let (kind, id): (u8, u64) = match contact.other {
            Partner::Body(id) => (PARTNER_BODY, id),
            Partner::Wall(index) => (PARTNER_WALL, index.into()),
            _ => unreachable!("a scene has only bodies and walls"),
        };
        out.push(kind);
        out.extend(id.to_le_bytes());
        out.extend(contact.feature.to_le_bytes());
        floats(out, &contact.force);
        floats(out, &[contact.allowance]);
    }
}

/// Takes one record off the front of `bytes`, or gives `None` if what is there is not one.
pub(super) fn decode(bytes: &mut &[u8]) -> Option<BodySnapshot> {
    let id = u64::from_le_bytes(take(bytes)?);
    let (material, contacts) = (u32::from_le_bytes(take(bytes)?), u32::from_le_bytes(take(bytes)?));
    let [SPHERE, flags @ ..8] = take(bytes)? else { return None };
    let [radius] = floats(bytes)?;
    let mut body = Body::new(id, Shape::sphere(radius), material as usize, floats(bytes)?);
    (body.orientation, body.velocity, body.spin) = (floats(bytes)?, floats(bytes)?, floats(bytes)?);
    body.fixed = flags & FIXED != 0;
    if flags & HAS_FORCE != 0 {
        body.force = floats(bytes)?;
    }
    let mut snapshot = BodySnapshot::new(body);
    if flags & HAS_ENVELOPE != 0 {
        let [x, y, z, radius] = floats(bytes)?;
        snapshot.envelope = Some(Envelope::new([x, y, z], radius));
    }
    for _ in 0..contacts {
        let other: Partner = match (take(bytes)?, u64::from_le_bytes(take(bytes)?)) {
            ([PARTNER_BODY], id) => Partner::Body(id),
            ([PARTNER_WALL], index) => Partner::Wall(index.try_into().ok()?),
            _ => return None,
        };
        let mut contact = ContactMemory::new(other, u32::from_le_bytes(take(bytes)?));
        (contact.force, [contact.allowance]) = (floats(bytes)?, floats(bytes)?);
        snapshot.contacts.push(contact);
    }
    Some(snapshot)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn floats<const N: usize>(bytes: &mut &[u8]) -> Option<[f64; N]> {
    let (words, _) = bytes.split_off(..8 * N)?.as_chunks::<8>();
    Some(std::array::from_fn(|index| f64::from_le_bytes(words[index])))
}
