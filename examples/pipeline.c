/* An image pipeline of three kernels, with a progress bar and a Stop.
 *
 * Usage: example-pipeline_c [SIZE [PERCENT]]
 * Writes pipeline.pgm. Ctrl-C stops it, and so does reaching PERCENT. */

#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <clslice/clslice.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { stages = 3 };
static const char* const names[stages] = {"render", "blur", "tone"};
static const char* source =
    "#define PIXELS const int x = get_global_id(0), y = get_global_id(1), n = size; const size_t row = size\n"
    "kernel void render(global const uchar* in, global uchar* out, uint size) {\n"
    "  PIXELS;\n"
    "  float2 z = 3.0f * (float2)(x, y) / n - 1.5f;\n"
    "  for (int i = 0; i < 400; ++i) z = clamp((float2)(z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y), -2.0f, 2.0f);\n"
    "  out[y * row + x] = convert_uchar_sat(90 * length(z));\n"
    "}\n"
    "kernel void blur(global const uchar* in, global uchar* out, uint size) {\n"
    "  PIXELS;\n"
    "  uint sum = 0;\n"
    "  for (int v = -8; v <= 8; ++v)\n"
    "    for (int u = -8; u <= 8; ++u) sum += in[clamp(y + v, 0, n - 1) * row + clamp(x + u, 0, n - 1)];\n"
    "  out[y * row + x] = sum / (17 * 17);\n"
    "}\n"
    "kernel void tone(global const uchar* in, global uchar* out, uint size) {\n"
    "  PIXELS;\n"
    "  out[y * row + x] = 255 - in[y * row + x] * in[y * row + x] / 255;\n"
    "}\n";

static volatile sig_atomic_t is_stop_pressed = 0;

static void press_stop(int signal_number) { is_stop_pressed = signal_number; }

static void check(cl_int status, const char* cause) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "Error %d: %s\n", status, cause);
  exit(1);
}

static void check_clslice(clslice_status status) { check(status, clslice_last_error()); }

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* The first GPU, else the first device. */
static cl_device_id find_device(void) {
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(16, platforms, &count), "there is no OpenCL platform");
  for (int type = 0; type < 2; ++type) {
    for (cl_uint i = 0; i < count && i < 16; ++i) {
      if (clGetDeviceIDs(platforms[i], types[type], 1, &device, NULL) == CL_SUCCESS) return device;
    }
  }
  return NULL;
}

static double draw_progress(const cl_event* events) {
  double percent = 0;
  for (int stage = 0; stage < stages; ++stage) {
    clslice_progress progress;
    check_clslice(clslice_get_progress(events[stage], &progress, sizeof progress));
    percent += 100 * progress.fraction / stages;
  }
  fprintf(stderr, "\r[%-25.*s] %3.0f%%", (int)(percent / 4), "#########################", percent);
  return percent;
}

static unsigned long count_slices(const cl_event* events) {
  unsigned long slices = 0;
  for (int stage = 0; stage < stages; ++stage) {
    clslice_statistics statistics;
    check_clslice(clslice_get_statistics(events[stage], &statistics, sizeof statistics));
    slices += (unsigned long)statistics.slices;
  }
  return slices;
}

static void stop(cl_device_id device, cl_command_queue queue, const cl_event* events) {
  const double start = now_ms();
  check_clslice(clslice_cancel_queue(queue));
  const unsigned long slices = count_slices(events);
  check(clFinish(queue), "a stage failed");
  const double time = now_ms() - start;
  double budget = 0;
  check_clslice(clslice_get_budget(device, &budget));
  printf("\nStopped after %lu more slices, in %.1f ms, with a budget of %g ms\n", count_slices(events) - slices, time,
         budget);
}

static void save(cl_command_queue queue, cl_mem image, size_t size) {
  unsigned char* pixels = malloc(size * size);
  FILE* file = fopen("pipeline.pgm", "wb");
  check(pixels == NULL || file == NULL, "cannot write pipeline.pgm");
  check(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, size * size, pixels, 0, NULL, NULL), "cannot read the image");
  fprintf(file, "P5 %zu %zu 255\n", size, size);
  check(fwrite(pixels, size, size, file) != size || fclose(file) != 0, "cannot write pipeline.pgm");
  free(pixels);
  printf("\nWrote pipeline.pgm\n");
}

int main(int argc, char** argv) {
  const cl_uint size = argc > 1 ? (cl_uint)strtoul(argv[1], NULL, 10) : 2048;
  const double stop_percent = argc > 2 ? strtod(argv[2], NULL) : 100;
  check(size == 0 || size > 32768, "the size must be from 1 to 32768");
  check_clslice(clslice_set_option("cascade", "on")); /* If a stage fails, the next does not run. */

  cl_int status = CL_SUCCESS;
  cl_device_id device = find_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "there is no OpenCL device");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "the program does not build");
  cl_mem images[2];
  for (int i = 0; i < 2; ++i) {
    images[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)size * size, NULL, &status);
    check(status, "the image is too large");
  }

  const size_t global[2] = {size, size};
  cl_event events[stages];
  for (int stage = 0; stage < stages; ++stage) {
    cl_kernel kernel = clCreateKernel(program, names[stage], NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &images[stage % 2]);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &images[(stage + 1) % 2]);
    clSetKernelArg(kernel, 2, sizeof size, &size);
    /* This was clEnqueueNDRangeKernel. */
    check_clslice(clslice_enqueue_nd_range_kernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, &events[stage]));
    clReleaseKernel(kernel);
  }

  signal(SIGINT, press_stop);
  while ((status = clslice_wait(events[stages - 1], 20)) == CLSLICE_TIMED_OUT) {
    if (draw_progress(events) > stop_percent || is_stop_pressed) stop(device, queue, events);
  }
  if (status != CLSLICE_CANCELLED) {
    check_clslice(status);
    draw_progress(events);
    save(queue, images[stages % 2], size);
  }

  for (int stage = 0; stage < stages; ++stage) {
    clslice_progress progress;
    check_clslice(clslice_get_progress(events[stage], &progress, sizeof progress));
    printf("%s: %s at %.0f%%\n", names[stage], progress.state == CLSLICE_STATE_CANCELLED ? "cancelled" : "completed",
           100 * progress.fraction);
    clReleaseEvent(events[stage]);
  }
  for (int i = 0; i < 2; ++i) clReleaseMemObject(images[i]);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
