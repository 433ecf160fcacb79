#include "bench/blas_reference.hpp"

#include <clblast.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/clock.hpp"
#include "bench/rounding.hpp"
#include "bench/transfer.hpp"

namespace clslice::bench {
namespace {

void check_clblast(clblast::StatusCode status) {
  if (status == clblast::StatusCode::kSuccess) return;
  const int code = static_cast<int>(status);
  throw Error(Error::Kind::failure, fmt::format("CLBlast failed with status {}", code), code);
}

// PoCL compiles every kernel of a program, and spends most of half a minute on CLBlast's four for small matrices. So
// make those trivial and never use them. The kernel for large matrices keeps CLBlast's own tuning.
void skip_small_matrix_kernels(const Rig& rig, Precision precision) {
  if (rig.is_gpu()) return;
  const cl::Device& device = rig.device;
  const auto which = precision == Precision::fp32 ? clblast::Precision::kSingle : clblast::Precision::kDouble;
  std::unordered_map<std::string, std::size_t> parameters;
  check_clblast(clblast::RetrieveParameters(device(), "XgemmDirect", which, parameters));
  for (auto& [name, value] : parameters) value = 1;
  check_clblast(clblast::OverrideParameters(device(), "XgemmDirect", which, parameters));
  check_clblast(clblast::OverrideParameters(device(), "GemmRoutine", which, {{"XGEMM_MIN_INDIRECT_SIZE", 0}}));
}

// CLBlast is fastest on whole tiles of its own.
std::size_t round_block(std::size_t edge) { return round_up(edge, edge > 512 ? 128 : edge > 64 ? 64 : 32); }

// As Matrices lays them out.
constexpr auto row_major = clblast::Layout::kRowMajor;
constexpr auto transposed = clblast::Transpose::kYes;
constexpr auto as_stored = clblast::Transpose::kNo;

template <class Real>
std::size_t workspace_bytes(const Rig& rig, const Matrices& matrices) {
  const std::size_t size = matrices.size;
  const std::size_t stride = matrices.stride;
  cl_command_queue queue = rig.whole_queue();
  std::size_t bytes = 0;
  check_clblast(clblast::GemmTempBufferSize<Real>(row_major, transposed, as_stored, size, size, size, 0, stride, 0,
                                                  stride, 0, stride, &queue, bytes));
  return bytes;
}

template <class Real>
cl::Event enqueue_gemm(cl_command_queue queue, const Matrices& matrices, const cl::Buffer& workspace) {
  const std::size_t size = matrices.size;
  const std::size_t stride = matrices.stride;
  cl::Event event;
  check_clblast(clblast::Gemm<Real>(row_major, transposed, as_stored, size, size, size, 1, matrices.a(), 0, stride,
                                    matrices.b(), 0, stride, 0, matrices.c(), 0, stride, &queue, &event(),
                                    workspace()));
  return event;
}

template <class Real>
class BlasProduct {
 public:
  BlasProduct(const Rig& rig, const Matrices& matrices)
      : rig_(rig), matrices_(matrices), product_(rig.context, CL_MEM_READ_WRITE, matrices.c.getInfo<CL_MEM_SIZE>()) {}

  Verification verify(Duration longest_call) {
    const std::size_t size = matrices_.size;
    const std::size_t blocks_across = divide_up(size, largest_block(longest_call));
    const std::size_t edge = std::min(round_block(divide_up(size, blocks_across)), size);
    Duration time{};
    for (std::size_t row = 0; row < size; row += edge) {
      for (std::size_t column = 0; column < size; column += edge) {
        for (std::size_t depth = 0; depth < size; depth += edge) time += add_block(row, column, depth, edge);
      }
    }
    return {count_wrong_elements(), matrices_.gigaflop() / in_seconds(time), edge};
  }

 private:
  Duration add_block(std::size_t row, std::size_t column, std::size_t depth, std::size_t edge) {
    const auto extent = [&](std::size_t first) { return std::min(edge, matrices_.size - first); };
    const std::size_t stride = matrices_.stride;
    cl_command_queue queue = rig_.whole_queue();
    const Clock::time_point start = Clock::now();
    check_clblast(clblast::Gemm<Real>(row_major, transposed, as_stored,                //
                                      extent(row), extent(column), extent(depth), 1,   //
                                      matrices_.a(), depth * stride + row, stride,     //
                                      matrices_.b(), depth * stride + column, stride,  //
                                      depth == 0 ? Real{0} : Real{1},                  //
                                      product_(), row * stride + column, stride, &queue));
    rig_.whole_queue.finish();
    return since(start);
  }

