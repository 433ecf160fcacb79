// Goes after a program's source, and tells the host things that only the driver's preprocessor knows, by defining or
// not defining kernels. A failing build could tell it the same, but drivers print their count of errors to the
// program's stderr. Each has a parameter, because with -cl-kernel-arg-info NVIDIA cannot build a kernel without one.

// Signals that this language version has program-scope variables. Some drivers choose such a version when the options
// name none, and NVIDIA's OpenCL C 3.0 accepts such variables without declaring the feature.
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_program_scope_global_variables) || \
    defined(__OPENCL_CPP_VERSION__) || (__OPENCL_C_VERSION__ > 200 && defined(__NV_CL_C_VERSION))
__kernel void CLSLICE_SIGNAL(clslice_allows_variables)(int clslice_unused) {}
#endif

// A program that has undefined or redefined one of the prelude's macros would get a slice's ids, not the launch's.
// Each macro that is intact now expands to this number.
#undef CLSLICE_IN_UNIT
#define CLSLICE_IN_UNIT(name) 20942
#ifndef clslice_global_linear_id
#define clslice_global_linear_id 20942
#endif
#if get_work_dim != 20942 || get_num_groups != 20942 || get_global_size != 20942 || get_global_offset != 20942 || \
    get_group_id != 20942 || get_global_id != 20942 || get_global_linear_id != 20942
__kernel void CLSLICE_SIGNAL(clslice_has_redefined)(int clslice_unused) {}
#endif
