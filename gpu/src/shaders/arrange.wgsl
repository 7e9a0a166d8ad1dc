// Finds the bodies of each group, and colours its contacts so that those of a colour share no moving body.
//
// Atomic integers hand out places in lists. Which thread gets which place varies from run to run, but the colours do
// not, and no sum is taken in the order of those places.

const COPIES = 2u * GROUP;
const TABLE = 2u * COPIES;

struct Palette {
    // The first 64 colours, as bits.
    used: vec2<u32>,
    // One more than the highest colour used.
    height: u32,
    // The body, with the top bit set if it moves.
    name: u32,
}

const MOVES = 0x80000000u;

// A hash table from one more than a body's name to its copy.
var<workgroup> keys: array<atomic<u32>, TABLE>;
var<workgroup> copy_of_key: array<u32, TABLE>;
var<workgroup> palettes: array<Palette, COPIES>;
var<workgroup> degrees: array<atomic<u32>, COPIES>;
var<workgroup> bids: array<atomic<u32>, COPIES>;
var<workgroup> colour_sizes: array<atomic<u32>, GROUP>;
var<workgroup> copies: atomic<u32>;
var<workgroup> colours: atomic<u32>;
var<workgroup> last_open_round: atomic<u32>;

fn clear(thread: u32) {
    for (var place = thread; place < TABLE; place += GROUP) {
        atomicStore(&keys[place], 0u);
    }
    for (var copy = thread; copy < COPIES; copy += GROUP) {
        atomicStore(&degrees[copy], 0u);
        atomicStore(&bids[copy], 0u);
    }
    atomicStore(&colour_sizes[thread], 0u);
    if thread == 0u {
        atomicStore(&copies, 0u);
        atomicStore(&colours, 0u);
        atomicStore(&last_open_round, 0u);
    }
}

// Returns a body's place in the table. The first to name it makes its copy.
fn enter(name: u32) -> u32 {
    var place = (name * 0x9e3779b1u >> 16u) % TABLE;
    loop {
        let met = atomicCompareExchangeWeak(&keys[place], 0u, name + 1u);
        if met.exchanged {
            let copy = atomicAdd(&copies, 1u);
            let moves = quad(row_at(0u, name)).w > 0.0;
            copy_of_key[place] = copy;
            palettes[copy] = Palette(vec2(0u), 0u, name | select(0u, MOVES, moves));
        }
        if met.exchanged || met.old_value == name + 1u {
            break;
        }
        place = (place + u32(met.old_value != 0u)) % TABLE;
    }
    return place;
}

fn paint(copy: u32, colour: u32) {
    let bit = 1u << (colour % 32u);
    palettes[copy].used |= vec2(select(0u, bit, colour < 32u), select(0u, bit, colour / 32u == 1u));
    palettes[copy].height = max(palettes[copy].height, colour + 1u);
}

fn first_free_colour(a: Palette, b: Palette) -> u32 {
    let free = ~(a.used | b.used);
    let beyond = select(max(64u, max(a.height, b.height)), 32u + firstTrailingBit(free.y), free.y != 0u);
    return select(beyond, firstTrailingBit(free.x), free.x != 0u);
}

// In each round, a contact that outbids all uncoloured ones at its bodies takes the first colour that neither has.
fn colour_of(thread: u32, ends: vec2<u32>, real_contact: bool) -> u32 {
    var open = real_contact;
    var colour = 0u;
    let moves = vec2(palettes[ends.x].name, palettes[ends.y].name) >= vec2(MOVES);
    // Scrambled, since rising bids along a chain of contacts would take a round for each.
    let priority = thread * 157u % GROUP;
    for (var turn = 1u; ; turn++) {
        let bid = turn * GROUP + priority;
        if open {
            atomicMax(&bids[ends.x], bid);
            atomicMax(&bids[ends.y], bid);
            atomicMax(&last_open_round, turn);
        }
        workgroupBarrier();
        if atomicLoad(&last_open_round) != turn {
            break;
        }
        let highest = vec2(atomicLoad(&bids[ends.x]), atomicLoad(&bids[ends.y]));
        if open && all((highest == vec2(bid)) | !moves) {
            colour = first_free_colour(palettes[ends.x], palettes[ends.y]);
            open = false;
            if moves.x {
                paint(ends.x, colour);
            }
            if moves.y {
                paint(ends.y, colour);
            }
        }
        workgroupBarrier();
    }
    return colour;
}

@compute @workgroup_size(GROUP)
fn arrange(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = workgroup_number(id);
    if group >= map.groups {
        return;
    }
    let first = word(map.group_starts + group);
    let real_contact = first + thread < word(map.group_starts + group + 1u);
    clear(thread);
    workgroupBarrier();

    var ends = vec2(0u);
    if real_contact {
        let at = map.lanes + 2u * (first + thread);
        ends = vec2(enter(word(at)), enter(word(at + 1u)));
    }
    workgroupBarrier();
    if real_contact {
        ends = vec2(copy_of_key[ends.x], copy_of_key[ends.y]);
        atomicAdd(&degrees[ends.x], 1u);
        atomicAdd(&degrees[ends.y], 1u);
    }
    let colour = colour_of(thread, ends, real_contact);

    // Lanes are sorted by colour, so that few of the device's vectors have work in each turn. They replace the names.
    var lane = 0u;
    if real_contact {
        lane = atomicAdd(&colour_sizes[colour], 1u);
        atomicMax(&colours, colour + 1u);
    }
    workgroupBarrier();
    storageBarrier();
    if real_contact {
        for (var lower = 0u; lower < colour; lower++) {
            lane += atomicLoad(&colour_sizes[lower]);
        }
        set_word(map.lanes + 2u * (first + lane), ends.x | (ends.y << 16u));
        set_word(map.lanes + 2u * (first + lane) + 1u, thread | (colour << 16u));
    }
    if thread == 0u {
        set_word(map.group_sizes + group, atomicLoad(&copies) | (atomicLoad(&colours) << 16u));
    }

    for (var copy = thread; copy < atomicLoad(&copies); copy += GROUP) {
        let body = palettes[copy].name & ~MOVES;
        let degree = atomicLoad(&degrees[copy]);
        var arrival = NO_SLOT;
        if palettes[copy].name >= MOVES {
            arrival = tally(2u * body + 1u, 1u);
            tally(2u * body + 2u, degree);
        }
        set_word(map.copy_bodies + 2u * first + copy, body);
        set_word(map.copy_degrees + 2u * first + copy, degree);
        set_word(map.copy_slots + 2u * first + copy, arrival);
    }
}
