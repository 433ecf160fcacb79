#include "client.hpp"

#include <optional>
#include <thread>

#include "clslice/intercept.hpp"
#include "driver/query.hpp"
#include "faulty_driver.hpp"

namespace clslice::soak {
namespace {

/// Repeats a call for as long as the injected faults can explain its failure.
template <class Call>
void until_done(const char* action, const Call& call) {
  cl_int status = CL_SUCCESS;
  for (int attempt = 0; attempt < 100; ++attempt) {
    if ((status = call()) == CL_SUCCESS) return;
  }
  give_up(std::string(action) + " keeps failing with " + status_name(status));
}

template <class Create, class... Parameters>
auto created(Create create, Parameters... arguments) {
  decltype(create(arguments..., nullptr)) object = nullptr;
  until_done("creating an object", [&] {
    cl_int status = CL_SUCCESS;
    object = create(arguments..., &status);
    return status;
  });
  return object;
}

Duration random_budget(Random& random) { return Duration(0.05 * static_cast<double>(1U << pick(random, 8))); }

Extent extent_of(const RandomLaunch::Sizes& sizes, unsigned dimensions) {
  if (dimensions == 1) return {sizes[0]};
  return dimensions == 2 ? Extent(sizes[0], sizes[1]) : Extent(sizes[0], sizes[1], sizes[2]);
}

void verify_whole(const Burst& burst, const RandomLaunch& launch, GroupStatus status) {
  burst.verify(launch, [status](const RandomLaunch::Sizes& /*group*/) { return status; });
}

}  // namespace

Session::Session(Route route, const DriverTable& table, cl_device_id its_device, const Options& options,
                 Threading threading)
    : cl(table), device(its_device) {
  const char* source = stir_source;
  context = created(cl.clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  program = created(cl.clCreateProgramWithSource, context, 1U, &source, nullptr);
  until_done("building", [&] { return cl.clBuildProgram(program, 1, &device, "", nullptr, nullptr); });
  if (route == Route::api) dispatcher = std::make_unique<Dispatcher>(options, threading);
}

Session::~Session() {
  cl.clReleaseProgram(program);
  cl.clReleaseContext(context);
}

Client::Client(Session& session, Tally& tally, bool is_out_of_order)
    : session_(session),
      cl_(session.cl),
      tally_(tally),
      is_out_of_order_(is_out_of_order),
      queue_(created(cl_.clCreateCommandQueue, session.context, session.device,
                     cl_command_queue_properties{is_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0U})),
      kernel_(created(cl_.clCreateKernel, session.program, "stir")) {}

Client::~Client() {
  cl_.clReleaseKernel(kernel_);
  cl_.clReleaseCommandQueue(queue_);
}

void Client::run_burst(Random& random) {
  Burst burst(random);
  cl_mem buffer = created(cl_.clCreateBuffer, session_.context, cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                          burst.words.size() * sizeof(cl_uint), burst.words.data());
  // With this, all of the burst is queued before any of it can start.
  cl_event start = one_in(random, 4) ? created(cl_.clCreateUserEvent, session_.context) : nullptr;
  session_.dispatcher ? through_api(random, burst, buffer, start) : through_layer(random, burst, buffer, start);
  if (start != nullptr) cl_.clReleaseEvent(start);
  cl_.clReleaseMemObject(buffer);
  tally_.launches += burst.launches.size();
}

void Client::open(cl_event start) const {
  const Shield shield;
  if (start != nullptr) check(cl_.clSetUserEventStatus(start, CL_COMPLETE), "setting a user event");
}

void Client::read(Burst& burst, cl_mem buffer) const {
  const Shield shield;
  check(cl_.clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, burst.words.size() * sizeof(cl_uint), burst.words.data(), 0,
                                nullptr, nullptr),
        "reading the results");
}

void Client::meddle(Random& random, const Job& job) const {
  Dispatcher& dispatcher = *session_.dispatcher;
  if (one_in(random, 16)) dispatcher.set_budget(random_budget(random));
  if (one_in(random, 64)) dispatcher.set_share(one_in(random, 4) ? 0.8 : 1);
  if (one_in(random, 64)) dispatcher.set_policy(static_cast<Policy>(pick(random, 4)));
  if (!one_in(random, 6)) return;
  job.wait_for(std::chrono::microseconds(pick(random, 500)));
  const bool pauses = one_in(random, 2);
  if (pauses) job.pause();
  if (!pauses || one_in(random, 2)) job.cancel();
  std::this_thread::yield();
  job.resume();
}

void Client::through_api(Random& random, Burst& burst, cl_mem buffer, cl_event start) {
  std::vector<std::optional<Job>> jobs;
  std::vector<cl_event> waits;
  if (start != nullptr) waits.push_back(start);
  for (const RandomLaunch& launch : burst.launches) {
    const auto [first, before, rounds, salt, knows_groups] = launch.scalars();
    std::optional<Job>& job = jobs.emplace_back();
    try {
      job = session_.dispatcher->submit(
          queue_, kernel_, extent_of(launch.offset, launch.dimensions), extent_of(launch.global, launch.dimensions),
          launch.has_local_size ? extent_of(launch.local, launch.dimensions) : Extent(),
          {buffer, first, before, rounds, salt, knows_groups}, waits, {static_cast<int>(pick(random, 3))});
      if (is_out_of_order_) waits = {job->raw_event()};
    } catch (const Error&) {
      // It is checked below that nothing of it ran.
    }
  }
  open(start);

  for (const std::optional<Job>& job : jobs) {
    if (const std::optional<Job>& any = jobs[pick(random, jobs.size())]; job && any) {
      try {
        meddle(random, *any);
      } catch (const Error&) {
        if (any->status() != JobStatus::failed) throw;
      }
    }
  }
  for (const std::optional<Job>& job : jobs) {
    try {
      if (job) job->wait();
    } catch (const Error&) {
      if (job->status() != JobStatus::failed) throw;
    }
  }
  read(burst, buffer);

  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const std::optional<Job>& job = jobs[i];
    const RandomLaunch& launch = burst.launches[i];
    if (!job) {
      verify_whole(burst, launch, GroupStatus::not_run);
    } else if (job->status() == JobStatus::completed) {
      verify_whole(burst, launch, GroupStatus::finished);
      ++tally_.completed;
    } else if (!launch.has_local_size) {
      verify_whole(burst, launch, GroupStatus::uncertain);
    } else {
      burst.verify(launch, [&](const RandomLaunch::Sizes& id) { return job->group_status(id[0], id[1], id[2]); });
    }
    if (job && job->status() == JobStatus::cancelled) ++tally_.cancelled;
  }
}

