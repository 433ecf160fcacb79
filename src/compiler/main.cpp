// clslice-compiler: reads one Question from its standard input, and writes one Answer to its standard output.

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <new>

#include "compiler/answer.hpp"
#include "core/errors.hpp"

namespace clslice {
namespace {

constexpr rlim_t most_cpu_seconds = 20;
constexpr rlim_t most_data_mib = 1024;

// They are encoded beforehand, since a signal handler or a process without memory cannot do that.
std::string answer_when_out_of_time;
std::string answer_when_out_of_memory;

std::string encoded_failure(std::string reason) {
  Answer answer;
  answer.facts.failure = std::move(reason);
  return encode(answer);
}

/// Runs no destructor: freeing Clang's trees would only delay the answer.
[[noreturn]] void exit_with(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written <= 0) _exit(1);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  _exit(0);
}

void lower_limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return;
  limit = {std::min(limit.rlim_cur, soft), std::min(limit.rlim_max, hard)};
  setrlimit(resource, &limit);
}

void limit_resources() {
  answer_when_out_of_time = encoded_failure(fmt::format("reading it takes over {} s", most_cpu_seconds));
  answer_when_out_of_memory = encoded_failure(fmt::format("reading it takes over {} MiB of memory", most_data_mib));
  std::set_new_handler([] { exit_with(answer_when_out_of_memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { exit_with(answer_when_out_of_memory); });
  std::signal(SIGXCPU, [](int) { exit_with(answer_when_out_of_time); });

  lower_limit(RLIMIT_CORE, 0, 0);
  lower_limit(RLIMIT_CPU, most_cpu_seconds, most_cpu_seconds + 1);
  lower_limit(RLIMIT_DATA, most_data_mib << 20U, most_data_mib << 20U);
}

std::string standard_input() {
  std::string bytes;
  std::array<char, 65536> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stdin)) {
    bytes.append(block.data(), count);
    if (bytes.size() > most_message_bytes) break;  // Decoding refuses it.
  }
  return bytes;
}

}  // namespace
}  // namespace clslice

int main(int count, char** /*arguments*/) {
  if (count > 1 || isatty(STDIN_FILENO) != 0) {
    fmt::print(stderr, "clslice runs this program to read kernels. To see what it finds, run: clslice explain FILE\n");
    return 2;
  }
  try {
    clslice::limit_resources();
    clslice::exit_with(clslice::encode(clslice::answer(clslice::decode_question(clslice::standard_input()))));
  } catch (const clslice::Error& error) {
    fmt::print(stderr, "clslice-compiler: {}\n", error.what());
    return 2;
  }
}
