// Adds one step of the sources to the field that has just advanced. A thread takes one value.

struct Step {
    step: u32,
    poles: u32,
    // Values from one pole's states to the next's.
    pole_stride: u32,
}

struct Feed {
    at: u32,
    poles_at: u32,
    // Of its first pole in `media`.
    entry: u32,
}

var<immediate> now: Step;
@group(0) @binding(0) var<storage> feeds: array<Feed>;
@group(0) @binding(1) var<storage, read_write> own: array<f32>;
@group(0) @binding(2) var<storage, read_write> states: array<f32>;
// `[step][feed]`: what to add, and the share of the value that it replaces.
@group(0) @binding(3) var<storage> changes: array<vec2<f32>>;
@group(0) @binding(4) var<storage> media: array<vec2<f32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let count = arrayLength(&feeds);
    if thread.x >= count { return; }
    let feed = feeds[thread.x];
    let asked = changes[now.step * count + thread.x];
    let change = asked.x - asked.y * own[feed.at];
    own[feed.at] += change;
    for (var pole = 0u; pole < now.poles; pole++) {
        states[feed.poles_at + pole * now.pole_stride] += media[feed.entry + pole].y * change;
    }
}
