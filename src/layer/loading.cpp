#include "layer/loading.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"
#include "layer/layer.hpp"
#include "platform/library_symbols.hpp"

namespace clslice::layer {
namespace {

constexpr const char* layers_variable = "OPENCL_LAYERS";

struct LayerRequest {
  std::mutex mutex;  // A leaf.
  bool is_made = false;
  std::optional<std::string> earlier_value;
};

std::atomic<bool> only_watches{false};

/// The file in which `address` lies, or "".
std::string file_holding(const void* address) {
  Dl_info place{};
  return address != nullptr && dladdr(address, &place) != 0 ? place.dli_fname : "";
}

/// A driver that is used through a loader exports the loader's entry point, or few of the API's functions. The file is
/// read instead of opened, since a dlopen from a constructor could run other constructors out of order.
bool is_loaded_driver(const std::string& file) {
  const std::set<std::string> names = read_library_symbols(file).value_or(LibrarySymbols{}).exported;
  return names.count("clIcdGetPlatformIDsKHR") != 0 ||
         (names.count("clGetExtensionFunctionAddress") != 0 && names.count("clCreateContext") == 0);
}

}  // namespace

void ask_for_layer() {
  const std::string library = file_holding(reinterpret_cast<const void*>(&ask_for_layer));
  auto& request = forever<LayerRequest>();
  const std::lock_guard lock(request.mutex);
  const char* value = std::getenv(layers_variable);
  if (library.empty() || (request.is_made && value != nullptr && contains(value, library))) return;
  request.earlier_value = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  const bool has_others = value != nullptr && *value != '\0';
  request.is_made = setenv(layers_variable, ((has_others ? value + std::string(":") : "") + library).c_str(), 1) == 0;
}

bool is_layer_expected() {
  const char* value = std::getenv(layers_variable);
  const bool has_stand_in = dlsym(RTLD_DEFAULT, "clslice_stand_in") != nullptr;
  dlerror();
  return has_stand_in || (value != nullptr && contains(value, "libclslice"));
}

void withdraw_request() {
  auto& request = forever<LayerRequest>();
  const std::lock_guard lock(request.mutex);
  if (!std::exchange(request.is_made, false)) return;
  request.earlier_value ? setenv(layers_variable, request.earlier_value->c_str(), 1) : unsetenv(layers_variable);
}

void load_layer_now() {
  ask_for_layer();
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  withdraw_request();
}

bool has_loader_started() {
  std::vector<std::string> files;
  const auto note = [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
    quietly([&] { static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name); });
    return 0;
  };
  dl_iterate_phdr(note, &files);
  // A libOpenCL that is itself the driver is loaded with the program.
  const std::string linked = file_holding(reinterpret_cast<const void*>(&clGetPlatformIDs));
  return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
    return !file.empty() && file != linked && is_loaded_driver(file);
  });
}

void set_only_watching(bool is_on) { only_watches = is_on; }

bool is_only_watching() { return only_watches; }

}  // namespace clslice::layer
