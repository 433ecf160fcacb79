#include "platform/guest_output.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "clslice/error.hpp"
#include "fixture.hpp"
#include "report/shared_file.hpp"

namespace clslice::testing {
namespace {

class GuestOutput : public Shell {
 protected:
  /// Runs `body` in a child whose stderr is a pipe that nobody reads. Returns its result, or minus the fatal signal.
  static int with_broken_stderr(const std::function<int()>& body) {
    const pid_t child = fork();
    if (child == 0) {
      std::array<int, 2> ends{};
      if (pipe(ends.data()) != 0) _exit(100);
      close(ends[0]);
      dup2(ends[1], STDERR_FILENO);
      std::signal(SIGPIPE, SIG_DFL);
      alarm(100);  // Ends a child that hangs.
      _exit(body());
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status_of(status);
  }

  static sigset_t block_sigpipe() {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    return set;
  }

  static int take_pending(const sigset_t& signals) {
    const timespec no_wait{};
    int count = 0;
    while (sigtimedwait(&signals, nullptr, &no_wait) > 0) ++count;
    return count;
  }

  /// A host that runs these shell commands with a broken stderr.
  int host_status(const std::string& commands) const {
    return with_broken_stderr([&] { return execl("/bin/sh", "sh", "-c", script(commands).c_str(), nullptr); });
  }
};

TEST_F(GuestOutput, ABrokenPipeRaisesNothingAndKeepsErrno) {
  EXPECT_EQ(with_broken_stderr([] {
              errno = EDOM;
              print_to_stderr("lost\n");
              return errno;
            }),
            EDOM);
}

TEST_F(GuestOutput, TheHostsOwnWriteStillRaisesItsSignal) {
  EXPECT_EQ(with_broken_stderr([this] {
              print_to_stderr("lost\n");
              folder.write("survived", "yes");
              return static_cast<int>(write(STDERR_FILENO, "x", 1));
            }),
            -SIGPIPE);
  EXPECT_EQ(text_of("survived"), "yes");
}

TEST_F(GuestOutput, AHostThatBlocksTheSignalFindsPendingOnlyItsOwn) {
  const auto pending_after = [](void (*host)()) {
    return with_broken_stderr([host] {
      const sigset_t blocked = block_sigpipe();
      host();
      print_to_stderr("lost\n");
      return take_pending(blocked);
    });
  };
  EXPECT_EQ(pending_after([] {}), 0);
  EXPECT_EQ(pending_after([] { raise(SIGPIPE); }), 1);
  EXPECT_EQ(pending_after([] { kill(getpid(), SIGPIPE); }), 1);
}

TEST_F(GuestOutput, ALimitOnFileSizesOnlyCutsTheTextShort) {
  EXPECT_EQ(with_broken_stderr([this] {
              dup2(open(folder.write("log", "").c_str(), O_WRONLY), STDERR_FILENO);
              const rlimit limit{4, 4};
              setrlimit(RLIMIT_FSIZE, &limit);
              print_to_stderr("keptlost");
              return 0;
            }),
            0);
  EXPECT_EQ(text_of("log"), "kept");
}

TEST_F(GuestOutput, AReportLargerThanABrokenPipeIsAnError) {
  EXPECT_EQ(with_broken_stderr([] {
              try {
                SharedFile("/dev/stderr").write(0, std::string(1 << 21, ' '));
                return 1;
              } catch (const Error& error) {
                return ::testing::Value(error.what(), HasSubstr("Broken pipe")) ? 0 : 2;
              }
            }),
            0);
}

TEST_F(GuestOutput, AReportReachesAPipeThatIsRead) {
  shell("OPENCL_LAYERS=$BUILD/lib/libclslice.so CLSLICE_REPORT=/dev/stdout subject task | cat >report.json");
  EXPECT_EQ(reported("task")["launches"], 1);
}

TEST_F(GuestOutput, AProgramOutlivesItsWarningsSummaryAndReport) {
  for (const std::string variable : {"CLSLICE_BUDGET=soon", "CLSLICE_SUMMARY=on", "CLSLICE_REPORT=/dev/stderr"}) {
    EXPECT_EQ(host_status("OPENCL_LAYERS=$BUILD/lib/libclslice.so " + variable + " subject ids >out"), 0) << variable;
    EXPECT_EQ(text_of("out"), "correct\n");
  }
}

TEST_F(GuestOutput, AProgramOutlivesTheStandInsWarning) {
  host_status("LD_LIBRARY_PATH=$STAND_IN CLSLICE_OPENCL_LIBRARY=missing.so subject platforms >out");
  EXPECT_THAT(text_of("out"), HasSubstr("clGetPlatformIDs: "));
}

}  // namespace
}  // namespace clslice::testing
