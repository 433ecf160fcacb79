// What the marks of resumable.h mean in a twin. It goes in front of the prelude. OpenCL C 1.1.
//
// A marked kernel gains three arguments, which src/command/loop_work.cpp sets:
//   report  word 0 receives the size of a slot, if the given one is too small. Word 1 + n counts up, once for each
//           work-item that is suspended in slot n, so the group there has finished if a slice leaves it unchanged.
//   slots   a ring, with a slot for each group in progress: a word for the group's vote, a word for each item's
//           stage, then the kept variables, each laid out so that neighbouring items use neighbouring addresses.
//   slice   the numbers below.
#define CLSLICE_RESUMABLE_H
#define CLSLICE_RESUMABLE , __global uint *clslice_report, __global uchar *clslice_slots, uint8 clslice_slice

#define CLSLICE_ITERATIONS clslice_slice.s0
#define CLSLICE_RESUMED_GROUPS clslice_slice.s1  // How many groups at the start of the slice have run before.
#define CLSLICE_SLOT_OF_FIRST clslice_slice.s2
#define CLSLICE_SLOTS clslice_slice.s3
#define CLSLICE_SLOT_BYTES clslice_slice.s4
#define CLSLICE_SLOT_ITEMS clslice_slice.s5  // Of a full group.

// An item's stage. It is set to ENDED while the item runs, so that any way out of the kernel except a suspension leaves
// it ended.
#define CLSLICE_ENDED 0u
#define CLSLICE_IN_LOOP 1u
#define CLSLICE_PAST_LOOP 2u

// The state list is expanded once for each of three purposes. The purpose is a constant each time, so the other
// branches are optimised away.
#define CLSLICE_MEASURE 0
#define CLSLICE_LOAD 1
#define CLSLICE_SAVE 2
#define CLSLICE_WALK(purpose, state)              \
  {                                               \
    enum { clslice_purpose = purpose };           \
    clslice_bytes = 4u + 4u * CLSLICE_SLOT_ITEMS; \
    state                                         \
  }

// A type's alignment divides its size, and is at most 128.
#define CLSLICE_PLACE(type, count)                                                      \
  const uint clslice_alignment = min((uint)(sizeof(type) & (0 - sizeof(type))), 128u);  \
  clslice_bytes = (clslice_bytes + clslice_alignment - 1u) & (0u - clslice_alignment);  \
  __global type* const clslice_stored = (__global type*)(clslice_slot + clslice_bytes); \
  clslice_bytes += (uint)sizeof(type) * (uint)(count)

// Copying by the variable's own type, at constant indices, lets it stay in registers.
#define CLSLICE_KEEP(type, variable)                                                                \
  {                                                                                                 \
    enum { clslice_count = sizeof(variable) / sizeof(type) };                                       \
    CLSLICE_PLACE(type, clslice_count* CLSLICE_SLOT_ITEMS);                                         \
    __private type* const clslice_own = (__private type*)&(variable);                               \
    if (clslice_purpose != CLSLICE_MEASURE) {                                                       \
      _Pragma("unroll 64") for (uint clslice_i = 0; clslice_i < (uint)clslice_count; ++clslice_i) { \
        const uint clslice_at = clslice_i * CLSLICE_SLOT_ITEMS + clslice_item;                      \
        if (clslice_purpose == CLSLICE_LOAD) clslice_own[clslice_i] = clslice_stored[clslice_at];   \
        if (clslice_purpose == CLSLICE_SAVE) clslice_stored[clslice_at] = clslice_own[clslice_i];   \
      }                                                                                             \
    }                                                                                               \
  }

#define CLSLICE_KEEP_LOCAL(type, memory, count)                                                     \
  {                                                                                                 \
    CLSLICE_PLACE(type, count);                                                                     \
    if (clslice_purpose != CLSLICE_MEASURE) {                                                       \
      __local type* const clslice_own = (__local type*)(memory);                                    \
      const uint clslice_items = (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)); \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
      for (uint clslice_i = clslice_item; clslice_i < (uint)(count); clslice_i += clslice_items) {  \
        if (clslice_purpose == CLSLICE_LOAD) clslice_own[clslice_i] = clslice_stored[clslice_i];    \
        if (clslice_purpose == CLSLICE_SAVE) clslice_stored[clslice_i] = clslice_own[clslice_i];    \
      }                                                                                             \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    }                                                                                               \
  }

