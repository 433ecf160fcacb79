// Goes after a program's source. If the program has undefined or redefined one of the prelude's macros, a slice would
// get its own ids and not the launch's, so the twin must fail to build: the two pasted names then differ.
#define CLSLICE_PASTE(a, b) a##b
#define CLSLICE_MARK(name) CLSLICE_PASTE(name, _must_not_be_redefined)
#define CLSLICE_CHECK(theirs, ours) \
  enum { CLSLICE_MARK(ours) = 1 };  \
  typedef char CLSLICE_PASTE(ours##_, check)[CLSLICE_MARK(theirs)];

CLSLICE_CHECK(get_work_dim, clslice_work_dim)
CLSLICE_CHECK(get_num_groups, clslice_num_groups)
CLSLICE_CHECK(get_global_size, clslice_global_size)
CLSLICE_CHECK(get_global_offset, clslice_global_offset)
CLSLICE_CHECK(get_group_id, clslice_group_id)
CLSLICE_CHECK(get_global_id, clslice_global_id)
CLSLICE_CHECK(get_global_linear_id, clslice_global_linear_id)
