// One projected step for each contact. A group takes its colours in turn, and sends the impulses on its copies.

// The inverse step lengths along the normal, across it, and for rolling.
fn stiffness_of(lane: Lane, contact: Contact, masses: vec2<real>) -> Vector {
    var safe = (masses.x + masses.y) * Vector(1.0, 1.0 + SPIN_MOBILITY, 1.0);
    if KIND != ROUND {
        safe = quad(map.stiffness + lane.contact).xyz;
    }
    // Where a wall yields along one direction, a third of the trace would make the step diverge.
    let mean = max(mean_mobility(contact, masses), 0.55 * max(safe.x, safe.y));
    let rigid = select(Vector(mean, mean, safe.z) * control.over_omega + control.lipschitz, safe, control.safe != 0u);
    return rigid + contact.compliance;
}

fn extrapolated(lane: Lane, old: Pair) -> Pair {
    var start = old;
    start.sliding += (old.sliding - quad(impulse_at(control.previous, lane.contact)).xyz) * control.momentum;
    if KIND == ROLLING {
        start.rolling += (old.rolling - quad(roll_at(control.previous, lane.contact)).xyz) * control.momentum;
    }
    return start;
}

// z = Π(y − S g)
fn stepped(contact: Contact, cone: Cone, lengths: Vector, start: Pair, seen: Pair) -> Pair {
    let normal = contact.normal;
    let g = gradient(contact, seen, start);
    var parts = Parts();
    parts.normal = dot(start.sliding, normal) + contact.cohesion - g.normal * lengths.x;
    parts.across.sliding = across(start.sliding, normal) - g.across.sliding * lengths.y;
    if KIND == ROLLING {
        parts.across.rolling = start.rolling - g.across.rolling * lengths.z;
    }
    parts = projected(cone, parts);
    return Pair(normal * (parts.normal - contact.cohesion) + parts.across.sliding, parts.across.rolling);
}

// The travel, the alignment, no curvature, and the squared change.
fn progress(contact: Contact, stiffness: Vector, seen: Pair, start: Pair, end: Pair) -> Quad {
    let moved = end.sliding - start.sliding;
    let pull = moved * stiffness.y + contact.normal * (dot(moved, contact.normal) * (stiffness.x - stiffness.y));
    var terms = Quad(dot(pull, moved), dot(pull, end.sliding - contact.impulse.sliding), 0.0, dot(pull, pull));
    if KIND == ROLLING {
        let rolled = end.rolling - start.rolling;
        let turn = rolled * stiffness.z;
        terms += Quad(dot(turn, rolled), dot(turn, end.rolling - contact.impulse.rolling), 0.0, dot(turn, turn));
    }
    return Quad(terms.xyz, counted(contact, seen, terms.w));
}

@compute @workgroup_size(GROUP)
fn sweep(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = group_of(id);
    if control.paused != 0u || group.contacts == 0u {
        return;
    }
    let lane = lane_of(group, thread);
    let contact = contact_of(lane);
    let start = extrapolated(lane, contact.impulse);
    shelve_bodies(group, thread, true);
    let masses = inverse_masses(lane);
    let before = relative(contact, shelved(lane.copies.x), shelved(lane.copies.y), contact.drift);
    clear_shelf(group, thread);

    let stiffness = stiffness_of(lane, contact, masses);
    let lengths = 1.0 / stiffness;
    let cone = cone_of(contact, select(stiffness.yz * lengths.x, vec2<real>(), control.coulomb != 0u), contact.strength);
    // A Jacobi step feels nothing of the colours before it.
    let felt = select(masses, vec2<real>(), control.simultaneous != 0u);
    let own_turn = select(lane.colour, group.colours - 1u - lane.colour, control.backward != 0u);
    let blend = control.blend;
    var end = start;
    var seen = before;
    for (var turn = 0u; turn < group.colours; turn++) {
        if turn == own_turn {
            let a = shelved(lane.copies.x);
            let b = shelved(lane.copies.y);
            seen = relative(contact, response(a, felt.x), response(b, felt.y), before);
            end = stepped(contact, cone, lengths, start, seen);
            let moved = Pair((end.sliding - start.sliding) * blend, (end.rolling - start.rolling) * blend);
            push(lane, contact, masses, a, b, moved);
        }
        workgroupBarrier();
    }
    post(group, thread);

    if lane.busy {
        let sliding = end.sliding + (start.sliding - end.sliding) * (1.0 - blend);
        set_quad(impulse_at(control.next, lane.contact), Quad(sliding, contact.friction.x));
        if KIND == ROLLING {
            let rolling = end.rolling + (start.rolling - end.rolling) * (1.0 - blend);
            set_quad(roll_at(control.next, lane.contact), Quad(rolling, contact.friction.y));
        }
    }
    report(group, lane, thread, progress(contact, stiffness, seen, start, end), 3u);
}

// Sends the whole of the current impulses.
@compute @workgroup_size(GROUP)
fn apply(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = group_of(id);
    if group.contacts == 0u {
        return;
    }
    let lane = lane_of(group, thread);
    let contact = contact_of(lane);
    shelve_bodies(group, thread, false);
    let masses = inverse_masses(lane);
    clear_shelf(group, thread);
    for (var turn = 0u; turn < group.colours; turn++) {
        if turn == lane.colour {
            push(lane, contact, masses, shelved(lane.copies.x), shelved(lane.copies.y), contact.impulse);
        }
        workgroupBarrier();
    }
    post(group, thread);
}
