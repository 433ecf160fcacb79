#pragma once

#include "sim/cores.hpp"

namespace clslice::sim {

/// Linux's simple_ondemand: sets the cores' clock from their load over the last period. It starts at the lowest step,
/// as on an idle desktop. With no Hardware::scaling it does nothing.
class Governor {
 public:
  Governor(Agenda& agenda, const Hardware& hardware, Cores& cores);
  Governor(const Governor&) = delete;
  Governor& operator=(const Governor&) = delete;

  /// Holds the clock at or below `megahertz`, which is one of the steps, as a thermal limit does.
  void cap(double megahertz);

  double megahertz() const { return std::min(wanted_, cap_); }

 private:
  void poll();
  void apply();

  Agenda& agenda_;
  const Hardware& hardware_;
  Cores& cores_;
  double wanted_ = 0;
  double cap_ = 0;
  Duration last_busy_time_{};
};

}  // namespace clslice::sim
