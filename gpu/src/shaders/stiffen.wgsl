// Safe step lengths for contacts that are not round: a diagonal matrix no smaller than the contact's block of A.
//
// Each entry is the largest eigenvalue of its part of the block, plus the norms of that part's couplings.

// The angular parts of one row of the Jacobian.
struct Lever {
    first: Vector,
    second: Vector,
}

fn lever(first: Transposed, second: Transposed, direction: Vector) -> Lever {
    return Lever(first * direction, second * direction);
}

// The entry of A between two rows that comes from turning.
fn entry(p: Lever, q: Lever, spins: vec2<real>) -> real {
    return dot(p.first, q.first) * spins.x + dot(p.second, q.second) * spins.y;
}

fn hypotenuse(a: real, b: real) -> real {
    return sqrt(a * a + b * b);
}

// The spectral norm of the block between the rows p, q and the rows r, s.
fn block_norm(p: Lever, q: Lever, r: Lever, s: Lever, spins: vec2<real>) -> real {
    let block = Quad(entry(p, r, spins), entry(p, s, spins), entry(q, r, spins), entry(q, s, spins));
    return 0.5 * (hypotenuse(block.x + block.w, block.y - block.z) + hypotenuse(block.x - block.w, block.y + block.z));
}

fn largest_part(vector: Vector) -> real {
    return max(vector.x, max(vector.y, vector.z));
}

fn safe_stiffness(contact: Contact, masses: vec2<real>) -> Vector {
    let normal = contact.normal;
    let skew = cross(normal, select(Vector(1.0, 0.0, 0.0), Vector(0.0, 1.0, 0.0), abs(normal.x) > 0.5));
    let u = skew / sqrt(dot(skew, skew));
    let v = cross(normal, u);
    let spins = masses * SPIN_MOBILITY;
    let n = lever(contact.first_arm, contact.second_arm, normal);
    let t1 = lever(contact.first_arm, contact.second_arm, u);
    let t2 = lever(contact.first_arm, contact.second_arm, v);
    // The mass of a body that yields on only some axes counts in full, which is safe.
    let linear = masses.x * largest_part(contact.first_yields) + masses.y * largest_part(contact.yields);
    let shared_part = linear + hypotenuse(entry(n, t1, spins), entry(n, t2, spins));
    var stiffness = shared_part + Vector(entry(n, n, spins), block_norm(t1, t2, t1, t2, spins), 0.0);
    if KIND == ROLLING {
        let r1 = lever(contact.first_roller, contact.second_roller, u);
        let r2 = lever(contact.first_roller, contact.second_roller, v);
        let with_normal = hypotenuse(entry(n, r1, spins), entry(n, r2, spins));
        let with_sliding = block_norm(t1, t2, r1, r2, spins);
        let w = lever(contact.first_roller, contact.second_roller, normal);
        let twist_normal = abs(entry(n, w, spins));
        let twist_sliding = hypotenuse(entry(t1, w, spins), entry(t2, w, spins));
        let rolling = block_norm(r1, r2, r1, r2, spins) + with_normal + with_sliding;
        let twisting = entry(w, w, spins) + twist_normal + twist_sliding;
        let both = max(rolling, twisting) + hypotenuse(entry(r1, w, spins), entry(r2, w, spins));
        stiffness += Vector(with_normal + twist_normal, with_sliding + twist_sliding, 0.0);
        // A contact without rolling friction needs some step length too.
        stiffness.z = max(both, 1e-6 * stiffness.x);
    }
    // Two walls may yield along the normal alone.
    stiffness.y = max(stiffness.y, 1e-3 * stiffness.x);
    return stiffness;
}

@compute @workgroup_size(GROUP)
fn stiffen(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = group_of(id);
    if group.contacts == 0u {
        return;
    }
    let lane = lane_of(group, thread);
    shelve_bodies(group, thread, true);
    if lane.busy {
        set_quad(map.stiffness + lane.contact, Quad(safe_stiffness(contact_of(lane), inverse_masses(lane)), 0.0));
    }
}
