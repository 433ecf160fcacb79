#pragma once

#include <functional>
#include <memory>

namespace clslice {

/// A named thread that blocks all signals, so that they go to the program's own threads, and that maps its own stack.
///
/// In a forked child, glibc moves the stacks that it made for the parent's threads into a cache of 40 MiB, and unmaps
/// the oldest as soon as that is too full. Mesa's exit handler joins its threads even in such a child, and crashes if
/// their stacks have gone. A stack that we map ourselves never enters the cache, so it evicts none of Mesa's.
class GuestThread {
 public:
  GuestThread();

  /// `name` must outlive the thread. Throws std::system_error.
  GuestThread(const char* name, std::function<void()> body);

  GuestThread(GuestThread&& other) noexcept;
  GuestThread& operator=(GuestThread&& other) noexcept;

  /// Joins.
  ~GuestThread();

  bool joinable() const { return state_ != nullptr; }

  /// Whether the caller is this thread.
  bool is_current() const;

  /// Waits for the thread to end, if there is one. If the caller is that thread, it detaches instead.
  void join() noexcept;

  /// Lets it run on. Its stack is freed when a later GuestThread starts.
  void detach() noexcept;

 private:
  class Stack;
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace clslice
