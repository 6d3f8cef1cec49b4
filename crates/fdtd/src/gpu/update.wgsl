// Half a time step of one slab: all of its H, or all of its E. A thread takes a quad, which is four
// cells along Z, so that a warp reads and writes whole cache lines.
//
// Both halves are `own ← keep own + drive (curl other - Σ S)`. A difference is the value here less
// that of the neighbour, which lies before for E and after for H; that gives H its opposite sign.

override IS_ELECTRIC: bool;
// A TM model, and a TE one, whose one row along Y is its own neighbour.
override IS_2D: bool;
override IS_TE: bool;
// The width of a medium's number; 0 if every cell has the first.
override ID_BITS: u32;
override POLES: u32;
// The first so many pairs of them are the two states of a Lorentz pole.
override PAIRS: u32;
// Those of a custom absorber; 0 for the default one.
override STAGES: u32;

struct Slab {
    // Planes, rows in a plane and quads in a row.
    size: vec3<u32>,
    first_plane: u32,
    // Along each axis, the stretch that lies in no absorber.
    interior_start: vec3<u32>,
    // Quads from one component to the next, here and in the neighbouring slab (0 if there is none).
    stride: u32,
    interior_end: vec3<u32>,
    beyond_stride: u32,
    // Where the absorber states of each axis, and the poles' states, begin among a trace's.
    absorbers_at: vec3<u32>,
    poles_at: u32,
    factors_at: vec3<u32>,
    states_len: u32,
    // Where the neighbouring plane begins in the neighbouring slab.
    beyond_at: u32,
}

struct Step {
    first_quad: u32,
    // How many cells a wave can have moved from the sources, and can still move to a receiver.
    reached: i32,
    needed: i32,
}

struct Bounds {
    first: vec3<i32>,
    last: vec3<i32>,
}

var<immediate> now: Step;
@group(0) @binding(0) var<uniform> slab: Slab;
// `[trace][component][quad]`.
@group(0) @binding(1) var<storage, read_write> own: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> states: array<vec4<f32>>;
@group(0) @binding(3) var<storage> other: array<vec4<f32>>;
@group(0) @binding(4) var<storage> beyond: array<vec4<f32>>;
// `[component][quad]`, packed.
@group(0) @binding(5) var<storage> ids: array<u32>;
// `[medium][axis]`: (keep, drive), then (decay, gain) of each pole, then the turn of each pair.
@group(0) @binding(6) var<storage> media: array<vec2<f32>>;
@group(0) @binding(7) var<storage> factors: array<vec4<f32>>;
// `[trace]`: of the sources, then of the receivers.
@group(0) @binding(8) var<storage> bounds: array<Bounds>;

const X = 0u;
const Y = 1u;
const Z = 2u;
const ZERO = vec4<f32>();

var<private> trace: u32;
var<private> quad: u32;
var<private> place: vec3<u32>;

// In 2D there are only Ey, Hx and Hz.
fn exists(is_electric: bool, component: u32) -> bool {
    return !IS_2D || is_electric == (component == Y);
}

fn components(is_electric: bool) -> u32 {
    return select(3u, select(2u, 1u, is_electric), IS_2D);
}

fn slot(component: u32) -> u32 {
    return select(component, component / 2u, IS_2D);
}

fn start(is_electric: bool, component: u32, stride: u32) -> u32 {
    return (trace * components(is_electric) + slot(component)) * stride;
}

fn own_at(component: u32) -> u32 {
    return start(IS_ELECTRIC, component, slab.stride) + quad;
}

fn other_at(component: u32) -> u32 {
    return start(!IS_ELECTRIC, component, slab.stride) + quad;
}

fn own_value(component: u32) -> vec4<f32> {
    if !exists(IS_ELECTRIC, component) { return ZERO; }
    return own[own_at(component)];
}

fn other_value(component: u32) -> vec4<f32> {
    if !exists(!IS_ELECTRIC, component) { return ZERO; }
    return other[other_at(component)];
}

