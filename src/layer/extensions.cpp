#include "layer/extensions.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "driver/query.hpp"
#include "layer/answer.hpp"
#include "layer/exit.hpp"
#include "layer/loading.hpp"
#include "layer/priority_hints.hpp"
#include "layer/queues.hpp"
#include "layer/saved_binaries.hpp"
#include "layer/scope.hpp"
#include "layer/suggested_sizes.hpp"

namespace clslice::layer {
namespace {

std::atomic<bool> can_set_unseen{false};

/// Launches that are recorded and replayed cannot be sliced. Without these extensions, a program enqueues them one by
/// one.
bool is_hidden(std::string_view extension) {
  return contains(extension, "_command_buffer") || extension == "cl_qcom_recordable_queues";
}

std::string shown_extensions(const std::string& all, bool adds_hints) {
  std::vector<std::string> names = split(all, " ");
  if (!adds_hints && std::none_of(names.begin(), names.end(), is_hidden)) return all;
  if (adds_hints) names.emplace_back(priority_hints);
  std::string shown;
  for (const std::string& name : names) {
    if (!is_hidden(name)) shown += (shown.empty() ? "" : " ") + name;
  }
  return shown;
}

std::vector<cl_name_version> shown_extensions(std::vector<cl_name_version> all, bool adds_hints) {
  all.erase(std::remove_if(all.begin(), all.end(), [](const auto& one) { return is_hidden(one.name); }), all.end());
  if (adds_hints) {
    cl_name_version& added = all.emplace_back(cl_name_version{CL_MAKE_VERSION(1, 0, 0), {}});
    std::string_view(priority_hints).copy(added.name, sizeof added.name - 1);
  }
  return all;
}

/// The others only hand objects over, or wait.
bool enqueues_work(std::string_view name) {
  constexpr std::array idle_words{"Acquire", "Release", "Map", "Unmap", "Free", "Advise", "Semaphore", "Signal"};
  return std::none_of(idle_words.begin(), idle_words.end(), [&](const char* word) { return contains(name, word); });
}

void* note_extension(const char* name, void* address) {
  if (address == nullptr) return address;
  if (std::string_view(name) == "clCreateCommandQueueWithPropertiesKHR") return queue_creator_by_extension();
  quietly([&] {
    note_lookup(name);
    if (starts_with(name, "clEnqueue")) {
      expect_unseen_commands();
      if (enqueues_work(name)) warn_of_unsliced_work(name);
    }
    if (starts_with(name, "clSetKernel") && !can_set_unseen.exchange(true))
      warn(std::string(
               "nothing is sliced from here on: the program may set kernel arguments that clslice cannot see, with ") +
           name);
  });
  return address;
}

cl_int get_device_info(cl_device_id device, cl_device_info query, std::size_t capacity, void* value,
                       std::size_t* size) {
  const Answer answer{capacity, value, size};
  const auto get = driver().clGetDeviceInfo;
  if (is_left_alone(device)) return get(device, query, capacity, value, size);
  try {
    if (query == CL_DRIVER_VERSION && runtime() != nullptr && first_options().driver_suffix.value_or(true))
      return answer.give(query_text(get, device, query) + driver_suffix(*runtime()));
    if (query == CL_DEVICE_EXTENSIONS)
      return answer.give(shown_extensions(query_text(get, device, query), adds_priority_hints(device)));
    if (query == CL_DEVICE_EXTENSIONS_WITH_VERSION) {
      return answer.give(
          shown_extensions(query_list<cl_name_version>(get, device, query), adds_priority_hints(device)));
    }
  } catch (const std::exception&) {
    // The driver gives the error.
  }
  return get(device, query, capacity, value, size);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, std::size_t capacity, void* value,
                         std::size_t* size) {
  const Answer answer{capacity, value, size};
  const auto get = driver().clGetPlatformInfo;
  try {
    if (query == CL_PLATFORM_EXTENSIONS) return answer.give(shown_extensions(query_text(get, platform, query), false));
    if (query == CL_PLATFORM_EXTENSIONS_WITH_VERSION)
      return answer.give(shown_extensions(query_list<cl_name_version>(get, platform, query), false));
  } catch (const std::exception&) {
    // The driver gives the error.
  }
  return get(platform, query, capacity, value, size);
}

}  // namespace

bool has_unseen_arguments() { return can_set_unseen; }

void warn_of_unsliced_work(const std::string& function) noexcept {
  struct Warned {
    std::mutex mutex;  // A leaf.
    std::set<std::string> functions;
  };
  quietly([&] {
    if (is_forked_child() || is_only_watching()) return;
    auto& warned = forever<Warned>();
    std::unique_lock lock(warned.mutex);
    if (!warned.functions.insert(function).second) return;
    lock.unlock();
    warn("the work that the program enqueues with " + function + " is not sliced or paced, and is not in the report");
  });
}

void hook_extensions(DriverTable& table) {
  hook(table.clGetDeviceInfo, get_device_info);
  hook(table.clGetPlatformInfo, get_platform_info);
  hook(table.clGetExtensionFunctionAddress,
       [](const char* name) { return note_extension(name, driver().clGetExtensionFunctionAddress(name)); });
  hook(table.clGetExtensionFunctionAddressForPlatform, [](cl_platform_id platform, const char* name) {
    void* const address = driver().clGetExtensionFunctionAddressForPlatform(platform, name);
    return address == nullptr || is_left_alone(platform) ? address : note_extension(name, address);
  });
}

}  // namespace clslice::layer
