#pragma once

#include "facts/protocol.hpp"

namespace clslice {

/// Whatever is wrong with the program or its options becomes the answer's `facts.failure`.
Answer answer(const Question& question);

}  // namespace clslice