// The quad next to this one; zero outside the domain.
fn neighbour(component: u32, axis: u32) -> vec4<f32> {
    if !exists(!IS_ELECTRIC, component) || (IS_2D && axis == Y) { return ZERO; }
    if IS_TE && axis == Y { return other[other_at(component)]; }
    if place[axis] != select(slab.size[axis] - 1u, 0u, IS_ELECTRIC) {
        let apart = vec3(slab.size.y * slab.size.z, slab.size.z, 1u)[axis];
        return other[select(other_at(component) + apart, other_at(component) - apart, IS_ELECTRIC)];
    }
    if axis == X && slab.beyond_stride != 0u {
        let in_plane = place.y * slab.size.z + place.z;
        return beyond[start(!IS_ELECTRIC, component, slab.beyond_stride) + slab.beyond_at + in_plane];
    }
    return ZERO;
}

fn along_row(here: vec4<f32>, next: vec4<f32>) -> vec4<f32> {
    return here - select(vec4(here.yzw, next.x), vec4(next.w, here.xyz), IS_ELECTRIC);
}

fn staged(difference: vec4<f32>, at: u32, values: u32) -> vec4<f32> {
    let state = states[at];
    states[at] = factors[values + 1u] * state + factors[values + 2u] * difference;
    return factors[values] * difference + state;
}

// The differences along `axis` of the two components after it, through that axis's absorber.
fn absorbed(axis: u32, first: vec4<f32>, second: vec4<f32>) -> mat2x4<f32> {
    let low = slab.interior_start[axis];
    let high = slab.interior_end[axis];
    if (IS_2D && axis == Y) || (place[axis] >= low && place[axis] < high) {
        return mat2x4(first, second);
    }
    // The states lie like the fields, with the interior cut out.
    let cut = select(vec3(0u), vec3(high - low), vec3(X, Y, Z) == vec3(axis));
    let size = slab.size - cut;
    let at = select(place - cut, place, place[axis] < low);
    let first_at = trace * slab.states_len + slab.absorbers_at[axis] + (at.x * size.y + at.y) * size.z + at.z;
    let second_at = first_at + select(size.x * size.y * size.z, 0u, IS_2D);
    let has_first = exists(!IS_ELECTRIC, (axis + 1u) % 3u);
    let has_second = exists(!IS_ELECTRIC, (axis + 2u) % 3u);

    if STAGES != 0u {
        let apart = size.x * size.y * size.z * select(2u, 1u, IS_2D);
        var passed = mat2x4(first, second);
        for (var stage = 0u; stage < STAGES; stage++) {
            let values = ((slab.factors_at[axis] + place[axis]) * STAGES + stage) * 3u;
            if has_first { passed[0] = staged(passed[0], first_at + stage * apart, values); }
            if has_second { passed[1] = staged(passed[1], second_at + stage * apart, values); }
        }
        return passed;
    }
    let factor = factors[slab.factors_at[axis] + place[axis]];
    var state = mat2x4(ZERO, ZERO);
    if has_first { state[0] = states[first_at]; }
    if has_second { state[1] = states[second_at]; }
    let stretched = mat2x4(first * factor + state[0], second * factor + state[1]);
    if has_first { states[first_at] = 2.0 * factor * (stretched[0] - first) - state[0]; }
    if has_second { states[second_at] = 2.0 * factor * (stretched[1] - second) - state[1]; }
    return stretched;
}

// Where the coefficients of a component's four cells begin in `media`.
fn entries(component: u32) -> vec4<u32> {
    var id = vec4(0u);
    if ID_BITS != 0u && exists(IS_ELECTRIC, component) {
        let bit = vec4(0u, 1u, 2u, 3u) * ID_BITS;
        let word = (slot(component) * slab.stride + quad) * (ID_BITS / 8u) + bit / 32u;
        let words = vec4(ids[word.x], ids[word.y], ids[word.z], ids[word.w]);
        id = (words >> (bit % 32u)) & vec4(0xffffffffu >> ((32u - ID_BITS) % 32u));
    }
    return (id * 3u + component) * (1u + POLES + PAIRS);
}

