#include "report/assessment.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "policy/overrun.hpp"

namespace clslice {
namespace {

/// Rounding never shows a non-zero part as 0%, or an incomplete part as 100%.
std::string percent_of(Duration part, Duration whole) {
  const double percent = whole > Duration{} ? std::clamp(100 * (part / whole), 0.0, 100.0) : 0;
  if (percent > 0 && percent < 1) return "under 1%";
  return percent > 99 && percent < 99.999 ? "over 99%" : fmt::format("{:.0f}%", percent);
}

/// A stray slice that is over the budget and under a frame is noise.
bool has_trouble(const Occupancy& kernel) {
  return breaks_budget(kernel.longest_slice, kernel.budget) &&
         (kernel.longest_slice > display_frame || !keeps_budget(kernel.slices_over_budget, kernel.device_time));
}

std::string verdict_line(const char* label, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:16}{}\n", label, text);
}

}  // namespace

void Assessment::add(const Culprit& kernel) {
  all.add(kernel.occupancy);
  const auto rank = [](const Occupancy& one) { return std::pair(one.slices_over_frame, one.longest_slice); };
  if (rank(kernel.occupancy) > rank(worst.occupancy)) worst = kernel;
}

Assessment::Finding Assessment::finding() const {
  if (all.longest_slice <= Duration{}) return Finding::nothing_recorded;
  if (all.longest_launch <= display_frame) return Finding::not_needed;
  if (is_observed) return Finding::needed;
  if (all.longest_slice <= display_frame) return Finding::helped;
  const bool has_gained =
      2 * all.longest_slice <= all.longest_launch || 2 * all.slices_over_frame <= all.launches_over_frame;
  return has_gained ? Finding::partly_helped : Finding::did_not_help;
}

std::string Assessment::headline() const {
  const std::string launch = to_text(all.longest_launch);
  const std::string slice = to_text(all.longest_slice);
  switch (finding()) {
    case Finding::nothing_recorded:
      return is_complete ? "No launch was recorded." : "There is too little to judge by.";
    case Finding::not_needed:
      return fmt::format("{}: no launch took longer than a frame.",
                         is_observed ? "This run did not need slicing" : "There was little to gain");
    case Finding::needed:
      return fmt::format("This program needs slicing: a launch held the device for {}.", launch);
    case Finding::helped:
      return fmt::format("Slicing helped: launches of up to {} ran as slices of at most {}.", launch, slice);
    case Finding::partly_helped:
      return fmt::format("Slicing helped, but a slice still held the device for {}, which is over a frame.", slice);
    case Finding::did_not_help:
      break;
  }
  return fmt::format("Slicing did not help: the device was still held for {} at a time.", slice);
}

std::string Assessment::cause() const {
  return !is_observed && has_trouble(worst.occupancy) ? worst.occupancy.cause.text() : "";
}

std::string Assessment::remedy() const {
  const Occupancy& kernel = worst.occupancy;
  if (is_observed) return finding() == Finding::needed ? "Run it again without --observe." : "";
  if (has_trouble(kernel)) return kernel.remedy.text();
  return kernel.longest_slice > display_frame ? "The budget allows this. Try a smaller one, such as --budget 4ms." : "";
}

std::string Assessment::text() const {
  std::string text = "clslice: " + headline() + '\n';
  if (finding() != Finding::nothing_recorded) {
    const auto share = [&](Duration part) { return percent_of(part, all.device_time); };
    text +=
        verdict_line("Budget", fmt::format("{}, kept for {} of the {} of device time", to_text(all.budget),
                                           share(all.device_time - all.slices_over_budget), to_text(all.device_time)));
    text += verdict_line("Longest launch", to_text(all.longest_launch));
    if (!is_observed) text += verdict_line("Longest slice", to_text(all.longest_slice));
    text +=
        verdict_line("Over a frame",
                     fmt::format("{} of the device time was in pieces over {}{}", share(all.slices_over_frame),
                                 to_text(display_frame),
                                 is_observed ? "" : fmt::format(" ({} if unsliced)", share(all.launches_over_frame))));
    if (!is_observed) {
      text +=
          verdict_line("Builds", build_time > Duration{} ? to_text(build_time) + " in clslice's own builds" : "none");
    }
    text +=
        verdict_line("Worst kernel", fmt::format("{}, with a {} of {}", worst.name, is_observed ? "launch" : "slice",
                                                 to_text(worst.occupancy.longest_slice)));
    text += verdict_line("Cause", cause());
    text += verdict_line("Remedy", remedy().empty() ? "None is needed." : remedy());
  }
  if (!is_complete) text += verdict_line("Left out", "A process that kept no record, or used an older clslice.");
  return text;
}

const char* name_of(Assessment::Finding finding) {
  constexpr std::array names{"nothing_recorded", "not_needed", "needed", "helped", "partly_helped", "did_not_help"};
  return names.at(static_cast<std::size_t>(finding));
}

}  // namespace clslice
