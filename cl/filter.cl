// An image filter whose time is all memory traffic. OpenCL C 1.1. Pixels are RGBA, and the image is square.

__kernel void paint(uint edge, __global float4* image) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  image[(size_t)y * edge + x] = convert_float4((uint4)(x, y, x ^ y, x * y) & 255u);
}

// Mixes each pixel with its four neighbours.
__kernel void blur(uint edge, __global const float4* in, __global float4* out) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  const size_t at = (size_t)y * edge + x;
  const float4 across = in[x > 0 ? at - 1 : at] + in[x + 1 < edge ? at + 1 : at];
  const float4 down = in[y > 0 ? at - edge : at] + in[y + 1 < edge ? at + edge : at];
  out[at] = 0.5f * in[at] + 0.125f * (across + down);
}
