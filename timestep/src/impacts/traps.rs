//! Finds the grains that a far heavier body traps against something firm.
//!
//! Pair by pair, such a grain would be struck without end and take all of the heavy body's energy: an inelastic collapse,
//! which real contacts escape by acting together. So the contacts of trapped grains join one island.

use contact_model::impact::{Impact, Impulse};

use super::Member;

/// A body is far heavier than another from this ratio of masses.
const HEAVIER: f64 = 10.0;
/// The strikes that an island of trapped grains counts for, since it is slow to solve.
const ISLAND_STRIKES: u64 = 10;

/// Infinite for what does not move.
fn mass(member: &Member) -> f64 {
    1.0 / member.mobility.linear
}

/// Passes on who is behind each blow among the `contacts`. Sets how many `strikes` the round counts for each member.
pub(super) fn pass_on(members: &mut [Member], contacts: &[Impact], impulses: &[Impulse], strikes: &mut Vec<u64>) {
    strikes.clear();
    strikes.extend(members.iter().map(|member| u64::from(member.struck.rounds == 0)));
    let mut is_struck = false;
    for (contact, _) in contacts.iter().zip(impulses).filter(|(_, impulse)| impulse.linear != [0.0; 3]) {
        is_struck = true;
        for [own, other] in
            [contact.sides, [contact.sides[1], contact.sides[0]]].map(|sides| sides.map(|side| side as usize))
        {
            let (weight, theirs, behind) = (mass(&members[own]), mass(&members[other]), members[other].struck);
            // A heavy body is limited by the strikes of the light ones.
            if weight < HEAVIER * theirs {
                strikes[own] = strikes[own].max(if contact.joins > 0.0 { ISLAND_STRIKES } else { 1 });
            }
            let (hammer, name) = match theirs {
                f64::INFINITY => (0.0, 0),
                _ if theirs >= HEAVIER * weight => (theirs, members[other].name),
                _ => (behind.hammer, behind.hammer_name),
            };
            let struck = &mut members[own].struck;
            let is_heavy = hammer >= HEAVIER * weight;
            let is_second = is_heavy && struck.hammer > 0.0 && struck.hammer_name != name;
            let is_alike = theirs < HEAVIER * weight && weight < HEAVIER * theirs;
            struck.braced |= u64::from(theirs == f64::INFINITY || is_second || is_alike && behind.braced != 0);
            if is_heavy && hammer > struck.hammer {
                (struck.hammer, struck.hammer_name) = (hammer, name);
            }
        }
    }
    // Bodies that only caught up on a lag must come to an end too.
    if !is_struck {
        strikes.fill(1);
    }
}
