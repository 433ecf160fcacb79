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

// The state is a list of these macros, with no commas. It must name every variable that is needed later, and that the
// loop changes or that is set after CLSLICE_RESUME. `variable` is a private variable of `type`, or an array of them.
// `memory` points to `count` elements of local memory. If local memory is kept, all of a group's items must reach
// CLSLICE_RESUME and CLSLICE_SUSPEND, which do not replace a barrier.
#define CLSLICE_KEEP(type, variable) (void)sizeof(char[sizeof(variable) % sizeof(type) == 0 ? 1 : -1]);
#define CLSLICE_KEEP_LOCAL(type, memory, count) (void)sizeof(char[sizeof(*(memory)) == sizeof(type) ? 1 : -1]);

// Comes once, before the loop. The code above it runs again in every slice, so it must be harmless to repeat.
#define CLSLICE_RESUME(state) \
  { state }                   \
  if (0) goto clslice_suspend_must_follow_the_loop

// Between CLSLICE_RESUME and the loop: whether this is the work-group's first slice.
#define CLSLICE_STARTING 1

// The loop is one of these two. `counter` and `end` are integers that the body must not change. The body may break,
// continue and return.
#define CLSLICE_FOR(counter, end) for ((void)sizeof((counter) | (end)); (counter) < (end); ++(counter))
#define CLSLICE_WHILE(condition) while (condition)

// One of these two directly follows the loop, and the code below it runs once. The second is also a barrier on local
// memory. Use it if work-items leave the loop at different times and the kernel has a barrier below CLSLICE_RESUME.
#define CLSLICE_SUSPEND(state)          \
  clslice_suspend_must_follow_the_loop: \
  (void)0
#define CLSLICE_SUSPEND_GROUP(state)    \
  clslice_suspend_must_follow_the_loop: \
  barrier(CLK_LOCAL_MEM_FENCE)

#endif
