#include "program/slicer.hpp"

#include "driver/programs.hpp"

namespace clslice {

void Slicer::settle(ProgramHandle twin) {
  twin_ = std::move(twin);
  is_settled_.store(true, std::memory_order_release);
}

void Slicer::refuse(std::string obstacle) {
  obstacle_ = std::move(obstacle);
  is_settled_.store(true, std::memory_order_release);
}

cl_kernel Slicer::kernel(const std::string& name, cl_kernel original) {
  if (!twin_) return original;
  KernelHandle& kernel = kernels_[name];
  if (!kernel) kernel = make_kernel(twin_.get(), name);
  return kernel.get();
}

}  // namespace clslice
