// The kernels of clslice qualify. OpenCL C 1.1, with integers only, so that any two right results are identical.

uint scramble(uint x) { return (x ^ (x >> 15)) * 2246822519u + 1; }

// It can be sliced by global offset.
__kernel void by_global_id(__global uint* out) {
  size_t place = get_global_id(1) * 64 + get_global_id(0);
  out[place] += scramble((uint)place) + (uint)get_local_id(0);
}

// It uses the work-item functions that an offset changes, so it needs a twin.
__kernel void by_group_id(__global uint* out) {
  __local uint shared[16];
  uint item = (uint)(get_local_id(1) * get_local_size(0) + get_local_id(0));
  shared[item] = scramble((uint)(get_group_id(1) * get_num_groups(0) + get_group_id(0)) + item);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] += shared[15 - item] + (uint)get_global_size(1);
}

// Its items leave the inner loop at different times, and local and private memory are live across the outer one.
__kernel void with_loops(__global uint* out) {
  __local uint shared[16];
  uint item = (uint)(get_local_id(1) * get_local_size(0) + get_local_id(0));
  size_t place = get_global_id(1) * get_global_size(0) + get_global_id(0);
  uint kept[4] = {1, 2, 3, (uint)place};
  for (uint round = 0; round < 6; ++round) {
    for (uint x = scramble(kept[3] + round); x % 16 != 0; x = scramble(x)) kept[x & 3] += x;
    shared[item] = kept[round & 3];
    barrier(CLK_LOCAL_MEM_FENCE);
    kept[3] ^= shared[(item + round) & 15];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[place] += kept[0] + kept[1] + kept[2] + kept[3];
}

// As spin.cl, but it leaves a sign that it has reached its end.
__kernel void spin_and_sign(uint rounds, __global uint* out) {
  float x = (float)(get_global_id(0) & 1023) / 1024.0f;
  for (uint i = 0; i < rounds; ++i) x = x * x - 1.9f;
  if (x > 3.0f) *out = 2;  // Never true, but it stops the driver from removing any item's loop.
  if (get_global_id(0) == 0) *out = 1;
}