  // A call that is too slow may only have been compiling, or delayed by the host, so it is tried again.
  Duration trial_block(std::size_t edge, Duration good_enough) {
    Duration best = Duration::max();
    for (int attempt = 0; attempt < 3 && best > good_enough; ++attempt) best = std::min(best, add_block(0, 0, 0, edge));
    return best;
  }

  std::size_t largest_block(Duration longest_call) {
    // CLBlast keeps copies of all three blocks in one buffer, and indexes it with an int.
    const double workspace =
        std::min<double>(static_cast<double>(rig_.device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()) / sizeof(Real),
                         std::numeric_limits<int>::max());
    const auto largest = static_cast<std::size_t>(std::sqrt(workspace / 4));

    std::size_t edge = round_block(1);
    // Blocks that are mostly a call's fixed cost would take hours over a large matrix.
    const Duration limit = std::max(longest_call, 8 * trial_block(edge, Duration::zero()));
    while (edge < matrices_.size) {
      const std::size_t next = round_block(edge + edge / 4);
      if (next > largest) break;
      const Duration time = trial_block(next, limit / 2);
      if (time <= limit) edge = next;
      if (time > limit / 2) break;
    }
    return edge;
  }

  std::size_t count_wrong_elements() const {
    // Each of n additions rounds a sum of about sqrt(n), and the errors add up like a random walk. Omitting one term
    // typically changes the sum by 0.25, which is well above this tolerance at any size.
    const Real tolerance = 8 * std::numeric_limits<Real>::epsilon() * static_cast<Real>(matrices_.size);
    const std::size_t row_bytes = matrices_.stride * sizeof(Real);
    const std::size_t rows_per_piece = std::min(divide_up(transfer_bytes, row_bytes), matrices_.size);
    std::vector<Real> ours(rows_per_piece * matrices_.stride);
    std::vector<Real> theirs(ours.size());
    std::size_t wrong = 0;
    for (std::size_t first = 0; first < matrices_.size; first += rows_per_piece) {
      const std::size_t rows = std::min(rows_per_piece, matrices_.size - first);
      rig_.whole_queue.enqueueReadBuffer(matrices_.c, CL_TRUE, first * row_bytes, rows * row_bytes, ours.data());
      rig_.whole_queue.enqueueReadBuffer(product_, CL_TRUE, first * row_bytes, rows * row_bytes, theirs.data());
      for (std::size_t start = 0; start < rows * matrices_.stride; start += matrices_.stride) {
        for (std::size_t i = start; i < start + matrices_.size; ++i) {
          const bool close = std::abs(ours[i] - theirs[i]) <= tolerance;  // False for a NaN.
          wrong += close ? 0 : 1;
        }
      }
    }
    return wrong;
  }

  const Rig& rig_;
  const Matrices& matrices_;
  cl::Buffer product_;
};

}  // namespace

BlasMultiply::BlasMultiply(const Rig& rig, Precision precision, std::size_t size)
    : Product(make_matrices(rig, precision, size, 1)) {
  require_precision(rig, precision);
  skip_small_matrix_kernels(rig, precision);
  const auto bytes = (precision == Precision::fp32 ? workspace_bytes<float> : workspace_bytes<double>)(rig, matrices());
  if (bytes != 0) workspace_ = cl::Buffer(rig.context, CL_MEM_READ_WRITE, bytes);
}

std::size_t BlasMultiply::size_lasting(const Rig& rig, const Options& options, Precision precision, Duration time,
                                       std::size_t largest) {
  constexpr std::size_t tile = 128;
  const auto make = [&](std::size_t size) { return std::make_unique<BlasMultiply>(rig, precision, round_block(size)); };
  largest = std::min(largest / tile * tile, largest_matrix_size(rig, precision, tile));
  return round_block(calibrate(rig, options, {make, 3, tile, largest, Route::layer}, time));
}

void BlasMultiply::enqueue(Launcher& launcher) const {
  const auto gemm = matrices().precision == Precision::fp32 ? enqueue_gemm<float> : enqueue_gemm<double>;
  launcher.launch([&](const cl::CommandQueue& queue) { return gemm(queue(), matrices(), workspace_); });
}

Verification verify(const Rig& rig, const Matrices& matrices, Duration longest_call) {
  skip_small_matrix_kernels(rig, matrices.precision);
  return matrices.precision == Precision::fp32 ? BlasProduct<float>(rig, matrices).verify(longest_call)
                                               : BlasProduct<double>(rig, matrices).verify(longest_call);
}

}  // namespace clslice::bench
