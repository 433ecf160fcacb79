#include "platform/guest_thread.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

class GuestThreads : public Shell {
 protected:
  static bool is_mapped(void* address) {
    const auto offset = reinterpret_cast<std::uintptr_t>(address) % static_cast<std::uintptr_t>(getpagesize());
    return msync(static_cast<char*>(address) - offset, 1, MS_ASYNC) == 0;
  }
};

TEST_F(GuestThreads, PushNoStackOfADriverOutOfAForkedChild) {
  std::promise<void> end;
  const auto wait = [ended = end.get_future().share()] { ended.wait(); };
  std::array<std::thread, 2> drivers{std::thread(wait), std::thread(wait)};
  std::array<GuestThread, 32> ours;
  for (GuestThread& thread : ours) thread = GuestThread("guest", wait);

  const pid_t child = fork();
  if (child == 0) {
    // As Mesa's exit handler does.
    drivers[1].join();
    drivers[0].join();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(status_of(status), 0);
  end.set_value();
  for (std::thread& thread : drivers) thread.join();
}

TEST_F(GuestThreads, AreNamedTakeNoSignalAndFreeTheirStacks) {
  std::array<char, 16> name{};
  sigset_t blocked;
  void* stack = nullptr;
  GuestThread thread("guest", [&] {
    pthread_getname_np(pthread_self(), name.data(), name.size());
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    stack = __builtin_frame_address(0);
  });
  EXPECT_FALSE(thread.is_current());
  thread.join();
  EXPECT_FALSE(is_mapped(stack));
  EXPECT_FALSE(thread.joinable());
  EXPECT_STREQ(name.data(), "guest");
  EXPECT_TRUE(sigismember(&blocked, SIGINT));
  EXPECT_FALSE(sigismember(&blocked, SIGSEGV));
}

TEST_F(GuestThreads, MayBeDestroyedByThemselves) {
  std::promise<void> started;
  std::promise<void*> stack;
  std::optional<GuestThread> thread;
  thread.emplace("guest", [&] {
    started.get_future().wait();
    thread.reset();
    stack.set_value(__builtin_frame_address(0));
  });
  auto reported_stack = stack.get_future();
  started.set_value();
  void* const address = reported_stack.get();
  for (int tries = 0; tries < 10'000 && is_mapped(address); ++tries) {
    usleep(1000);
    GuestThread("later", [] {}).join();
  }
  EXPECT_FALSE(is_mapped(address));
}

}  // namespace
}  // namespace clslice::testing
