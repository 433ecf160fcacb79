#include "sim/queues.hpp"

#include <algorithm>

#include "sim/resuming.hpp"

namespace clslice::sim {
namespace {

bool is_ready(const Event& command) {
  const auto has_ended = [](const auto& event) { return event->has_ended(); };
  // The job slot keeps a queue's atoms in order, so a kernel need not wait for the end of one that has already been
  // submitted.
  const auto is_clear = [&](const auto& event) {
    return event->has_ended() || (command.dispatch && event->status == CL_SUBMITTED);
  };
  return command.flush != 0 && std::all_of(command.wait_list.begin(), command.wait_list.end(), has_ended) &&
         std::all_of(command.follows.begin(), command.follows.end(), is_clear);
}

bool is_doomed(const Event& command) {
  return std::any_of(command.wait_list.begin(), command.wait_list.end(),
                     [](const auto& event) { return event->status < CL_COMPLETE; });
}

}  // namespace

Queues::Queues(Agenda& agenda, const Hardware& hardware, JobSlot& slot)
    : agenda_(agenda),
      hardware_(hardware),
      slot_(slot),
      client_(slot.add_client(JobSlot::Client::Kind::compute)),
      noise_(hardware.seed) {}

void Queues::enqueue(const std::shared_ptr<Queue>& queue, const std::shared_ptr<Event>& command, bool is_barrier) {
  command->queued = agenda_.now();
  command->is_profiled = (queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  if (!command->dispatch && command->wait_list.empty()) command->follows = std::exchange(queue->unfinished, {});
  if (queue->fence) command->follows.push_back(queue->fence);
  if (is_barrier || queue->is_in_order()) queue->fence = command;
  if (!queue->is_in_order()) queue->unfinished.push_back(command);
  if (queue->held.empty()) holding_.push_back(queue);
  queue->held.push_back(command);
}

void Queues::flush(Queue& queue) {
  ++flushes_;
  for (auto command = queue.held.rbegin(); command != queue.held.rend() && (*command)->flush == 0; ++command) {
    (*command)->flush = flushes_;
  }
  advance();
}

void Queues::flush_all() {
  for (const auto& queue : std::vector(holding_)) flush(*queue);
}

void Queues::set_user_event(Event& event, cl_int status) {
  end(event, status);
  agenda_.after(hardware_.event_latency, [this] { advance(); });
}

void Queues::on_end(Event& event, std::function<void()> callback) {
  if (event.has_ended()) {
    agenda_.after(hardware_.callback_latency, std::move(callback));
  } else {
    event.callbacks.push_back(std::move(callback));
  }
}

void Queues::advance() {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (const auto& queue : holding_) has_moved |= advance(*queue);
  }
  const auto is_empty = [](const auto& queue) { return queue->held.empty(); };
  holding_.erase(std::remove_if(holding_.begin(), holding_.end(), is_empty), holding_.end());
}

bool Queues::advance(Queue& queue) {
  const std::size_t held = queue.held.size();
  Commands batch;
  for (auto place = queue.held.begin(); place != queue.held.end();) {
    const std::shared_ptr<Event> command = *place;
    if (!is_ready(*command)) {
      if (queue.is_in_order()) break;
      ++place;
      continue;
    }
    place = queue.held.erase(place);
    if (is_doomed(*command)) {
      end(*command, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    } else if (!command->dispatch) {
      command->start = command->end = agenda_.now();
      const Duration latency = command->transfer ? hardware_.transfer_latency : Duration{};
      if (command->transfer) std::exchange(command->transfer, {})();
      if (latency == Duration{}) {
        end(*command, CL_COMPLETE);
      } else {
        agenda_.after(latency, [this, command] {
          end(*command, CL_COMPLETE);
          advance();
        });
      }
    } else {
      if (!batch.empty() && batch.back()->flush != command->flush) send(queue, std::exchange(batch, {}));
      command->status = CL_SUBMITTED;
      batch.push_back(command);
    }
    command->wait_list.clear();
    command->follows.clear();
  }
  if (!batch.empty()) send(queue, std::move(batch));
  return queue.held.size() != held;
}

void Queues::send(Queue& queue, Commands batch) {
  Atom atom;
  atom.queue = &queue;
  std::vector<cl_int> statuses;
  Duration delay = hardware_.launch_latency;
  for (const auto& command : batch) {
    const Dispatch& dispatch = *command->dispatch;
    const auto fault = faults_.find(kernels_sent_++);
    statuses.push_back(fault != faults_.end() ? fault->second : CL_COMPLETE);
    atom.tasks.push_back(make_task(command->dispatch, fault != faults_.end()));
    if (dispatch.kernel->program->compiled.emplace(dispatch.kernel->name, dispatch.range.local).second) {
      delay += hardware_.lazy_compile;
    }
  }

  atom.on_end = [this, batch = std::move(batch), statuses](const Atom& ended) mutable {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Task& task = ended.tasks[i];
      batch[i]->start = std::min(task.start, agenda_.now());
      batch[i]->end = std::min(task.end, agenda_.now());
      if (task.end == never && !hardware_.kills_silently) statuses[i] = CL_OUT_OF_RESOURCES;
    }
    agenda_.after(hardware_.event_latency, [this, batch, statuses] {
      for (std::size_t i = 0; i < batch.size(); ++i) report(*batch[i], statuses[i]);
      advance();
    });
  };
  queue.last_arrival = std::max(queue.last_arrival, agenda_.now() + delay);
  agenda_.at(queue.last_arrival, [this, atom = std::move(atom)]() mutable { slot_.submit(client_, std::move(atom)); });
}

Task Queues::make_task(const std::shared_ptr<const Dispatch>& dispatch, bool is_faulty) {
  Task task;
  task.setup = hardware_.kernel_setup;
  task.groups = dispatch->range.total_groups() / (is_faulty ? 2 : 1);
  task.cost = [dispatch, factor = noise_.factor(hardware_.noise)](Count index) {
    return factor * (dispatch->report ? cost_of_pass(*dispatch, index)
                                      : dispatch->kernel->code.cost(dispatch->group(index), dispatch->arguments));
  };
  task.on_group_end = [this, dispatch](Count index) {
    const bool has_finished = !dispatch->report || end_pass(*dispatch, index);
    if (keeps_records && has_finished) ++dispatch->buffer->runs[dispatch->group(index).first_item];
  };
  return task;
}

void Queues::report(Event& command, cl_int status) {
  const auto dispatch = std::move(command.dispatch);
  if (keeps_records) {
    log_.push_back({dispatch->kernel->name, dispatch->range.total_groups(), command.start, command.end, status});
  }
  end(command, status);
}

void Queues::end(Event& event, cl_int status) {
  event.status = status;
  for (auto& callback : std::exchange(event.callbacks, {})) on_end(event, std::move(callback));
}

}  // namespace clslice::sim
