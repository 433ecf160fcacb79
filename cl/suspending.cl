// The code that surrounds a kernel which clslice-compiler has rewritten for suspension. It comes after resuming.cl, and
// uses the same extra arguments and report. OpenCL C 1.1.
//
// The rewritten source defines CLSLICE_ITEM_BYTES, CLSLICE_EACH_LOCAL, and the macros that save and load its variables.
// A slot starts with a word for each work-item, which is zero once the item has ended, and otherwise identifies its
// *stop*, the place where it was suspended. Then come the variables, and then the group's local memory.
#define CLSLICE_SUSPENDING CLSLICE_RESUMABLE, uint16 clslice_local_bytes

#define CLSLICE_ROUND_UP(bytes) (((bytes) + 127u) & ~127u)
#define CLSLICE_VARIABLES_AT CLSLICE_ROUND_UP(4u * CLSLICE_SLOT_ITEMS)
#define CLSLICE_LOCAL_AT (CLSLICE_VARIABLES_AT + CLSLICE_ROUND_UP(CLSLICE_ITEM_BYTES * CLSLICE_SLOT_ITEMS))

// Neighbouring items use neighbouring addresses.
#define CLSLICE_CELL(type, column, index)                                                              \
  (*(__global type*)(clslice_slots + (clslice_slot_index * CLSLICE_SLOT_BYTES + CLSLICE_VARIABLES_AT + \
                                      (column) * clslice_column + ((index) * clslice_column + clslice_row) * (uint)sizeof(type))))

// At a load, `zero` is the sign bit of the fuel, which the driver's compiler cannot know to be zero. Otherwise it would
// compute the address of every cell ahead of the loops, and hold each in registers.
#define CLSLICE_CELLS(zero) const uint clslice_column = CLSLICE_SLOT_ITEMS + (zero), clslice_row = clslice_item + (zero);
#define CLSLICE_CELLS_TO_LOAD CLSLICE_CELLS((uint)clslice_fuel >> 31)
#define CLSLICE_CELLS_TO_SAVE CLSLICE_CELLS(0u)

#define CLSLICE_OFFSET_FROM(bytes, base, pointer) ((size_t)(bytes)(pointer) - (size_t)(bytes)(base))
#define CLSLICE_TRY_BASE(number, offset) \
  if ((offset) <= clslice_offset) clslice_offset = (offset), clslice_base = (number);

#define CLSLICE_COPY_ARRAY(pointer, to, from)                                            \
  for (uint clslice_i = 0; clslice_i < sizeof(to) / sizeof(*(pointer)(to)); ++clslice_i) \
    ((pointer)(to))[clslice_i] = ((pointer)(from))[clslice_i];

// How many trips of a counted loop fit both the fuel and the distance that its counter has left. There is at least one,
// and underestimating does no harm. So the division has 32 bits: a 64-bit division is slow on every GPU, and Mesa has
// none for Midgard.
#define CLSLICE_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define CLSLICE_MORE_STRIDES   \
  (clslice_stride == 0 ? ~0u   \
   : clslice_stride > ~0u ? 0u \
   : (uint)CLSLICE_LESSER(clslice_room, ~0u) / (uint)clslice_stride)
#define CLSLICE_TRIPS(fuel_of_trip) (1u + CLSLICE_LESSER(CLSLICE_MORE_STRIDES, (uint)(clslice_fuel - 1) / (fuel_of_trip)))

#define CLSLICE_ADD_SIZE(type, memory, bytes) +CLSLICE_ROUND_UP(bytes)
#define CLSLICE_BEGIN                                                                                         \
  CLSLICE_FIND_SLOT;                                                                                          \
  __global uint* const clslice_word_of_item = (__global uint*)clslice_slot + clslice_item;                    \
  int clslice_fuel = (int)CLSLICE_ITERATIONS;                                                                 \
  uint clslice_at = 0;                                                                                        \
  if (CLSLICE_LOCAL_AT CLSLICE_EACH_LOCAL(CLSLICE_ADD_SIZE) > CLSLICE_SLOT_BYTES) {                           \
    if (clslice_item == 0) atomic_max(clslice_report, CLSLICE_LOCAL_AT CLSLICE_EACH_LOCAL(CLSLICE_ADD_SIZE)); \
    return;                                                                                                   \
  }

// These are used inside CLSLICE_FOR_ALL_LOCAL, which declares what they share.
#define CLSLICE_COPY_LOCAL(type, to, from, bytes)                                                           \
  for (uint clslice_i = clslice_item; clslice_i < (bytes) / (uint)sizeof(type); clslice_i += clslice_items) \
    (to)[clslice_i] = (from)[clslice_i];
#define CLSLICE_MOVE_LOCAL(type, bytes, to_space, to, from_space, from)                                                \
  CLSLICE_COPY_LOCAL(type, (to_space type*)(to), (from_space type*)(from), bytes)                                      \
  CLSLICE_COPY_LOCAL(uchar, (to_space uchar*)(to) + (bytes) - (bytes) % (uint)sizeof(type),                            \
                     (from_space uchar*)(from) + (bytes) - (bytes) % (uint)sizeof(type), (bytes) % (uint)sizeof(type)) \
  clslice_stored += CLSLICE_ROUND_UP(bytes);
#define CLSLICE_LOAD_LOCAL(type, memory, bytes) CLSLICE_MOVE_LOCAL(type, bytes, __local, memory, __global, clslice_stored)
#define CLSLICE_SAVE_LOCAL(type, memory, bytes) CLSLICE_MOVE_LOCAL(type, bytes, __global, clslice_stored, __local, memory)

