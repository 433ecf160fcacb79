#include "fixture.hpp"

namespace {

using MarkedLoop = LayerTest;

TEST_F(MarkedLoop, IsResumedInAProgramThatKnowsNoDispatcher) {
  const cl::Program marked(context, clslice::resumable_header() + R"(
    kernel void mix_in(global uint* data, uint rounds CLSLICE_RESUMABLE) {
      uint i = 0;
      CLSLICE_RESUME(CLSLICE_KEEP(uint, i));
      CLSLICE_FOR(i, rounds) data[get_global_id(0)] = data[get_global_id(0)] * 31 + i;
      CLSLICE_SUSPEND(CLSLICE_KEEP(uint, i));
    })");
  clslice::build(marked);
  cl::Kernel code = kernel_of(marked);
  Words expected = zeros;
  for (cl_uint launches = 0; launches < 2; ++launches) {
    launch(queue, code, buffer, 1000, few_items);
    for (cl_uint i = 0; i < 1000 * few_items; ++i)
      expected[i % few_items] = expected[i % few_items] * 31 + i / cl_uint{few_items};
  }
  EXPECT_EQ(read(), expected);
  if (is_intercepted()) {
    EXPECT_GE(seen().slices, 8U) << "of launches of one work-group";
  }
}

}  // namespace
