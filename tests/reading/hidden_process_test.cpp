#include "reading/hidden_process.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "clslice/error.hpp"
#include "core/text.hpp"
#include "platform/descriptor.hpp"
#include "script.hpp"

namespace clslice::testing {
namespace {

using ::testing::HasSubstr;

constexpr ProcessLimits roomy{std::chrono::seconds(1000), 1U << 30U, 4U << 20U};
const std::atomic<bool> never_stop{false};

// It leaves a child of its own too, and says who they are once both are there.
constexpr const char* hanging = "sleep 1000 & echo $$ $! $PPID >draft; mv draft pids; wait";

std::string output_of(const Script& script, const std::string& input = "", const ProcessLimits& limits = roomy,
                      const std::atomic<bool>& stop = never_stop) {
  try {
    return run_hidden(script.path(), input, limits, stop);
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

/// If it never holds, the suite's time limit fails the test.
template <class Condition>
void wait_until(const Condition& holds) {
  while (!holds()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

std::vector<std::string> pids_of(const Script& script) {
  wait_until([&] { return !script.text_of("pids").empty(); });
  return split(script.text_of("pids"), " \n");
}

bool runs(const std::string& pid) {
  const std::string status = read_attribute("/proc/" + pid + "/stat").value_or(") Z");
  return !contains(status, ") Z");
}

bool has_no_child() { return waitpid(-1, nullptr, WNOHANG | __WALL) < 0 && errno == ECHILD; }

TEST(HiddenProcess, PassesMoreThanAPipeHoldsBothWays) {
  std::string input;
  for (int i = 0; input.size() < 3'000'000; ++i) input += std::to_string(i) + static_cast<char>(i);
  EXPECT_TRUE(output_of(Script("cat"), input) == input);
  EXPECT_EQ(output_of(Script("cat")), "");
}

TEST(HiddenProcess, SaysHowAProgramFailed) {
  EXPECT_EQ(output_of(Script("echo half; kill -SEGV $$")), "error: crashed with signal 11");
  EXPECT_EQ(output_of(Script("echo 'no libclang' >&2; echo more >&2; exit 127")),
            "error: failed with status 127: no libclang");
  const Script forbidden("");
  std::filesystem::permissions(forbidden.path(), std::filesystem::perms::owner_read);
  EXPECT_EQ(output_of(forbidden), "error: could not be started: Permission denied");
  EXPECT_TRUE(has_no_child());
}

TEST(HiddenProcess, LimitsOutputButNotComplaints) {
  const ProcessLimits narrow{roomy.time, roomy.memory_bytes, 4};
  EXPECT_EQ(output_of(Script("printf 1234"), "", narrow), "1234");
  EXPECT_EQ(output_of(Script("printf 12345"), "", narrow), "error: wrote over 4 bytes");
  EXPECT_THAT(output_of(Script("yes")), HasSubstr("wrote over"));
  EXPECT_EQ(output_of(Script("head -c 1000000 /dev/zero >&2; printf ok"), "", narrow), "ok");
}

TEST(HiddenProcess, LimitsTimeAndMemory) {
  const ProcessLimits brief{std::chrono::milliseconds(50), roomy.memory_bytes, 100};
  for (const char* commands : {"sleep 1000", "exec >&- 2>&- <&-; sleep 1000", "yes >&2"}) {
    EXPECT_THAT(output_of(Script(commands), "", brief), HasSubstr("took over 50")) << commands;
  }
  EXPECT_EQ(output_of(Script("ulimit -v; ulimit -c")), "1048576\n0\n");
}

TEST(HiddenProcess, GivesTheProgramNothingOfTheHosts) {
  const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 200);
  setenv("OPENCL_LAYERS", "ours", 1);
  const auto previous = std::signal(SIGUSR1, SIG_IGN);
  const Script script("echo \"[$OPENCL_LAYERS]\"; ls /proc/self/fd; exec grep -E 'SigBlk|SigIgn' /proc/self/status");
  // Descriptor 3 is the folder that ls is reading.
  EXPECT_EQ(output_of(script), "[]\n0\n1\n2\n3\nSigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
  std::signal(SIGUSR1, previous);
  unsetenv("OPENCL_LAYERS");
  close(inheritable);
}

#ifdef SYS_close_range
/// From now on the call fails for this thread and what it starts, as on a kernel that lacks it.
void withdraw_call(unsigned number) {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(steps), steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &filter), 0);
}

TEST(HiddenProcess, PassesOnNoDescriptorOnAnOldKernelEvenWithoutProc) {
  std::vector<Descriptor> inheritable;
  while (inheritable.size() < 300) inheritable.emplace_back(dup(STDERR_FILENO));
  const Script script("exec sh -c 'for n in $(seq 0 400); do test ! -e /proc/$$/fd/$n || echo $n; done'");
  std::thread([&] {
    for (const unsigned call : {SYS_close_range, SYS_getdents64}) {
      withdraw_call(call);
      EXPECT_EQ(output_of(script), "0\n1\n2\n");
    }
  }).join();
}
#endif

/// From now on, this thread cannot clone what is neither a thread nor a fork, as under qemu-user.
void refuse_keepers_clone() {
  sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_UNTRACED, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(steps), steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &filter), 0);
}

TEST(HiddenProcess, RunsAndStopsAProgramWhereOnlyAForkIsAllowed) {
  const Script script(hanging);
  std::atomic<bool> stop{false};
  std::thread emulated([&] {
    refuse_keepers_clone();
    EXPECT_EQ(output_of(Script("cat"), "there and back"), "there and back");
    EXPECT_EQ(output_of(Script("echo why >&2; exit 3")), "error: failed with status 3: why");
    EXPECT_EQ(output_of(script, "", roomy, stop), "error: was stopped");
  });
  const std::vector<std::string> pids = pids_of(script);
  stop = true;
  emulated.join();
  EXPECT_TRUE(std::none_of(pids.begin(), pids.end(), runs));
  EXPECT_TRUE(has_no_child());
}

std::atomic<int> host_disturbances{0};

TEST(HiddenProcess, IsNeverSeenByAHostThatWatchesForChildren) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const int signal : {SIGCHLD, SIGPIPE}) std::signal(signal, [](int) { ++host_disturbances; });
  pthread_atfork([] { ++host_disturbances; }, nullptr, nullptr);
  const std::size_t descriptors = entries_of("/proc/self/fd").size();

