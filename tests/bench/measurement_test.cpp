#include "bench/measurement.hpp"

#include <gtest/gtest.h>

#include "bench/blas_reference.hpp"
#include "bench/matmult.hpp"

namespace clslice::bench {
namespace {

constexpr Duration any_time{1000};

const Rig& shared_rig() {
  static const Rig* const rig = new Rig("");  // Never destroyed: the driver may be unloaded first.
  return *rig;
}

struct IdleProbe : Probe {
  std::string description() const override { return "nothing"; }
  void draw_frame() override {}
};

Comparison measure_with_tiny_slices(const Workload& workload, Mode mode) {
  Plan plan;
  plan.mode = mode;
  plan.options.max_groups = 2;
  IdleProbe probe;
  return measure(shared_rig(), workload, probe, plan);
}

void expect_odd_sizes_verify(const MatmultKernel& kernel, Mode mode) {
  for (const std::size_t size : {1U, 33U, 131U}) {
    SCOPED_TRACE(size);
    const Matmult matmult(shared_rig(), kernel, size);
    EXPECT_TRUE(measure_with_tiny_slices(matmult, mode).identical);
    EXPECT_EQ(verify(shared_rig(), matmult.matrices(), any_time).wrong_elements, 0U);
  }
}

TEST(Matmult, OddSizesVerifyInSinglePrecision) {
  expect_odd_sizes_verify({shared_rig(), Precision::fp32}, Mode::compare);
}

TEST(Matmult, OddSizesVerifyInDoublePrecision) {
  expect_odd_sizes_verify({shared_rig(), Precision::fp64}, Mode::whole);
}

TEST(Matmult, TheTilingsOfOtherDevicesVerify) {
  for (const Tiling& tiling : {large_gpu_tiling(Precision::fp32), small_tiling(Precision::fp32)}) {
    expect_odd_sizes_verify({shared_rig(), Precision::fp32, {tiling}}, Mode::whole);
  }
}

TEST(Matmult, ResumedAlongItsDepthItGivesTheSameBits) {
  for (const Tiling& tiling : {large_gpu_tiling(Precision::fp32), small_tiling(Precision::fp32)}) {
    const MatmultKernel kernel = MatmultKernel(shared_rig(), Precision::fp32, {tiling}).resumable(shared_rig());
    const Matmult matmult(shared_rig(), kernel, 131);
    const Comparison result = measure_with_tiny_slices(matmult, Mode::compare);
    EXPECT_TRUE(result.identical);
    EXPECT_GT(result.sliced->slices.slice_iterations, 0U);
    EXPECT_EQ(verify(shared_rig(), matmult.matrices(), any_time).wrong_elements, 0U);
  }
}

TEST(Matmult, VerifyingInBlocksFindsOneWrongElement) {
  const Rig& rig = shared_rig();
  const Matmult matmult(rig, {rig, Precision::fp32}, 301);
  measure_with_tiny_slices(matmult, Mode::whole);

  const std::size_t last_element = (300 * matmult.matrices().stride + 300) * sizeof(float);
  float value = 0;
  rig.whole_queue.enqueueReadBuffer(matmult.output(), CL_TRUE, last_element, sizeof(value), &value);
  value += 0.01F;
  rig.whole_queue.enqueueWriteBuffer(matmult.output(), CL_TRUE, last_element, sizeof(value), &value);
  EXPECT_EQ(verify(rig, matmult.matrices(), Duration::zero()).wrong_elements, 1U);
}

struct SkippedWhenSliced : Workload {
  void warm_up(Launcher& /*launcher*/) const override {}
  void enqueue(Launcher& launcher) const override {
    if (launcher.queue()() != shared_rig().sliced_queue()) matmult.enqueue(launcher);
  }
  const cl::Buffer& output() const override { return matmult.output(); }

  Matmult matmult{shared_rig(), {shared_rig(), Precision::fp32}, 33};
};

TEST(Measurement, AStaleResultDoesNotPass) {
  const SkippedWhenSliced workload;
  EXPECT_FALSE(measure_with_tiny_slices(workload, Mode::compare).identical);
  EXPECT_EQ(verify(shared_rig(), workload.matmult.matrices(), any_time).wrong_elements, 33U * 33U);
}

}  // namespace
}  // namespace clslice::bench
