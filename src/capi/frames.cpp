// The C API: frame reservations.

#include "capi/calls.hpp"

struct clslice_reservation {
  std::shared_ptr<clslice::ReservationState> state;
};

namespace clslice::capi {
namespace {

ReservationState& usable_reservation(clslice_reservation* reservation) {
  ReservationState& state = *required(reservation, "the reservation")->state;
  if (!state.process.is_this_one()) throw failure(CLSLICE_FORKED, "the reservation is the parent process's");
  return state;
}

}  // namespace

extern "C" {

CLSLICE_C_API clslice_status clslice_reserve(cl_device_id device, double period_ms, double frame_ms,
                                             clslice_reservation** reservation) {
  return guarded([&] {
    *required(reservation, "the place for the reservation") = nullptr;
    auto state = required_device(device).scheduler.calendar.reserve(Duration(period_ms), Duration(frame_ms));
    *reservation = new clslice_reservation{std::move(state)};
  });
}

CLSLICE_C_API clslice_status clslice_begin_frame(clslice_reservation* reservation) {
  return guarded([&] { usable_reservation(reservation).begin_frame(std::chrono::steady_clock::now()); });
}

CLSLICE_C_API clslice_status clslice_end_frame(clslice_reservation* reservation) {
  return guarded([&] { usable_reservation(reservation).end_frame(); });
}

CLSLICE_C_API void clslice_release_reservation(clslice_reservation* reservation) {
  // In a forked child, its destructor could wait for a lock that a thread of the parent held.
  if (reservation != nullptr && reservation->state->process.is_this_one()) delete reservation;
}
}

}  // namespace clslice::capi
