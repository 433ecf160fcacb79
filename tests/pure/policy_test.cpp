#include <algorithm>

#include "policy/pacer.hpp"
#include "policy/turns.hpp"
#include "property.hpp"

namespace clslice {
namespace {

constexpr Time morning{std::chrono::hours(9)};

double rest_after(const Pacer& pacer, Time end, double share) { return (pacer.rests_until(share) - end).count(); }

TEST(Pacer, AFullShareRestsOnlyForRoom) {
  Pacer pacer;
  pacer.record(morning, Duration(3), 1, {});
  EXPECT_EQ(rest_after(pacer, morning, 1), 0);
  pacer.record(morning + Duration(13), Duration(13), 1, Duration(4));
  EXPECT_EQ(rest_after(pacer, morning + Duration(13), 1), 4);
}

TEST(Pacer, LeavesRoomOnceAFrameUnlessOthersTookIt) {
  const auto rests = [](Duration gap) {
    Pacer pacer;
    Time now = morning;
    std::vector<double> all;
    for (int i = 0; i < 6; ++i) {
      now = std::max(now, pacer.rests_until(1)) + gap + Duration(4.5);
      pacer.record(now, Duration(4.5), 1, Duration(4));
      all.push_back(rest_after(pacer, now, 1));
    }
    return all;
  };
  EXPECT_EQ(rests(Duration(0.5)), (std::vector<double>{0, 0, 4, 0, 0, 4}));
  EXPECT_EQ(rests(Duration(3)), std::vector<double>(6, 0));
}

TEST(Pacer, HoldsAnyShareDespiteLateWakeUps) {
  for_all(100, [] {
    const double share = static_cast<double>(draw(1, 80)) / 100;
    Pacer pacer;
    Time now = morning;
    Duration busy{};
    for (int i = 0; i < 100; ++i) {
      const Duration time = std::chrono::microseconds(draw(2000, 4000));
      now = std::max(now, pacer.rests_until(share)) + std::chrono::microseconds(draw(0, 400)) + time;
      pacer.record(now, time, share, {});
      busy += time;
    }
    EXPECT_NEAR(busy / (now - morning) / share, 1, 0.03);
  });
}

TEST(Pacer, IdlenessEarnsOneSliceAtMost) {
  Pacer pacer;
  pacer.record(morning, Duration(4), 0.5, {});
  const Time later = morning + std::chrono::minutes(1);
  pacer.record(later, Duration(4), 0.5, {});
  pacer.record(later + Duration(4), Duration(4), 0.5, {});
  EXPECT_DOUBLE_EQ(rest_after(pacer, later + Duration(4), 0.5), 4);
}

TEST(Pacer, ANewShareAppliesToTheRestInProgress) {
  Pacer pacer;
  pacer.record(morning - Duration(4), Duration(4), 0.01, {});
  pacer.record(morning, Duration(4), 0.01, {});
  EXPECT_NEAR(rest_after(pacer, morning, 0.01), 396, 1e-6);
  EXPECT_NEAR(rest_after(pacer, morning, 0.5), 4, 1e-6);
  EXPECT_EQ(rest_after(pacer, morning, 1), 0);
}

struct Taker {
  Duration expected;
  Duration actual;
  Turns::Account account{};
  Duration served{};
};

void take_turns(Turns& turns, std::vector<Taker>& takers, int count) {
  for (int i = 0; i < count; ++i) {
    std::vector<Turns::Contender> contenders;
    contenders.reserve(takers.size());
    for (Taker& taker : takers) contenders.push_back({&taker.account, {}});
    const Turns::Choice choice = turns.choose(contenders, Policy::fair, Duration(4), morning);
    Taker& next = takers[choice.index];
    turns.begin_turn(next.account, choice, next.expected);
    Turns::end_turn(next.account, next.expected, next.actual);
    next.served += next.actual;
  }
}

TEST(Turns, EvenOutDeviceTimeWhateverWasExpected) {
  for_all(100, [] {
    std::vector<Taker> takers;
    for (Count left = draw(2, 5); left > 0; --left) {
      takers.push_back({std::chrono::microseconds(draw(0, 4000)), std::chrono::microseconds(draw(100, 4000))});
    }
    Turns turns;
    take_turns(turns, takers, 500);
    for (const Taker& taker : takers) EXPECT_NEAR(taker.served.count(), takers[0].served.count(), 4.001);
  });
}

TEST(Turns, ANewcomerStartsLevel) {
  Turns turns;
  std::vector<Taker> takers = {{Duration(4), Duration(4)}};
  take_turns(turns, takers, 100);
  takers.push_back({Duration(4), Duration(4)});
  take_turns(turns, takers, 1);
  EXPECT_EQ(takers[1].served, Duration(4)) << "it goes next";
  take_turns(turns, takers, 19);
  EXPECT_EQ(takers[1].served, Duration(40)) << "and gets no more than half";
}

}  // namespace
}  // namespace clslice
