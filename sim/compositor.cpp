#include "sim/compositor.hpp"

namespace clslice::sim {

Compositor::Compositor(Agenda& agenda, JobSlot& slot, Duration frame_time)
    : agenda_(agenda), slot_(slot), client_(slot.add_client(JobSlot::Client::Kind::graphics)), frame_time_(frame_time) {
  draw();
  agenda_.after(period, [this] { refresh(); });
}

void Compositor::draw() {
  drawing_since_ = agenda_.now();
  Atom frame;
  frame.tasks.emplace_back().setup = frame_time_;
  frame.on_end = [this](const Atom&) {
    waits_.push_back(agenda_.now() - *drawing_since_ - frame_time_);
    longest_wait_ = longest_wait();
    device_time_ += frame_time_;
    drawing_since_.reset();
  };
  slot_.submit(client_, std::move(frame));
}

void Compositor::refresh() {
  agenda_.after(period, [this] { refresh(); });
  ++refreshes_;
  if (drawing_since_) return;
  ++frames_;
  draw();
}

double Compositor::frames_per_second() const { return 60.0 * frames_ / std::max(refreshes_, 1U); }

Duration Compositor::longest_wait() const {
  return std::max(longest_wait_, agenda_.now() - drawing_since_.value_or(agenda_.now()) - frame_time_);
}

}  // namespace clslice::sim
