// Engines at one table, in virtual time.
#include <deque>
#include <map>
#include <memory>

#include "arbiter/participant.hpp"
#include "property.hpp"

namespace clslice {
namespace {

constexpr Time opening{Duration(1000)};
constexpr Duration wake_delay{0.1};

/// An engine that runs one slice at a time, and steps only when it asked to or is rung.
struct Guest {
  Allowance allowance{Duration(4)};
  Duration slice{4};
  Duration think{};  // Between the end of one slice and wanting the next.
  Time ready = opening;
  Time leaves = never;  // It wants no more.
  Time dies = never;

  std::optional<Participant> participant{};
  Time wake = opening;
  std::optional<Time> running_until{};
  Time last_end{};
  Time last_start{};
  Duration served{};
  Duration longest_wait{};
  unsigned steps = 0;
};

class Party {
 public:
  Guest& add(Priority priority = Priority::normal, double share = 1) {
    Guest& guest = guests.emplace_back();
    guest.allowance = {Duration(4), share, priority};
    guest.participant.emplace(*table, [this](Ticket ticket) {
      for (Guest& rung : guests) {
        if (rung.participant->ticket() == ticket) rung.wake = std::min(rung.wake, now + wake_delay);
      }
    });
    return guest;
  }

  void run(Duration length) {
    for (const Time end = now + length;;) {
      Guest& next = *std::min_element(guests.begin(), guests.end(), [](auto& a, auto& b) { return a.wake < b.wake; });
      now = std::min(next.wake, end);
      if (now == end) return;
      next.wake = now < next.dies ? step(next) : never;
    }
  }

  double part_of(const Guest& guest) const { return guest.served / (now - opening); }

  const std::unique_ptr<TurnTable> table = std::make_unique<TurnTable>();
  std::deque<Guest> guests;
  Time now = opening;
  unsigned overlaps = 0;
  unsigned hand_overs = 0;

 private:
  Time step(Guest& guest) {
    ++guest.steps;
    EXPECT_TRUE(guest.participant->look(now));
    if (guest.running_until && *guest.running_until <= now) {
      guest.last_end = *std::exchange(guest.running_until, std::nullopt);
      guest.ready = guest.last_end + guest.think;
      guest.served += guest.slice;
      guest.participant->turn_ended(now, guest.last_end, guest.slice);
    }
    const bool has_work = (guest.running_until ? guest.think.count() == 0 : now >= guest.ready) && now < guest.leaves;
    const Decision decision = guest.participant->ask(
        now, guest.allowance, {has_work, guest.running_until.has_value(), guest.last_end + Duration(1)});
    EXPECT_GT(decision.ask_again, now);
    if (guest.running_until) return std::min(decision.ask_again, *guest.running_until);
    if (!has_work) return std::min(decision.ask_again, guest.ready > now ? guest.ready : never);
    if (!decision.is_our_turn) return decision.ask_again;

    overlaps += busy_until_ > now ? 1U : 0U;
    hand_overs += std::exchange(last_, &guest) != &guest ? 1U : 0U;
    guest.longest_wait = std::max(guest.longest_wait, now - guest.ready);
    guest.last_start = now;
    guest.running_until = busy_until_ = now + guest.slice;
    guest.participant->turn_began(now);
    return now;
  }