  EXPECT_EQ(output_of(Script("exec <&-; sleep 1000 & printf done"), std::string(1'000'000, 'x')), "done");

  const Script script(hanging);
  std::atomic<bool> stop{false};
  auto outcome = std::async(std::launch::async, [&] { return output_of(script, "", roomy, stop); });
  const std::vector<std::string> pids = pids_of(script);
  EXPECT_TRUE(waitpid(-1, nullptr, WNOHANG) < 0 && errno == ECHILD);
  EXPECT_EQ(entries_of("/proc/self/fd").size(), descriptors);
  stop = true;
  EXPECT_EQ(outcome.get(), "error: was stopped");

  for (const std::string& pid : pids) EXPECT_FALSE(std::filesystem::exists("/proc/" + pid));
  EXPECT_TRUE(has_no_child());
  EXPECT_EQ(host_disturbances, 0);
  for (const int signal : {SIGCHLD, SIGPIPE}) std::signal(signal, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

TEST(HiddenProcess, WorksInAHostThatIgnoresChildren) {
  std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(output_of(Script("exit 3")), "error: failed with status 3");
  std::signal(SIGCHLD, SIG_DFL);
  EXPECT_TRUE(has_no_child());
}

TEST(HiddenProcess, EndsWithAHostThatIsInterruptedOrKilled) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const Script script(hanging);
    const pid_t host = fork();
    if (host == 0) {
      setpgid(0, 0);
      std::signal(SIGINT, SIG_DFL);
      output_of(script);
      _exit(0);
    }
    const std::vector<std::string> pids = pids_of(script);
    EXPECT_TRUE(std::all_of(pids.begin(), pids.end(), runs));
    kill(-host, signal);  // To the whole group, as a terminal does.
    int status = 0;
    waitpid(host, &status, 0);
    EXPECT_EQ(WTERMSIG(status), signal);
    wait_until([&] { return std::none_of(pids.begin(), pids.end(), runs); });
  }
}

}  // namespace
}  // namespace clslice::testing
