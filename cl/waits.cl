// The kernels of clslice-waits. OpenCL C 1.1.

// Spends `rounds` on arithmetic, and counts the work-item in a table. The map is chaotic and stays within [-2, 2], so
// the count is always 1, but no compiler can know that.
__kernel void tally(uint rounds, uint slot_mask, __global uint* slots) {
  const uint id = get_global_id(0);
  float x = (float)(id & 1023) / 1024.0f;
  for (uint i = 0; i < rounds; ++i) x = x * x - 1.9f;
  atomic_add(slots + (id & slot_mask), x > 3.0f ? 2 : 1);
}

// Writes an arithmetic sequence.
__kernel void number(__global uint* words, ulong count, uint first, uint step) {
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) words[i] = first + (uint)i * step;
}

// Sets `differs` unless the words are that sequence.
__kernel void compare(__global const uint* words, ulong count, uint first, uint step, __global uint* differs) {
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {
    if (words[i] != first + (uint)i * step) *differs = 1;
  }
}

__kernel void add_one(__global uint* words) { words[get_global_id(0)] += 1; }

__kernel void add_one_in_rows(__global uint* words) {
  words[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1;
}

// The same, with a loop whose length depends on what it reads. No word is ever large enough for the loop to repeat.
__kernel void add_one_by_search(__global uint* words) {
  size_t i = get_global_id(0);
  while (words[i] == 0xFFFFFFFFu) ++i;
  words[i] += 1;
}