void Client::through_layer(Random& random, Burst& burst, cl_mem buffer, cl_event start) {
  std::vector<cl_event> events;
  cl_event wait = start;
  for (const RandomLaunch& launch : burst.launches) {
    until_done("setting an argument", [&] { return cl_.clSetKernelArg(kernel_, 0, sizeof buffer, &buffer); });
    cl_uint index = 1;
    for (const std::uint32_t scalar : launch.scalars()) {
      until_done("setting an argument", [&] { return cl_.clSetKernelArg(kernel_, index, sizeof scalar, &scalar); });
      ++index;
    }
    cl_event& event = events.emplace_back();
    const bool wants_event = is_out_of_order_ || one_in(random, 2);
    // If a launch that was refused ran all the same, the repeat shows it.
    until_done("launching", [&] {
      return cl_.clEnqueueNDRangeKernel(queue_, kernel_, launch.dimensions, launch.offset.data(), launch.global.data(),
                                        launch.has_local_size ? launch.local.data() : nullptr, wait != nullptr ? 1 : 0,
                                        wait != nullptr ? &wait : nullptr, wants_event ? &event : nullptr);
    });
    wait = is_out_of_order_ ? event : nullptr;
    if (one_in(random, 8)) cl_.clFlush(queue_);
    if (one_in(random, 16)) {
      Options options;
      options.budget = random_budget(random);
      intercept(options);
    }
  }
  open(start);

  const Shield shield;
  const bool has_failure = cl_.clFinish(queue_) != CL_SUCCESS;
  read(burst, buffer);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const bool has_finished =
        !has_failure || (events[i] != nullptr && query<cl_int>(cl_.clGetEventInfo, events[i],
                                                               CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE);
    verify_whole(burst, burst.launches[i], has_finished ? GroupStatus::finished : GroupStatus::uncertain);
    if (has_finished) ++tally_.completed;
    if (events[i] != nullptr) cl_.clReleaseEvent(events[i]);
  }
}

}  // namespace clslice::soak
