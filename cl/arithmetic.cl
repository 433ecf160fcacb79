// The same chain of multiply-adds in every work-item. OpenCL C 1.1.
//
// The map is chaotic and stays within [-2, 2], so no round can be optimised away. Results are added into a table of
// fixed size, which shows a work-item that ran twice or never, in whatever order they run.
__kernel void arithmetic(uint rounds, uint slot_mask, __global uint* slots) {
  const uint id = get_global_id(0);
  float x = (float)(id % 65521) / 65521.0f;
  for (uint i = 0; i < rounds; ++i) x = x * x - 1.9f;
  atomic_add(slots + (id & slot_mask), as_uint(x));
}
