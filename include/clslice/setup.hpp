// Optional helpers for finding a device and building a program.
#pragma once

#include <string>

#include "clslice/export.hpp"
#include "clslice/handles.hpp"

namespace clslice {

/// The first GPU, else the first device of any type. A `selector` narrows the choice: "gpu", "cpu", an index among all
/// devices, or part of a device's or platform's name, in any letter case. Throws Error, listing the devices there are.
CLSLICE_API cl_device_id find_device(const std::string& selector = "");

/// Builds `program` for all its devices. Throws an Error that contains the build log. It adds -cl-kernel-arg-info if
/// the driver accepts it, so that submit can check the kinds of arguments. If the program includes files, it adds a -D
/// option that records their contents, so that a twin is never built from files that have changed.
CLSLICE_API void build(Borrowed<cl_program> program, const std::string& options = "");

/// The text of cl/resumable.h, to put in front of a source with marked loops, whose lines keep their numbers.
/// See docs/reference/resumable.md.
CLSLICE_API std::string resumable_header();

}  // namespace clslice
