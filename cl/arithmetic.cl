// Kernels whose time is all arithmetic. OpenCL C 1.1. They use no work-item function except get_global_id, so they also
// give correct results when their ranges are cut by offset.
//
// Results are added into a table of fixed size, which reveals a work-item that ran twice or never, in whatever order
// the items run.

// The map is chaotic and stays within [-2, 2], so no round can be optimised away.
uint chain(uint id, uint rounds) {
  float x = (float)(id % 65521) / 65521.0f;
  for (uint i = 0; i < rounds; ++i) x = x * x - 1.9f;
  return as_uint(x);
}

__kernel void arithmetic(uint rounds, uint slot_mask, __global uint* slots) {
  const uint id = get_global_id(0);
  atomic_add(slots + (id & slot_mask), chain(id, rounds));
}

// The first half of the `width` items has a hundredth of the rounds.
__kernel void halves(uint rounds, uint slot_mask, __global uint* slots, uint width) {
  const uint id = get_global_id(0);
  atomic_add(slots + (id & slot_mask), chain(id, id < width / 2 ? rounds / 100 : rounds));
}

// A square picture of the whole Mandelbrot set. A sixth of the pixels take all the rounds, and those in the first rows
// take only one or two.
__kernel void mandelbrot(uint rounds, uint slot_mask, __global uint* slots, uint width) {
  const uint column = get_global_id(0);
  const uint row = get_global_id(1);
  const float2 c = (float2)(column, row) * (3.0f / width) - (float2)(2.2f, 1.5f);
  float2 z = c;
  uint i = 1;
  for (; i < rounds && z.x * z.x + z.y * z.y < 4; ++i) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  atomic_add(slots + ((row * width + column) & slot_mask), i);
}
