#include "bench/program_shell.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "bench/interrupt.hpp"
#include "clslice/error.hpp"
#include "platform/own_tools.hpp"

namespace clslice::bench {
namespace {

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

// Starts a line on stderr, over the progress bar if there is one.
const char* fresh_line() { return stderr_is_terminal() ? "\r\033[K" : ""; }

int report_error(ExitStatus status, const std::string& message) {
  halt_if_interrupted();
  std::fprintf(stderr, "%serror: %s\n", fresh_line(), message.c_str());
  return status;
}

}  // namespace

int run_program(const std::function<int()>& body) {
  keep_layer_out();
  exit_on_interrupt();
  try {
    const int status = body();
    halt_if_interrupted();
    return status;
  } catch (const Error& error) {
    return report_error(error.kind() == Error::Kind::bad_input ? exit_bad_input : exit_failure, error.what());
  } catch (const cl::Error& error) {
    if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_INVALID_BUFFER_SIZE) {
      return report_error(exit_bad_input, "the device has too little free memory for this size");
    }
    return report_error(exit_failure, fmt::format("{} failed with OpenCL error {}", error.what(), error.err()));
  } catch (const std::exception& error) {
    return report_error(exit_failure, error.what());
  }
}

Rig open_device(const std::string& selector) {
  Rig rig(selector);
  if (selector.empty() && !rig.is_gpu()) print_warning("no GPU found, so running on the CPU: " + rig.device_name());
  return rig;
}

void print_now(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the report");
  }
}

void print_warning(const std::string& warning) {
  std::fprintf(stderr, "%swarning: %s\n", fresh_line(), warning.c_str());
}

std::function<void(double)> progress_bar() {
  if (!stderr_is_terminal()) return nullptr;
  return [shown = -1](double fraction) mutable {
    constexpr int width = 50;
    const auto percent = static_cast<int>(100 * fraction);
    if (percent == shown) return;
    shown = percent;
    const std::string done(static_cast<std::size_t>(percent * width / 100), '#');
    fmt::print(stderr, "{}{}", fresh_line(), percent < 100 ? fmt::format("[{:{}}] {}%", done, width, percent) : "");
  };
}

}  // namespace clslice::bench
