#pragma once

#include <cstddef>

namespace clslice::bench {

enum class Precision { fp32, fp64 };

constexpr const char* name_of(Precision precision) { return precision == Precision::fp32 ? "single" : "double"; }

constexpr std::size_t bytes_of(Precision precision) { return precision == Precision::fp32 ? 4 : 8; }

}  // namespace clslice::bench
