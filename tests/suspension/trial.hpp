#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "subject.hpp"
#include "support/rig.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::suspension {

/// The cells of all the buffers that a kernel can write, one buffer after another.
using Result = std::vector<cl_uint>;

/// A subject, built once. Each run starts from the same data, in new buffers.
class Trial {
 public:
  /// Unless `is_linked`, the units are joined into one source.
  Trial(const testing::Rig& rig, const Subject& subject, bool is_linked);

  Result run(const cl::CommandQueue& queue);
  Result run(Dispatcher& dispatcher, Statistics& statistics);

  /// Names the first cell in which two results differ.
  std::string difference(const Result& expected, const Result& actual) const;

 private:
  cl::Program make_program(bool is_linked) const;
  std::vector<Argument> fresh_arguments();
  Result download() const;
  cl::NDRange range(const std::array<std::size_t, 3>& sizes) const;
  cl::NDRange global() const;

  const testing::Rig& rig_;
  const Subject& subject_;
  const std::size_t items_;
  testing::TemporaryFolder folder_;
  cl::Kernel kernel_;
  cl::Buffer input_;
  cl::Buffer table_;
  cl::Image2D image_;
  cl::Sampler sampler_;
  std::vector<cl::Buffer> outputs_;
};

}  // namespace clslice::suspension
