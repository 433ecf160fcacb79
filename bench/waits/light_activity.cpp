// Kernels that do so little that any cost of clslice's shows.

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "bench/waits/activity.hpp"
#include "embedded/waits_source.hpp"

namespace clslice::bench {
namespace {

/// Words that start at zero, and to which each work-item adds one.
class Counters {
 public:
  Counters(const Rig& rig, std::size_t count)
      : rig_(rig), count_(count), buffer_(rig.context, CL_MEM_READ_WRITE, count * sizeof(cl_uint)) {}

  const cl::Buffer& buffer() const { return buffer_; }

  void clear() const {
    rig_.whole_queue.enqueueFillBuffer(buffer_, cl_uint{0}, 0, count_ * sizeof(cl_uint));
    rig_.whole_queue.finish();
  }

  bool are_all(cl_uint expected) const {
    constexpr std::size_t words_at_once = 1U << 22U;
    std::vector<cl_uint> words;
    for (std::size_t at = 0; at < count_; at += words.size()) {
      words.resize(std::min(words_at_once, count_ - at));
      rig_.whole_queue.enqueueReadBuffer(buffer_, CL_TRUE, at * sizeof(cl_uint), words.size() * sizeof(cl_uint),
                                         words.data());
      if (std::any_of(words.begin(), words.end(), [&](cl_uint word) { return word != expected; })) return false;
    }
    return true;
  }

 private:
  const Rig& rig_;
  std::size_t count_;
  cl::Buffer buffer_;
};

/// Launches one kernel many times, with no local size.
class RepeatedAddition final : public Activity {
 public:
  RepeatedAddition(const Rig& rig, const char* name, std::size_t width, std::size_t height, std::uint64_t launches)
      : queue_(rig.sliced_queue),
        counters_(rig, width * height),
        kernel_(rig.build_kernel(embedded::waits_source, name)),
        range_(height == 1 ? cl::NDRange(width) : cl::NDRange(width, height)),
        launches_(launches) {
    kernel_.setArg(0, counters_.buffer());
  }

  void prepare() override { counters_.clear(); }

  void run(unsigned /*scale*/) override {
    for (std::uint64_t i = 0; i < launches_; ++i) queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, range_);
    queue_.finish();
  }

  bool is_result_exact() override { return counters_.are_all(static_cast<cl_uint>(launches_)); }

 private:
  cl::CommandQueue queue_;
  Counters counters_;
  cl::Kernel kernel_;
  cl::NDRange range_;
  std::uint64_t launches_;
};

class FirstPass final : public Activity {
 public:
  explicit FirstPass(const Rig& rig) : rig_(rig), counters_(rig, items) {}

  // The build comes last, so that clslice cannot read the program before the timing starts.
  void prepare() override {
    counters_.clear();
    std::string source;
    for (unsigned i = 0; i < first_pass_kernels; ++i) {
      source += fmt::format(
          "kernel void tiny_{}(global uint* words) {{ words[get_group_id(0) * get_local_size(0) + get_local_id(0)] += "
          "{}; }}\n",
          i, i);
    }
    cl::Program(rig_.context, source, true).createKernels(&kernels_);
    for (cl::Kernel& kernel : kernels_) kernel.setArg(0, counters_.buffer());
  }

  void run(unsigned /*scale*/) override {
    for (const cl::Kernel& kernel : kernels_) rig_.sliced_queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, 64);
    rig_.sliced_queue.finish();
  }

  bool is_result_exact() override { return counters_.are_all(first_pass_kernels * (first_pass_kernels - 1) / 2); }

 private:
  static constexpr std::size_t items = 1U << 16U;

  const Rig& rig_;
  Counters counters_;
  std::vector<cl::Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Activity> addition_activity(const Rig& rig, const Sizes& sizes, bool is_prime) {
  const auto words = static_cast<std::size_t>(addition_items(sizes));
  if (!is_prime) return std::make_unique<RepeatedAddition>(rig, "add_one", words, 1, additions_in_a_row);
  constexpr std::size_t prime = 4001;
  return std::make_unique<RepeatedAddition>(rig, "add_one_in_rows", prime, words / prime | 1U, additions_in_a_row);
}

std::unique_ptr<Activity> tiny_stream_activity(const Rig& rig, const Sizes& sizes, bool depends_on_data) {
  return std::make_unique<RepeatedAddition>(rig, depends_on_data ? "add_one_by_search" : "add_one", 1024, 1,
                                            sizes.tiny_launches);
}

std::unique_ptr<Activity> first_pass_activity(const Rig& rig) { return std::make_unique<FirstPass>(rig); }

}  // namespace clslice::bench
