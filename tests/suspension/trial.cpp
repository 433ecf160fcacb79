#include "trial.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "random.hpp"

namespace clslice::suspension {
namespace {

std::vector<cl_uint> noise(std::uint64_t seed, std::size_t count) {
  Random random(seed);
  std::vector<cl_uint> values(count);
  for (cl_uint& value : values) value = random.next();
  return values;
}

}  // namespace

Trial::Trial(const testing::Rig& rig, const Subject& subject, bool is_linked)
    : rig_(rig),
      subject_(subject),
      items_(subject.total_groups() * subject.group_items()),
      kernel_(make_program(is_linked), subject.name.c_str()),
      input_(rig.upload(noise(subject.m, input_cells))),
      table_(rig.upload(noise(~subject.m, most_n + region_cells))) {
  if (!subject.has_image) return;
  std::vector<cl_uint> pixels = noise(1, std::size_t{image_side} * image_side * 4);
  image_ = cl::Image2D(rig.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_UNSIGNED_INT32}, image_side,
                       image_side, 0, pixels.data());
  sampler_ = cl::Sampler(rig.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
}

cl::Program Trial::make_program(bool is_linked) const {
  std::string options = "-w";
  // Oclgrind misreads the integers of 2, 3 or 24 bits that LLVM narrows switches and sums to.
  if (rig_.is_on("Oclgrind")) options += " -cl-opt-disable";
  if (!subject_.header.empty()) options += " -I" + folder_.write(header_name, subject_.header).parent_path().string();
  if (!is_linked) {
    std::string source;
    for (const std::string& unit : subject_.units) source += unit;
    return rig_.compile(source, options);
  }
  std::vector<cl::Program> objects;
  for (const std::string& unit : subject_.units) objects.emplace_back(rig_.context, unit).compile(options.c_str());
  return cl::linkProgram(objects);
}

Result Trial::run(const cl::CommandQueue& queue) {
  cl_uint index = 0;
  for (const Argument& argument : fresh_arguments()) {
    if (argument.kind() == Argument::Kind::local) {
      kernel_.setArg(index++, cl::Local(subject_.group_items() * region_cells * sizeof(cl_uint)));
    } else {
      kernel_.setArg(index++, argument.bytes().size(), argument.bytes().data());
    }
  }
  queue.enqueueNDRangeKernel(kernel_, range(subject_.offset), global(), range(subject_.local));
  queue.finish();
  return download();
}

Result Trial::run(Dispatcher& dispatcher, Statistics& statistics) {
  const Job job = dispatcher.submit(rig_.queue, kernel_, range(subject_.offset), global(), range(subject_.local),
                                    fresh_arguments());
  job.wait();
  statistics = job.statistics();
  return download();
}

std::string Trial::difference(const Result& expected, const Result& actual) const {
  const auto [right, wrong] = std::mismatch(expected.begin(), expected.end(), actual.begin());
  const auto at = static_cast<std::size_t>(right - expected.begin());
  const std::size_t sums_start = items_ * (1 + region_cells);
  const std::string cell = at < items_       ? fmt::format("out[{}]", at)
                           : at < sums_start ? fmt::format("cells[{}]", at - items_)
                                             : fmt::format("sums[{}]", at - sums_start);
  return fmt::format("{} is {:08x} instead of {:08x}", cell, *wrong, *right);
}

std::vector<Argument> Trial::fresh_arguments() {
  outputs_ = {rig_.zeros(items_), rig_.upload(noise(2, items_ * region_cells)), rig_.zeros(region_cells)};
  std::vector<Argument> arguments{outputs_[0], outputs_[1], outputs_[2], input_, table_, subject_.n, subject_.m};
  if (subject_.has_local_memory) {
    arguments.push_back(Argument::local(subject_.group_items() * region_cells * sizeof(cl_uint)));
  }
  if (subject_.has_image) arguments.insert(arguments.end(), {image_, sampler_});
  return arguments;
}

Result Trial::download() const {
  Result result;
  for (const cl::Buffer& buffer : outputs_) {
    const std::vector<cl_uint> values = rig_.download(buffer);
    result.insert(result.end(), values.begin(), values.end());
  }
  return result;
}

cl::NDRange Trial::range(const std::array<std::size_t, 3>& sizes) const {
  if (subject_.dimensions == 1) return {sizes[0]};
  if (subject_.dimensions == 2) return {sizes[0], sizes[1]};
  return {sizes[0], sizes[1], sizes[2]};
}

cl::NDRange Trial::global() const {
  std::array<std::size_t, 3> sizes = subject_.local;
  for (std::size_t d = 0; d < sizes.size(); ++d) sizes[d] *= subject_.groups[d];
  return range(sizes);
}

}  // namespace clslice::suspension
