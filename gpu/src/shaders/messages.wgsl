// Gives every copy of a moving body a slot in the messages. A body's slots are consecutive, in the order of the groups.
//
// Tally 0 counts the slots given out. After it come each body's copies and contacts.

var<workgroup> wanted: atomic<u32>;
var<workgroup> granted: u32;

// Reserves each body's slots, and keeps its free velocities.
@compute @workgroup_size(GROUP)
fn allot(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let body = workgroup_number(id) * GROUP + thread;
    if thread == 0u {
        atomicStore(&wanted, 0u);
    }
    workgroupBarrier();
    var copies = 0u;
    if body < map.bodies {
        copies = tally(2u * body + 1u, 0u);
    }
    let offset = atomicAdd(&wanted, copies);
    workgroupBarrier();
    if thread == 0u {
        granted = tally(0u, atomicLoad(&wanted));
    }
    workgroupBarrier();
    if body < map.bodies {
        set_word(map.inboxes + 2u * body, granted + offset);
        set_word(map.inboxes + 2u * body + 1u, granted + offset + copies);
        var free = row(row_at(0u, body));
        free.degree = real(tally(2u * body + 2u, 0u));
        set_row(map.free + 2u * body, free);
    }
}

// The places of a group's copies, or none past the last group.
fn copies_of(group: u32) -> vec2<u32> {
    if group >= map.groups {
        return vec2(0u);
    }
    return 2u * word(map.group_starts + group) + vec2(0u, word(map.group_sizes + group) & 0xffffu);
}

// Lists the groups that hold each body, as they arrived.
@compute @workgroup_size(GROUP)
fn enlist(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = workgroup_number(id);
    let places = copies_of(group);
    for (var place = places.x + thread; place < places.y; place += GROUP) {
        let arrival = word(map.copy_slots + place);
        if arrival != NO_SLOT {
            set_word(map.holders + word(map.inboxes + 2u * word(map.copy_bodies + place)) + arrival, group);
        }
    }
}

// Puts each copy after those of lower groups.
@compute @workgroup_size(GROUP)
fn rank(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = workgroup_number(id);
    let places = copies_of(group);
    for (var place = places.x + thread; place < places.y; place += GROUP) {
        let inbox = map.inboxes + 2u * word(map.copy_bodies + place);
        let start = word(inbox);
        let end = word(inbox + 1u);
        var slot = start;
        for (var other = start; other < end; other++) {
            slot += u32(word(map.holders + other) < group);
        }
        set_word(map.copy_slots + place, select(NO_SLOT, slot, start < end));
    }
}
