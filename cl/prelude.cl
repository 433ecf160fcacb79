// Goes in front of a program's source to make its twin, in which the work-item functions of a slice describe the whole
// launch. OpenCL C 1.1.
//
// A slice is a sequence of consecutive positions (src/slicing/geometry.hpp), enqueued in three dimensions. Its global
// offsets encode the launch's geometry, and the host defines the CLSLICE_* macros that extract each field from them
// (src/slicing/layout.hpp). In a uniform launch, EDGES and SHORT_SIZE are constant zeros, and all the code that depends
// on them is optimised away.
//
// Every name starts with clslice_, parameters too, because the program's -D options apply here as well.

// OpenCL C 1.1 has no static functions, so each separately compiled unit gets names of its own.
#define clslice_word CLSLICE_IN_UNIT(clslice_word)
#define clslice_local_size CLSLICE_IN_UNIT(clslice_local_size)
#define clslice_work_dim CLSLICE_IN_UNIT(clslice_work_dim)
#define clslice_num_groups CLSLICE_IN_UNIT(clslice_num_groups)
#define clslice_global_size CLSLICE_IN_UNIT(clslice_global_size)
#define clslice_global_offset CLSLICE_IN_UNIT(clslice_global_offset)
#define clslice_place_in_slice CLSLICE_IN_UNIT(clslice_place_in_slice)
#define clslice_sampled_index CLSLICE_IN_UNIT(clslice_sampled_index)
#define clslice_group_id CLSLICE_IN_UNIT(clslice_group_id)
#define clslice_global_id CLSLICE_IN_UNIT(clslice_global_id)

#define CLSLICE_FUNCTION __attribute__((__always_inline__))
#define CLSLICE_ALONG(field) (clslice_d == 0 ? field##_0 : clslice_d == 1 ? field##_1 : field##_2)
#define CLSLICE_IS_SHORT(d) (((CLSLICE_EDGES >> (d)) & 1) != 0)

// A built-in function would be a call that the driver's compiler may neither hoist nor optimise. Only an embedded
// profile lacks 64-bit integers.
#ifdef __EMBEDDED_PROFILE__
#define clslice_high_product(a, b) mul_hi((uint)(a), (uint)(b))
#else
#define clslice_high_product(a, b) ((uint)((ulong)(uint)(a) * (ulong)(uint)(b) >> 32))
#endif

// In a small grid, PoCL tells its optimiser that offsets are below 65536, which would erase a word's high bits.
// Rotating by an amount that is zero, though not provably so, hides the bits from the optimiser. Unlike a volatile
// access, the rotation can be hoisted out of a loop. NVIDIA's compiler does not need it, and the self-test would show
// if that changed.
CLSLICE_FUNCTION uint clslice_word(uint clslice_d) {
#ifdef __NV_CL_C_VERSION
  return (uint)get_global_offset(clslice_d);
#else
  return rotate((uint)get_global_offset(clslice_d), (uint)get_work_dim() - 3u);
#endif
}

// The size of a full group, also when called in a short one.
CLSLICE_FUNCTION size_t clslice_local_size(uint clslice_d) {
  return CLSLICE_IS_SHORT(clslice_d) ? (size_t)CLSLICE_ALONG(CLSLICE_LOCAL_SIZE) : get_local_size(clslice_d);
}

CLSLICE_FUNCTION uint clslice_work_dim(void) { return (uint)CLSLICE_DIMENSIONS; }

// Past the third dimension, each function returns whatever the driver's own does.

CLSLICE_FUNCTION size_t clslice_num_groups(uint clslice_d) {
  if (clslice_d > 2) return get_num_groups(clslice_d);
  return (size_t)CLSLICE_ALONG(CLSLICE_FULL_GROUPS) + (CLSLICE_ALONG(CLSLICE_SHORT_SIZE) != 0 ? 1u : 0u);
}

CLSLICE_FUNCTION size_t clslice_global_size(uint clslice_d) {
  if (clslice_d > 2) return get_global_size(clslice_d);
  return (size_t)CLSLICE_ALONG(CLSLICE_FULL_GROUPS) * clslice_local_size(clslice_d) +
         (size_t)CLSLICE_ALONG(CLSLICE_SHORT_SIZE);
}

CLSLICE_FUNCTION size_t clslice_global_offset(uint clslice_d) {
  return clslice_d > 2 ? get_global_offset(clslice_d) : (size_t)CLSLICE_ALONG(CLSLICE_OFFSET);
}

// The group's position relative to the first group of the slice. A slice that visits every stripe equally often is
// enqueued with a row of groups for each stripe.
CLSLICE_FUNCTION uint clslice_place_in_slice(void) {
  uint clslice_bits = 2u * (uint)CLSLICE_HALF_RUN_BITS;
  uint clslice_skipped = ((uint)get_group_id(0) >> clslice_bits) * ((uint)get_num_groups(1) - 1u) + (uint)get_group_id(1);
  return (uint)get_group_id(0) + (clslice_skipped << clslice_bits) + (CLSLICE_IS_SHORT(1) ? (uint)get_group_id(2) : 0u);
}

