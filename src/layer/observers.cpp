#include "layer/layer.hpp"

namespace clslice::layer {

Observers make_observers(const Options& /*options*/) { return {}; }

}  // namespace clslice::layer
