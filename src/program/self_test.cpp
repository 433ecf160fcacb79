#include "program/self_test.hpp"

#include "driver/commands.hpp"
#include "driver/programs.hpp"
#include "embedded/self_test.hpp"
#include "program/twin_source.hpp"
#include "slicing/sampling.hpp"

namespace clslice {
namespace {

using Seen = std::array<cl_uint, 13>;

/// What the item (1, 1, 0) of the slice's last group writes.
Seen run_reporter(cl_context context, cl_command_queue queue, cl_kernel kernel, const Geometry& slice) {
  Seen seen{};
  const MemoryHandle buffer = MemoryHandle::create("creating a buffer", driver().clCreateBuffer, context,
                                                   cl_mem_flags{CL_MEM_COPY_HOST_PTR}, sizeof seen, seen.data());
  cl_mem memory = buffer.get();
  const auto last_group = static_cast<cl_uint>(slice.groups(0) - 1);
  check(driver().clSetKernelArg(kernel, 0, sizeof memory, &memory), "setting a kernel argument");
  check(driver().clSetKernelArg(kernel, 1, sizeof last_group, &last_group), "setting a kernel argument");
  EventHandle event;
  check(enqueue_range(queue, kernel, slice, true, event), "launching the self-test");
  check(driver().clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof seen, seen.data(), 0, nullptr, nullptr),
        "reading the self-test's result");
  return seen;
}

Seen expected_of_twin(const Geometry& launch, Count position) {
  Seen seen{};
  if (launch.sampling.is_on()) position = sampled_index(position, launch.total_groups(), launch.sampling);
  for (unsigned d = 0; d < 3; ++d) {
    const Count group = position % launch.groups(d);
    position /= launch.groups(d);
    seen[d] = static_cast<cl_uint>(group * launch.local[d] + (d < 2 ? 1 : 0));
    seen[3 + d] = static_cast<cl_uint>(group);
    seen[6 + d] = static_cast<cl_uint>(launch.groups(d));
    seen[9 + d] = static_cast<cl_uint>(launch.global[d]);
  }
  seen[12] = launch.dimensions;
  return seen;
}

Seen expected_of_offsets(const Geometry& slice) {
  const Triple id = {slice.offset[0] + slice.global[0] - slice.local[0] + 1, slice.offset[1] + 1, slice.offset[2]};
  return {static_cast<cl_uint>(id[0] / 1000), static_cast<cl_uint>(id[1] / 1000), static_cast<cl_uint>(id[2] / 1000)};
}

}  // namespace

std::string self_test_source() { return prelude(Layout::general(), 0) + embedded::self_test; }

bool run_self_test(cl_context context, cl_device_id device, Route route) {
  // Drivers print their count of warnings to the program's stderr.
  const ProgramHandle program = build_recipe(context, device, {{{self_test_source(), "-w", {}}}, std::nullopt});
  const bool is_prelude = route == Route::prelude;
  const KernelHandle kernel = make_kernel(program.get(), is_prelude ? "sliced_by_twin" : "sliced_by_offset");
  const QueueHandle queue = QueueHandle::create("creating a queue", driver().clCreateCommandQueue, context, device,
                                                cl_command_queue_properties{0});

  Geometry launch{3, {0, 0, 0}, {Count{16} * 70001, Count{2} * 113, 127}, {16, 2, 1}};
  const Count position = 987'654'321;
  for (const Count groups : {Count{3}, Count{4100}}) {
    launch.sampling = groups == 3 ? Sampling{2, most_stripe_bits} : Sampling{};
    Geometry slice = Layout::general().slice(launch, position, groups);
    if (!is_prelude) slice.offset = {2'000'000'000, 5'000'000, 70'000};
    const Seen expected = is_prelude ? expected_of_twin(launch, position + groups - 1) : expected_of_offsets(slice);
    if (run_reporter(context, queue.get(), kernel.get(), slice) != expected) return false;
  }
  return true;
}

}  // namespace clslice
