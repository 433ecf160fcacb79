#pragma once

namespace clslice {

/// Stands for a dispatcher that is being closed in the background. The process's exit waits until there is none, so
/// that the driver is not taken apart under it.
class LateClosing {
 public:
  LateClosing();
  ~LateClosing();
  LateClosing(const LateClosing&) = delete;
  LateClosing& operator=(const LateClosing&) = delete;
};

}  // namespace clslice
