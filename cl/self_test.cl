// Built behind the real prelude. One work-item of a slice reports what it sees, and the host compares.

void report_launch(__global uint* seen) {
  for (uint d = 0; d < 3; ++d) {
    seen[d] = (uint)get_global_id(d);
    seen[3 + d] = (uint)get_group_id(d);
    seen[6 + d] = (uint)get_num_groups(d);
    seen[9 + d] = (uint)get_global_size(d);
  }
  seen[12] = get_work_dim();
}

// From here on these are the driver's own.
#undef get_global_id
#undef get_group_id

bool is_reporter(uint group) { return get_group_id(0) == group && get_local_id(0) == 1 && get_local_id(1) == 1; }

__kernel void sliced_by_twin(__global uint* seen, uint group) {
  if (is_reporter(group)) report_launch(seen);
}

__kernel void sliced_by_offset(__global uint* seen, uint group) {
  if (!is_reporter(group)) return;
  // Arithmetic, because that is what goes wrong when a compiler assumes that ids are small.
  for (uint d = 0; d < 3; ++d) seen[d] = (uint)(get_global_id(d) / 1000);
}
