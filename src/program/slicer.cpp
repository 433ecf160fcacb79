#include "program/slicer.hpp"

#include "driver/programs.hpp"

namespace clslice {

void Slicer::settle(ProgramHandle twin, bool has_spare_dimension) {
  twin_ = std::move(twin);
  has_spare_dimension_ = has_spare_dimension;
  is_settled_.store(true, std::memory_order_release);
}

void Slicer::refuse(std::string obstacle) {
  obstacle_ = std::move(obstacle);
  is_settled_.store(true, std::memory_order_release);
}

Geometry Slicer::enqueued_range(Geometry slice) const {
  if (has_spare_dimension_ && slice.dimensions < 3) {
    slice.dimensions = 3;
    slice.offset[2] = 1;
  }
  return slice;
}

cl_kernel Slicer::kernel(const std::string& name, cl_kernel original) {
  if (!twin_) return original;
  KernelHandle& kernel = kernels_[name];
  if (!kernel) kernel = make_kernel(twin_.get(), name);
  return kernel.get();
}

}  // namespace clslice
