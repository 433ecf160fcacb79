// A driver that prints to stdout as it is loaded, as Rockchip's does, and then crashes if asked to.
#include <csignal>
#include <cstdio>
#include <cstdlib>

[[gnu::constructor]] static void misbehave() {
  std::puts("a banner from the driver");
  if (std::getenv("RUDE_DRIVER_CRASHES") != nullptr) std::raise(SIGKILL);
}
