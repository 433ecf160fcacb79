#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "arbiter/status_file.hpp"
#include "fixture.hpp"
#include "platform/descriptor.hpp"
#include "platform/files.hpp"
#include "support/has_compiler.hpp"

namespace clslice::testing {
namespace {

/// Commands in the foreground of a terminal of their own.
class Terminal {
 public:
  explicit Terminal(const std::string& script) {
    int master = -1;
    pid_ = forkpty(&master, nullptr, nullptr, nullptr);
    if (pid_ == 0) {
      std::signal(SIGINT, SIG_DFL);
      execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
      _exit(127);
    }
    master_ = Descriptor(master);
  }

  /// False if the terminal closed first.
  bool wait_for(const std::string& text) {
    for (char letter = 0; screen.find(text) == std::string::npos; screen += letter) {
      if (read(master_.get(), &letter, 1) != 1) return false;
    }
    return true;
  }

  void press_control_c() { ASSERT_EQ(write(master_.get(), "\3", 1), 1); }

  int finish() {
    wait_for("(the end)");
    int status = 0;
    waitpid(pid_, &status, 0);
    return status_of(status);
  }

  std::string screen;

 private:
  pid_t pid_;
  Descriptor master_;
};

class Hangs : public Shell {
 protected:
  /// PoCL compiles a kernel during its first slice, which a short timeout would take for a hang. In this order the
  /// subject's loops end at once, so this leaves all its kernels in PoCL's cache.
  void SetUp() override {
    for (const std::string mode : {"auto", "off"})
      shell("timeout 100 clslice run --suspend " + mode + " subject polls ids spin task");
  }

  /// Returns the subject's id.
  pid_t wait_until_spinning() const {
    for (;; usleep(10000)) {
      for (const auto& run : entries_of(folder.path() / "runtime")) {
        for (const auto& file : entries_of(run)) {
          const auto status = read_process_status(file);
          if (status && status->devices[0].turn.first_group + status->devices[0].turn.groups > 5) {
            return static_cast<pid_t>(status->pid);
          }
        }
      }
    }
  }
};

constexpr const char* stuck_slice = "kernel 'spin', work-group(s 4 to 5|s 5 to 6| 5) of 16, on [^\n]*\\(subject\\)";

TEST_F(Hangs, TheTimeoutNamesTheSliceAndEndsEveryProcess) {
  // cat ends only once the subject, which is not run's own child, has.
  const Result result = shell(R"(
    { clslice run --suspend off --hang-timeout 500ms --report report.json sh -c 'subject spin; echo went on'; echo $?; } | cat)");
  EXPECT_EQ(result.out, "124\n");
  EXPECT_THAT(result.err, ::testing::ContainsRegex(stuck_slice));
  EXPECT_THAT(result.err, Not(HasSubstr("killed")));
  EXPECT_EQ(reported("spin")["sliced_launches"], 1);
}

TEST_F(Hangs, TheTimeoutCountsASuspendedGroupOverAllItsSlices) {
  if (!has_compiler()) GTEST_SKIP() << "only the compiler suspends a kernel";
  const Result result = shell("timeout 60 clslice run --hang-timeout 500ms --report report.json subject spin");
  EXPECT_EQ(result.status, 124);
  EXPECT_THAT(result.err, HasSubstr("kernel 'spin'"));
  EXPECT_EQ(reported("spin")["route"], "suspended");
  EXPECT_GT(reported("spin")["slices"], 20);
}

TEST_F(Hangs, AProgramThatWillNotEndIsKilled) {
  const Result result =
      shell("{ CLSLICE_HANG_TIMEOUT=0.5s clslice run --suspend off subject stubborn spin; echo $?; } | cat");
  EXPECT_EQ(result.out, "124\n");
  EXPECT_THAT(result.err, HasSubstr("being killed"));
}

TEST_F(Hangs, AKernelThatHasAlwaysBeenShortIsWatchedToo) {
  const Result result =
      shell("unset CLSLICE_MAX_GROUPS; timeout 60 clslice run --hang-timeout 500ms subject polls task polls");
  EXPECT_EQ(result.status, 124);
  EXPECT_THAT(result.err, HasSubstr("kernel 'poll'"));
}

TEST_F(Hangs, LongWorkIsNoHang) {
  EXPECT_EQ(shell("clslice run --hang-timeout 1s sh -c 'subject forever & sleep 2; kill $!'").status, 0);
}

TEST_F(Hangs, TimeForWhichTheProgramIsStoppedDoesNotCount) {
  Terminal terminal(script("exec clslice run --hang-timeout 1s --suspend off subject spin"));
  const pid_t subject = wait_until_spinning();
  kill(subject, SIGSTOP);
  sleep(2);
  kill(subject, SIGKILL);
  EXPECT_EQ(terminal.finish(), -SIGKILL) << terminal.screen;
}

TEST_F(Hangs, ControlCEndsAProgramWhoseSlicesReturnAndTheReportIsStillWritten) {
  Terminal terminal(script("exec clslice run --report report.json subject ids forever"));
  ASSERT_TRUE(terminal.wait_for("correct"));
  terminal.press_control_c();
  EXPECT_EQ(terminal.finish(), -SIGINT);
  EXPECT_THAT(terminal.screen, Not(HasSubstr("has not returned")));
  EXPECT_GE(reported("ids")["sliced_launches"], 1);
}

TEST_F(Hangs, ControlCEndsAnEndlessKernelThatIsSuspendedAndCallsNothingStuck) {
  if (!has_compiler()) GTEST_SKIP() << "only the compiler suspends a kernel";
  Terminal terminal(script("exec clslice run subject spin"));
  wait_until_spinning();
  sleep(2);
  terminal.press_control_c();
  EXPECT_EQ(terminal.finish(), -SIGINT);
  EXPECT_THAT(terminal.screen, Not(HasSubstr("has not returned")));
}

TEST_F(Hangs, ControlCReachesTheProgramOnceEachTime) {
  Terminal terminal(script(R"(exec clslice run sh -c '
    n=0; trap "n=\$((n + 1)); echo got \$n" INT; echo ready
    while [ $n -lt 2 ]; do :; done; sleep 0.2; exit $n')"));
  for (const char* prompt : {"ready", "got 1"}) {
    ASSERT_TRUE(terminal.wait_for(prompt));
    terminal.press_control_c();
  }
  EXPECT_EQ(terminal.finish(), 2);
}

TEST_F(Hangs, ControlCNamesAStuckKernelEvenAsItEndsTheProgram) {
  Terminal terminal(script("exec clslice run --suspend off subject spin"));
  wait_until_spinning();
  sleep(2);
  terminal.press_control_c();
  EXPECT_EQ(terminal.finish(), -SIGINT);
  EXPECT_THAT(terminal.screen, ::testing::ContainsRegex(stuck_slice));
}

TEST_F(Hangs, ControlCNamesAStuckKernelAndASecondReturnsThePrompt) {
  Terminal terminal(script("exec clslice run --suspend off subject stubborn spin"));
  wait_until_spinning();
  terminal.press_control_c();
  ASSERT_TRUE(terminal.wait_for("Ctrl-C again"));
  EXPECT_THAT(terminal.screen, ::testing::ContainsRegex(stuck_slice));
  terminal.press_control_c();
  EXPECT_EQ(terminal.finish(), -SIGINT);
}

}  // namespace
}  // namespace clslice::testing
