// Property tests with GoogleTest's assertions. RapidCheck, which is slow to compile, stays behind this header.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "clslice/error.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Runs `property` on `cases` sets of draws, and reports the smallest failure that it can find.
/// The seed is fixed, unless GoogleTest is given one with --gtest_random_seed.
void for_all(int cases, const std::function<void()>& property);

// These are for use inside a property.

/// From `low` to `high`, both included.
Count draw(Count low, Count high);

/// From 1 to `high`, with each number of bits as likely as any other, and often at a power of two or just below.
Count draw_magnitude(Count high);

/// Any bytes.
std::string draw_bytes();

/// The message of the Error of kind bad_input that `action` must throw.
std::string refusal_of(const std::function<void()>& action);

}  // namespace clslice

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
