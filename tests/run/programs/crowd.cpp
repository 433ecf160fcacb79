// Programs on the API, for the tests of turns between processes.
//   crowd work N  makes N launches, or with 0 goes on until there is a file named "enough", and checks each
//   crowd twin N  the same, with two dispatchers and a plain launch taking turns
//   crowd fork N  starts N workers while it is slicing, and kills some
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <random>

#include "support/rig.hpp"

namespace {

using namespace clslice;

constexpr cl_uint items = 256;
constexpr cl_uint group_size = 4;

class Tally {
 public:
  Tally() : dispatcher_(warning_options()) {}

  void start() { dispatcher_.submit(rig_.queue, kernel_, cl::NullRange, items, group_size, {sums_}); }

  void start_plainly() {
    kernel_.setArg(0, sums_);
    rig_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, items, group_size);
  }

  /// Exits unless each group has run once in each launch so far.
  void check() {
    ++launches_;
    const std::vector<cl_uint> sums = rig_.download(sums_);
    for (cl_uint item = 0; item < items; ++item) {
      if (sums[item] != launches_ * (item / group_size + 1)) _exit(3);
    }
  }

 private:
  static Options warning_options() {
    Options options;
    options.on_warning = [](const std::string& text) { std::fprintf(stderr, "warning: %s\n", text.c_str()); };
    return options;
  }

  const testing::Rig rig_;
  cl::Kernel kernel_{
      rig_.compile("kernel void tally(global uint* sums) { sums[get_global_id(0)] += get_group_id(0) + 1; }"), "tally"};
  const cl::Buffer sums_ = rig_.zeros(items);
  cl_uint launches_ = 0;
  Dispatcher dispatcher_;
};

void work(int launches) {
  Tally tally;
  for (int launch = 0; launches == 0 ? access("enough", F_OK) != 0 : launch < launches; ++launch) {
    tally.start();
    tally.check();
    if (launch == 0) std::puts("started");
  }
}

void work_as_twins(int launches) {
  Tally first;
  Tally second;
  Tally plain;
  for (int launch = 0; launch < launches; ++launch) {
    first.start();
    plain.start_plainly();
    second.start();
    for (Tally* tally : {&second, &plain, &first}) tally->check();
  }
}

struct Started {
  pid_t pid;
  int output;
};

/// With no HOME and no XDG variable. It has only what keeps it inside the test, and lets PoCL find its linker.
Started start_worker(const char* launches) {
  std::vector<std::string> kept{"CLSLICE_CACHE=cache"};
  for (const std::string name :
       {"CLSLICE_RUNTIME_DIR", "CLSLICE_MAX_GROUPS", "OCL_ICD_VENDORS", "POCL_CACHE_DIR", "PATH"}) {
    if (const char* value = std::getenv(name.c_str())) kept.push_back(name + '=' + value);
  }
  std::vector<char*> environment(kept.size() + 1);
  for (std::size_t index = 0; index < kept.size(); ++index) environment[index] = kept[index].data();

  int ends[2] = {};
  const pid_t pid = pipe(ends) == 0 ? fork() : -1;
  if (pid < 0) _exit(4);
  if (pid == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execle("/proc/self/exe", "crowd", "work", launches, nullptr, environment.data());
    _exit(127);
  }
  close(ends[1]);
  return {pid, ends[0]};
}

void fork_workers(int count) {
  Tally tally;
  std::mt19937 random(6);
  std::vector<Started> doomed;
  for (int worker = 0; worker < count; ++worker) {
    tally.start();
    tally.check();
    tally.start();
    const bool is_doomed = worker % 4 == 1;
    const Started started = start_worker(is_doomed ? "0" : "10");
    if (is_doomed) doomed.push_back(started);
    tally.check();
  }
  std::shuffle(doomed.begin(), doomed.end(), random);
  for (const Started& worker : doomed) {
    char letter = 0;
    if (read(worker.output, &letter, 1) != 1) _exit(5);
    usleep(static_cast<useconds_t>(random() % 50000));
    kill(worker.pid, SIGKILL);
  }

  int right = 0;
  int killed = 0;
  for (int status = 0; wait(&status) > 0;) {
    right += status == 0 ? 1 : 0;
    killed += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL ? 1 : 0;
  }
  tally.start();
  tally.check();
  std::printf("%d right, %d killed\n", right, killed);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::string_view mode = argv[1];
  (mode == "work" ? work : mode == "twin" ? work_as_twins : fork_workers)(std::stoi(argv[2]));
}
