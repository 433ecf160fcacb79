#include "property.hpp"

#include <gtest/gtest-spi.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace clslice {

void for_all(int cases, const std::function<void()>& property) {
  const auto run_once = [&] {
    testing::TestPartResultArray results;
    {
      const testing::ScopedFakeTestPartResultReporter intercept(&results);
      property();
    }
    if (results.size() != 0) RC_FAIL(testing::PrintToString(results.GetTestPartResult(0)));
  };
  rc::detail::TestParams params;
  params.seed = static_cast<std::uint64_t>(testing::GTEST_FLAG(random_seed));
  params.maxSuccess = cases;
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result = rc::detail::checkTestable(run_once, rc::detail::TestMetadata{}, params, quiet);
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  ADD_FAILURE() << message.str();
}

// Left to its own size, RapidCheck keeps the early cases near `low`.
Count draw(Count low, Count high) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)); }

Count draw_magnitude(Count high) {
  Count bits = 0;
  while (high >> bits > 1) ++bits;
  const Count least = Count{1} << draw(0, bits);
  const Count most = std::min(high, least + (least - 1));
  const Count kind = draw(0, 3);
  return kind == 0 ? least : kind == 1 ? most : draw(least, most);
}

std::string draw_bytes() {
  std::string bytes(static_cast<std::size_t>(draw(0, 12)), '\0');
  // Half are those that our formats give a meaning.
  for (char& byte : bytes) byte = draw(0, 1) == 0 ? "0123:\n"[draw(0, 6)] : static_cast<char>(draw(0, 255));
  return bytes;
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::bad_input) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

}  // namespace clslice
