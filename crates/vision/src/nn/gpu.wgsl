// Matrix products and softmax. A matrix is a window of strides into a buffer, one for each group and head.

struct Strides { group: u32, head: u32, row: u32, column: u32 }

struct Job {
    rows: u32,
    terms: u32,
    columns: u32,
    heads: u32,
    left: Strides,
    right: Strides,
    result: Strides,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read_write> result: array<f32>;
@group(0) @binding(2) var<storage, read> left: array<f32>;
@group(0) @binding(3) var<storage, read> right: array<f32>;

// Sixteen terms of 64 rows, and of 64 columns.
var<workgroup> lefts: array<array<vec4f, 16>, 16>;
var<workgroup> rights: array<array<vec4f, 16>, 16>;

fn at(strides: Strides, matrix: u32, row: u32, column: u32) -> u32 {
    return matrix / job.heads * strides.group + matrix % job.heads * strides.head
        + row * strides.row + column * strides.column;
}

@compute @workgroup_size(16, 16)
fn multiply(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) own: vec3u) {
    let row = 64u * tile.y + 4u * own.y;
    let column = 64u * tile.x + 4u * own.x;
    var sums = mat4x4f();
    for (var first = 0u; first < job.terms; first += 16u) {
        var from_left = vec4f();
        var from_right = vec4f();
        for (var i = 0u; i < 4u; i++) {
            if row + i < job.rows && first + own.x < job.terms {
                from_left[i] = left[at(job.left, tile.z, row + i, first + own.x)];
            }
            if column + i < job.columns && first + own.y < job.terms {
                from_right[i] = right[at(job.right, tile.z, first + own.y, column + i)];
            }
        }
        lefts[own.x][own.y] = from_left;
        rights[own.y][own.x] = from_right;
        workgroupBarrier();
        for (var term = 0u; term < 16u; term++) {
            let a = lefts[term][own.y];
            let b = rights[term][own.x];
            sums += mat4x4f(a.x * b, a.y * b, a.z * b, a.w * b);
        }
        workgroupBarrier();
    }
    for (var i = 0u; i < 16u; i++) {
        if row + i / 4u < job.rows && column + i % 4u < job.columns {
            result[at(job.result, tile.z, row + i / 4u, column + i % 4u)] = sums[i / 4u][i % 4u];
        }
    }
}

// Of each row of a product, after dividing it by the root of its number of terms.
@compute @workgroup_size(1, 64)
fn softmax(@builtin(global_invocation_id) own: vec3u) {
    if own.y >= job.rows {
        return;
    }
    let first = at(job.result, own.z, own.y, 0u);
    let step = job.result.column;
    var greatest = result[first];
    for (var i = 1u; i < job.columns; i++) {
        greatest = max(greatest, result[first + i * step]);
    }
    var total = 0.0;
    for (var i = 0u; i < job.columns; i++) {
        let weight = exp((result[first + i * step] - greatest) * inverseSqrt(f32(job.terms)));
        result[first + i * step] = weight;
        total += weight;
    }
    for (var i = 0u; i < job.columns; i++) {
        result[first + i * step] /= total;
    }
}
