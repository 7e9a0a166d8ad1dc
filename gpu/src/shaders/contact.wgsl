// One contact: its rows of the Jacobian, and its cone. Impulses stay in the world frame.
//
// Between spheres, u = (v_b − v_a) − (s_a + s_b) × n + drift. Otherwise u = (v_b + G_b s_b) − (v_a + G_a s_a) + drift,
// and the rolling velocity is H_b s_b − H_a s_a + drift. What a KIND does not have stays 0, and the compiler drops it.

// The transpose of a map, since the host stores rows.
alias Transposed = mat3x3<real>;

// The sliding and the rolling part of an impulse or a velocity.
struct Pair {
    sliding: Vector,
    rolling: Vector,
}

struct Contact {
    normal: Vector,
    slack: real,
    // Of sliding and of rolling.
    friction: vec2<real>,
    // The gradient gains the compliance times the impulse, but along the normal no more than the reach.
    compliance: real,
    reach: real,
    strength: real,
    first_arm: Transposed,
    second_arm: Transposed,
    first_roller: Transposed,
    second_roller: Transposed,
    // 1 on the axes along which each body yields.
    first_yields: Vector,
    yields: Vector,
    cohesion: real,
    drift: Pair,
    // The current impulse.
    impulse: Pair,
}

fn matrix_at(at: u32) -> Transposed {
    return Transposed(quad(at).xyz, quad(at + 1u).xyz, quad(at + 2u).xyz);
}

fn contact_of(lane: Lane) -> Contact {
    var contact = Contact();
    let geometry = quad(map.normals + lane.contact);
    let impulse = quad(impulse_at(control.current, lane.contact));
    contact.normal = geometry.xyz;
    contact.slack = geometry.w;
    contact.impulse.sliding = impulse.xyz;
    contact.friction.x = impulse.w;
    let spring = quad(map.springs + 2u * lane.contact);
    let limits = quad(map.springs + 2u * lane.contact + 1u);
    contact.drift.sliding = spring.xyz;
    contact.compliance = spring.w;
    contact.reach = limits.x;
    contact.strength = limits.y;
    if KIND >= SHAPED {
        let at = map.jacobians + JACOBIAN_QUADS * lane.contact;
        contact.first_arm = matrix_at(at);
        contact.second_arm = matrix_at(at + 3u);
        contact.first_yields = Vector(quad(at).w, quad(at + 1u).w, quad(at + 2u).w);
        contact.yields = Vector(quad(at + 3u).w, quad(at + 4u).w, quad(at + 5u).w);
        contact.cohesion = quad(at + 6u).w;
    }
    if KIND == ROLLING {
        let at = map.rollers + JACOBIAN_QUADS * lane.contact;
        let roll = quad(roll_at(control.current, lane.contact));
        contact.first_roller = matrix_at(at);
        contact.second_roller = matrix_at(at + 3u);
        contact.drift.rolling = quad(at + 6u).xyz;
        contact.impulse.rolling = roll.xyz;
        contact.friction.y = roll.w;
    }
    return contact;
}

// The velocity of the second body relative to the first, added to `base`.
fn relative(contact: Contact, a: Twist, b: Twist, base: Pair) -> Pair {
    var sum = Pair(base.sliding + (b.linear - a.linear), base.rolling);
    if KIND == ROUND {
        sum.sliding -= cross(a.angular + b.angular, contact.normal);
    } else {
        sum.sliding += b.angular * contact.second_arm - a.angular * contact.first_arm;
    }
    if KIND == ROLLING {
        sum.rolling += b.angular * contact.second_roller - a.angular * contact.first_roller;
    }
    return sum;
}

fn torque(arm: Transposed, roller: Transposed, impulse: Pair) -> Vector {
    if KIND == ROLLING {
        return arm * impulse.sliding + roller * impulse.rolling;
    }
    return arm * impulse.sliding;
}

fn impulse_on_first(contact: Contact, impulse: Pair) -> Twist {
    if KIND == ROUND {
        return Twist(-impulse.sliding, cross(impulse.sliding, contact.normal));
    }
    return Twist(-impulse.sliding * contact.first_yields, -torque(contact.first_arm, contact.first_roller, impulse));
}

