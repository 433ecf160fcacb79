// A forked child has copies of our objects, but none of our threads or the driver's, and any lock may be held.
#pragma once

#include <utility>

namespace clslice {

/// Identifies the process in which this object was created.
class Process {
 public:
  Process();

  bool is_this_one() const;

  /// Throws Error in a forked child.
  void check() const;

 private:
  unsigned forks_;
};

/// Keeps what `owner` owns from ever being destroyed.
template <class Owner>
void abandon(Owner owner) {
  union Grave {
    Owner owner;
    ~Grave() {}
  } const grave{std::move(owner)};
}

}  // namespace clslice
