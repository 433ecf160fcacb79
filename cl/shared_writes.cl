// Two launches of this, one for each `parity`, write alternate bytes of one buffer, and count their groups in its first
// word. Each item spins, as in spin.cl, between reading its byte and writing it. OpenCL C 1.1.
__kernel void shared_writes(uint rounds, uint parity, __global uint* buffer) {
  __global volatile uchar* own = (__global volatile uchar*)(buffer + 1) + 2 * get_global_id(0) + parity;
  const uchar before = *own;
  float x = (float)before / 256.0f;
  for (uint i = 0; i < rounds; ++i) x = x * x - 1.9f;
  *own = (uchar)(before + (x > 3.0f ? 0 : 1));
  if (get_local_id(0) == 0) atomic_inc(buffer);
}