fn impulse_on_second(contact: Contact, impulse: Pair) -> Twist {
    if KIND == ROUND {
        return Twist(impulse.sliding, cross(impulse.sliding, contact.normal));
    }
    return Twist(impulse.sliding * contact.yields, torque(contact.second_arm, contact.second_roller, impulse));
}

fn squared_entries(map: Transposed) -> real {
    return dot(map[0], map[0]) + dot(map[1], map[1]) + dot(map[2], map[2]);
}

// A third of the trace of the sliding block.
fn mean_mobility(contact: Contact, masses: vec2<real>) -> real {
    if KIND == ROUND {
        return (masses.x + masses.y) * (1.0 + SPIN_MOBILITY * 2.0 / 3.0);
    }
    let first = squared_entries(contact.first_arm) * SPIN_MOBILITY + dot(contact.first_yields, contact.first_yields);
    let second = squared_entries(contact.second_arm) * SPIN_MOBILITY + dot(contact.yields, contact.yields);
    return (first * masses.x + second * masses.y) * (1.0 / 3.0);
}

fn across(vector: Vector, normal: Vector) -> Vector {
    return vector - normal * dot(vector, normal);
}

// A friction cone in a metric, with the divisions that every projection on it needs.
struct Cone {
    friction: vec2<real>,
    // The greatest normal part, or a negative number.
    most: real,
    lean: vec2<real>,
    // For when the sliding limit is reached, the rolling one, and both.
    scales: Vector,
}

// The `weights` are the metric's entries over its normal one. At 0 the normal part ignores the others: Coulomb's law.
fn cone_of(contact: Contact, weights: vec2<real>, most: real) -> Cone {
    let friction = contact.friction;
    let lean = weights * friction;
    let extra = lean * friction;
    return Cone(friction, most, lean, 1.0 / (1.0 + Vector(extra, extra.x + extra.y)));
}

// An impulse from the apex of its cone: the part along the normal, the sliding one across it, and the rolling one.
struct Parts {
    normal: real,
    across: Pair,
}

// The gradient at `impulse`, where the bodies give the velocities `seen`.
fn gradient(contact: Contact, seen: Pair, impulse: Pair) -> Parts {
    let deflection = min(contact.compliance * dot(impulse.sliding, contact.normal), contact.reach);
    let sliding = across(seen.sliding + impulse.sliding * contact.compliance, contact.normal);
    let along = dot(seen.sliding, contact.normal) + contact.slack + deflection;
    return Parts(along, Pair(sliding, seen.rolling + impulse.rolling * contact.compliance));
}

// The part of a squared error that counts: a spring takes up small errors, so only passing its stop counts in full.
fn counted(contact: Contact, seen: Pair, squared: real) -> real {
    let past = min(dot(seen.sliding, contact.normal) + contact.slack + contact.reach, 0.0);
    return select(squared, max(0.01 * squared, min(squared, past * past)), contact.compliance > 0.0 && squared < 1e30);
}

fn capped(cone: Cone, normal: real) -> real {
    return select(normal, cone.most, cone.most >= 0.0 && normal > cone.most);
}

fn shortened(vector: Vector, size: real, limit: real) -> Vector {
    if size > limit {
        return vector * (limit / size);
    }
    return vector;
}

// The nearest normal part is the largest of those found by taking each subset of the limits as reached.
fn projected(cone: Cone, parts: Parts) -> Parts {
    var nearest = parts;
    let sliding = sqrt(dot(parts.across.sliding, parts.across.sliding));
    let slid = parts.normal + cone.lean.x * sliding;
    nearest.normal = capped(cone, max(max(parts.normal, 0.0), slid * cone.scales.x));
    if KIND == ROLLING {
        let rolling = sqrt(dot(parts.across.rolling, parts.across.rolling));
        let lift = cone.lean.y * rolling;
        let lifted = max((parts.normal + lift) * cone.scales.y, (slid + lift) * cone.scales.z);
        nearest.normal = capped(cone, max(nearest.normal, lifted));
        nearest.across.rolling = shortened(parts.across.rolling, rolling, cone.friction.y * nearest.normal);
    }
    nearest.across.sliding = shortened(parts.across.sliding, sliding, cone.friction.x * nearest.normal);
    return nearest;
}