// As in src/slicing/sampling.cpp. It has no branch or loop, so that repeated calls fold into one.
CLSLICE_FUNCTION uint clslice_sampled_index(void) {
  uint clslice_bits = 2u * (uint)CLSLICE_HALF_RUN_BITS;
  uint clslice_position = (uint)CLSLICE_FIRST + clslice_place_in_slice();
  uint clslice_run = clslice_position >> clslice_bits;
  uint clslice_round = clslice_run >> (uint)CLSLICE_STRIPE_BITS;
  uint clslice_total = (uint)(CLSLICE_FULL_GROUPS_0 * CLSLICE_FULL_GROUPS_1 * CLSLICE_FULL_GROUPS_2);
  uint clslice_length = clslice_total >> ((uint)CLSLICE_STRIPE_BITS + clslice_bits);
  uint clslice_stripe = clslice_run * 79u & ~(~0u << (uint)CLSLICE_STRIPE_BITS);
  uint clslice_place = clslice_high_product(clslice_stripe * clslice_stripe * 0x9E3779B9u, clslice_length) + clslice_round;
  uint clslice_wrapped = clslice_place - clslice_length;  // Huge, if it has not passed the stripe's end.
  clslice_place = clslice_stripe * clslice_length + (clslice_wrapped < clslice_place ? clslice_wrapped : clslice_place);
  return clslice_position + (clslice_round < clslice_length ? (clslice_place - clslice_run) << clslice_bits : 0u);
}

CLSLICE_FUNCTION size_t clslice_group_id(uint clslice_d) {
  if (clslice_d > 2) return get_group_id(clslice_d);
  if (CLSLICE_IS_SHORT(clslice_d)) return (size_t)CLSLICE_ALONG(CLSLICE_FULL_GROUPS);

  // Groups that are short in x line up along y or z instead.
  CLSLICE_COUNT clslice_index =
      CLSLICE_FIRST + (uint)(CLSLICE_IS_SHORT(0) ? get_group_id(1) + get_group_id(2) : get_group_id(0));
  clslice_index = CLSLICE_STRIPE_BITS != 0 ? clslice_sampled_index() : clslice_index;
#if CLSLICE_IS_PLANAR
  uint clslice_row = clslice_high_product(clslice_index << 6, CLSLICE_RECIPROCAL) >> CLSLICE_RECIPROCAL_SHIFT;
  return clslice_d == 0 ? clslice_index - clslice_row * CLSLICE_FULL_GROUPS_0 : clslice_d == 1 ? clslice_row : 0u;
#else
  if (!CLSLICE_IS_SHORT(0) && clslice_d > 0) clslice_index /= CLSLICE_FULL_GROUPS_0;
  if (!CLSLICE_IS_SHORT(1) && clslice_d > 1) clslice_index /= CLSLICE_FULL_GROUPS_1;
  // The last dimension needs no remainder, which spares a one-dimensional kernel any division.
  if (clslice_d + 1 < CLSLICE_DIMENSIONS) clslice_index %= CLSLICE_ALONG(CLSLICE_FULL_GROUPS);
  return (size_t)clslice_index;
#endif
}

CLSLICE_FUNCTION size_t clslice_global_id(uint clslice_d) {
  if (clslice_d > 2) return get_global_id(clslice_d);
  return clslice_group_id(clslice_d) * clslice_local_size(clslice_d) + clslice_global_offset(clslice_d) +
         get_local_id(clslice_d);
}

// Before OpenCL C 2.0 this function is not standard, so it is only renamed. A program's own function of that name then
// still works, and a call to a driver's built-in fails to build instead of returning the slice's value.
#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 200
#define clslice_global_linear_id CLSLICE_IN_UNIT(clslice_global_linear_id)
CLSLICE_FUNCTION size_t clslice_global_linear_id(void) {
  return ((clslice_global_id(2) - clslice_global_offset(2)) * clslice_global_size(1) +
          (clslice_global_id(1) - clslice_global_offset(1))) * clslice_global_size(0) +
         (clslice_global_id(0) - clslice_global_offset(0));
}
#endif

#define get_work_dim clslice_work_dim
#define get_num_groups clslice_num_groups
#define get_global_size clslice_global_size
#define get_global_offset clslice_global_offset
#define get_group_id clslice_group_id
#define get_global_id clslice_global_id
#define get_global_linear_id clslice_global_linear_id

// A child kernel would mistake its real offsets for encoded words. This makes the twin of such a program fail to build.
#define enqueue_kernel clslice_cannot_slice_device_side_enqueue
