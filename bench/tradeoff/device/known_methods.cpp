#include "bench/tradeoff/device/known_methods.hpp"

#include <dlfcn.h>

#include <exception>
#include <utility>

#include "bench/clock.hpp"

namespace clslice::bench {
namespace {

/// An enqueue with a local size and no offset, as all the workloads' are. Its arguments are set.
struct Range {
  cl::Kernel kernel;
  cl_uint dimensions;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};

  std::size_t rows() const { return global[dimensions - 1] / local[dimensions - 1]; }
  KnownMethods::Chunkings::key_type key() const { return {kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), global}; }

  cl::Event enqueue_rows(const cl::CommandQueue& queue, std::size_t first, std::size_t count) const {
    const cl_uint last = dimensions - 1;
    std::array<std::size_t, 3> offset{};
    std::array<std::size_t, 3> size = global;
    offset[last] = first * local[last];
    size[last] = count * local[last];
    cl::Event event;
    const cl_int status = clEnqueueNDRangeKernel(queue(), kernel(), dimensions, offset.data(), size.data(),
                                                 local.data(), 0, nullptr, &event());
    if (status != CL_SUCCESS) throw cl::Error(status, "enqueueing a chunk");
    queue.flush();
    return event;
  }
};

/// Returns the event of the last thing that it enqueued.
using RangeHandler = std::function<cl::Event(const Range&)>;

/// Takes this thread's enqueues while it is set.
thread_local const RangeHandler* diversion = nullptr;

/// On the exempt queue, with every kernel handed to `handler` in place of the driver.
class DivertingLauncher final : public PlainLauncher {
 public:
  DivertingLauncher(const Rig& rig, RangeHandler handler)
      : PlainLauncher(rig.whole_queue), handler_(std::move(handler)) {}

 private:
  void start_call(const Call& call) override {
    struct Diverted {
      explicit Diverted(const RangeHandler& handler) { diversion = &handler; }
      ~Diverted() { diversion = nullptr; }
    } const diverted(handler_);
    PlainLauncher::start_call(call);
  }

  RangeHandler handler_;
};

}  // namespace

KnownMethods::KnownMethods(const Rig& rig, const Workload& workload) : rig_(rig) {
  const cl::CommandQueue& queue = rig.whole_queue;
  DivertingLauncher studying(rig, [&](const Range& range) {
    const std::size_t rows = range.rows();
    const auto [entry, is_new] =
        chunkings_.try_emplace(range.key(), rows, range.dimensions == 1 ? rig.compute_units() : 1);
    entry->second.study([&](std::uint64_t count) {
      const Clock::time_point start = Clock::now();
      range.enqueue_rows(queue, 0, static_cast<std::size_t>(count)).wait();
      return since(start);
    });
    // PoCL compiles again for an offset, once for small ranges and once for large.
    if (is_new && !rig.is_gpu()) range.enqueue_rows(queue, rows / 2, rows - rows / 2);
    cl::Event last = range.enqueue_rows(queue, rows - 1, 1);
    last.wait();
    return last;
  });
  workload.enqueue(studying);
  studying.finish();
}

std::unique_ptr<Launcher> KnownMethods::launcher(const Setting& setting) const {
  return std::make_unique<DivertingLauncher>(
      rig_, [this, setting, window = std::deque<cl::Event>()](const Range& range) mutable {
        const std::size_t rows = range.rows();
        const auto step = static_cast<std::size_t>(chunkings_.at(range.key()).rows_per_chunk(setting));
        cl::Event last;
        for (std::size_t first = 0; first < rows; first += step) {
          if (setting.window != 0 && window.size() == setting.window) {
            window.front().wait();
            window.pop_front();
          }
          last = range.enqueue_rows(rig_.whole_queue, first, std::min(step, rows - first));
          if (setting.window != 0) window.push_back(last);
        }
        return last;
      });
}

}  // namespace clslice::bench

// A diverted call's wait list is left out: it names only earlier commands of the same in-order queue.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" CLSLICE_API cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                                     const std::size_t* offset, const std::size_t* global,
                                                     const std::size_t* local, cl_uint waits, const cl_event* wait_list,
                                                     cl_event* event) {
  using namespace clslice::bench;
  static const auto next =
      reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"));
  if (diversion == nullptr) return next(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
  if (offset != nullptr || local == nullptr) return CL_INVALID_OPERATION;

  const RangeHandler* handler = std::exchange(diversion, nullptr);
  cl_int status = CL_SUCCESS;
  try {
    Range range{cl::Kernel(kernel, true), dimensions};
    std::copy_n(global, dimensions, range.global.begin());
    std::copy_n(local, dimensions, range.local.begin());
    cl::Event last = (*handler)(range);
    if (event != nullptr) *event = std::exchange(last(), nullptr);
  } catch (const cl::Error& error) {
    status = error.err();
  } catch (const std::exception&) {
    status = CL_OUT_OF_HOST_MEMORY;
  }
  diversion = handler;
  return status;
}
