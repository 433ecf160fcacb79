#include "scheduler/wakeup.hpp"

#include "driver/commands.hpp"
#include "figures.hpp"

namespace clslice::sim {
namespace {

TEST(Wakeup, AnEventRingsThoseThatLiveAndKeepsNoneAlive) {
  Machine machine;
  const auto event = EventHandle::create("a user event", driver().clCreateUserEvent, machine.context());
  const auto kept = std::make_shared<Wakeup>();
  auto dropped = std::make_shared<Wakeup>();
  kept->ring_after(event.get());
  dropped->ring_after(event.get());
  EXPECT_EQ(dropped.use_count(), 1);
  dropped.reset();
  EXPECT_FALSE(kept->take_ring());

  driver().clSetUserEventStatus(event.get(), CL_COMPLETE);
  machine.run_for(Duration(1));
  EXPECT_TRUE(kept->take_ring());
}

}  // namespace
}  // namespace clslice::sim
