// The timing of slices that overlap, with a script in place of the driver to give exact times.
#include "scheduler/timeline.hpp"

#include "figures.hpp"

namespace clslice::sim {
namespace {

class TwoMillisecondSlices final : public Command {
 public:
  Readiness poll(const Constraints& /*constraints*/) override { return Readiness::ready; }
  cl_event awaited_event() const override { return nullptr; }
  Duration next_time(const Constraints& /*constraints*/) const override { return {}; }
  std::optional<Submission> submit(const Constraints& /*constraints*/) override { return std::nullopt; }
  Duration expected_time(const Submission& /*submission*/) const override { return Duration(2); }
  double spread() const override { return 0; }
  bool complete(const Submission& /*submission*/, const Outcome& /*outcome*/,
                const Constraints& /*constraints*/) override {
    return false;
  }
  EventHandle abandon(const std::string& /*cause*/) override { return {}; }
};

/// An event is the address of its times, and has ended.
class Overlap : public testing::Test {
 protected:
  Overlap() {
    table_.clReleaseEvent = [](cl_event) { return CL_SUCCESS; };
    table_.clGetEventInfo = [](cl_event, cl_event_info, std::size_t, void* status, std::size_t*) {
      *static_cast<cl_int*>(status) = CL_COMPLETE;
      return CL_SUCCESS;
    };
    table_.clGetEventProfilingInfo = [](cl_event event, cl_profiling_info which, std::size_t, void* at, std::size_t*) {
      const DeviceTimes& times = *reinterpret_cast<const DeviceTimes*>(event);
      *static_cast<cl_ulong*>(at) = which == CL_PROFILING_COMMAND_END ? times.end : times.start;
      return CL_SUCCESS;
    };
    use_driver(&table_);
    profile_.overlap = true;
    profile_.lead = Duration(0.25);
  }

  ~Overlap() override {
    timeline.collect(at(100));
    use_driver(nullptr);
  }

  static Time at(double milliseconds) { return Time(Duration(1000 + milliseconds)); }

  void add(cl_ulong start_ms, cl_ulong end_ms, bool is_paired = false) {
    DeviceTimes& times =
        times_.emplace_back(DeviceTimes{0, (1000 + start_ms) * 1'000'000, (1000 + end_ms) * 1'000'000});
    Submission submission;
    submission.event = EventHandle::adopt(reinterpret_cast<cl_event>(&times));
    submission.kind = Submission::Kind::launch;
    submission.is_predictable = true;
    submission.slice.is_paired = is_paired;
    timeline.add(
        {std::make_shared<TwoMillisecondSlices>(), {}, {}, std::move(submission), at(static_cast<double>(start_ms))});
  }

  std::vector<double> charges() {
    std::vector<double> times;
    for (const Completion& completion : timeline.collect(at(100))) times.push_back(completion.outcome.time.count());
    return times;
  }

 private:
  DriverTable table_{};
  std::deque<DeviceTimes> times_;
  Profile profile_;
  Wakeup wakeup_;

 protected:
  Timeline timeline{profile_, wakeup_, false};
};

TEST_F(Overlap, ASliceIsChargedForWhatItAdds) {
  add(0, 3);
  add(1, 5);
  add(6, 9);
  EXPECT_EQ(charges(), (std::vector<double>{3, 2, 3}));
}

TEST_F(Overlap, TwoThatEndOutOfOrderShareTheirTime) {
  add(0, 4);
  add(1, 3);
  add(3, 6);
  EXPECT_EQ(charges(), (std::vector<double>{2, 2, 2}));
}

TEST_F(Overlap, AShortSliceTakesNoBlameForALongOne) {
  add(0, 90);
  add(1, 3);
  EXPECT_EQ(charges(), (std::vector<double>{88, 2}));
}

TEST_F(Overlap, TheFirstOfAPairHasALeadToStartIn) {
  add(0, 2, true);
  timeline.expect_next(Duration(2));
  Constraints constraints;
  constraints.budget = Duration(8);
  constraints.limits.target = Duration(7);
  EXPECT_NEAR((timeline.feed_time(constraints) - at(0)).count(), 0.25, 1e-6);
}

}  // namespace
}  // namespace clslice::sim
