// The program that is soaked. It takes every failed call in its stride, and holds clslice to what it reports.
#pragma once

#include <atomic>
#include <memory>

#include "burst.hpp"
#include "clslice/dispatcher.hpp"
#include "driver/table.hpp"

namespace clslice::soak {

enum class Route { api, layer };

struct Tally {
  std::atomic<std::uint64_t> launches{0};
  std::atomic<std::uint64_t> completed{0};
  std::atomic<std::uint64_t> cancelled{0};
  std::atomic<std::uint64_t> batches{0};
};

/// What a program's threads share: a context, a program, and for the API a dispatcher.
struct Session {
  Session(Route route, const DriverTable& table, cl_device_id its_device, const Options& options, Threading threading);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const DriverTable& cl;  ///< What the program calls: the layer, or the faulty driver itself.
  cl_device_id device;
  cl_context context;
  cl_program program;
  std::unique_ptr<Dispatcher> dispatcher;
};

/// One thread of the program, with a queue and a kernel of its own.
class Client {
 public:
  Client(Session& session, Tally& tally, bool is_out_of_order);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  /// Launches a random burst, meddles with it, waits for it, and verifies it.
  void run_burst(Random& random);

 private:
  void through_api(Random& random, Burst& burst, cl_mem buffer, cl_event start);
  void through_layer(Random& random, Burst& burst, cl_mem buffer, cl_event start);
  void meddle(Random& random, const Job& job) const;
  void open(cl_event start) const;
  void read(Burst& burst, cl_mem buffer) const;

  Session& session_;
  const DriverTable& cl_;
  Tally& tally_;
  bool is_out_of_order_;
  cl_command_queue queue_;
  cl_kernel kernel_;
};

}  // namespace clslice::soak
