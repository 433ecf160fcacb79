// An image pipeline of three kernels, with a progress bar and a Stop.
//
// Usage: example-pipeline [SIZE [PERCENT]]
// Writes pipeline.pgm. Ctrl-C stops it, and so does reaching PERCENT.

#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <csignal>
#include <cstdio>
#include <fstream>

namespace {

constexpr std::array<const char*, 3> names{"render", "blur", "tone"};
constexpr const char* source = R"(
#define PIXELS const int x = get_global_id(0), y = get_global_id(1), n = size; const size_t row = size
kernel void render(global const uchar* in, global uchar* out, uint size) {
  PIXELS;
  float2 z = 3.0f * (float2)(x, y) / n - 1.5f;
  for (int i = 0; i < 400; ++i) z = clamp((float2)(z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y), -2.0f, 2.0f);
  out[y * row + x] = convert_uchar_sat(90 * length(z));
}
kernel void blur(global const uchar* in, global uchar* out, uint size) {
  PIXELS;
  uint sum = 0;
  for (int v = -8; v <= 8; ++v)
    for (int u = -8; u <= 8; ++u) sum += in[clamp(y + v, 0, n - 1) * row + clamp(x + u, 0, n - 1)];
  out[y * row + x] = sum / (17 * 17);
}
kernel void tone(global const uchar* in, global uchar* out, uint size) {
  PIXELS;
  out[y * row + x] = 255 - in[y * row + x] * in[y * row + x] / 255;
}
)";

using Stages = std::vector<clslice::Job>;

volatile std::sig_atomic_t is_stop_pressed = 0;

double draw_progress(const Stages& stages) {
  double percent = 0;
  for (const clslice::Job& stage : stages) percent += 100 * stage.progress().fraction() / names.size();
  std::fprintf(stderr, "\r[%-25s] %3.0f%%", std::string(static_cast<std::size_t>(percent / 4), '#').c_str(), percent);
  return percent;
}

unsigned long long count_slices(const Stages& stages) {
  unsigned long long slices = 0;
  for (const clslice::Job& stage : stages) slices += stage.statistics().slices;
  return slices;
}

void stop(clslice::Dispatcher& dispatcher, const cl::CommandQueue& queue, const Stages& stages) {
  const auto start = std::chrono::steady_clock::now();
  dispatcher.cancel(queue);
  const unsigned long long slices = count_slices(stages);
  queue.finish();
  const clslice::Duration time = std::chrono::steady_clock::now() - start;
  std::printf("\nStopped after %llu more slices, in %.1f ms, with a budget of %g ms\n", count_slices(stages) - slices,
              time.count(), dispatcher.budget(queue.getInfo<CL_QUEUE_DEVICE>()).count());
}

void save(const cl::CommandQueue& queue, const cl::Buffer& image, std::size_t size) {
  std::string pixels(size * size, '\0');
  queue.enqueueReadBuffer(image, CL_TRUE, 0, pixels.size(), pixels.data());
  std::ofstream file("pipeline.pgm", std::ios::binary);
  if (!(file << "P5 " << size << ' ' << size << " 255\n" << pixels << std::flush))
    throw std::runtime_error("cannot write pipeline.pgm");
  std::printf("\nWrote pipeline.pgm\n");
}

}  // namespace

int main(int argc, char** argv) try {
  const auto size = static_cast<cl_uint>(argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 2048);
  const double stop_percent = argc > 2 ? std::strtod(argv[2], nullptr) : 100;
  if (size == 0 || size > 32768) throw std::runtime_error("the size must be from 1 to 32768");

  const cl::Context context{cl::Device(clslice::find_device())};
  const cl::CommandQueue queue(context);
  const cl::Program program(context, source);
  clslice::build(program);
  const std::size_t bytes = std::size_t{size} * size;
  const std::array images{cl::Buffer(context, CL_MEM_READ_WRITE, bytes), cl::Buffer(context, CL_MEM_READ_WRITE, bytes)};

  clslice::Options options;
  options.cascade = true;  // If a stage fails, the next does not run.
  clslice::Dispatcher dispatcher(options);
  Stages stages;
  for (std::size_t i = 0; i < names.size(); ++i) {
    stages.push_back(dispatcher.submit(queue, cl::Kernel(program, names[i]), {}, {size, size}, {},
                                       {images[i % 2], images[(i + 1) % 2], size}));
  }

  std::signal(SIGINT, [](int) { is_stop_pressed = 1; });
  while (!stages.back().wait_for(std::chrono::milliseconds(20))) {
    if (draw_progress(stages) > stop_percent || is_stop_pressed != 0) stop(dispatcher, queue, stages);
  }
  if (stages.back().status() == clslice::JobStatus::completed) {
    draw_progress(stages);
    save(queue, images[names.size() % 2], size);
  }

  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool is_cancelled = stages[i].status() == clslice::JobStatus::cancelled;
    std::printf("%s: %s at %.0f%%\n", names[i], is_cancelled ? "cancelled" : "completed",
                100 * stages[i].progress().fraction());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "Error: %s\n", error.what());
  return 1;
}
