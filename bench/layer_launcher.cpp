#include "bench/layer_launcher.hpp"

#include <mutex>
#include <utility>

#include "bench/slice_totals.hpp"
#include "clslice/intercept.hpp"

namespace clslice::bench {
namespace {

/// What the layer's threads have reported, for the current LayerLauncher.
struct LayerNews {
  std::mutex mutex;
  Statistics slices;
  std::function<void(const std::string&)> on_warning;
};

// Never destroyed: the layer's threads outlive main.
LayerNews& layer_news() {
  static auto* const news = new LayerNews;
  return *news;
}

void count_slice(const Slice& slice) {
  Statistics one;
  one.slices = 1;
  one.device_time = one.shortest_slice = one.longest_slice = slice.time;
  const std::lock_guard lock(layer_news().mutex);
  accumulate(layer_news().slices, one);
}

void pass_on_warning(const std::string& warning) {
  const std::lock_guard lock(layer_news().mutex);
  if (layer_news().on_warning) layer_news().on_warning(warning);
}

void listen_to_layer(std::function<void(const std::string&)> on_warning) {
  const std::lock_guard lock(layer_news().mutex);
  layer_news().slices = {};
  layer_news().on_warning = std::move(on_warning);
}

}  // namespace

bool start_layer(Options options) {
  listen_to_layer(std::exchange(options.on_warning, pass_on_warning));
  options.on_slice = count_slice;
  try {
    intercept(options);
    return true;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::bad_input) throw;
    return false;
  }
}

LayerLauncher::LayerLauncher(const Rig& rig, const Options& options) : PlainLauncher(rig.sliced_queue) {
  intercept(options);
  listen_to_layer(options.on_warning);
}

LayerLauncher::~LayerLauncher() { listen_to_layer(nullptr); }

Statistics LayerLauncher::take_other_slices() {
  const std::lock_guard lock(layer_news().mutex);
  return std::exchange(layer_news().slices, {});
}

}  // namespace clslice::bench
