#include "probe/gles_probe.hpp"

#include <unistd.h>

#include <filesystem>

#include "core/errors.hpp"

namespace clslice {
namespace {

constexpr Duration patience_for_start{15'000};
constexpr Duration patience_for_frame{600'000};  // A whole launch delays a frame for as long as it runs.

std::function<void()> frames_program(const std::string& family) {
  std::error_code ignored;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / "clslice-frames";
  if (access(program.c_str(), X_OK) != 0) {
    throw failure(0, "{} is missing; it is built if libegl-dev and libgles-dev are installed", program);
  }
  return [program, family] {
    execl(program.c_str(), program.c_str(), family.c_str(), nullptr);
    _exit(127);
  };
}

}  // namespace

GlesProbe::GlesProbe(const std::string& family)
    : child_(frames_program(family)), renderer_(next_answer(patience_for_start)) {}

void GlesProbe::draw_frame() {
  child_.prompt();
  next_answer(patience_for_frame);
}

std::string GlesProbe::next_answer(Duration patience) {
  std::string answer;
  try {
    answer = child_.read_line(patience);
  } catch (const Error& error) {
    throw failure(0, "the OpenGL ES probe failed: {}", error.what());
  }
  if (answer.empty() || answer[0] != '+') throw failure(0, "the OpenGL ES probe failed: {}", answer);
  return answer.substr(1);
}

}  // namespace clslice