#define CLSLICE_FOR_ALL_LOCAL(action)                                                             \
  {                                                                                               \
    const uint clslice_items = (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)); \
    __global uchar* clslice_stored = clslice_slot + CLSLICE_LOCAL_AT;                             \
    CLSLICE_EACH_LOCAL(action)                                                                    \
  }

// There are three ways to suspend a kernel. With no barrier and no local memory, each item stops independently, and
// saves only what is live at its stop.

#define CLSLICE_ITEM_BEGIN              \
  CLSLICE_BEGIN                         \
  if (!CLSLICE_STARTING) {              \
    clslice_at = *clslice_word_of_item; \
    if (clslice_at == 0) return;        \
  }

#define CLSLICE_ITEM_STOP(number)              \
  if (clslice_at != 0) {                       \
    CLSLICE_CELLS_TO_LOAD                      \
    CLSLICE_LOAD_##number clslice_at = 0;      \
  } else if (clslice_fuel <= 0) {              \
    CLSLICE_CELLS_TO_SAVE                      \
    CLSLICE_SAVE_##number clslice_at = number; \
    goto clslice_leave;                        \
  }

#define CLSLICE_ITEM_END              \
  clslice_leave:                      \
  *clslice_word_of_item = clslice_at; \
  if (clslice_at != 0) atomic_inc(clslice_report + 1 + clslice_slot_index);

// Where all of a group's items go through the same iterations, they stop together, and the barriers stay as they are.

#define CLSLICE_UNIFORM_BEGIN                 \
  CLSLICE_BEGIN                               \
  if (!CLSLICE_STARTING) {                    \
    clslice_at = *clslice_word_of_item;       \
    if (clslice_at == 0) return;              \
    CLSLICE_FOR_ALL_LOCAL(CLSLICE_LOAD_LOCAL) \
  }                                           \
  barrier(CLK_LOCAL_MEM_FENCE);

#define CLSLICE_UNIFORM_STOP CLSLICE_ITEM_STOP

#define CLSLICE_UNIFORM_END                   \
  CLSLICE_ITEM_END                            \
  if (clslice_at != 0) {                      \
    barrier(CLK_LOCAL_MEM_FENCE);             \
    CLSLICE_FOR_ALL_LOCAL(CLSLICE_SAVE_LOCAL) \
  }

// Otherwise the group runs in rounds. In a round, each item runs until it ends, runs out of fuel or reaches a barrier.
// Then all items meet at the one real barrier, and vote. If any item is out of fuel, the whole group is saved.
// Otherwise the items that are waiting at a barrier continue. So no item passes a barrier alone, whatever the control
// flow around it.
#define CLSLICE_WAITS 0x80000000u

// A vote is the number of its round, so none has to be cleared. Odd and even rounds use different words, because one
// item may vote again while another still reads.
#define CLSLICE_VOTING_BEGIN                                                                            \
  __local uint clslice_votes[4];                                                                        \
  CLSLICE_BEGIN                                                                                         \
  uint clslice_round = 0;                                                                               \
  bool clslice_runs = true;                                                                             \
  if (!CLSLICE_STARTING) {                                                                              \
    clslice_at = *clslice_word_of_item;                                                                 \
    clslice_runs = clslice_at - 1u < CLSLICE_WAITS - 1u;                                                \
    CLSLICE_CELLS_TO_LOAD                                                                               \
    CLSLICE_LOAD_ALL                                                                                    \
    CLSLICE_FOR_ALL_LOCAL(CLSLICE_LOAD_LOCAL)                                                           \
  }                                                                                                     \
  if (clslice_item == 0) clslice_votes[0] = clslice_votes[1] = clslice_votes[2] = clslice_votes[3] = 0; \
  barrier(CLK_LOCAL_MEM_FENCE);                                                                         \
  for (;;) {                                                                                            \
    if (clslice_runs)

#define CLSLICE_VOTING_STOP(number) \
  if (clslice_at != 0) {            \
    clslice_at = 0;                 \
  } else if (clslice_fuel <= 0) {   \
    clslice_at = number;            \
    goto clslice_leave;             \
  }

#define CLSLICE_BARRIER(number)          \
  if (clslice_at != 0) {                 \
    clslice_at = 0;                      \
  } else {                               \
    clslice_at = CLSLICE_WAITS | number; \
    goto clslice_leave;                  \
  }

#define CLSLICE_VOTE(waits) clslice_votes[(clslice_round & 1u) * 2u + (waits)]
#define CLSLICE_VOTING_END                                                              \
    clslice_leave:                                                                      \
    ++clslice_round;                                                                    \
    if (clslice_at != 0) CLSLICE_VOTE(clslice_at >> 31) = clslice_round;                \
    barrier(CLSLICE_FENCE);                                                             \
    if ((CLSLICE_VOTE(0) == clslice_round) | (CLSLICE_VOTE(1) != clslice_round)) break; \
    clslice_runs = clslice_at != 0;                                                     \
    clslice_at &= ~CLSLICE_WAITS;                                                       \
  }                                                                                     \
  *clslice_word_of_item = clslice_at;                                                   \
  if (CLSLICE_VOTE(0) == clslice_round) {                                               \
    CLSLICE_CELLS_TO_SAVE                                                               \
    CLSLICE_SAVE_ALL                                                                    \
    CLSLICE_FOR_ALL_LOCAL(CLSLICE_SAVE_LOCAL)                                           \
    if (clslice_at != 0) atomic_inc(clslice_report + 1 + clslice_slot_index);           \
  }
