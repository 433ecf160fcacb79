// Light kernels, in which every added instruction shows. The build options choose one, and how it finds its place.
#if BY_GROUPS
#define ID(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#else
#define ID(d) get_global_id(d)
#endif

#if DIMENSIONS == 1
kernel void saxpy(global float* y, global const float* x, float a) {
  size_t i = ID(0);
  y[i] = a * x[i] + y[i];
}
#elif DIMENSIONS == 2
kernel void blur(global float* out, global const float* in, int width) {
  int i = (int)ID(1) * width + (int)ID(0);
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
#else
kernel void convolution(global float* out, global const float* in, constant float* weights, int width, int height) {
  int x = ID(0), y = ID(1), z = ID(2);
  float sum = 0.0f;
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 3; ++i) sum += weights[z * 9 + j * 3 + i] * in[(z * height + y + j) * width + x + i];
  }
  out[(z * height + y) * width + x] = sum;
}
#endif
