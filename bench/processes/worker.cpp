#include "bench/processes/worker.hpp"

#include <unistd.h>

#include <algorithm>
#include <clslice/clslice.hpp>
#include <cstdio>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "bench/clock.hpp"
#include "core/errors.hpp"
#include "embedded/arithmetic_source.hpp"

namespace clslice::bench {
namespace {

using Message = nlohmann::json;

constexpr Duration patience_for_worker = std::chrono::minutes(3);

/// Its waves take a small part of a millisecond.
struct Chains {
  static constexpr cl_uint slot_mask = (1U << 18) - 1;

  explicit Chains(const Rig& rig)
      : kernel(rig.build_kernel(embedded::arithmetic_source, "arithmetic")),
        slots(rig.context, CL_MEM_READ_WRITE, (slot_mask + 1) * sizeof(cl_uint)),
        rounds(rig.is_gpu() ? 16384 : 256),
        width(std::min<std::size_t>(rig.is_gpu() ? 256 : 64,
                                    kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device))) {}

  Job submit(Dispatcher& dispatcher, const cl::CommandQueue& queue, std::size_t groups) const {
    return dispatcher.submit(queue, kernel, cl::NullRange, groups * width, width, {rounds, slot_mask, slots});
  }

  cl::Kernel kernel;
  cl::Buffer slots;
  cl_uint rounds;
  std::size_t width;
};

void launch_as_told(const Rig& rig, const Chains& chains, Dispatcher& dispatcher, std::size_t groups,
                    const Message& times) {
  const cl::CommandQueue queue(rig.context, rig.device);
  sleep_until(Duration(times.at("start").get<double>()));
  if (!times.contains("end")) return chains.submit(dispatcher, queue, groups).wait();
  const Duration end(times.at("end").get<double>());
  while (clock_time() < end) {
    const Job job = chains.submit(dispatcher, queue, groups);
    if (!job.wait_for(std::max(end - clock_time(), Duration{}))) job.cancel();
    job.wait();
  }
}

void reply(const Message& message) { dprintf(DriverProcess::channel, "%s\n", message.dump().c_str()); }

}  // namespace

Duration clock_time() { return Clock::now().time_since_epoch(); }

void sleep_until(Duration time) { std::this_thread::sleep_for(time - clock_time()); }

std::size_t groups_lasting(const Rig& rig, Duration time) {
  Chains chains(rig);
  chains.kernel.setArg(0, chains.rounds);
  chains.kernel.setArg(1, Chains::slot_mask);
  chains.kernel.setArg(2, chains.slots);
  const auto run = [&](std::size_t groups) {
    const Clock::time_point start = Clock::now();
    rig.whole_queue.enqueueNDRangeKernel(chains.kernel, cl::NullRange, groups * chains.width, chains.width);
    rig.whole_queue.finish();
    return since(start);
  };
  const std::size_t most = CL_INT_MAX / chains.width;
  for (std::size_t groups = rig.compute_units();; groups *= 2) {
    const Duration taken = std::min(run(groups), run(groups));  // One of them may have compiled.
    if (taken > Duration(20) || groups > most / 2)
      return static_cast<std::size_t>(
          std::clamp<double>(time / taken * static_cast<double>(groups), 8, static_cast<double>(most)));
  }
}

void serve_as_worker(const std::string& device) {
  const Rig rig(device);
  const Chains chains(rig);
  dup2(DriverProcess::channel, STDIN_FILENO);
  for (std::string line; std::getline(std::cin, line);) {
    const Message role = Message::parse(line);
    const std::size_t groups = role.at("groups");
    std::vector<std::pair<double, double>> log;
    Options options;
    options.arbiter = role.at("arbiter").get<bool>();
    options.share = 1;
    options.priority = role.at("priority").get<Priority>();
    options.on_slice = [&](const Slice& slice) {
      const Duration end = slice.end.time_since_epoch();
      log.emplace_back((end - slice.time).count(), end.count());
    };
    {
      Dispatcher dispatcher(options);
      chains.submit(dispatcher, rig.sliced_queue, groups / 8).wait();
      dispatcher.set_share(role.at("share"));
      reply("ready");

      if (!std::getline(std::cin, line)) return;
      const Message times = Message::parse(line);
      std::vector<std::future<void>> threads(role.at("threads").get<std::size_t>());
      for (auto& thread : threads)
        thread = std::async(std::launch::async, [&] { launch_as_told(rig, chains, dispatcher, groups, times); });
      for (auto& thread : threads) thread.get();
    }
    reply(log);
  }
}

Worker::Worker(const std::string& device)
    : process_([&] {
        execl("/proc/self/exe", "clslice-processes", worker_flag, device.c_str(), nullptr);
        _exit(127);
      }) {}

std::string Worker::answer() {
  try {
    return process_.read_line(patience_for_worker);
  } catch (const Error& error) {
    throw failure(0, "a worker failed: {}", error.what());
  }
}

void Worker::prepare(const Role& role, std::size_t groups) {
  process_.prompt(Message{
      {"arbiter", role.has_arbiter},
      {"share", role.share},
      {"priority", role.priority},
      {"threads", role.threads},
      {"groups",
       groups}}.dump());
  answer();
}

void Worker::begin(Duration start, std::optional<Duration> end) {
  Message times{{"start", start.count()}};
  if (end) times["end"] = end->count();
  process_.prompt(times.dump());
}

SliceLog Worker::finish() {
  SliceLog log;
  for (const Message& slice : Message::parse(answer()))
    log.push_back({Duration(slice.at(0).get<double>()), Duration(slice.at(1).get<double>())});
  return log;
}

}  // namespace clslice::bench
