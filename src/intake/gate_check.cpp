#include "intake/gate_check.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "clslice/duration.hpp"
#include "driver/staging.hpp"
#include "platform/guest_thread.hpp"

namespace clslice {
namespace {

// ROCm distributes queues over four hardware queues, and a closed gate blocks all the queues that share one. With twice
// as many gated queues, at least one shares a hardware queue with the ungated queue.
constexpr std::size_t gated_queues = 8;

constexpr Duration longest_step{500};
constexpr Duration time_to_stay_blocked{20};

/// The driver is called on a thread of the test's own, since any call may hang while a gate is closed. That thread
/// shares this object, and may outlive the test.
class GateCheck {
 public:
  enum class Stage { started, warmed_up, device_is_free, other_queue_ran, gated_queue_finished, broken };

  explicit GateCheck(const QueueInfo& sample) : free_(make_queue(sample)), like_(sample) {
    like_.is_out_of_order = false;
    for (std::size_t i = 0; i < gated_queues; ++i) {
      queues_.push_back(make_queue(sample));
      gates_.emplace_back(sample.context);
    }
  }

  void run() noexcept {
    try {
      copy_a_word();
      reach(Stage::warmed_up);
      copy_a_word();
      reach(Stage::device_is_free);
      for (std::size_t i = 0; i < gated_queues; ++i) close_gate(i);
      copy_a_word();
      reach(Stage::other_queue_ran);
      for (const QueueHandle& queue : queues_) read_a_word(queue.get());
      reach(Stage::gated_queue_finished);
    } catch (const std::exception&) {
      reach(Stage::broken);
    }
  }

  /// Returns the stage that it is in, once that is `wanted` or later, or after `timeout`.
  Stage await(Stage wanted, Duration timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return stage_ >= wanted; });
    return stage_;
  }

  /// Its destructor would open the gates.
  void never_end(std::shared_ptr<GateCheck> self) { self_ = std::move(self); }

  void open_gates() {
    for (Gate& gate : gates_) gate.open();
  }

 private:
  static QueueHandle make_queue(const QueueInfo& like) {
    return QueueHandle::create("creating a queue", driver().clCreateCommandQueue, like.context, like.device,
                               cl_command_queue_properties{0});
  }

  // A copy, because a driver may complete a marker or a small write without its device.
  void copy_a_word() {
    check(driver().clEnqueueCopyBuffer(free_.get(), words_[0].get(), words_[1].get(), 0, 0, sizeof word, 0, nullptr,
                                       nullptr),
          "enqueueing a copy");
    check(driver().clFinish(free_.get()), "finishing a queue");
  }

  // Not clFinish, which on rusticl 22 waits only for what has not been flushed.
  void read_a_word(cl_command_queue queue) {
    check(
        driver().clEnqueueReadBuffer(queue, words_[0].get(), CL_TRUE, 0, sizeof word, &read_word_, 0, nullptr, nullptr),
        "reading a word");
  }

  void close_gate(std::size_t index) {
    QueueInfo queue = like_;
    queue.id = queues_[index].get();
    gates_[index].close(queue);
    check(driver().clFlush(queue.id), "flushing a queue");
  }

  void reach(Stage stage) {
    const std::lock_guard lock(mutex_);
    stage_ = stage;
    changed_.notify_all();
  }

  static constexpr cl_uint word = 0;

  cl_uint read_word_ = 0;
  const QueueHandle free_;
  QueueInfo like_;
  const std::array<MemoryHandle, 2> words_{make_buffer(like_.context, sizeof word, &word),
                                           make_buffer(like_.context, sizeof word, &word)};
  std::vector<QueueHandle> queues_;
  std::vector<Gate> gates_;  // Destroyed before the queues, whose release may wait for them.

  std::shared_ptr<GateCheck> self_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Stage stage_ = Stage::started;
};

GateVerdict judge_gates(GateCheck& test) {
  using Stage = GateCheck::Stage;
  Stage stage = test.await(Stage::warmed_up, 4 * longest_step);
  if (stage == Stage::started) return {false, false};
  // Beside slices that are far over the budget, a late copy says nothing about gates.
  const bool is_busy = test.await(Stage::device_is_free, longest_step / 4) < Stage::device_is_free;
  stage = test.await(Stage::other_queue_ran, longest_step);
  if (stage < Stage::other_queue_ran) return {!is_busy, false, "a wait for a user event holds up other queues too"};
  stage = test.await(Stage::gated_queue_finished, time_to_stay_blocked);
  if (stage == Stage::gated_queue_finished) return {true, false, "a blocking read does not wait for a user event"};
  return {stage != Stage::broken, stage != Stage::broken};
}

}  // namespace

GateVerdict test_gates(const QueueInfo& sample) {
  using Stage = GateCheck::Stage;
  try {
    const auto test = std::make_shared<GateCheck>(sample);
    GuestThread thread = GuestThread("clslice-gates", [test] { test->run(); });
    GateVerdict verdict = judge_gates(*test);
    if (test->await(Stage::started, {}) == Stage::gated_queue_finished) {
      // These gates block nothing, and PoCL's basic device would deadlock if they were opened.
      test->never_end(test);
      return verdict;
    }
    GuestThread opener("clslice-gates", [test] { test->open_gates(); });
    const Stage last = test->await(Stage::gated_queue_finished, 2 * longest_step);
    if (last < Stage::gated_queue_finished) {
      thread.detach();
      opener.detach();
    }
    if (!verdict.gates_work || last == Stage::gated_queue_finished) return verdict;
    return {last != Stage::broken, false, "a queue does not go on when its user event is set"};
  } catch (const std::exception&) {
    return {false, false};
  }
}

}  // namespace clslice
