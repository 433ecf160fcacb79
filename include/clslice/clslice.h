/* The C API of clslice, for C99 and C++. docs/reference/c.md is its manual.
 *
 * OpenCL cannot read back a kernel's arguments, so this API needs clslice's layer between the program and the driver.
 * The layer either *watches*, and slices only what clslice_enqueue_nd_range_kernel is given, or *intercepts*, and
 * slices every long launch and transfer. A program that includes this header is watched from its first OpenCL call.
 *
 * A *job* is a launch or a transfer that clslice runs in slices. The command's cl_event names it.
 *
 * Every function is thread-safe unless it says otherwise. The ABI is stable: constants keep their values, and structs
 * grow only at their end, which is why a function that fills one takes its size. Times are in milliseconds.
 */
#ifndef CLSLICE_CLSLICE_H
#define CLSLICE_CLSLICE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,bugprone-reserved-identifier,performance-enum-size): C. */

#include <stddef.h>
#include <stdint.h>

#define CLSLICE_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* What OpenCL's handles point to. No OpenCL header is included, so the program chooses its version. */
struct _cl_command_queue;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;

/* Errors */

/** Zero for success. Otherwise it is negative: OpenCL's own code where one applies, or else one of those below. */
typedef int32_t clslice_status;

enum {
  CLSLICE_SUCCESS = 0,
  CLSLICE_BAD_INPUT = -9901, /**< An option, a value or a pointer is wrong. */
  CLSLICE_FAILURE = -9902,   /**< The system or a job failed, and no OpenCL code applies. */
  CLSLICE_NO_LAYER = -9903,  /**< The call needs the layer, which is not in this process. */
  CLSLICE_TOO_LATE = -9904,  /**< The call had to come before the program's use of OpenCL. */
  CLSLICE_FORKED = -9905,    /**< The process was forked after its parent had used OpenCL. */
  CLSLICE_TIMED_OUT = -9906, /**< From clslice_wait: the command has not ended yet. */
  CLSLICE_CANCELLED = -9907  /**< From clslice_wait: the job ended before all of it had run. */
};

/** The cause and the remedy of this thread's last failed call, or "" if none has failed.
 * The pointer is valid until the thread ends. Each later call that fails replaces the text. */
CLSLICE_C_API const char* clslice_last_error(void);

/** The library's version, such as "0.1.0". */
CLSLICE_C_API const char* clslice_version(void);

/* The layer */

enum {
  CLSLICE_MODE_OFF = 0,          /**< The layer is not in this process, and has not been asked for. */
  CLSLICE_MODE_PENDING = 1,      /**< It has been asked for, and no OpenCL call has loaded it so far. */
  CLSLICE_MODE_WATCHING = 2,     /**< It slices only what clslice_enqueue_nd_range_kernel is given. */
  CLSLICE_MODE_INTERCEPTING = 3, /**< It slices every long command, as it does under `clslice run`. */
  CLSLICE_MODE_FORKED = 4        /**< See CLSLICE_FORKED. Commands go to the driver, and jobs cannot be controlled. */
};

/** One of the modes above. It makes no OpenCL call. */
CLSLICE_C_API int32_t clslice_get_mode(void);

/** Slices every long launch and transfer from now on, those of the program's libraries included.
 *
 * Unless the layer is there already, this loads it, and the drivers with it. It then has to come before the first
 * OpenCL call, or it returns CLSLICE_TOO_LATE, and before other threads start, since it changes the environment.
 * CLSLICE_NO_LAYER means that the program's libOpenCL loads no layers, and that the program needs `clslice run`.
 * CLSLICE_BAD_INPUT means that a CLSLICE_* variable is wrong. It may be called again, and under `clslice run`. */
CLSLICE_C_API clslice_status clslice_intercept(void);

/** The same, but it makes no OpenCL call: the program's first one loads the layer, through whichever libOpenCL it uses.
 * So the program may still fork, or set a driver's variables. It cannot tell whether that libOpenCL loads layers; if it
 * does not, the mode stays CLSLICE_MODE_PENDING. Until the layer is loaded, OPENCL_LAYERS names it, and so a program
 * that is started in that time is intercepted too. */
CLSLICE_C_API clslice_status clslice_intercept_lazily(void);

/** As clslice_intercept_lazily, but the layer only watches. It does nothing if the layer is already there or asked for.
 * This header has it called before main, unless CLSLICE_NO_WATCH is defined. */
CLSLICE_C_API clslice_status clslice_watch(void);

/** While `is_exempt` is not zero, the commands that OpenCL's own calls put in `queue` are neither sliced nor paced.
 * clslice_enqueue_nd_range_kernel ignores this. Needs the layer. */
CLSLICE_C_API clslice_status clslice_set_exempt(struct _cl_command_queue* queue, int32_t is_exempt);

/* Options and warnings */

