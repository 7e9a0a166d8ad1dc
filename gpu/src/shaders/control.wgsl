// The solver's scalar control, between sweeps: the line search, momentum and its restarts, and the test for a pause.
// It decides as `ccp_solvers` does for a back end that takes one sweep at a time.

// Sweeps without a shortest step before momentum is taken to lead in circles.
const PATIENCE = 30u;
// Momentum once it has cooled, and the sweeps in which its distance from 1 halves again.
const COOL = 0.7;
const WARMING = 20.0;

// Combines the first `count` totals. Each thread takes four at a time, so that their loads overlap.
fn grand_total(thread: u32, count: u32, sums: u32) -> Quad {
    var total = Quad();
    for (var at = thread; at < count; at += 4u * GROUP) {
        let low = combined(total_at(at, count), total_at(at + GROUP, count), sums);
        let high = combined(total_at(at + 2u * GROUP, count), total_at(at + 3u * GROUP, count), sums);
        total = combined(total, combined(low, high, sums), sums);
    }
    storageBarrier();
    return reduced(thread, thread, total, sums);
}

fn total_at(at: u32, count: u32) -> Quad {
    return select(Quad(), quad(map.totals + min(at, count - 1u)), at < count);
}

// By its bits, since a shader compiler may assume that all numbers are finite. Past the range of f32 it errs towards
// a pause, and the host looks at the number itself.
fn is_finite(value: real) -> bool {
    return (bitcast<u32>(f32(value)) & 0x7f800000u) != 0x7f800000u;
}

fn accept() {
    let spare = select(control.previous, 3u - control.current - control.next, control.previous == control.current);
    control.previous = control.current;
    control.current = control.next;
    control.next = spare;
    control.measurement = STALE;
}

fn circles(travel: real) -> bool {
    if control.shortest_travel < 0.0 || travel <= control.shortest_travel {
        control.shortest_travel = travel;
        control.since_shortest = 0u;
        control.ceiling += 0.02 * (1.0 - control.ceiling);
        return false;
    }
    control.since_shortest += 1u;
    if control.since_shortest < max(PATIENCE, control.since_restart / 2u) {
        return false;
    }
    control.ceiling = max(2.0 * control.momentum - 1.0, 0.0);
    control.shortest_travel = -1.0;
    control.since_shortest = 0u;
    return true;
}

fn advance_momentum(travel: real, alignment: real) {
    if control.restarts != 0u {
        if circles(travel) || alignment < 0.0 {
            control.theta = 1.0;
            control.momentum = 0.0;
            control.since_restart = 0u;
            return;
        }
    }
    let theta = control.theta;
    let squared = theta * theta;
    control.theta = (theta * sqrt(squared + 4.0) - squared) / 2.0;
    control.momentum = min(theta * (1.0 - theta) / (squared + control.theta), control.ceiling);
    control.since_restart += 1u;
    if control.cools_after > 0u && control.iterations >= control.cools_after {
        let late = real(control.iterations - control.cools_after);
        control.momentum = min(control.momentum, 1.0 - (1.0 - COOL) / (1.0 + late / WARMING));
    }
}

fn finish_iteration(total: Quad) {
    control.travel = total.x;
    control.alignment = total.y;
    control.curvature = total.z;
    control.change = sqrt(total.w);
    control.last_momentum = control.momentum;
    control.last_lipschitz = control.lipschitz;
    control.estimates[control.taken] = control.change;
    control.taken += 1u;
    control.iterations += 1u;

    let near = control.rule == VELOCITY_RULE && control.change <= control.threshold;
    let stalled = control.lipschitz * control.shortest_step > 1.0;
    let pauses = near || stalled || control.taken == control.allowed || !is_finite(total.x);
    control.paused = u32(pauses);
    if pauses || (control.rule != VELOCITY_RULE && control.threshold >= 0.0) {
        control.measurement = WANTED;
    }
    if control.accelerated != 0u {
        advance_momentum(total.x, total.y);
    }
    if control.searches != 0u {
        control.lipschitz = max(control.relaxation * control.lipschitz, control.least);
    }
}

// Follows each sweep.
@compute @workgroup_size(GROUP)
fn steer(@builtin(local_invocation_index) thread: u32) {
    if control.paused != 0u {
        return;
    }
    let total = grand_total(thread, map.groups + control.trial * map.blocks, 3u);
    if thread != 0u {
        return;
    }
    control.sweeps += 1u;
    if control.searches != 0u && total.z > total.x && control.lipschitz < control.most {
        control.lipschitz *= 2.0;
        return;
    }
    accept();
    control.backward ^= control.symmetric;
    if control.symmetric == 0u || control.backward == 0u {
        finish_iteration(total);
    }
}

// Follows each measurement. The published rules have no estimate, so it is here that they pause.
@compute @workgroup_size(GROUP)
fn judge(@builtin(local_invocation_index) thread: u32) {
    if control.measurement != WANTED {
        return;
    }
    let total = grand_total(thread, map.groups, 1u);
    if thread != 0u {
        return;
    }
    control.measurement = FRESH;
    control.measured_sum = total.x;
    control.measured_first = total.y;
    control.measured_second = total.z;
    control.measured_third = total.w;
    if control.rule != VELOCITY_RULE && control.taken > 0u {
        let gap = select(total.w, abs(total.x) / real(max(map.contacts, 1u)), control.rule == MEAN_RULE);
        let residual = max(max(total.y, total.z), gap);
        control.estimates[control.taken - 1u] = residual;
        control.paused |= u32(residual <= control.threshold || !is_finite(total.x));
    }
}

// Lets the passes over the current point work on the previous one, and back.
@compute @workgroup_size(1)
fn swap() {
    let current = control.current;
    control.current = control.previous;
    control.previous = current;
}
