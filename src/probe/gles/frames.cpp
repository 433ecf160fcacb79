// clslice-frames FAMILY: the process behind GlesProbe. It draws off screen, so it needs no window.
//
// It talks on descriptor 3. Its first line is "+RENDERER". For each byte that it then reads it draws a frame, and
// answers "+" when the GPU has finished. A line without the '+' says what went wrong.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/gpu_family.hpp"

namespace {

constexpr int channel = 3;

// Older headers lack these.
constexpr EGLenum platform_device = 0x313F;
constexpr EGLenum platform_surfaceless = 0x31DD;
using QueryDevices = EGLBoolean (*)(EGLint, void**, EGLint*);
using GetPlatformDisplay = EGLDisplay (*)(EGLenum, void*, const EGLint*);

// Vertex work matters: on Mali it is what shares a job slot with compute.
constexpr const char* vertex_shader = R"(
  attribute vec2 corner;
  varying vec2 place;
  void main() { place = corner; gl_Position = vec4(corner, 0.0, 1.0); })";
constexpr const char* fragment_shader = R"(
  precision mediump float;
  varying vec2 place;
  void main() { gl_FragColor = vec4(0.5 + 0.5 * place, 1.0, 0.5); })";

bool has_extension(EGLDisplay display, const char* name) {
  const char* names = eglQueryString(display, EGL_EXTENSIONS);
  return names != nullptr && std::strstr(names, name) != nullptr;
}

/// Those that need no display server come first. Arm's driver has only the default one.
std::vector<EGLDisplay> candidate_displays() {
  std::vector<EGLDisplay> displays;
  const auto display_of = reinterpret_cast<GetPlatformDisplay>(eglGetProcAddress("eglGetPlatformDisplayEXT"));
  const auto query_devices = reinterpret_cast<QueryDevices>(eglGetProcAddress("eglQueryDevicesEXT"));
  if (display_of != nullptr && query_devices != nullptr && has_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    void* devices[16];
    EGLint count = 0;
    query_devices(16, devices, &count);
    for (EGLint i = 0; i < count; ++i) displays.push_back(display_of(platform_device, devices[i], nullptr));
  }
  if (display_of != nullptr && has_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
    displays.push_back(display_of(platform_surfaceless, nullptr, nullptr));
  }
  displays.push_back(eglGetDisplay(EGL_DEFAULT_DISPLAY));
  return displays;
}

bool make_current(EGLDisplay display) {
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return false;
  const bool needs_surface = !has_extension(display, "EGL_KHR_surfaceless_context");
  const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_SURFACE_TYPE,
                           needs_surface ? EGL_PBUFFER_BIT : 0, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (eglChooseConfig(display, wanted, &config, 1, &count) == EGL_FALSE || count == 0) return false;

  const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
  const EGLint one_pixel[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
  EGLSurface surface = needs_surface ? eglCreatePbufferSurface(display, config, one_pixel) : EGL_NO_SURFACE;
  return context != EGL_NO_CONTEXT && eglMakeCurrent(display, surface, surface, context) == EGL_TRUE;
}

std::string gl_text(GLenum name) {
  const GLubyte* text = glGetString(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// Frames on another GPU, or in software, would say nothing about this one.
std::string open_renderer(const std::string& family) {
  std::string others;
  for (EGLDisplay display : candidate_displays()) {
    if (!make_current(display)) continue;
    std::string renderer = gl_text(GL_RENDERER);
    if (clslice::gpu_family(true, gl_text(GL_VENDOR) + ' ' + renderer) == family) return renderer;
    if (others.find(renderer) == std::string::npos) others += (others.empty() ? "" : " and ") + renderer;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  }
  throw std::runtime_error(others.empty() ? "EGL has no renderer" : "EGL draws on " + others + ", not on this device");
}

void set_up_scene(GLsizei width, GLsizei height) {
  GLuint texture = 0;
  GLuint target = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glGenFramebuffers(1, &target);
  glBindFramebuffer(GL_FRAMEBUFFER, target);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  glViewport(0, 0, width, height);

  const GLuint program = glCreateProgram();
  const auto attach = [program](GLenum kind, const char* source) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  };
  attach(GL_VERTEX_SHADER, vertex_shader);
  attach(GL_FRAGMENT_SHADER, fragment_shader);
  glBindAttribLocation(program, 0, "corner");
  glLinkProgram(program);
  glUseProgram(program);

  static constexpr GLfloat corners[] = {-1, -1, 1, -1, -1, 1, 1, 1};
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
  glEnableVertexAttribArray(0);
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

void draw_frame() {
  glClear(GL_COLOR_BUFFER_BIT);
  for (int layer = 0; layer < 2; ++layer) glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  // Reading a pixel back makes even a driver that defers off-screen work draw it, and shows that it did.
  GLubyte pixel[4] = {};
  glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
  if (glGetError() != GL_NO_ERROR || pixel[2] < 128) throw std::runtime_error("a frame was not drawn");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || fcntl(channel, F_GETFD) < 0) {
    std::fputs("clslice-frames is started by clslice tune and clslice-matmult, and is of no use alone\n", stderr);
    return 2;
  }
  try {
    const std::string family = argv[1];
    const std::string renderer = open_renderer(family);
    family == "cpu" ? set_up_scene(320, 180) : set_up_scene(1920, 1080);
    draw_frame();  // The first compiles the shaders.
    dprintf(channel, "+%s\n", renderer.c_str());
    for (char prompt = 0; read(channel, &prompt, 1) == 1; dprintf(channel, "+\n")) draw_frame();
    return 0;
  } catch (const std::exception& error) {
    dprintf(channel, "%s\n", error.what());
    return 1;
  }
}
