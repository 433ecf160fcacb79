#include "program/program.hpp"

#include <system_error>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/programs.hpp"
#include "program/twin_source.hpp"

namespace clslice {
namespace {

/// The line of a build log that says most.
std::string first_error(const Error& error) {
  const std::vector<std::string> lines = split(error.what(), "\r\n");
  for (const std::string& line : lines) {
    if (contains(line, "error")) return line;
  }
  return lines.back();
}

}  // namespace

std::shared_ptr<Slicer> no_slicer(std::string obstacle) {
  auto slicer = std::make_shared<Slicer>(Route::whole);
  slicer->refuse(std::move(obstacle));
  return slicer;
}

Program::Program(Toolchain& toolchain, ContextHandle context, Origin origin)
    : toolchain_(toolchain), context_(std::move(context)), origin_(std::move(origin)) {
  facts_.failure = toolchain_.why_unreadable(origin_);
  has_reader_ = is_read_ = !facts_.failure.empty();
}

void Program::read_ahead() {
  if (has_reader_) return;
  toolchain_.post_ahead([weak = weak_from_this()] {
    if (const std::shared_ptr<Program> program = weak.lock()) program->read();
  });
}

const ProgramFacts* Program::facts() {
  if (!has_reader_ && !is_asked_for_.exchange(true)) {
    try {
      toolchain_.post([program = shared_from_this()] { program->read(); });
    } catch (const std::system_error& error) {
      if (has_reader_.exchange(true)) return nullptr;
      facts_.failure = fmt::format("no thread could be started to read it: {}", error.what());
      is_read_ = true;
    }
  }
  return is_read_ ? &facts_ : nullptr;
}

void Program::read() {
  if (has_reader_.exchange(true)) return;
  environment_options_ = toolchain_.environment_options();
  facts_ = toolchain_.read(context_.get(), origin_);
  is_read_ = true;
}

std::shared_ptr<Slicer> Program::offset_slicer() {
  std::unique_lock lock(mutex_);
  if (offset_slicer_) return offset_slicer_;
  auto slicer = offset_slicer_ = std::make_shared<Slicer>(Route::offsets);
  lock.unlock();
  start(slicer, nullptr);
  return slicer;
}

std::shared_ptr<Slicer> Program::rewritten_slicer(const KernelFacts& kernel) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Slicer>& known = rewritten_slicers_[&kernel];
  if (known) return known;
  auto slicer = known = std::make_shared<Slicer>(Route::rewritten);
  lock.unlock();
  start(slicer, &kernel);
  return slicer;
}

std::shared_ptr<Slicer> Program::prelude_slicer(const Geometry& launch, const KernelFacts* kernel, Route route) {
  if (!origin_.has_source()) return no_slicer(origin_.obstacle);
  std::unique_lock lock(mutex_);
  std::vector<std::shared_ptr<Slicer>>& known = prelude_slicers_[{kernel, route}];
  for (const std::shared_ptr<Slicer>& slicer : known) {
    if (slicer->layout()->suits(launch)) return slicer;
  }
  if (known.size() >= most_twins) {
    return no_slicer(fmt::format("its range fits none of the program's {} twins, and no more are built", most_twins));
  }
  auto slicer = known.emplace_back(std::make_shared<Slicer>(route, Layout::for_launch(launch)));
  lock.unlock();
  start(slicer, kernel);
  return slicer;
}

void Program::start(const std::shared_ptr<Slicer>& slicer, const KernelFacts* kernel) {
  const auto prepare = [program = shared_from_this(), slicer, kernel] {
    try {
      const bool has_spare_dimension = slicer->route() == Route::rewritten &&
                                       program->toolchain_.profile().specializes_zero_offset &&
                                       ignores_third_dimension(kernel->twin_source);
      slicer->settle(program->build_twin(*slicer, kernel), has_spare_dimension);
    } catch (const Error& error) {
      const bool is_build_log = error.kind() == Error::Kind::bad_input;
      slicer->refuse(is_build_log ? "its twin does not build: " + first_error(error) : error.what());
    } catch (const std::exception& error) {
      slicer->refuse(error.what());
    }
  };
  try {
    toolchain_.post(prepare);
  } catch (const std::system_error& error) {
    slicer->refuse(fmt::format("no thread could be started to build its twin: {}", error.what()));
  }
}

Recipe Program::recipe_of(const std::string& source) const {
  return {{{source, facts_.twin_options, {}}}, std::nullopt};
}

// Returns an empty handle for the offsets route, which needs only the self-test.
ProgramHandle Program::build_twin(const Slicer& slicer, const KernelFacts* kernel) const {
  cl_context context = context_.get();
  if (!toolchain_.passes_self_test(context, slicer.layout() ? Route::prelude : Route::offsets))
    throw failure(0, "this driver gave wrong ids in the self-test of global offsets");
  if (slicer.route() == Route::offsets) return {};
  if (kernel != nullptr && toolchain_.environment_options() != environment_options_)
    throw failure(0, "the driver's build options in the environment have changed since its build");
  if (slicer.route() == Route::rewritten) return toolchain_.build_rewritten(context, recipe_of(kernel->twin_source));
  if (slicer.route() == Route::suspended) {
    ProgramHandle twin =
        toolchain_.build_rewritten(context, recipe_of(suspending_twin(kernel->suspension.source, *slicer.layout())));
    make_kernel(twin.get(), kernel->place.what);  // Some drivers find a fault only now.
    return twin;
  }
  if (kernel == nullptr) return toolchain_.build_twin(context, *origin_.recipe, origin_.fingerprint, *slicer.layout());
  const Recipe own = recipe_of(kernel->own_source);
  return toolchain_.build_twin(context, own, FileSnapshot(own, toolchain_.device().platform_name).fingerprint,
                               *slicer.layout());
}

}  // namespace clslice