  Time busy_until_{};
  const Guest* last_ = nullptr;
};

TEST(ProcessTurns, EqualsGetEqualTimeWhateverTheirSlices) {
  Party party;
  for (const double slice : {0.5, 2.0, 4.0, 9.0}) party.add().slice = Duration(slice);
  party.run(Duration(4000));
  for (const Guest& guest : party.guests) EXPECT_NEAR(party.part_of(guest), 0.25, 0.01);
  EXPECT_LT(party.hand_overs, 4000U / 16);
}

TEST(ProcessTurns, PriorityDecidesAndLowDoesNotStarve) {
  Party party;
  const Guest& low = party.add(Priority::low);
  const Guest& normal = party.add();
  const Guest& high = party.add(Priority::high);
  party.run(Duration(4000));
  EXPECT_GT(party.part_of(high), 0.97);
  for (const Guest* guest : {&low, &normal}) {
    EXPECT_GT(guest->served.count(), 30);
    EXPECT_LT(guest->longest_wait, 2 * longest_passing_over + Duration(20));
  }
}

TEST(ProcessTurns, OneWhoNeedsLittleWaitsForOneSlice) {
  for (const Priority priority : {Priority::normal, Priority::high}) {
    Party party;
    party.add();
    Guest& light = party.add(priority);
    light.slice = Duration(1);
    light.think = Duration(15);
    party.run(Duration(500));
    light.longest_wait = {};
    party.run(Duration(2000));
    EXPECT_GT(light.served.count(), 100);
    EXPECT_LT(light.longest_wait.count(), 4.2);
  }
}

TEST(ProcessTurns, HighPriorityKeepsTheDeviceBetweenItsLaunches) {
  Party party;
  const Guest& low = party.add(Priority::low);
  party.add(Priority::high).think = Duration(0.3);
  party.run(Duration(2000));
  EXPECT_LT(party.part_of(low), 0.03);
  EXPECT_GT(party.part_of(low), 0.01);
}

TEST(ProcessTurns, ThePastEarnsNothing) {
  Party party;
  Guest& old = party.add();
  Guest& newcomer = party.add();
  newcomer.ready = opening + Duration(5000);
  party.run(Duration(5000));
  old.served = {};
  party.run(Duration(1000));
  EXPECT_NEAR(old.served / newcomer.served, 1, 0.12);
}

TEST(ProcessTurns, LimitedProcessesKeepOneShare) {
  for (const double share : {0.25, 0.5, 0.8}) {
    Party party;
    for (int count = 0; count < 4; ++count) party.add(Priority::normal, share);
    party.run(Duration(4000));
    for (const Guest& guest : party.guests) EXPECT_NEAR(party.part_of(guest), share / 4, 0.006);
  }
}

TEST(ProcessTurns, AnUnlimitedProcessUsesTheRests) {
  Party party;
  const Guest& limited = party.add(Priority::normal, 0.25);
  const Guest& unlimited = party.add();
  party.run(Duration(4000));
  EXPECT_NEAR(party.part_of(limited), 0.25, 0.02);
  EXPECT_NEAR(party.part_of(unlimited), 0.75, 0.03);
}

TEST(ProcessTurns, AHungSliceLosesTheTurn) {
  Party party;
  party.add(Priority::high).slice = Duration(1e6);
  const Guest& other = party.add();
  party.run(Duration(2000));
  EXPECT_LT(other.longest_wait.count(), 250);
  EXPECT_GT(party.part_of(other), 0.87);
}

TEST(ProcessTurns, SlicesNeverOverlapAndDeathsStallTheRestBriefly) {
  for_all(40, [] {
    Party party;
    const Guest& survivor = party.add(Priority::high);
    const Time deaths = opening + Duration(static_cast<double>(draw(1, 500)));
    for (Count others = draw(1, 15); others > 0; --others) {
      Guest& guest = party.add(static_cast<Priority>(static_cast<int>(draw(0, 2)) - 1), draw(0, 1) == 0 ? 1 : 0.5);
      guest.slice = Duration(static_cast<double>(draw(1, 80)) / 10);
      guest.think = Duration(static_cast<double>(draw(0, 2)));
      guest.dies = deaths;
    }
    party.run(deaths - opening + Duration(240));
    const Duration before = survivor.served;
    party.run(Duration(100));
    EXPECT_GE((survivor.served - before).count(), 96);
    EXPECT_EQ(party.overlaps, 0U);
  });
}

TEST(ProcessTurns, AnIdleEngineSleeps) {
  Party party;
  party.add();
  party.add();
  Guest& idle = party.add();
  idle.leaves = opening + Duration(100);
  party.run(Duration(200));
  idle.steps = 0;
  party.run(Duration(2000));
  EXPECT_GT(idle.served.count(), 0);
  EXPECT_EQ(idle.steps, 0U);
}

TEST(ProcessTurns, BorrowedTimeBindsANewcomerWhoThenEndsTheBorrowing) {
  Party party;
  const Guest& newcomer = party.add();
  Participant borrower(*party.table, [](Ticket) {});
  ASSERT_TRUE(borrower.borrow(opening, opening + Duration(3)));
  party.run(Duration(5));
  EXPECT_NEAR((newcomer.last_start - opening).count(), 3, 0.1);
  borrower.look(party.now);
  EXPECT_FALSE(borrower.borrow(party.now, party.now + Duration(1)));
}

TEST(ProcessTurns, FramesAreSeenUntilTheirOwnerFallsSilent) {
  Party party;
  Participant& drawer = *party.add().participant;
  Participant& other = *party.add().participant;
  const auto at = [](double time) { return opening + Duration(time); };
  const Need need{false, false, {}, {}, {Window{at(10), at(14)}, Window{at(300), at(304)}}};
  EXPECT_EQ(drawer.ask(opening, {Duration(4)}, need).ask_again, at(14));
  for (const auto& [time, start] : {std::pair(12, at(10)), std::pair(14, at(300)), std::pair(250, never)}) {
    other.look(at(time));
    EXPECT_EQ(next_frame_of(other.others(), at(time)).start, start);
  }
}

TEST(ProcessTurns, OneWhoLeavesIsGoneAtOnceAndTakesNoOthersSlot) {
  Party party;
  Participant& leaver = *party.add().participant;
  Participant& lapsed = *party.add().participant;
  Participant& watcher = *party.add().participant;
  const Time later = opening + 2 * Lease::longest;
  lapsed.ask(opening, {Duration(4)}, {});
  leaver.ask(later, {Duration(1)}, {});

  lapsed.leave();
  watcher.look(later);
  EXPECT_EQ(watcher.others().size(), 1U);
  leaver.leave();
  watcher.look(later);
  EXPECT_EQ(watcher.others().size(), 0U);
}

TEST(ProcessTurns, AFullTableStopsNobody) {
  Party party;
  for (std::size_t count = 0; count <= TurnTable::slot_count; ++count) party.add();
  party.run(Duration(10));
  EXPECT_TRUE(party.guests.back().participant->has_no_slot());
  EXPECT_GT(party.guests.back().served.count(), 0);
}

TEST(ProcessTurns, ValuesOutOfRangeAreNoticed) {
  for (std::size_t word = 0; word < sizeof(Peer) / 8; ++word) {
    Party party;
    party.add();
    party.run(Duration(10));
    party.table->peers[0][word] = 0xfff8000000000000;  // As a double, not a number.
    EXPECT_FALSE(party.add().participant->look(party.now)) << word;
  }
}

}  // namespace
}  // namespace clslice
