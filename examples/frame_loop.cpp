// An OpenGL ES render loop at 60 Hz beside a long launch, with a frame reservation. It draws off screen, so it needs no
// display; a window's loop has the same calls around its eglSwapBuffers.
#include <EGL/egl.h>
#include <GLES2/gl2.h>

#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <cstdio>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace {

constexpr int pixels = 256;

bool open_surface() {
  EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (!eglInitialize(display, nullptr, nullptr) || !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0)
    return false;
  const EGLint size[] = {EGL_WIDTH, pixels, EGL_HEIGHT, pixels, EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
  EGLSurface surface = eglCreatePbufferSurface(display, config, size);
  return eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, version));
}

/// A bar as long as the launch has come.
void draw(double progress) {
  glDisable(GL_SCISSOR_TEST);
  glClearColor(0.1F, 0.1F, 0.1F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, pixels / 2 - 8, static_cast<GLsizei>(progress * pixels), 16);
  glClearColor(0.2F, 0.7F, 0.3F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  eglSwapBuffers(eglGetCurrentDisplay(), eglGetCurrentSurface(EGL_DRAW));
  glFinish();
}

}  // namespace

int main() try {
  if (!open_surface()) throw std::runtime_error("EGL has no display; with Mesa, try EGL_PLATFORM=surfaceless");
  const cl::Device device(clslice::find_device());
  const cl::Context context(device);
  const cl::Program program(context, R"(
    kernel void churn(global float* out) {
      float x = get_global_id(0) % 1000 / 1000.0f;
      for (int i = 0; i < 1000; ++i) x = x * x - 1.9f;
      out[get_global_id(0) % 1024] = x;
    })");
  clslice::build(program);
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, 1024 * sizeof(float));

  constexpr clslice::Duration period(1000.0 / 60);
  clslice::Dispatcher dispatcher;
  const clslice::Reservation frames = dispatcher.reserve(device, period, 4ms);
  const clslice::Job job =
      dispatcher.submit(cl::CommandQueue(context), cl::Kernel(program, "churn"), {}, 1U << 30U, 64, {out});

  clslice::Duration slowest{};
  int drawn = 0;
  for (auto due = Clock::now() + period; drawn < 120 && !job.wait_for(0ms); due += period) {
    std::this_thread::sleep_until(due);  // A window's loop is paced by the display instead.
    frames.begin_frame();
    draw(job.progress().fraction());
    frames.end_frame();
    if (drawn++ > 0) slowest = std::max<clslice::Duration>(slowest, Clock::now() - due);
  }
  job.cancel();
  std::printf("%d frames on %s, the slowest in %.1f ms, beside %llu slices on %s\n", drawn,
              reinterpret_cast<const char*>(glGetString(GL_RENDERER)), slowest.count(),
              static_cast<unsigned long long>(job.statistics().slices), device.getInfo<CL_DEVICE_NAME>().c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
