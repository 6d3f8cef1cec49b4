// Steps the transmission lines, after E has advanced and before the sources act. A thread takes one.
//
// It finds its waveform in its feed's place in `changes`, and leaves there the voltage to impose.

override COURANT: f32;
override INLET: u32;
const TERMINAL = 10u;

struct Step {
    // From the start of the submission, and of the trace.
    within: u32,
    step: u32,
    feeds: u32,
}

struct Line {
    // The four values of H round its edge, whether each lies in the slab before, and its weight.
    around: vec4<u32>,
    is_beyond: vec4<u32>,
    weights: vec4<f32>,
    feed: u32,
    first_step: u32,
    end_step: u32,
}

// Currents are stored times the line's resistance.
struct State {
    volts: array<f32, TERMINAL + 1u>,
    currents: array<f32, TERMINAL + 1u>,
}

var<immediate> now: Step;
@group(0) @binding(0) var<storage> lines: array<Line>;
@group(0) @binding(1) var<storage, read_write> states: array<State>;
@group(0) @binding(2) var<storage, read_write> changes: array<vec2<f32>>;
@group(0) @binding(3) var<storage> other: array<f32>;
@group(0) @binding(4) var<storage> beyond: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= arrayLength(&lines) { return; }
    let own = lines[thread.x];
    if now.step < own.first_step || now.step >= own.end_step { return; }
    let at = now.within * now.feeds + own.feed;
    let waveform = changes[at];
    var state = states[thread.x];
    state.currents[TERMINAL] = 0.0;
    for (var side = 0u; side < 4u; side++) {
        var value: f32;
        if own.is_beyond[side] != 0u { value = beyond[own.around[side]]; } else { value = other[own.around[side]]; }
        state.currents[TERMINAL] += own.weights[side] * value;
    }
    let beside_end = state.volts[1];
    for (var node = 0u; node < TERMINAL; node++) {
        state.currents[node] -= COURANT * (state.volts[node + 1u] - state.volts[node]);
    }
    state.currents[INLET - 1u] += COURANT * waveform.y;
    for (var node = 1u; node <= TERMINAL; node++) {
        state.volts[node] -= COURANT * (state.currents[node] - state.currents[node - 1u]);
    }
    state.volts[INLET] += COURANT * waveform.x;
    state.volts[0] = beside_end + (COURANT - 1.0) / (COURANT + 1.0) * (state.volts[1] - state.volts[0]);
    states[thread.x] = state;
    changes[at] = vec2(-state.volts[TERMINAL], 1.0);
}
