#include "sim/governor.hpp"

namespace clslice::sim {

Governor::Governor(Agenda& agenda, const Hardware& hardware, Cores& cores)
    : agenda_(agenda), hardware_(hardware), cores_(cores) {
  if (!hardware_.scaling) return;
  wanted_ = hardware_.scaling->megahertz.front();
  cap(hardware_.scaling->megahertz.back());
  agenda_.after(hardware_.scaling->period, [this] { poll(); });
}

void Governor::cap(double megahertz) {
  cap_ = megahertz;
  apply();
}

void Governor::apply() { cores_.set_speed(megahertz() / hardware_.scaling->megahertz.back()); }

void Governor::poll() {
  const Hardware::Scaling& scaling = *hardware_.scaling;
  agenda_.after(scaling.period, [this] { poll(); });
  const Duration busy_time = cores_.busy_time();
  const double load = (busy_time - std::exchange(last_busy_time_, busy_time)) / scaling.period;
  if (load > scaling.up_threshold) {
    wanted_ = scaling.megahertz.back();
  } else if (load <= scaling.up_threshold - scaling.down_differential) {
    const double needed = megahertz() * load / (scaling.up_threshold - scaling.down_differential / 2);
    wanted_ = *std::lower_bound(scaling.megahertz.begin(), scaling.megahertz.end(), needed);
  }
  apply();
}

}  // namespace clslice::sim
