#include "platform/guest_thread.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace clslice {
namespace {

// A whole number of pages, whatever their size.
constexpr std::size_t stack_guard_bytes = std::size_t{64} << 10U;

}  // namespace

/// As large as any other thread's, since drivers run their compilers on it.
class GuestThread::Stack {
 public:
  Stack() {
    pthread_attr_init(&attributes_);
    pthread_attr_getstacksize(&attributes_, &usable_bytes_);
    memory_ = mmap(nullptr, stack_guard_bytes + usable_bytes_, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map a thread's stack");
    mprotect(memory_, stack_guard_bytes, PROT_NONE);
    pthread_attr_setstack(&attributes_, static_cast<char*>(memory_) + stack_guard_bytes, usable_bytes_);
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  ~Stack() {
    pthread_attr_destroy(&attributes_);
    munmap(memory_, stack_guard_bytes + usable_bytes_);
  }

  const pthread_attr_t* attributes() const { return &attributes_; }

 private:
  pthread_attr_t attributes_{};
  std::size_t usable_bytes_ = 0;
  void* memory_ = nullptr;
};

struct GuestThread::State {
  State(const char* its_name, std::function<void()> its_body) : name(its_name), body(std::move(its_body)) {}

  static void* run(void* argument) {
    auto& state = *static_cast<State*>(argument);
    prctl(PR_SET_NAME, state.name);
    prctl(PR_SET_TIMERSLACK, 1000UL);  // In nanoseconds. The default would add 50 us to every sleep.
    try {
      std::exchange(state.body, {})();  // What it holds goes with it, on this thread.
    } catch (const std::exception&) {
      // It would end the program.
    }
    return nullptr;
  }

  static void add_orphan(State* state) {
    state->next_orphan = orphans;
    while (!orphans.compare_exchange_weak(state->next_orphan, state)) {
    }
  }

  static void free_ended_orphans() {
    for (State* next = orphans.exchange(nullptr); next != nullptr;) {
      std::unique_ptr<State> state(std::exchange(next, next->next_orphan));
      if (pthread_tryjoin_np(state->thread, nullptr) != 0) add_orphan(state.release());
    }
  }

  // Threads that were detached. The list takes no lock, since a fork could leave one held.
  static inline std::atomic<State*> orphans{nullptr};

  const char* const name;
  std::function<void()> body;
  const Stack stack;
  pthread_t thread{};
  State* next_orphan = nullptr;
};

GuestThread::GuestThread() = default;

GuestThread::GuestThread(const char* name, std::function<void()> body) {
  State::free_ended_orphans();
  auto state = std::make_unique<State>(name, std::move(body));

  // The mask is inherited, so setting it around the start leaves no moment in which the thread could take a signal.
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  const int error = pthread_create(&state->thread, state->stack.attributes(), State::run, state.get());
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  state_ = std::move(state);
}

GuestThread::GuestThread(GuestThread&& other) noexcept = default;

GuestThread& GuestThread::operator=(GuestThread&& other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

GuestThread::~GuestThread() { join(); }

bool GuestThread::is_current() const { return state_ && pthread_equal(state_->thread, pthread_self()) != 0; }

void GuestThread::detach() noexcept {
  if (state_) State::add_orphan(state_.release());
}

void GuestThread::join() noexcept {
  if (!state_) return;
  if (is_current()) return detach();
  pthread_join(state_->thread, nullptr);
  state_.reset();
}

}  // namespace clslice
