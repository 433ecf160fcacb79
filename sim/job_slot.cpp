#include "sim/job_slot.hpp"

#include <algorithm>
#include <stdexcept>

namespace clslice::sim {

JobSlot::JobSlot(Agenda& agenda, const Hardware& hardware, Cores& cores)
    : agenda_(agenda), hardware_(hardware), cores_(cores) {
  if (hardware.overlaps_queues && (hardware.ticks || hardware.job_timeout)) {
    throw std::invalid_argument("a simulated device that overlaps queues can have no ticks and no job time-out");
  }
}

void JobSlot::submit(Client& client, Atom atom) {
  if (client.waiting_.empty()) round_.push_back(&client);
  client.waiting_.push_back(std::move(atom));
  schedule();
}

void JobSlot::schedule() {
  // A client whose turn it is fills every free place that it can.
  while (slot_.size() < depth && !round_.empty()) {
    Client& client = *round_.front();
    round_.pop_front();
    for (; slot_.size() < depth && !client.waiting_.empty(); client.waiting_.pop_front()) {
      slot_.push_back({&client, std::move(client.waiting_.front())});
      ++client.in_slot_;
    }
    if (!client.waiting_.empty()) round_.push_back(&client);
  }
  update_timer();
  if (!slot_.empty() && !slot_.front().is_running) start(slot_.begin());
  if (may_overlap() && !slot_.back().is_running) start(std::prev(slot_.end()));
}

bool JobSlot::may_overlap() const {
  return hardware_.overlaps_queues && slot_.size() == depth && slot_.front().client == slot_.back().client &&
         slot_.front().atom.queue != slot_.back().atom.queue;
}

void JobSlot::start(Place place) {
  place->is_running = true;
  is_stopping_ = false;
  ticks_seen_ = 0;
  if (hardware_.job_timeout) timeout_ = agenda_.after(*hardware_.job_timeout, [this] { hard_stop(); });
  run_next_task(place);
}

void JobSlot::run_next_task(Place place) {
  std::vector<Task>& tasks = place->atom.tasks;
  const auto next =
      std::partition_point(tasks.begin(), tasks.end(), [](const Task& task) { return task.end != never; });
  if (next == tasks.end()) return end(place);
  if (is_stopping_) return requeue_running();
  cores_.run(*next, [this, place] { run_next_task(place); });
}

JobSlot::Entry JobSlot::take(Place place) {
  Entry entry = std::move(*place);
  slot_.erase(place);
  --entry.client->in_slot_;
  agenda_.cancel(timeout_);
  return entry;
}

void JobSlot::end(Place place) {
  const Entry entry = take(place);
  schedule();
  entry.atom.on_end(entry.atom);
}

void JobSlot::requeue_running() {
  ++soft_stops_;
  Entry stopped = take(slot_.begin());
  Client& client = *stopped.client;
  // The client's own next atom must not pass the stopped one, so it leaves the slot too.
  if (client.in_slot_ != 0) client.waiting_.push_front(take(slot_.begin()).atom);
  client.waiting_.push_front(std::move(stopped.atom));
  round_.erase(std::remove(round_.begin(), round_.end(), &client), round_.end());
  round_.push_back(&client);
  schedule();
}

void JobSlot::hard_stop() {
  ++hard_stops_;
  cores_.kill();
  end(slot_.begin());
}

// The timer runs only while another client wants the device, and starts again with a full period.
void JobSlot::update_timer() {
  if (!hardware_.ticks) return;
  const auto runnable = [&](Client::Kind kind) {
    return std::count_if(clients_.begin(), clients_.end(), [&](const Client& client) {
      return client.kind_ == kind && client.waiting_.size() + client.in_slot_ != 0;
    });
  };
  const bool is_needed = runnable(Client::Kind::compute) >= 2 || runnable(Client::Kind::graphics) >= 1;
  if (is_needed && !next_tick_) next_tick_ = agenda_.after(hardware_.ticks->period, [this] { tick(); });
  if (!is_needed && next_tick_) agenda_.cancel(*std::exchange(next_tick_, std::nullopt));
}

void JobSlot::tick() {
  next_tick_.reset();
  update_timer();
  const unsigned seen = ticks_seen_++;
  if (seen == hardware_.ticks->soft_stop) {
    is_stopping_ = true;
    cores_.drain();
  } else if (seen == hardware_.ticks->hard_stop) {
    hard_stop();
  }
}

}  // namespace clslice::sim