fn pairs(entry: vec4<u32>) -> mat2x4<f32> {
    return transpose(mat4x2(media[entry.x], media[entry.y], media[entry.z], media[entry.w]));
}

fn advance(component: u32, entry: vec4<u32>, old: vec4<f32>, curl: vec4<f32>) {
    if !exists(IS_ELECTRIC, component) { return; }
    let poles_at = trace * slab.states_len + slab.poles_at + slot(component) * POLES * slab.stride + quad;
    // Where no cell has a pole its state stays zero, and is neither read nor written.
    var driving = curl;
    for (var pole = 0u; pole < POLES; pole++) {
        if pole < 2u * PAIRS || any(pairs(entry + 1u + pole)[1] != ZERO) {
            driving -= states[poles_at + pole * slab.stride];
        }
    }
    let medium = pairs(entry);
    let value = medium[0] * old + medium[1] * driving;
    own[own_at(component)] = value;
    for (var pair = 0u; pair < PAIRS; pair++) {
        let first = pairs(entry + 1u + 2u * pair);
        let second = pairs(entry + 2u + 2u * pair);
        let turn = pairs(entry + 1u + POLES + pair)[0];
        let at = poles_at + 2u * pair * slab.stride;
        let state = mat2x4(states[at], states[at + slab.stride]);
        states[at] = first[0] * state[0] + turn * state[1] + first[1] * (value - old);
        states[at + slab.stride] = second[0] * state[1] - turn * state[0] + second[1] * (value - old);
    }
    for (var pole = 2u * PAIRS; pole < POLES; pole++) {
        let relaxing = pairs(entry + 1u + pole);
        if any(relaxing[1] != ZERO) {
            let at = poles_at + pole * slab.stride;
            states[at] = relaxing[0] * states[at] + relaxing[1] * (value - old);
        }
    }
}

fn moves_to(box: Bounds) -> i32 {
    let first = vec3<i32>(vec3(slab.first_plane + place.x, place.y, 4u * place.z));
    let apart = max(max(box.first - first - vec3(0, 0, 3), first - box.last), vec3(0));
    return apart.x + apart.y + apart.z;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    trace = thread.y;
    quad = now.first_quad + thread.x;
    let row = quad / slab.size.z;
    place = vec3(row / slab.size.y, row % slab.size.y, quad % slab.size.z);
    if place.x >= slab.size.x
        || moves_to(bounds[2u * trace]) > now.reached
        || moves_to(bounds[2u * trace + 1u]) > now.needed {
        return;
    }

    // Everything is asked for before the first store, so that the loads wait together.
    let entry = array(entries(X), entries(Y), entries(Z));
    let old = array(own_value(X), own_value(Y), own_value(Z));
    let here = array(other_value(X), other_value(Y), other_value(Z));
    let next_x = array(neighbour(Y, X), neighbour(Z, X));
    let next_y = array(neighbour(Z, Y), neighbour(X, Y));
    let next_z = array(neighbour(X, Z), neighbour(Y, Z));

    let along_x = absorbed(X, here[Y] - next_x[0], here[Z] - next_x[1]);
    let along_y = absorbed(Y, here[Z] - next_y[0], here[X] - next_y[1]);
    let along_z = absorbed(Z, along_row(here[X], next_z[0]), along_row(here[Y], next_z[1]));
    advance(X, entry[X], old[X], select(along_y[0], ZERO, IS_2D) - along_z[1]);
    advance(Y, entry[Y], old[Y], along_z[0] - along_x[1]);
    advance(Z, entry[Z], old[Z], along_x[0] - select(along_y[1], ZERO, IS_2D));
}
