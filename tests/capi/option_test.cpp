#include "fixture.hpp"

namespace clslice::testing {
namespace {

std::string option_text(const char* name) {
  const char* value = "?";
  EXPECT_OK(clslice_get_option(name, &value));
  return value;
}

TEST_F(CApi, TheBudgetAndTheShareChangeAndAreRestored) {
  const auto in_force = [&](auto get) {
    double value = 0;
    EXPECT_OK(get(device(), &value));
    return value;
  };
  const std::string budget = option_text("budget");
  const std::string share = option_text("share");
  EXPECT_EQ(share, "");
  EXPECT_OK(clslice_set_option(" Budget", "500 US\r\n"));
  EXPECT_OK(clslice_set_option("share", "25%"));
  expect_error(clslice_set_option("budget", "0"), CLSLICE_BAD_INPUT, "out of range");
  EXPECT_EQ(option_text("BUDGET"), "500 US");
  EXPECT_EQ(in_force(clslice_get_budget), 0.5);
  EXPECT_EQ(in_force(clslice_get_share), 0.25);

  EXPECT_OK(clslice_set_option("budget", budget.c_str()));
  EXPECT_OK(clslice_set_option("share", share.c_str()));
  EXPECT_EQ(in_force(clslice_get_budget), 60000);
  EXPECT_EQ(in_force(clslice_get_share), 1);
}

// As in printf("%d %s", clslice_set_option(...), clslice_last_error()), where C may call the second function first.
TEST_F(CApi, TheLastErrorsPointerOutlivesTheNextError) {
  const char* message = clslice_last_error();
  EXPECT_EQ(clslice_set_option(std::string(5000, 'x').c_str(), "1"), CLSLICE_BAD_INPUT);
  EXPECT_EQ(clslice_set_option("budgt", "1"), CLSLICE_BAD_INPUT);
  ASSERT_TRUE(message == clslice_last_error());
  EXPECT_THAT(message, HasSubstr("budgt"));
}

TEST_F(CApi, OtherOptionsAreFixedByNow) {
  EXPECT_OK(clslice_set_option("max-groups", "4"));
  expect_error(clslice_set_option("max_groups", "5"), CLSLICE_TOO_LATE, "max_groups");
  EXPECT_EQ(option_text("max_groups"), "4");
  expect_error(clslice_set_option("bugdet", "1"), CLSLICE_BAD_INPUT, "the options are budget");
  expect_error(clslice_set_option(nullptr, "1"), CLSLICE_BAD_INPUT, "null");
  EXPECT_THAT(clslice_version(), ::testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
}

class Warnings : public CApi {
 protected:
  /// Each failure gives one warning.
  void fail_a_job() {
    const cl::Event job = start_endless();
    clslice_set_time_limit(job(), 1e-6);
    EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  }
};

TEST_F(Warnings, GoToTheCallback) {
  std::vector<std::string> texts;
  EXPECT_OK(clslice_set_warning_callback(
      [](const char* text, void* list) { static_cast<std::vector<std::string>*>(list)->emplace_back(text); }, &texts));
  fail_a_job();
  EXPECT_OK(clslice_keep_warnings());
  EXPECT_THAT(texts, ::testing::ElementsAre(HasSubstr("kernel 'idle' failed")));
  EXPECT_EQ(clslice_next_warning(), nullptr);
}

TEST_F(Warnings, AreKeptUpToALimit) {
  for (int count = 0; count < 259; ++count) fail_a_job();
  for (int count = 0; count < 256; ++count) ASSERT_THAT(clslice_next_warning(), HasSubstr("time limit"));
  EXPECT_STREQ(clslice_next_warning(), "3 more warnings were dropped");
  EXPECT_EQ(clslice_next_warning(), nullptr);
}

TEST_F(CApi, AReservationIsInForceUntilItIsReleased) {
  clslice_reservation* reservation = nullptr;
  expect_error(clslice_reserve(device(), 10, 20, &reservation), CLSLICE_BAD_INPUT, "");
  expect_error(clslice_begin_frame(reservation), CLSLICE_BAD_INPUT, "null");
  clslice_release_reservation(reservation);

  EXPECT_OK(clslice_reserve(device(), 50000, 40000, &reservation));
  EXPECT_OK(clslice_begin_frame(reservation));
  const cl::Event first = append(queue, 1);
  EXPECT_EQ(clslice_wait(first(), 100), CLSLICE_TIMED_OUT);
  EXPECT_OK(clslice_end_frame(reservation));
  EXPECT_OK(clslice_wait(first(), 20000));

  EXPECT_OK(clslice_begin_frame(reservation));
  const cl::Event second = append(queue, 2);
  EXPECT_EQ(clslice_wait(second(), 100), CLSLICE_TIMED_OUT);
  clslice_release_reservation(reservation);
  EXPECT_OK(clslice_wait(second(), 20000));
}

}  // namespace
}  // namespace clslice::testing
