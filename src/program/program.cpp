#include "program/program.hpp"

#include <system_error>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

bool fits_plain_offsets(const Geometry& launch) {
  for (unsigned d = 0; d < 3; ++d) {
    if (launch.offset[d] >= id_limit || launch.global[d] >= id_limit - launch.offset[d]) return false;
  }
  return true;
}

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
  auto slicer = std::make_shared<Slicer>(std::nullopt);
  slicer->refuse(std::move(obstacle));
  return slicer;
}

std::shared_ptr<Slicer> Program::slicer_for(const Geometry& launch, bool is_offset_safe) {
  const bool by_offset = is_offset_safe && fits_plain_offsets(launch);
  if (!by_offset && (!origin_.recipe || !origin_.obstacle.empty())) {
    return no_slicer(is_offset_safe ? "its global ids reach 2^31, where drivers cut offsets short" : origin_.obstacle);
  }

  std::unique_lock lock(mutex_);
  for (const std::shared_ptr<Slicer>& slicer : slicers_) {
    if (slicer->layout() ? !by_offset && slicer->layout()->suits(launch) : by_offset) return slicer;
  }
  if (slicers_.size() >= most_twins) {
    return no_slicer(fmt::format("its range fits none of the program's {} twins, and no more are built", most_twins));
  }
  auto slicer = std::make_shared<Slicer>(by_offset ? std::nullopt : std::optional(Layout::for_launch(launch)));
  slicers_.push_back(slicer);
  lock.unlock();

  try {
    toolchain_.post([program = shared_from_this(), slicer] { program->prepare(*slicer); });
  } catch (const std::system_error& error) {
    slicer->refuse(fmt::format("no thread could be started to build its twin: {}", error.what()));
  }
  return slicer;
}

void Program::prepare(Slicer& slicer) {
  try {
    const SelfTestResult driver = toolchain_.self_test(context_.get());
    if (!(slicer.layout() ? driver.twins_work : driver.offsets_work)) {
      throw failure(0, "this driver gave wrong ids in the self-test of global offsets");
    }
    if (!slicer.layout()) return slicer.settle({});
    slicer.settle(toolchain_.build_twin(context_.get(), *origin_.recipe, origin_.fingerprint, *slicer.layout()));
  } catch (const Error& error) {
    const bool is_build_log = error.kind() == Error::Kind::bad_input;
    slicer.refuse(is_build_log ? "its twin does not build: " + first_error(error) : error.what());
  } catch (const std::exception& error) {
    slicer.refuse(error.what());
  }
}

}  // namespace clslice
