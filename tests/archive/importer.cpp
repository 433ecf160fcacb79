// Finds a vendor's functions as Arm's Compute Library does, and calls those of tests/run/programs/old_driver.cpp.
// The stand-in offers them by editing its own symbols, which must suit every loader and calling convention.

#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>

int main() {
  void* const library = dlopen("libOpenCL.so", RTLD_LAZY);
  using Import = void* (*)(cl_context, cl_mem_flags, const void*, void*, std::size_t, cl_int*);
  using MadeUp = cl_int (*)(cl_int, cl_ulong, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int);
  const auto import = reinterpret_cast<Import>(dlsym(library, "clImportMemoryARM"));
  const auto made_up = reinterpret_cast<MadeUp>(dlsym(library, "clEnqueueMadeUpWorkACME"));
  if (dlsym(library, "clslice_stand_in") == nullptr || import == nullptr || made_up == nullptr) return 1;
  cl_int status = 0;
  const bool is_same = import(nullptr, cl_mem_flags{40} << 32U, nullptr, &status, 2, &status) == &status;
  std::printf("%d %d %d\n", is_same ? 1 : 0, status, made_up(1, cl_ulong{2} << 32U, 3, 4, 5, 6, 7, 8, 9, 50));
}
