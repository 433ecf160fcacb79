#pragma once

#include <list>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "platform/profile.hpp"
#include "scheduler/command.hpp"
#include "scheduler/task_state.hpp"
#include "scheduler/wakeup.hpp"

namespace clslice {

/// A command, and on whose behalf it runs.
struct QueuedCommand {
  std::shared_ptr<Command> command;
  Rank rank;
  std::shared_ptr<Release> release;
};

/// Commands that become ready in order: those of an in-order queue, or a single one that is in no order.
struct Lane {
  const void* order = nullptr;  ///< Null for an unordered command.
  std::list<QueuedCommand> commands;
  std::shared_ptr<Turns::Account> account;
  Time last_turn{};
  Readiness readiness = Readiness::waiting;
  cl_event called_back_for = nullptr;  ///< Only compared, and only while the lane goes on waiting.

  /// Until this time the lane is likely to become ready, so less urgent lanes should not take the device.
  Time expected_by{};

  /// The start of a reserved window for which this lane has given up a turn since it last had one.
  Time stood_back_for = never;

  const QueuedCommand& front() const { return commands.front(); }

  /// An identity that is shared by all submissions that have to run one after another.
  const void* sequence() const { return order != nullptr ? order : front().command.get(); }
};

/// All the commands that still need turns on a device, and which of them are ready. For the dispatch thread only.
///
/// An out-of-order queue can hold any number of commands, each in a lane of its own. So that a step takes bounded
/// time, only the oldest few of each priority are *active*, and the rest wait in a backlog.
class Lanes {
 public:
  Lanes(const Profile& profile, Wakeup& wakeup) : profile_(profile), wakeup_(wakeup) {}

  /// Commands with the same non-null `order` share a lane. Returns the lane if that is new.
  Lane* add(const void* order, QueuedCommand queued);

  /// Ends cancelled commands. It checks all commands if `is_thorough`, and otherwise only the first in each active
  /// lane.
  void honour_cancellations(bool is_thorough, bool is_closing);

  /// Brings each active lane's readiness up to date, and drops the lanes that have emptied.
  void poll(const Constraints& constraints);

  /// Includes the commands in the backlog.
  std::vector<std::shared_ptr<Command>> all_commands() const;

  bool is_empty() const { return active_.empty() && backlogs_.empty(); }
  bool needs_polling() const { return needs_polling_; }

  /// The active lanes.
  auto begin() { return active_.begin(); }
  auto end() { return active_.end(); }

 private:
  struct Backlog {
    std::list<Lane> lanes;
    std::list<Lane>::iterator next_to_search = lanes.end();
  };

  void activate_from(Backlog& backlog, int priority, const Constraints& constraints);
  void poll(Lane& lane, const Constraints& constraints);
  void watch(Lane& lane);

  const Profile& profile_;
  Wakeup& wakeup_;
  std::list<Lane> active_;
  std::map<int, Backlog> backlogs_;  // By priority. None is empty.
  std::unordered_map<const void*, Lane*> ordered_;

  // All unordered commands share one account of device time. If each had its own, a steady supply of new ones would
  // always have had less time than any other lane, and would starve it.
  std::shared_ptr<Turns::Account> unordered_account_ = std::make_shared<Turns::Account>();

  bool needs_polling_ = false;
};

}  // namespace clslice
