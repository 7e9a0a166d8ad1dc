// The passes over bodies, which add up the impulses that the groups have sent.

fn received(body: u32) -> Twist {
    var total = Twist();
    let end = word(map.inboxes + 2u * body + 1u);
    for (var slot = word(map.inboxes + 2u * body); slot < end; slot++) {
        total = plus(total, row(map.messages + 2u * slot).twist);
    }
    return total;
}

// Completes a sweep. For a trial it also adds up dᵀ A d, twice the kinetic energy of the change.
@compute @workgroup_size(GROUP)
fn merge(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = workgroup_number(id);
    if control.paused != 0u || block >= map.blocks {
        return;
    }
    let body = block * GROUP + thread;
    var curvature = real();
    if body < map.bodies {
        var next = extrapolated_row(body);
        let impulse = received(body);
        let change = response(impulse, next.inverse_mass);
        next.twist = plus(next.twist, change);
        set_row(row_at(control.next, body), next);
        curvature = dot(impulse.linear, change.linear) + dot(impulse.angular, change.angular);
    }
    if control.trial != 0u {
        let total = reduced(thread, thread, Quad(0.0, 0.0, curvature, 0.0), 3u);
        if thread == 0u {
            set_quad(map.totals + map.groups + block, total);
        }
    }
}

// Computes the current velocities afresh, after `apply`.
@compute @workgroup_size(GROUP)
fn restate(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let body = workgroup_number(id) * GROUP + thread;
    if body < map.bodies {
        var now = row(map.free + 2u * body);
        now.twist = plus(now.twist, response(received(body), now.inverse_mass));
        set_row(row_at(control.current, body), now);
    }
}

// Puts the bodies' impulses in place of the current velocities, after `apply`, so that the answer is one block.
@compute @workgroup_size(GROUP)
fn collect(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let body = workgroup_number(id) * GROUP + thread;
    if body < map.bodies {
        set_row(row_at(control.current, body), Row(received(body), 0.0, 0.0));
    }
}
