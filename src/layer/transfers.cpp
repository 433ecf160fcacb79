// Which route each of the program's fills, copies, reads and writes takes.

#include <algorithm>

#include "intake/transfer_check.hpp"
#include "layer/call_of.hpp"
#include "layer/exit.hpp"
#include "layer/layer.hpp"
#include "layer/queues.hpp"
#include "layer/scope.hpp"

namespace clslice::layer {
namespace {

using Side = Transfer::Side;
using Sizes = const std::size_t*;

// A transfer of up to this size goes straight to the driver. It takes about a millisecond on the slowest board.
constexpr double small_transfer_bytes = 1 << 20;
constexpr double largest_pixel_bytes = 16;

bool is_surely_small(const Transfer& transfer, double pixel_bytes) {
  const Triple& size = transfer.region;
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]) * pixel_bytes <=
         small_transfer_bytes;
}

bool exempts_all(const Options& options) {
  return options.exempt && std::find(options.exempt->begin(), options.exempt->end(), "*") != options.exempt->end();
}

/// Throws, having enqueued nothing, if the transfer looks wrong.
cl_int route_transfer(const Call& call, const Transfer& given, QueueRecord& record, TransferKind& kind) {
  const Transfer transfer = checked_transfer(given, record.queue.info);
  if (is_surely_small(transfer, static_cast<double>(transfer.pixel_bytes))) return pass_through(call);

  const Geometry blocks = blocks_of(transfer);
  const Time now = std::chrono::steady_clock::now();
  const bool is_capped =
      blocks.total_groups() > most_blocks(transfer, record.queue.device.scheduler.constraints().limits);
  const std::optional<Duration> cost =
      is_capped ? std::nullopt : kind.costs.cost_of(shape_of(transfer), transfer.bytes(), now);
  if (const std::optional<cl_int> status = send_if_short(call, record, kind.name, cost, now)) return *status;
  return hold_in_place(call, transfer.type, record, transfer_request(transfer, kind, record.slice_queues), blocks);
}

/// Anything that we cannot validate goes to the driver, which then returns its own error, or runs the transfer whole.
cl_int enqueue_transfer(const Call& call, const Transfer& transfer) {
  // A driver may wait inside a transfer to or from the host even if it is told not to.
  std::optional<Waiting> waiting;
  if (transfer.from.host != nullptr || transfer.to.host != nullptr) waiting.emplace();
  if (is_surely_small(transfer, transfer.has_image() ? largest_pixel_bytes : 1)) return pass_through(call);

  TransferKind* kind = nullptr;
  std::string doubt;
  try {
    if (call.is_well_formed() && !is_left_alone(call.queue) && runtime() != nullptr && !must_leave_alone()) {
      const std::shared_ptr<QueueRecord> record = queue_record(call.queue);
      Device& device = record->queue.device;
      if (!is_left_to_driver(*record) && !exempts_all(device.setup.options)) {
        watch_for_exit();
        kind = &device.transfers(transfer.type);
        return route_transfer(call, transfer, *record, *kind);
      }
    }
  } catch (const std::exception& error) {
    quietly([&] { doubt = error.what(); });
  }

  const cl_int status = pass_through(call);
  if (status == CL_SUCCESS && kind != nullptr) {
    quietly([&] { kind->warnings.warn_once(Warning::runs_whole, "runs whole and unpaced: " + doubt); });
  }
  return status;
}

// Each of these describes the transfer of one entry point, from the parameters between its queue and its wait list.

Triple triple_at(Sizes sizes) { return {sizes[0], sizes[1], sizes[2]}; }

Side in_memory(cl_mem memory, const Triple& origin, std::size_t row_pitch = 0, std::size_t slice_pitch = 0) {
  return {memory, nullptr, origin, row_pitch, slice_pitch};
}

Side on_host(const void* data, const Triple& origin = {}, std::size_t row_pitch = 0, std::size_t slice_pitch = 0) {
  return {nullptr, const_cast<void*>(data), origin, row_pitch, slice_pitch};
}

/// A write has the parameters of the read that would undo it.
Transfer reversed(Transfer read, cl_command_type type) {
  std::swap(read.from, read.to);
  read.type = type;
  return read;
}

Transfer read_buffer(cl_mem buffer, cl_bool /*blocks*/, std::size_t offset, std::size_t bytes, const void* data) {
  return {CL_COMMAND_READ_BUFFER, in_memory(buffer, {offset, 0, 0}), on_host(data), {bytes, 1, 1}};
}

Transfer read_buffer_rect(cl_mem buffer, cl_bool /*blocks*/, Sizes origin, Sizes host_origin, Sizes region,
                          std::size_t row_pitch, std::size_t slice_pitch, std::size_t host_row_pitch,
                          std::size_t host_slice_pitch, const void* data) {
  return {CL_COMMAND_READ_BUFFER_RECT, in_memory(buffer, triple_at(origin), row_pitch, slice_pitch),
          on_host(data, triple_at(host_origin), host_row_pitch, host_slice_pitch), triple_at(region)};
}

Transfer read_image(cl_mem image, cl_bool /*blocks*/, Sizes origin, Sizes region, std::size_t row_pitch,
                    std::size_t slice_pitch, const void* data) {
  return {CL_COMMAND_READ_IMAGE, in_memory(image, triple_at(origin)), on_host(data, {}, row_pitch, slice_pitch),
          triple_at(region)};
}

