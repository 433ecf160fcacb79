// Folds the words from `first` up to `end` into `sums`, a running hash for each work-item. OpenCL C 1.1.
__kernel void digest(__global const uint* words, uint first, uint end, __global uint* sums) {
  uint hash = sums[get_global_id(0)];
  for (uint i = first + get_global_id(0); i < end; i += get_global_size(0)) {
    // Each step is a bijection, so one changed word always changes the hash.
    hash = (hash ^ words[i]) * 2654435761u;
    hash ^= hash >> 15;
  }
  sums[get_global_id(0)] = hash;
}
