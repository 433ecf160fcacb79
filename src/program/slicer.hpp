#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>

#include "driver/handle.hpp"
#include "slicing/layout.hpp"

namespace clslice {

/// One way of running a program's launches in slices: a twin with its layout, or plain offsets on the original.
/// It is prepared on the build thread. Until is_settled(), nothing but layout() may be read.
class Slicer {
 public:
  /// With no layout it slices by plain offset.
  explicit Slicer(std::optional<Layout> layout) : layout_(layout) {}

  const std::optional<Layout>& layout() const { return layout_; }

  /// Exactly one of these two is called, once.
  void settle(ProgramHandle twin);
  void refuse(std::string obstacle);

  bool is_settled() const { return is_settled_.load(std::memory_order_acquire); }

  /// Why launches must run whole after all, with the remedy if there is one. Empty if they can be sliced.
  const std::string& obstacle() const { return obstacle_; }

  cl_program twin() const { return twin_.get(); }

  Geometry slice(const Geometry& launch, Count position, Count limit) const {
    return layout_ ? layout_->slice(launch, position, limit) : offset_slice(launch, position, limit);
  }

  /// The kernel to enqueue in place of `original`. For the dispatch thread only, which sets its arguments.
  cl_kernel kernel(const std::string& name, cl_kernel original);

 private:
  std::optional<Layout> layout_;
  std::atomic<bool> is_settled_{false};
  std::string obstacle_;
  ProgramHandle twin_;
  std::map<std::string, KernelHandle> kernels_;
};

}  // namespace clslice