/** Sets an option of docs/reference/options.md from text: clslice_set_option("budget", "4 ms"). A null or empty `value`
 * unsets it, so that it comes from its variable, the program's rule or the device's profile again.
 *
 * "budget", "share" and "policy" may change at any time, and apply from the next slice on. So may "cascade", which
 * applies to later enqueues. The others are fixed once the layer has seen a queue or a build, and changing one then
 * returns CLSLICE_TOO_LATE. */
CLSLICE_C_API clslice_status clslice_set_option(const char* name, const char* value);

/** The text that clslice_set_option last gave the option, or "" if it is unset. Passing that back restores the option.
 * `*value` is valid until this thread calls this function again. */
CLSLICE_C_API clslice_status clslice_get_option(const char* name, const char** value);

/** The budget and the share (from 0.001 to 1) in force on `device`, wherever they come from. These need the layer.
 */
CLSLICE_C_API clslice_status clslice_get_budget(struct _cl_device_id* device, double* budget_ms);
CLSLICE_C_API clslice_status clslice_get_share(struct _cl_device_id* device, double* share);

/** `text` is valid during the call. It is called on any thread, clslice's own included, and must not block. */
typedef void (*clslice_warning_callback)(const char* text, void* user_data);

/** Warnings say why a kernel runs whole or misses the budget, or that a job failed. They go to `callback` from now on,
 * or with a null to stderr, as they do at first. A call of the previous callback may still be running. */
CLSLICE_C_API clslice_status clslice_set_warning_callback(clslice_warning_callback callback, void* user_data);

/** In place of a callback: keeps the warnings for clslice_next_warning, until clslice_set_warning_callback is called.
 * At most 256 are kept, and one more then says how many were dropped. */
CLSLICE_C_API clslice_status clslice_keep_warnings(void);

/** Takes the oldest warning that is kept, or returns null. It is valid until this thread calls this function again. */
CLSLICE_C_API const char* clslice_next_warning(void);

/* Launches */

/** Takes the place of clEnqueueNDRangeKernel, with the same parameters, order and event. The launch is always a job.
 * It is refused, and nothing is enqueued, if an argument is not of the kind that the kernel declares, as far as that is
 * known. Needs the layer. */
CLSLICE_C_API clslice_status clslice_enqueue_nd_range_kernel(
    struct _cl_command_queue* queue, struct _cl_kernel* kernel, uint32_t work_dim, const size_t* global_work_offset,
    const size_t* global_work_size, const size_t* local_work_size, uint32_t num_events_in_wait_list,
    struct _cl_event* const* event_wait_list, struct _cl_event** event);

/** The kinds of a kernel's parameters, and of arguments. */
enum {
  CLSLICE_KIND_UNKNOWN = 0,
  CLSLICE_KIND_INTEGER = 1, /**< A scalar or a vector of char, short, int or long, signed or not. */
  CLSLICE_KIND_FLOAT = 2,   /**< A scalar or a vector of half, float or double. */
  CLSLICE_KIND_VALUE = 3,   /**< Any other plain value, such as a struct, or one whose type is not known. */
  CLSLICE_KIND_BUFFER = 4,  /**< A pointer to global or constant memory. */
  CLSLICE_KIND_IMAGE = 5,
  CLSLICE_KIND_SAMPLER = 6,
  CLSLICE_KIND_LOCAL = 7, /**< A pointer to local memory. */
  CLSLICE_KIND_PIPE = 8
};

typedef struct clslice_parameter {
  int32_t kind;
  uint32_t bytes;   /**< Of an integer or a float, scalar or vector. Otherwise 0. */
  const char* type; /**< Such as "float4" or "image2d_t", or "". Valid until this thread asks for another parameter. */
} clslice_parameter;

/** What `kernel` declares at `index`, by the driver or else by clslice's compiler, for which it may wait a moment. If
 * neither knows, the kind is CLSLICE_KIND_UNKNOWN. `size` is sizeof *parameter. Needs the layer. */
CLSLICE_C_API clslice_status clslice_get_parameter(struct _cl_kernel* kernel, uint32_t index,
                                                   clslice_parameter* parameter, size_t size);

/** clSetKernelArg for a caller that says what `value` is, which its bytes do not show. It returns CL_INVALID_ARG_VALUE
 * or the like, and sets nothing, if the kernel is known to declare something else. `kind` is CLSLICE_KIND_INTEGER or
 * CLSLICE_KIND_FLOAT, or CLSLICE_KIND_UNKNOWN for anything else. As in OpenCL, it must not race with another use of
 * `kernel`. Needs the layer. */
CLSLICE_C_API clslice_status clslice_set_kernel_arg(struct _cl_kernel* kernel, uint32_t index, int32_t kind,
                                                    size_t size, const void* value);

/** The text of cl/resumable.h, to put in front of a source with marked loops, whose lines keep their numbers. */
CLSLICE_C_API const char* clslice_resumable_header(void);

