// Copies the values that the receivers read in one step. A thread takes one value.

var<immediate> now: u32;
@group(0) @binding(0) var<storage> places: array<u32>;
// `[step][place]`.
@group(0) @binding(1) var<storage, read_write> records: array<f32>;
@group(0) @binding(2) var<storage> own: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let count = arrayLength(&places);
    if thread.x < count {
        records[now * count + thread.x] = own[places[thread.x]];
    }
}
