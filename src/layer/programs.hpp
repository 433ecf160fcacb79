#pragma once

#include "intake/program_record.hpp"
#include "layer/layer.hpp"

namespace clslice::layer {

using Programs = Registry<cl_program, ProgramRecord>;

}  // namespace clslice::layer
