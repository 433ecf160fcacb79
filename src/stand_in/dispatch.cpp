#include "stand_in/dispatch.hpp"

#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

#include "platform/guest_output.hpp"
#include "platform/warning_log.hpp"
#include "stand_in/real_library.hpp"
#include "stand_in/rebind.hpp"
#include "stand_in/vendor_functions.hpp"

namespace clslice::stand_in {
namespace {

cl_icd_dispatch real_table;
cl_icd_dispatch layered_table;
void* real_handle = nullptr;
void* (*real_look_up)(const char*) = nullptr;
std::atomic<bool> has_started{false};

// Set on the thread that is starting up. The real library's constructors, and the layer's, may call OpenCL.
thread_local const char* library_being_loaded = nullptr;

/// Answers for a function that the real library lacks, as a loader does for a driver that lacks it.
template <class Result, class... Parameters>
Result unsupported([[maybe_unused]] Parameters... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
      if (last != nullptr) *last = CL_INVALID_OPERATION;
    }
    return Result();
  }
}

cl_int no_platforms(cl_uint /*capacity*/, cl_platform_id* /*platforms*/, cl_uint* count) {
  if (count != nullptr) *count = 0;
  return CL_PLATFORM_NOT_FOUND_KHR;
}

template <class Result, class... Parameters>
void bind(Result (*&entry)(Parameters...), Result (*ours)(Parameters...), void* library, const char* name,
          Bindings& bindings) {
  entry = library != nullptr ? reinterpret_cast<decltype(ours)>(dlsym(library, name)) : nullptr;
  // dlsym also searches the library's dependencies, and the stand-in can be one of them.
  if (entry == nullptr || entry == ours) {
    entry = unsupported<Result, Parameters...>;
  } else {
    bindings.emplace(name, reinterpret_cast<void*>(entry));
  }
}

/// Null unless the real library has it itself.
void* real_function(const char* name) {
  void* const function = real_handle != nullptr ? dlsym(real_handle, name) : nullptr;
  dlerror();
  return is_in_stand_in(function) ? nullptr : function;
}

/// A driver's look-up function need not return the functions that it exports.
void* look_up(const char* name) {
  void* const function = real_look_up(name);
  return function == nullptr && name != nullptr && is_vendor_function(name) ? real_function(name) : function;
}

void bind_real_table(void* library, const std::set<std::string>& functions = {}) {
  real_handle = library;
  Bindings bindings;
  for (const std::string& name : functions) {
    if (void* function = real_function(name.c_str())) bindings.emplace(name, function);
  }
#define ENTRY(name, count, version) bind(real_table.name, name, library, #name, bindings);
#include "stand_in/entries.def"
#undef ENTRY
  if (bindings.count("clGetPlatformIDs") == 0) real_table.clGetPlatformIDs = no_platforms;
  real_look_up = std::exchange(real_table.clGetExtensionFunctionAddress, look_up);
  rebind_own_calls(bindings);
}

void load_real_library(const OpenclLibrary& real) {
  // The real library may have one of our names. Load the stand-in under both names first, or a later dlopen would get
  // the real library and bypass us.
  for (const char* name : opencl_library_names) dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  void* library = dlopen(real.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  bind_real_table(library, real.functions);
  if (real_table.clGetPlatformIDs == no_platforms) throw std::runtime_error(real.path + " is not an OpenCL library");
}

void add_layer() {
  // A program that links libclslice keeps its own copy. Its need for libOpenCL.so.1 is met by us.
  void* library = dlopen(CLSLICE_SONAME, RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) {
    const auto path = std::filesystem::canonical(own_path()).parent_path().parent_path() / CLSLICE_SONAME;
    library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  const auto init = library != nullptr ? reinterpret_cast<pfn_clInitLayer>(dlsym(library, "clInitLayer")) : nullptr;
  if (init == nullptr) throw std::runtime_error(dlerror());

  const cl_icd_dispatch* layer = nullptr;
  cl_uint entries = 0;
  if (init(sizeof real_table / sizeof(void*), &real_table, &entries, &layer) != CL_SUCCESS) {
    throw std::runtime_error("the layer did not start");
  }
#define ENTRY(name, count, version) \
  if (offsetof(cl_icd_dispatch, name) / sizeof(void*) < entries && layer->name) layered_table.name = layer->name;
#include "stand_in/entries.def"
#undef ENTRY
}

void start() {
  const char* consequence = "OpenCL is not available";
  try {
    bind_real_table(nullptr);
    layered_table = real_table;
    const OpenclLibrary real = real_library();
    library_being_loaded = real.path.c_str();
    load_real_library(real);
    layered_table = real_table;
    consequence = "nothing is sliced";
    add_layer();
  } catch (const std::exception& error) {
    // In pieces, since memory may be what has run out.
    for (const char* piece : {"clslice: warning: ", consequence, ": ", error.what(), "\n"}) print_to_stderr(piece);
    log_unless_seen(error.what(), consequence);
  }
  library_being_loaded = nullptr;
  dlerror();  // The program must not find the errors of our look-ups there.
  has_started.store(true, std::memory_order_release);
}

__attribute__((constructor)) void offer_vendor_functions() {
  try {
    own_path();
    for (const std::string& name : export_vendor_functions(real_library().functions))
      print_to_stderr("clslice: warning: the stand-in cannot offer the driver's function " + name + '\n');
  } catch (const std::exception&) {
    // start() reports it, if the program comes to use OpenCL.
  }
}

}  // namespace

const cl_icd_dispatch& dispatch() noexcept {
  if (has_started.load(std::memory_order_acquire)) return layered_table;
  if (library_being_loaded != nullptr) {
    bind_real_table(dlopen(library_being_loaded, RTLD_NOW | RTLD_NOLOAD));
    return real_table;
  }
  static std::once_flag once;
  std::call_once(once, start);
  return layered_table;
}

}  // namespace clslice::stand_in
