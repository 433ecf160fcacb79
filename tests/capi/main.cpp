#include "fixture.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (clslice_set_option("max_groups", "4") != CLSLICE_SUCCESS ||
      clslice_set_option("budget", "60 s") != CLSLICE_SUCCESS || clslice_keep_warnings() != CLSLICE_SUCCESS ||
      clslice_intercept() != CLSLICE_SUCCESS) {
    std::puts(clslice_last_error());
    return 1;
  }
  return RUN_ALL_TESTS();
}
