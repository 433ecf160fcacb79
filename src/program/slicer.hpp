#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>

#include "driver/handle.hpp"
#include "slicing/layout.hpp"
#include "slicing/route.hpp"

namespace clslice {

/// One way of running launches in slices: a route, and its twin if it needs one. It is prepared on the build thread,
/// and is *settled* once that has succeeded or failed. Until is_settled(), only route() and layout() may be called.
class Slicer {
 public:
  explicit Slicer(Route route) : route_(route) {}
  Slicer(Route route, const Layout& layout) : route_(route), layout_(layout) {}

  Route route() const { return route_; }

  /// Set for a twin behind the prelude. The other routes cut boxes, by real offsets.
  const std::optional<Layout>& layout() const { return layout_; }

  /// Exactly one of these two is called, once. `has_spare_dimension` says that the twin ignores the third dimension.
  void settle(ProgramHandle twin, bool has_spare_dimension);
  void refuse(std::string obstacle);

  bool is_settled() const { return is_settled_.load(std::memory_order_acquire); }

  /// Why launches must run whole after all, with the remedy if there is one. Empty if they can be sliced.
  const std::string& obstacle() const { return obstacle_; }

  cl_program twin() const { return twin_.get(); }

  Geometry slice(const Geometry& launch, Count position, Count limit) const {
    return layout_ ? layout_->slice(launch, position, limit) : offset_slice(launch, position, limit);
  }

  /// The range to enqueue for `slice`. If there is a spare dimension it gets a non-zero offset, so that the driver does
  /// not compile the kernel again for the first slice's zero offset.
  Geometry enqueued_range(Geometry slice) const;

  /// The kernel to enqueue in place of `original`. For the dispatch thread only, which sets its arguments.
  cl_kernel kernel(const std::string& name, cl_kernel original);

 private:
  Route route_;
  std::optional<Layout> layout_;
  std::atomic<bool> is_settled_{false};
  std::string obstacle_;
  ProgramHandle twin_;
  bool has_spare_dimension_ = false;
  std::map<std::string, KernelHandle> kernels_;
};

}  // namespace clslice
