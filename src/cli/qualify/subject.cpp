#include "cli/qualify/subject.hpp"

#include "driver/programs.hpp"
#include "layer/layer.hpp"

namespace clslice::cli {
namespace {

/// The object is never released, since the process ends with its check.
template <class Create, class... Arguments>
auto created(const char* action, Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = create(arguments..., &status);
  check(status, action);
  return object;
}

}  // namespace

Subject& Subject::start(const DeviceInfo& device, Options options, const char* source) {
  static auto* const only = new Subject(device, std::move(options), source);
  return *only;
}

Subject::Subject(const DeviceInfo& device, Options options, const char* source) {
  options.arbiter = false;
  options.cache = "off";  // A cached result of a self-test must not replace a real check.
  options.on_warning = [this](const std::string& text) {
    const std::lock_guard lock(mutex_);
    seen_.warnings.push_back(text);
  };
  options.on_slice = [this](const Slice& slice) {
    const std::lock_guard lock(mutex_);
    ++seen_.slices;
    seen_.longest_slice = std::max(seen_.longest_slice, slice.time);
  };
  layer::configure(options);  // First, as intercept() does, or keep_layer_out() would hold for this layer too.
  layer = layer::install(driver());

  context = created("creating a context", layer->clCreateContext, nullptr, 1U, &device.id, nullptr, nullptr);
  queue = created("creating a queue", layer->clCreateCommandQueue, context, device.id, cl_command_queue_properties{0});
  program_ = created("creating a program", layer->clCreateProgramWithSource, context, 1U, &source, nullptr);
  check_build(layer->clBuildProgram(program_, 1, &device.id, "", nullptr, nullptr), program_, device.id);
}

Subject::Seen Subject::take_seen() {
  const std::lock_guard lock(mutex_);
  return std::exchange(seen_, {});
}

cl_kernel Subject::kernel(const char* name) const {
  return created("creating a kernel", layer->clCreateKernel, program_, name);
}

cl_mem Subject::buffer(std::size_t bytes) const {
  return created("creating a buffer", layer->clCreateBuffer, context, cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
}

void Subject::launch(const DriverTable& table, cl_kernel kernel, const Geometry& range, cl_event* event) const {
  check(table.clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(range.dimensions), nullptr,
                                     as_sizes(range.global).data(), as_sizes(range.local).data(), 0, nullptr, event),
        "launching a test kernel");
}

void Subject::write(cl_mem to, const std::vector<cl_uint>& words) const {
  check(layer->clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, words.size() * sizeof(cl_uint), words.data(), 0, nullptr,
                                    nullptr),
        "writing a buffer");
}

std::vector<cl_uint> Subject::read(cl_mem from, std::size_t count) const {
  std::vector<cl_uint> words(count);
  check(layer->clEnqueueReadBuffer(queue, from, CL_TRUE, 0, count * sizeof(cl_uint), words.data(), 0, nullptr, nullptr),
        "reading a buffer");
  return words;
}

}  // namespace clslice::cli
