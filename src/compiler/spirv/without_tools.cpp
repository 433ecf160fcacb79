#include "compiler/spirv/spirv.hpp"

namespace clslice {

ProgramFacts read_spirv(std::string_view /*il*/) {
  ProgramFacts facts;
  facts.failure = "clslice-compiler was built without SPIRV-Tools";
  return facts;
}

}  // namespace clslice
