// A group of contacts in a workgroup: a thread for each contact, and on the shelf a copy of each body.

const COPIES = 2u * GROUP;

struct Group {
    index: u32,
    first: u32,
    contacts: u32,
    copies: u32,
    colours: u32,
}

// A thread's contact. The idle threads after the last contact read the first, and have a colour that never comes.
struct Lane {
    busy: bool,
    contact: u32,
    // The contact's place in its group.
    place: u32,
    colour: u32,
    copies: vec2<u32>,
}

// The group of a workgroup among those of this KIND. Past the last, it has no contacts.
fn group_of(id: vec3<u32>) -> Group {
    var range = vec2(map.first_round_group, map.groups);
    if KIND == SHAPED {
        range = vec2(map.first_shaped_group, map.first_round_group);
    } else if KIND == ROLLING {
        range = vec2(0u, map.first_shaped_group);
    }
    let index = range.x + workgroup_number(id);
    if index >= range.y {
        return Group();
    }
    let first = word(map.group_starts + index);
    let sizes = word(map.group_sizes + index);
    return Group(index, first, word(map.group_starts + index + 1u) - first, sizes & 0xffffu, sizes >> 16u);
}

fn lane_of(group: Group, thread: u32) -> Lane {
    if thread >= group.contacts {
        return Lane(false, group.first, thread, 2u * GROUP, vec2(0u));
    }
    let copies = word(map.lanes + 2u * (group.first + thread));
    let rest = word(map.lanes + 2u * (group.first + thread) + 1u);
    let place = rest & 0xffffu;
    return Lane(true, group.first + place, place, rest >> 16u, vec2(copies & 0xffffu, copies >> 16u));
}

fn shelved(copy: u32) -> Twist {
    return Twist(
        Vector(shelf[copy], shelf[COPIES + copy], shelf[2u * COPIES + copy]),
        Vector(shelf[3u * COPIES + copy], shelf[4u * COPIES + copy], shelf[5u * COPIES + copy]),
    );
}

fn shelve(copy: u32, twist: Twist) {
    shelf[copy] = twist.linear.x;
    shelf[COPIES + copy] = twist.linear.y;
    shelf[2u * COPIES + copy] = twist.linear.z;
    shelf[3u * COPIES + copy] = twist.angular.x;
    shelf[4u * COPIES + copy] = twist.angular.y;
    shelf[5u * COPIES + copy] = twist.angular.z;
}

// Shelves the bodies' current velocities and their inverse masses. For a step it is the extrapolated velocities, and
// the inverse masses that set its length: under Gauss-Seidel a copy's mass is in proportion to its contacts, and a safe
// Jacobi step has a copy for each contact.
fn shelve_bodies(group: Group, thread: u32, for_step: bool) {
    for (var copy = thread; copy < group.copies; copy += GROUP) {
        let place = 2u * group.first + copy;
        let name = word(map.copy_bodies + place);
        var body: Row;
        if for_step {
            body = extrapolated_row(name);
            if control.simultaneous == 0u {
                body.inverse_mass *= body.degree / real(word(map.copy_degrees + place));
            } else if control.safe != 0u {
                body.inverse_mass *= body.degree;
            }
        } else {
            body = row(row_at(control.current, name));
        }
        shelve(copy, body.twist);
        shelf[6u * COPIES + copy] = body.inverse_mass;
    }
    workgroupBarrier();
}

fn inverse_masses(lane: Lane) -> vec2<real> {
    return vec2(shelf[6u * COPIES + lane.copies.x], shelf[6u * COPIES + lane.copies.y]);
}

// From here on the shelf holds the impulses on each copy.
fn clear_shelf(group: Group, thread: u32) {
    workgroupBarrier();
    for (var copy = thread; copy < group.copies; copy += GROUP) {
        shelve(copy, Twist());
    }
    workgroupBarrier();
}

// Adds an impulse to the sums `a` and `b` of a lane's copies. Many lanes of a colour may share one that cannot move.
fn push(lane: Lane, contact: Contact, masses: vec2<real>, a: Twist, b: Twist, impulse: Pair) {
    if masses.x > 0.0 {
        shelve(lane.copies.x, plus(a, impulse_on_first(contact, impulse)));
    }
    if masses.y > 0.0 {
        shelve(lane.copies.y, plus(b, impulse_on_second(contact, impulse)));
    }
}

fn post(group: Group, thread: u32) {
    for (var copy = thread; copy < group.copies; copy += GROUP) {
        let slot = word(map.copy_slots + 2u * group.first + copy);
        if slot != NO_SLOT {
            set_row(map.messages + 2u * slot, Row(shelved(copy), 0.0, 0.0));
        }
    }
}

// Leaves the group's totals for the control. They are taken in the order of the contacts, and not of the lanes.
fn report(group: Group, lane: Lane, thread: u32, terms: Quad, sums: u32) {
    let total = reduced(thread, lane.place, select(Quad(), terms, lane.busy), sums);
    if thread == 0u {
        set_quad(map.totals + group.index, total);
    }
}
