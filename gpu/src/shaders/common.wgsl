// What every kernel knows. The host puts before it the number type `real`, the constants GROUP, KIND and SHELF, the
// records `map` and `control`, and the heaps' accessors: `quad`, `word` and `tally`.

alias Vector = vec3<real>;
alias Quad = vec4<real>;

// The kinds of contact. Each has all that the one before has.
const ROUND = 0u;
const SHAPED = 1u;
const ROLLING = 2u;

// m r² over the moment of inertia of a solid sphere. Every shape's spin is scaled to share it.
const SPIN_MOBILITY = 2.5;

// A body's velocity and scaled spin, or the impulse and scaled angular impulse on it.
struct Twist {
    linear: Vector,
    angular: Vector,
}

struct Row {
    twist: Twist,
    inverse_mass: real,
    // Its contacts in all groups.
    degree: real,
}

// Scratch memory: first a group's bodies, then the terms of a sum.
var<workgroup> shelf: array<real, SHELF>;

fn workgroup_number(id: vec3<u32>) -> u32 {
    return id.x + id.y * DISPATCH_WIDTH;
}

// Each of the three points holds all impulses, then the rolling ones, then the velocities that they give.
fn impulse_at(point: u32, contact: u32) -> u32 {
    return map.impulses + point * map.point_size + contact;
}

fn roll_at(point: u32, contact: u32) -> u32 {
    return map.rolls + point * map.point_size + contact;
}

fn row_at(point: u32, body: u32) -> u32 {
    return map.rows + point * map.point_size + 2u * body;
}

fn row(at: u32) -> Row {
    let first = quad(at);
    let second = quad(at + 1u);
    return Row(Twist(first.xyz, second.xyz), first.w, second.w);
}

fn set_row(at: u32, value: Row) {
    set_quad(at, Quad(value.twist.linear, value.inverse_mass));
    set_quad(at + 1u, Quad(value.twist.angular, value.degree));
}

// The velocities of y = x + β (x − x⁻).
fn extrapolated_row(body: u32) -> Row {
    var now = row(row_at(control.current, body));
    let before = row(row_at(control.previous, body)).twist;
    now.twist.linear += (now.twist.linear - before.linear) * control.momentum;
    now.twist.angular += (now.twist.angular - before.angular) * control.momentum;
    return now;
}

fn plus(a: Twist, b: Twist) -> Twist {
    return Twist(a.linear + b.linear, a.angular + b.angular);
}

fn response(impulse: Twist, inverse_mass: real) -> Twist {
    return Twist(impulse.linear * inverse_mass, impulse.angular * (SPIN_MOBILITY * inverse_mass));
}

// Adds the first `sums` parts, and takes the larger of the others.
fn combined(a: Quad, b: Quad, sums: u32) -> Quad {
    return select(max(a, b), a + b, vec4(0u, 1u, 2u, 3u) < vec4(sums));
}

fn term(place: u32) -> Quad {
    return Quad(shelf[place], shelf[GROUP + place], shelf[2u * GROUP + place], shelf[3u * GROUP + place]);
}

fn set_term(place: u32, value: Quad) {
    shelf[place] = value.x;
    shelf[GROUP + place] = value.y;
    shelf[2u * GROUP + place] = value.z;
    shelf[3u * GROUP + place] = value.w;
}

// Combines the workgroup's values in a tree that only their places decide. Thread 0 gets the result.
fn reduced(thread: u32, place: u32, value: Quad, sums: u32) -> Quad {
    workgroupBarrier();
    set_term(place, value);
    var total = value;
    for (var width = GROUP / 4u; width > 0u; width /= 4u) {
        workgroupBarrier();
        if thread < width {
            let low = combined(term(thread), term(thread + width), sums);
            total = combined(low, combined(term(thread + 2u * width), term(thread + 3u * width), sums), sums);
            set_term(thread, total);
        }
    }
    // A size that is no power of four leaves two.
    if (GROUP & 0x55555555u) == 0u {
        workgroupBarrier();
        total = combined(term(0u), term(1u), sums);
    }
    return total;
}
