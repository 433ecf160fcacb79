#pragma once

namespace clslice {

/// Represents a dispatcher that is being closed in the background. At exit the process waits until there is none, so
/// that the driver is not shut down while it is in use.
class LateClosing {
 public:
  LateClosing();
  ~LateClosing();
  LateClosing(const LateClosing&) = delete;
  LateClosing& operator=(const LateClosing&) = delete;
};

}  // namespace clslice
