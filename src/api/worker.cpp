#include "clslice/worker.hpp"

#include "api/resident_worker.hpp"

namespace clslice {

TaskTicket Worker::push(const void* record, std::size_t bytes) const { return state_->push(record, bytes); }

bool Worker::wait(TaskTicket ticket, Duration timeout) const { return state_->wait(ticket, deadline_after(timeout)); }

TaskTicket Worker::done() const { return state_->done(); }

}  // namespace clslice