Transfer copy_buffer(cl_mem from, cl_mem to, std::size_t from_offset, std::size_t to_offset, std::size_t bytes) {
  return {
      CL_COMMAND_COPY_BUFFER, in_memory(from, {from_offset, 0, 0}), in_memory(to, {to_offset, 0, 0}), {bytes, 1, 1}};
}

Transfer copy_buffer_rect(cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region,
                          std::size_t from_row_pitch, std::size_t from_slice_pitch, std::size_t to_row_pitch,
                          std::size_t to_slice_pitch) {
  return {CL_COMMAND_COPY_BUFFER_RECT, in_memory(from, triple_at(from_origin), from_row_pitch, from_slice_pitch),
          in_memory(to, triple_at(to_origin), to_row_pitch, to_slice_pitch), triple_at(region)};
}

Transfer copy_image(cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region) {
  return {CL_COMMAND_COPY_IMAGE, in_memory(from, triple_at(from_origin)), in_memory(to, triple_at(to_origin)),
          triple_at(region)};
}

Transfer copy_image_to_buffer(cl_mem image, cl_mem buffer, Sizes origin, Sizes region, std::size_t offset) {
  return {CL_COMMAND_COPY_IMAGE_TO_BUFFER, in_memory(image, triple_at(origin)), in_memory(buffer, {offset, 0, 0}),
          triple_at(region)};
}

Transfer copy_buffer_to_image(cl_mem buffer, cl_mem image, std::size_t offset, Sizes origin, Sizes region) {
  return reversed(copy_image_to_buffer(image, buffer, origin, region, offset), CL_COMMAND_COPY_BUFFER_TO_IMAGE);
}

Transfer fill_buffer(cl_mem buffer, const void* pattern, std::size_t pattern_bytes, std::size_t offset,
                     std::size_t bytes) {
  return {CL_COMMAND_FILL_BUFFER, {}, in_memory(buffer, {offset, 0, 0}), {bytes, 1, 1}, pattern, pattern_bytes};
}

Transfer fill_image(cl_mem image, const void* colour, Sizes origin, Sizes region) {
  return {CL_COMMAND_FILL_IMAGE, {}, in_memory(image, triple_at(origin)), triple_at(region), colour};
}

template <auto Describe, class Tuple, std::size_t... Index>
Transfer described(const Tuple& parameters, std::index_sequence<Index...> /*indices*/) {
  return Describe(std::get<Index>(parameters)...);
}

template <class Parameter>
bool is_missing(Parameter parameter) {
  if constexpr (std::is_same_v<Parameter, Sizes>) return parameter == nullptr;
  return false;
}

/// With `WriteType`, `Describe` is that of the matching read.
template <auto Enqueue, auto Describe, cl_command_type WriteType = 0, class... Parameters>
cl_int transfer_entry(cl_command_queue queue, Parameters... parameters) {
  const auto forward = [&] { return (driver().*Enqueue)(queue, parameters...); };
  Call call = call_of(queue, parameters...);
  call.forward = std::cref(forward);
  if ((is_missing(parameters) || ...)) return pass_through(call);

  const std::tuple all(parameters...);
  Transfer transfer = described<Describe>(all, std::make_index_sequence<sizeof...(Parameters) - 3>());
  if constexpr (index_of<void*, Parameters...>() < sizeof...(Parameters) || WriteType != 0) {
    if (std::get<1>(all) != CL_FALSE) call.blocking = WriteType != 0 ? Blocking::until_reusable : Blocking::until_done;
  }
  return enqueue_transfer(call, WriteType != 0 ? reversed(transfer, WriteType) : transfer);
}

}  // namespace

void hook_transfers(DriverTable& table) {
  using T = DriverTable;
  hook(table.clEnqueueReadBuffer, transfer_entry<&T::clEnqueueReadBuffer, read_buffer>);
  hook(table.clEnqueueReadBufferRect, transfer_entry<&T::clEnqueueReadBufferRect, read_buffer_rect>);
  hook(table.clEnqueueReadImage, transfer_entry<&T::clEnqueueReadImage, read_image>);
  hook(table.clEnqueueWriteBuffer, transfer_entry<&T::clEnqueueWriteBuffer, read_buffer, CL_COMMAND_WRITE_BUFFER>);
  hook(table.clEnqueueWriteBufferRect,
       transfer_entry<&T::clEnqueueWriteBufferRect, read_buffer_rect, CL_COMMAND_WRITE_BUFFER_RECT>);
  hook(table.clEnqueueWriteImage, transfer_entry<&T::clEnqueueWriteImage, read_image, CL_COMMAND_WRITE_IMAGE>);
  hook(table.clEnqueueCopyBuffer, transfer_entry<&T::clEnqueueCopyBuffer, copy_buffer>);
  hook(table.clEnqueueCopyBufferRect, transfer_entry<&T::clEnqueueCopyBufferRect, copy_buffer_rect>);
  hook(table.clEnqueueCopyImage, transfer_entry<&T::clEnqueueCopyImage, copy_image>);
  hook(table.clEnqueueCopyImageToBuffer, transfer_entry<&T::clEnqueueCopyImageToBuffer, copy_image_to_buffer>);
  hook(table.clEnqueueCopyBufferToImage, transfer_entry<&T::clEnqueueCopyBufferToImage, copy_buffer_to_image>);
  hook(table.clEnqueueFillBuffer, transfer_entry<&T::clEnqueueFillBuffer, fill_buffer>);
  hook(table.clEnqueueFillImage, transfer_entry<&T::clEnqueueFillImage, fill_image>);
}

}  // namespace clslice::layer
