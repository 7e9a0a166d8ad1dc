// How far the current impulses x are from a solution, given their gradient g.

fn size(vector: Vector) -> real {
    return sqrt(dot(vector, vector));
}

fn parts_of(pair: Pair, normal: Vector, offset: real) -> Parts {
    return Parts(dot(pair.sliding, normal) + offset, Pair(across(pair.sliding, normal), pair.rolling));
}

// a x − y
fn scaled_minus(a: real, x: Parts, y: Parts) -> Parts {
    let sliding = a * x.across.sliding - y.across.sliding;
    return Parts(a * x.normal - y.normal, Pair(sliding, a * x.across.rolling - y.across.rolling));
}

fn product(x: Parts, y: Parts) -> real {
    return x.normal * y.normal + dot(x.across.sliding, y.across.sliding) + dot(x.across.rolling, y.across.rolling);
}

// |x/η − Π(x/η − g)|², to be both added up and compared: only the sum keeps a NaN.
fn velocity_terms(x: Parts, g: Parts, contact: Contact, seen: Pair, mobility: real) -> Quad {
    let nearest = projected(cone_of(contact, vec2<real>(1.0), contact.strength * mobility), scaled_minus(mobility, x, g));
    let error = scaled_minus(mobility, x, nearest);
    let squared = counted(contact, seen, product(error, error));
    return Quad(squared, squared, 0.0, 0.0);
}

// xᵀg, the primal and the dual violation, and |xᵀg|.
fn published_terms(x: Parts, g: Parts, friction: vec2<real>) -> Quad {
    let primal = vec2(size(x.across.sliding), size(x.across.rolling)) - friction * x.normal;
    let opening = g.normal - friction.y * size(g.across.rolling);
    var dual = -opening;
    if friction.x > 0.0 {
        dual = size(g.across.sliding) - opening / friction.x;
    }
    let gap = product(x, g);
    return Quad(gap, max(max(primal.x, primal.y), 0.0), max(dual, 0.0), abs(gap));
}

@compute @workgroup_size(GROUP)
fn measure(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = group_of(id);
    if control.measurement != WANTED || group.contacts == 0u {
        return;
    }
    let lane = lane_of(group, thread);
    let contact = contact_of(lane);
    shelve_bodies(group, thread, false);
    let velocity = relative(contact, shelved(lane.copies.x), shelved(lane.copies.y), contact.drift);
    let x = parts_of(contact.impulse, contact.normal, contact.cohesion);
    var g = gradient(contact, velocity, contact.impulse);
    if control.coulomb != 0u {
        g.normal += dot(contact.friction, vec2(size(g.across.sliding), size(g.across.rolling)));
    }
    var terms: Quad;
    if control.rule == VELOCITY_RULE {
        terms = velocity_terms(x, g, contact, velocity, mean_mobility(contact, inverse_masses(lane)));
    } else {
        terms = published_terms(x, g, contact.friction);
    }
    report(group, lane, thread, terms, 1u);
}
