// A driver with hardly any functions, which calls its own: as it loads, directly, and through a table.
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>

namespace {

cl_uint platforms_at_load = 0;
decltype(&clFlush) volatile table_entry = clFlush;

__attribute__((constructor)) void count_platforms() { clGetPlatformIDs(0, nullptr, &platforms_at_load); }

const char* whose(void* address) {
  Dl_info home{};
  dladdr(address, &home);
  return std::strstr(home.dli_fname, "old_driver") != nullptr ? "own" : "foreign";
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint /*capacity*/, cl_platform_id* /*platforms*/, cl_uint* count) {
  *count = 1;
  return CL_SUCCESS;
}

extern "C" void* clImportMemoryARM(cl_context /*context*/, cl_mem_flags flags, const void* /*properties*/, void* memory,
                                   std::size_t bytes, cl_int* status) {
  *status = static_cast<cl_int>((flags >> 32U) + bytes);
  return memory;
}

extern "C" cl_int clEnqueueMadeUpWorkACME(cl_int a, cl_ulong b, cl_int c, cl_int d, cl_int e, cl_int f, cl_int g,
                                          cl_int h, cl_int i, cl_int j) {
  return a + static_cast<cl_int>(b >> 32U) + c + d + e + f + g + h + i - j;
}

cl_int clFlush(cl_command_queue /*queue*/) { return CL_SUCCESS; }

cl_int clFinish(cl_command_queue /*queue*/) {
  std::printf("at load: %u; table: %s; address: %s\n", platforms_at_load, whose(reinterpret_cast<void*>(table_entry)),
              whose(reinterpret_cast<void*>(clGetPlatformIDs)));
  return CL_SUCCESS;
}
