#include <dlfcn.h>

#include "fixture.hpp"

namespace {

using PriorityHints = LayerTest;

TEST_F(PriorityHints, WorkWhereTheDriverLacksThem) {
  EXPECT_NE(device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_priority_hints"), std::string::npos);
  using Create = cl_command_queue(cl_context, cl_device_id, const cl_bitfield*, cl_int*);
  auto* const create = reinterpret_cast<Create*>(dlsym(RTLD_DEFAULT, "clCreateCommandQueueWithProperties"));
  const auto queue_of = [&](cl_bitfield priority) {
    const cl_bitfield properties[] = {CL_QUEUE_PRIORITY_KHR, priority, 0};
    return cl::CommandQueue(create(context(), device(), properties, nullptr));
  };

  // Launches that become ready together end in the order of their priority, and not of their enqueue.
  launch(1).wait();
  const cl::CommandQueue low = queue_of(CL_QUEUE_PRIORITY_LOW_KHR);
  const cl::CommandQueue high = queue_of(CL_QUEUE_PRIORITY_HIGH_KHR);
  constexpr std::size_t many = items * 8;
  cl::UserEvent start(context);
  const cl::Event hurried = [&] {
    const cl::Event unhurried = launch(low, kernel, cl::Buffer(context, 0, many * sizeof(cl_uint)), 1, many, {start});
    cl::Event event = launch(high, kernel, cl::Buffer(context, 0, 4 * many * sizeof(cl_uint)), 1, 4 * many, {start});
    start.setStatus(CL_COMPLETE);
    unhurried.wait();
    return event;
  }();
  EXPECT_GE(seen().slices, slices_each + 5 * many / group_size / most_groups - 2);
  hurried.wait();
}

}  // namespace