#define CLSLICE_STARTING (clslice_place_in_slice() >= CLSLICE_RESUMED_GROUPS)

#define CLSLICE_FIND_SLOT                                                                                    \
  const uint clslice_item =                                                                                  \
      (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)); \
  const uint clslice_slot_index = (CLSLICE_SLOT_OF_FIRST + clslice_place_in_slice()) % CLSLICE_SLOTS;        \
  __global uchar* const clslice_slot = clslice_slots + (size_t)clslice_slot_index * CLSLICE_SLOT_BYTES

// The stage is tested by one branch only. Two branches would be merged into a switch, and PoCL miscompiles a switch in
// front of a barrier: the whole group follows its first item.
#define CLSLICE_RESUME(state)                                                                                \
  CLSLICE_FIND_SLOT;                                                                                         \
  __global uint* const clslice_words = (__global uint*)clslice_slot;                                         \
  uint clslice_bytes, clslice_quota = CLSLICE_ITERATIONS, clslice_left = 0;                                  \
  bool clslice_has_more = false;                                                                             \
  CLSLICE_WALK(CLSLICE_MEASURE, state)                                                                       \
  if (clslice_bytes > CLSLICE_SLOT_BYTES) {                                                                  \
    atomic_max(clslice_report, clslice_bytes);                                                               \
    return;                                                                                                  \
  }                                                                                                          \
  if (!CLSLICE_STARTING) {                                                                                   \
    if (clslice_words[1 + clslice_item] == CLSLICE_ENDED) return;                                            \
    clslice_quota *= clslice_words[1 + clslice_item] & CLSLICE_IN_LOOP;                                      \
    CLSLICE_WALK(CLSLICE_LOAD, state)                                                                        \
  }                                                                                                          \
  clslice_words[1 + clslice_item] = CLSLICE_ENDED

// The counted loop tests a plain count and nothing else. With any other test, NVIDIA's compiler unrolls it only a
// quarter as far as the ordinary loop. The quota is chosen inside the comparison, because otherwise LLVM generates a
// saturating subtraction, which Oclgrind lacks.
#define CLSLICE_FOR(counter, end)                                                                                 \
  for ((void)sizeof((counter) | (end)),                                                                           \
      clslice_has_more = (counter) < (end) && (end) - (counter) > clslice_quota,                                  \
      clslice_left = (counter) < (end) ? (clslice_has_more ? clslice_quota : (uint)(end) - (uint)(counter)) : 0u; \
       clslice_left != 0; --clslice_left, ++(counter))

// The quota is tested first, so that the condition is evaluated as often as in the ordinary loop.
#define CLSLICE_WHILE(condition) \
  for (clslice_has_more = true, clslice_left = clslice_quota + 1u; --clslice_left != 0 && (condition);)

#define CLSLICE_IS_CUT_SHORT (clslice_quota != 0 && clslice_has_more && clslice_left == 0)

#define CLSLICE_SUSPEND(state)                           \
  if (CLSLICE_IS_CUT_SHORT) {                            \
    CLSLICE_WALK(CLSLICE_SAVE, state)                    \
    clslice_words[1 + clslice_item] = CLSLICE_IN_LOOP;   \
    atomic_inc(clslice_report + 1 + clslice_slot_index); \
    return;                                              \
  }                                                      \
  (void)0

// An item that has left the loop is resumed with its state and no iterations, until the vote finds that no item is
// still in the loop.
#define CLSLICE_SUSPEND_GROUP(state)                                                            \
  clslice_words[1 + clslice_item] = CLSLICE_IS_CUT_SHORT ? CLSLICE_IN_LOOP : CLSLICE_PAST_LOOP; \
  if (clslice_item == 0) clslice_words[0] = 0;                                                  \
  CLSLICE_WALK(CLSLICE_SAVE, state)                                                             \
  barrier(CLK_GLOBAL_MEM_FENCE);                                                                \
  if (clslice_words[1 + clslice_item] == CLSLICE_IN_LOOP) {                                     \
    atomic_or(clslice_words, 1u);                                                               \
    atomic_inc(clslice_report + 1 + clslice_slot_index);                                        \
  }                                                                                             \
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                          \
  if (clslice_words[0] != 0) return;                                                            \
  clslice_words[1 + clslice_item] = CLSLICE_ENDED
