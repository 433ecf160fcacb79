#include "reading/hidden_process.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "reading/keeper.hpp"

namespace clslice {
namespace {

/// Valgrind ends a program that makes a clone which is neither a thread nor a fork.
bool is_under_valgrind() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && contains(preloaded, "/vgpreload_");
}

Error could_not_start(int error) {
  return failure(0, "could not be started: {}", std::generic_category().message(error));
}

/// The first line of its stderr, ready to end a sentence.
std::string complaint_of(const KeeperJob& job) {
  const std::vector<std::string> lines = split({job.complaint.data(), job.complaint_size}, "\r\n");
  return lines.empty() ? "" : ": " + lines.front();
}

void check_ending(const KeeperJob& job, const ProcessLimits& limits) {
  switch (job.ending) {
    case KeeperJob::Ending::not_started:
      throw could_not_start(job.start_error);
    case KeeperJob::Ending::keeper_killed:
    case KeeperJob::Ending::stopped:
      throw failure(0, "was stopped");
    case KeeperJob::Ending::out_of_time:
      throw failure(0, "took over {}", to_text(limits.time));
    case KeeperJob::Ending::too_much_output:
      throw failure(0, "wrote over {} bytes", limits.output_bytes);
    case KeeperJob::Ending::ended:
      break;
  }
  if (WIFSIGNALED(job.wait_status)) {
    throw failure(0, "crashed with signal {}{}", WTERMSIG(job.wait_status), complaint_of(job));
  }
  if (job.wait_status != 0)
    throw failure(0, "failed with status {}{}", WEXITSTATUS(job.wait_status), complaint_of(job));
}

}  // namespace

std::string run_hidden(const std::string& program, std::string_view input, const ProcessLimits& limits,
                       const std::atomic<bool>& stop) {
  if (stop) throw failure(0, "was stopped");
  if (is_under_valgrind()) throw failure(0, "cannot be started under Valgrind");

  // The keeper cannot allocate, so it is given room for the largest allowed output. Only the pages that it writes take
  // any memory.
  const std::size_t capacity = limits.output_bytes + 1;
  void* const room =
      mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) throw could_not_start(errno);
  const auto unmap = [capacity](void* mapping) { munmap(mapping, capacity); };
  const std::unique_ptr<void, decltype(unmap)> owner(room, unmap);

  KeeperJob job;
  job.program = program.c_str();
  job.input = input.data();
  job.input_size = input.size();
  job.output = static_cast<char*>(room);
  job.output_capacity = capacity;
  job.memory_bytes = limits.memory_bytes;
  job.most_nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(limits.time).count();
  job.stop = &stop;
  run_keeper(job);
  check_ending(job, limits);
  return {job.output, job.output_size};
}

}  // namespace clslice
