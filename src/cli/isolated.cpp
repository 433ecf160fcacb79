#include "cli/isolated.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "platform/own_tools.hpp"
#include "probe/driver_process.hpp"

namespace clslice::cli {

Json isolated(Duration patience, const std::function<Json()>& examine) {
  try {
    DriverProcess child([&] {
      keep_layer_out();
      Json result;
      try {
        result = examine();
      } catch (const std::exception& error) {
        result = {{"error", error.what()}};
      }
      std::fflush(stdout);  // What the driver had to say.
      dprintf(DriverProcess::channel, "%s\n", json_text(result).c_str());
    });
    return Json::parse(child.read_line(patience));
  } catch (const Error& error) {
    return {{"error", fmt::format("the OpenCL driver failed: {}", error.what())}};
  }
}

}  // namespace clslice::cli