/* Jobs
 *
 * These need the layer, and take any event that the program holds. A command that is short, or in an exempt queue, goes
 * straight to the driver and is not a job. Its state is then the driver's, its counts are zero, and it cannot be paused
 * or cancelled. Asking for that succeeds and does nothing, as it does for a job that has ended. */

enum {
  CLSLICE_STATE_QUEUED = 0,
  CLSLICE_STATE_RUNNING = 1,
  CLSLICE_STATE_PAUSED = 2,
  CLSLICE_STATE_COMPLETED = 3,
  CLSLICE_STATE_CANCELLED = 4, /**< OpenCL's own calls report CL_COMPLETE for it, and its queue moves on. */
  CLSLICE_STATE_FAILED = 5     /**< clslice_wait gives the cause. */
};

typedef struct clslice_progress {
  int32_t state;
  int32_t is_job;
  double fraction;          /**< From 0 to 1, counting partly run work-groups. If it is not a job, 0 or 1. */
  uint64_t finished_groups; /**< Work-groups, or the blocks of a transfer. */
  uint64_t total_groups;    /**< It may change until the first slice starts, if clslice chooses the local size. */
  uint64_t iterations;      /**< Of a suspended launch: how many the first unfinished work-group has run. */
} clslice_progress;

/** As clslice::Statistics; see docs/reference/library.md. */
typedef struct clslice_statistics {
  uint64_t slices;
  double device_ms; /**< The sum of the slices' times. */
  double shortest_slice_ms;
  double longest_slice_ms;
  double group_latency_ms;   /**< From a work-group's start to its end. No slice can be shorter. */
  uint64_t wave_groups;      /**< How many work-groups the device was found to run at once. */
  uint64_t slice_iterations; /**< The most iterations of a loop in one slice, and 0 unless it was suspended. */
  int32_t wave_exceeds_budget;
  int32_t is_job;
  const char* whole_reason; /**< Why it was not sliced, or "". Valid until this thread asks for statistics again. */
} clslice_statistics;

/** None of these blocks. `size` is the size of the struct. */
CLSLICE_C_API clslice_status clslice_get_state(struct _cl_event* event, int32_t* state);
CLSLICE_C_API clslice_status clslice_get_progress(struct _cl_event* event, clslice_progress* progress, size_t size);
CLSLICE_C_API clslice_status clslice_get_statistics(struct _cl_event* event, clslice_statistics* statistics,
                                                    size_t size);

/** Flushes the event's queue, and sleeps until the command has ended or `timeout_ms` has passed. A negative time-out
 * means none. A signal does not end the wait. Returns success if all of the command has run, CLSLICE_TIMED_OUT,
 * CLSLICE_CANCELLED, or the error with which it failed. */
CLSLICE_C_API clslice_status clslice_wait(struct _cl_event* event, double timeout_ms);

/** These return at once, and act at the next slice boundary. A paused job holds up the commands behind it. With the
 * option "cascade", the jobs that depend on a cancelled one are cancelled too. */
CLSLICE_C_API clslice_status clslice_pause(struct _cl_event* event);
CLSLICE_C_API clslice_status clslice_resume(struct _cl_event* event);
CLSLICE_C_API clslice_status clslice_cancel(struct _cl_event* event);

/** Cancels every job that is in `queue` now, and returns at once. What is enqueued afterwards runs as usual. A blocking
 * transfer that is cancelled returns CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST. */
CLSLICE_C_API clslice_status clslice_cancel_queue(struct _cl_command_queue* queue);

/** The job fails once its slices have taken this long on the device. See docs/reference/runaway.md. */
CLSLICE_C_API clslice_status clslice_set_time_limit(struct _cl_event* event, double limit_ms);

/* Frames */

typedef struct clslice_reservation clslice_reservation;

/** Keeps `device` free for `frame_ms` from the start of each frame, until the reservation is released. Needs the layer.
 * See docs/reference/scheduling.md. */
CLSLICE_C_API clslice_status clslice_reserve(struct _cl_device_id* device, double period_ms, double frame_ms,
                                             clslice_reservation** reservation);

/** Call it as each frame's work for the device starts. The next frame is expected one period later. */
CLSLICE_C_API clslice_status clslice_begin_frame(clslice_reservation* reservation);

/** Optional: gives back what is left of this frame's time. */
CLSLICE_C_API clslice_status clslice_end_frame(clslice_reservation* reservation);

/** Ends the reservation and frees it. It takes a null, and may be called in a forked child. */
CLSLICE_C_API void clslice_release_reservation(clslice_reservation* reservation);

#ifndef CLSLICE_NO_WATCH
/* If this fails, the first call that needs the layer says why. */
__attribute__((constructor)) static void clslice_watch_before_main(void) { (void)clslice_watch(); }
#endif

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming,bugprone-reserved-identifier,performance-enum-size) */

#endif
