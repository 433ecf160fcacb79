#include "command/loop_memory.hpp"

#include <cstring>
#include <vector>

namespace clslice {

LoopMemory::LoopMemory(cl_context context, Count slots)
    : context_(context),
      report_bytes_(bytes_for(slots)),
      report_(make_buffer(context, report_bytes_, std::vector<char>(report_bytes_).data())) {}

// The queue is in order, so the mapping comes before the first read, and the write ends before a read overwrites it.
void LoopMemory::clear_report(const QueueHandle& queue) {
  if (!copies_) return void(copies_.emplace(queue, most_reports * report_bytes_));
  std::memset(copies_->data(), 0, report_bytes_);
  copies_->write(queue.get(), report(), 0, report_bytes_);
}

EventHandle LoopMemory::read_report(const QueueHandle& queue, std::size_t slice, Count slots) const {
  return copies_->read(queue.get(), report(), slice % most_reports * report_bytes_, bytes_for(slots));
}

const cl_uint* LoopMemory::report_after(std::size_t slice) const {
  return reinterpret_cast<const cl_uint*>(copies_->data() + slice % most_reports * report_bytes_);
}

void LoopMemory::reserve_slots(Count bytes) {
  if (bytes <= slots_bytes_) return;
  slots_ = make_buffer(context_, static_cast<std::size_t>(bytes));
  slots_bytes_ = bytes;
}

}  // namespace clslice
