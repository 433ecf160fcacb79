// Marks a kernel's long loop, so that clslice can stop it between two iterations and go on in the next slice.
// OpenCL C 1.1. docs/reference/resumable.md is the manual.
//
//   kernel void iterate(global uint* out, uint steps CLSLICE_RESUMABLE) {
//     uint x = get_global_id(0), i = 0;
//   #define STATE CLSLICE_KEEP(uint, x) CLSLICE_KEEP(uint, i)
//     CLSLICE_RESUME(STATE);
//     CLSLICE_FOR(i, steps) x = x * x + 1;
//     CLSLICE_SUSPEND(STATE);
//     out[get_global_id(0)] = x;
//   }
//
// What is defined here makes an ordinary kernel, with no more arguments than were written. clslice puts definitions of
// its own in front of the program's twin, so a copy of this file need not be of the library's version.
#ifndef CLSLICE_RESUMABLE_H
#define CLSLICE_RESUMABLE_H

// Follows the kernel's last parameter, with no comma.
#define CLSLICE_RESUMABLE

// The state is a list of these, with no commas: all that the loop changes, or that is set after CLSLICE_RESUME, and
// is needed later. `variable` is a private variable of `type`, or an array of such. `memory` points to `count`
// elements of local memory. With it, all of a group's items must reach the marks, which do not replace a barrier.
#define CLSLICE_KEEP(type, variable) (void)sizeof(char[sizeof(variable) % sizeof(type) == 0 ? 1 : -1]);
#define CLSLICE_KEEP_LOCAL(type, memory, count) (void)sizeof(char[sizeof(*(memory)) == sizeof(type) ? 1 : -1]);

// Comes before the loop, once. What stands above it runs again in every slice, so must be harmless to repeat.
#define CLSLICE_RESUME(state) \
  { state }                   \
  if (0) goto clslice_suspend_must_follow_the_loop

// Between CLSLICE_RESUME and the loop: whether this is the work-group's first slice.
#define CLSLICE_STARTING 1

// The loop is one of these two. `counter` and `end` are integers. The body may break, continue and return, but not
// change them.
#define CLSLICE_FOR(counter, end) for ((void)sizeof((counter) | (end)); (counter) < (end); ++(counter))
#define CLSLICE_WHILE(condition) while (condition)

// One of these two directly follows the loop, and what stands below it runs once. The second is a barrier on local
// memory, for a loop that work-items leave at different times in a kernel that has barriers below CLSLICE_RESUME.
#define CLSLICE_SUSPEND(state)          \
  clslice_suspend_must_follow_the_loop: \
  (void)0
#define CLSLICE_SUSPEND_GROUP(state)    \
  clslice_suspend_must_follow_the_loop: \
  barrier(CLK_LOCAL_MEM_FENCE)

#endif
