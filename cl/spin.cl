// A kernel whose running time is set by `rounds`, for measuring a device. OpenCL C 1.1.
//
// The map is chaotic and stays within [-2, 2]. So nothing is ever stored, but no compiler can know that.
__kernel void spin(uint rounds, __global float* sink) {
  float x = (float)(get_global_id(0) & 1023) / 1024.0f;
  for (uint i = 0; i < rounds; ++i) x = x * x - 1.9f;
  if (x > 3.0f) *sink = x;
}
