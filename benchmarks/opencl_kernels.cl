// The kernels of opencl_c.py, which also compiles them as CUDA C through a few macros.

kernel void saxpy(float a, global const float *x, global float *y) {
    int i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

kernel void mandelbrot(int n, global float *counts) {
    int column = get_global_id(0), row = get_global_id(1), k = 0;
    float cx = 3.0f / 4096 * column - 2, cy = 3.0f / 4096 * row - 1.5f, x = 0, y = 0;
    for (; k < 256 && x * x + y * y <= 4; k++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    counts[row * n + column] = k;
}

kernel void nbody(int n, global const float4 *bodies, global float4 *forces) {
    SHARED float4 tile[256];
    int i = get_global_id(0), lane = get_local_id(0);
    float4 own = bodies[i], force = own;
    force.x = force.y = force.z = 0;
    for (int start = 0; start < n; start += 256) {
        tile[lane] = bodies[start + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 256; j++) {
            float4 other = tile[j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            force.x += dx * pull;
            force.y += dy * pull;
            force.z += dz * pull;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    forces[i] = force;
}

kernel void matmul(int n, global const float *a, global const float *b, global float *c) {
    SHARED float left[16][16], right[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float total = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) total += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = total;
}

kernel void reduce(int n, global const float *x, global float *sums) {
    SHARED float partial[256];
    int lane = get_local_id(0);
    float total = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) total += x[i];
    partial[lane] = total;
    for (int step = get_local_size(0) / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < step) partial[lane] += partial[lane + step];
    }
    if (lane == 0) sums[get_group_id(0)] = partial[0];
}
