#include "fixture.hpp"

#include "platform/files.hpp"

namespace clslice::testing {

std::string Shell::script(const std::string& commands) const {
  return "BUILD='" BUILD_FOLDER "' HERE='" TEST_FOLDER "' OCLGRIND='" OCLGRIND_LIBRARY "' LOADER='" LOADER_LIBRARY
         "'; STAND_IN=$BUILD/lib/clslice PATH=$BUILD/bin:$HERE:$PATH; cd '" +
         folder.path().native() +
         "'; export CLSLICE_RUNTIME_DIR=$PWD/runtime CLSLICE_MAX_GROUPS=2\n"
         "retry() { n=0; until \"$@\"; do n=$((n + 1)); [ $n -lt 600 ] || exit 9; sleep 0.05; done; }\n" +
         commands;
}

Result Shell::shell(const std::string& commands) const {
  const int status = std::system(script("exec >out 2>err </dev/null\n" + commands).c_str());
  return {status_of(status), text_of("out"), text_of("err")};
}

std::string Shell::text_of(const std::string& file) const {
  return read_start(folder.path() / file, 1 << 22).value_or("(missing)");
}

nlohmann::json Shell::reported(const std::string& kernel) const {
  const nlohmann::json report = json_of("report.json");
  for (const auto& entry : report.at("kernels")) {
    if (entry.at("name") == kernel) return entry;
  }
  return nlohmann::json::object();
}

void Shell::expect_sliced_once(const Result& result) const {
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("correct\n"));
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
  auto ids = reported("ids");
  EXPECT_EQ(ids["launches"], 1);
  EXPECT_EQ(ids["sliced_launches"], 1);
  EXPECT_GE(ids["slices"], 8);
  EXPECT_LE(ids["slices"], 16);
}

}  // namespace clslice::testing
