// Each step depends on the last, so no cut of the range can shorten a work-group. resumable.h goes in front of it.
kernel void chain(global uint* out, uint factor, uint steps CLSLICE_RESUMABLE) {
  uint x = get_global_id(0), i = 0;
#define CHAIN_STATE CLSLICE_KEEP(uint, x) CLSLICE_KEEP(uint, i)
  CLSLICE_RESUME(CHAIN_STATE);
  CLSLICE_FOR(i, steps) x = x * factor + 1;
  CLSLICE_SUSPEND(CHAIN_STATE);
  out[get_global_id(0)] = x;
}
