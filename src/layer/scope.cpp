#include "layer/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "core/text.hpp"
#include "core/variables.hpp"
#include "driver/query.hpp"
#include "layer/loading.hpp"
#include "platform/rules.hpp"

namespace clslice::layer {
namespace {

std::atomic<bool> leaves_cpus_alone{false};
std::atomic<bool> uses_api{false};
std::atomic<bool> insists{false};
std::atomic<bool> has_queue_in_scope{false};

std::string_view switch_text(const char* variable) {
  const char* text = secure_getenv(variable);
  return trim(text != nullptr ? text : "");
}

template <class List>
bool are_all_left_alone(const List& list_devices) noexcept try {
  if (!leaves_cpus_alone) return false;
  const std::vector<cl_device_id> devices = list_devices();
  return std::all_of(devices.begin(), devices.end(), [](cl_device_id device) { return is_left_alone(device); });
} catch (const std::exception&) {
  return false;
}

}  // namespace

std::optional<std::string> choose_scope() {
  if (insists) return std::nullopt;
  const std::optional<bool> is_enabled = own_rule().is_enabled;
  const std::string_view session = switch_text(session_variable);
  leaves_cpus_alone = !uses_api && !is_enabled && !session.empty() && parse_switch(session);
  if (is_enabled.value_or(true)) return std::nullopt;
  if (uses_api) {
    set_only_watching(true);  // Its own calls of clslice would fail with no layer.
    return std::nullopt;
  }
  const std::string refusal = fmt::format("nothing is sliced or measured in {}, since", program_invocation_short_name);
  if (!switch_text(enabled_variable).empty()) return fmt::format("{} {} turns clslice off", refusal, enabled_variable);
  return fmt::format("{} a rule in {} turns clslice off. {}=on overrides that", refusal, rules_file().native(),
                     enabled_variable);
}

void take_on_all_devices() {
  uses_api = true;
  leaves_cpus_alone = false;
}

void insist_on_layer() {
  insists = true;
  take_on_all_devices();
}

bool is_left_alone(cl_device_id device) noexcept {
  if (!leaves_cpus_alone) return false;
  const auto type = try_query<cl_device_type>(driver().clGetDeviceInfo, device, CL_DEVICE_TYPE);
  return (type.value_or(0) & CL_DEVICE_TYPE_CPU) != 0;
}

bool is_left_alone(cl_command_queue queue) noexcept {
  if (!leaves_cpus_alone) return false;
  const auto device = try_query<cl_device_id>(driver().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  return device && is_left_alone(*device);
}

bool is_left_alone(cl_context context) noexcept {
  return are_all_left_alone(
      [&] { return query_list<cl_device_id>(driver().clGetContextInfo, context, CL_CONTEXT_DEVICES); });
}

bool is_left_alone(cl_platform_id platform) noexcept {
  return are_all_left_alone([&] {
    cl_uint count = 0;
    driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    std::vector<cl_device_id> devices(count);
    if (count != 0) driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
    return devices;
  });
}

void note_queue_in_scope() { has_queue_in_scope = true; }

bool may_only_be_listing() { return leaves_cpus_alone && !has_queue_in_scope; }

}  // namespace clslice::layer
