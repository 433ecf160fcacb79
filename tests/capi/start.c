/* Each of the ways in which the layer comes into a C program, or fails to. The argument names one. */

#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <clslice/clslice.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false. The last error is: %s\n", line, text, clslice_last_error());
  exit(1);
}

static int error_says(const char* words) { return strstr(clslice_last_error(), words) != NULL; }

enum { groups = 64 };
static cl_device_id device;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;

static void set_up(void) {
  const char* source = "kernel void number(global uint* out, uint n) { out[get_global_id(0)] = get_group_id(0) + n; }";
  cl_platform_id platform = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  REQUIRE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
  kernel = clCreateKernel(program, "number", NULL);
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, groups * sizeof(cl_uint), NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
}

/* That both functions convert to this shows that they have the same parameters. */
typedef cl_int (*Enqueue)(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*, cl_uint,
                          const cl_event*, cl_event*);

static cl_int launch(Enqueue enqueue, cl_uint n, cl_event* event) {
  const size_t global = groups, local = 1;
  clSetKernelArg(kernel, 1, sizeof n, &n);
  return enqueue(queue, kernel, 1, NULL, &global, &local, 0, NULL, event);
}

/* Checks the results too. */
static uint64_t slices_of(Enqueue enqueue) {
  static cl_uint n = 0;
  cl_uint out[groups];
  cl_event event = NULL;
  clslice_statistics statistics;
  REQUIRE(launch(enqueue, n += 100, &event) == CL_SUCCESS);
  REQUIRE(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL) == CL_SUCCESS);
  for (cl_uint i = 0; i < groups; ++i) REQUIRE(out[i] == n + i);
  REQUIRE(clslice_wait(event, -1) == CLSLICE_SUCCESS);
  REQUIRE(clslice_get_statistics(event, &statistics, sizeof statistics) == CLSLICE_SUCCESS);
  clReleaseEvent(event);
  return statistics.slices;
}

static void in_child(void (*action)(void)) {
  int status = -1;
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    action();
    _exit(0);
  }
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void find_forked(void) {
  REQUIRE(clslice_get_mode() == CLSLICE_MODE_FORKED);
  REQUIRE(clslice_cancel_queue(queue) == CLSLICE_FORKED && error_says("fork"));
  REQUIRE(clslice_set_option("budget", "1ms") == CLSLICE_FORKED);
  REQUIRE(clslice_next_warning() == NULL);
}

static void watched(void) {
  REQUIRE(clslice_get_mode() == CLSLICE_MODE_PENDING);
  set_up();
  REQUIRE(clslice_get_mode() == CLSLICE_MODE_WATCHING && getenv("OPENCL_LAYERS") == NULL);
  REQUIRE(slices_of(clslice_enqueue_nd_range_kernel) >= 16);
  REQUIRE(slices_of(clEnqueueNDRangeKernel) == 0);
  REQUIRE(clslice_intercept() == CLSLICE_SUCCESS && clslice_get_mode() == CLSLICE_MODE_INTERCEPTING);
  REQUIRE(slices_of(clEnqueueNDRangeKernel) >= 16);
  in_child(find_forked);
}

static void turned_off(void) {
  setenv("CLSLICE_ENABLED", "off", 1);
  set_up();
  REQUIRE(slices_of(clslice_enqueue_nd_range_kernel) >= 16 && slices_of(clEnqueueNDRangeKernel) == 0);
}

static void find_intercepted(void) {
  set_up();
  REQUIRE(clslice_get_mode() == CLSLICE_MODE_INTERCEPTING && slices_of(clEnqueueNDRangeKernel) >= 16);
}

static void lazily(void) {
  REQUIRE(clslice_get_mode() == CLSLICE_MODE_OFF);
  REQUIRE(clslice_intercept_lazily() == CLSLICE_SUCCESS && clslice_get_mode() == CLSLICE_MODE_PENDING);
  in_child(find_intercepted);
}

static void missing(void) {
  cl_event event = NULL;
  set_up();
  REQUIRE(launch(clslice_enqueue_nd_range_kernel, 0, &event) == CLSLICE_NO_LAYER && event == NULL);
  REQUIRE(error_says("clslice_intercept()") && error_says("clslice run"));
  REQUIRE(clslice_cancel_queue(queue) == CLSLICE_NO_LAYER);
  REQUIRE(clslice_intercept() == CLSLICE_TOO_LATE && error_says("before the first"));
  REQUIRE(clslice_intercept_lazily() == CLSLICE_TOO_LATE && clslice_watch() == CLSLICE_TOO_LATE);
  REQUIRE(clslice_get_mode() == CLSLICE_MODE_OFF);
}

static void bad_variable(void) {
  setenv("CLSLICE_SHARE", "most", 1);
  REQUIRE(clslice_intercept() == CLSLICE_BAD_INPUT && error_says("CLSLICE_SHARE"));
  REQUIRE(clslice_watch() == CLSLICE_SUCCESS);
  set_up();
  REQUIRE(launch(clslice_enqueue_nd_range_kernel, 0, NULL) == CLSLICE_BAD_INPUT && error_says("CLSLICE_SHARE"));
}

static void set_budget_on_warning(const char* text, void* is_set) {
  if (strstr(text, "CLSLICE_BUDGT") != NULL) *(int*)is_set = clslice_set_option("budget", "3ms") == CLSLICE_SUCCESS;
}

static void calling_back(void) {
  static int is_set = 0;
  double budget = 0;
  setenv("CLSLICE_BUDGT", "2ms", 1);
  REQUIRE(clslice_set_warning_callback(set_budget_on_warning, &is_set) == CLSLICE_SUCCESS);
  set_up();
  REQUIRE(clslice_get_budget(device, &budget) == CLSLICE_SUCCESS && is_set && budget == 3);
}

static void under_run(void) {
  double budget = 0;
  find_intercepted();
  REQUIRE(clslice_intercept() == CLSLICE_SUCCESS && slices_of(clslice_enqueue_nd_range_kernel) >= 16);
  REQUIRE(clslice_set_option("budget", "3ms") == CLSLICE_SUCCESS);
  REQUIRE(clslice_get_budget(device, &budget) == CLSLICE_SUCCESS && budget == 3);
  REQUIRE(clslice_set_option("budget", NULL) == CLSLICE_SUCCESS);
  REQUIRE(clslice_get_budget(device, &budget) == CLSLICE_SUCCESS && budget == 7);
}

int main(int argc, char** argv) {
  const char* const names[] = {"watched",      "turned_off",   "lazily",   "missing",
                               "bad_variable", "calling_back", "under_run"};
  void (*const ways[])(void) = {watched, turned_off, lazily, missing, bad_variable, calling_back, under_run};
  REQUIRE(argc == 2 && clslice_set_option("max_groups", "4") == CLSLICE_SUCCESS);
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    if (strcmp(argv[1], names[i]) != 0) continue;
    ways[i]();
    return 0;
  }
  return 2;
}
