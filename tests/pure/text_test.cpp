#include "core/text.hpp"

#include <cmath>

#include "core/fields.hpp"
#include "property.hpp"

namespace clslice {
namespace {

TEST(Text, ReadsDurationsAsPeopleTypeThem) {
  for (const char* text : {"4", "4ms", "4 ms", " 4MS\r\n", "4.0ms", "+4ms", "4 milliseconds", "4000us", "4000 \u00B5s",
                           "4000\u03BCs", "0.004s", ".004 sec", "4e-3s", "4\tmsec"}) {
    EXPECT_DOUBLE_EQ(parse_duration(text).count(), 4) << text;
  }
}

TEST(Text, RefusesWhatIsNotADurationAndShowsOne) {
  for (const char* text :
       {"", "ms", "fast", "4 m", "4min", "4,5ms", "4 4", "1.2.3", "nan", "inf", "1e999", "1e308s", "0x10", "4ms4"}) {
    const std::string message = refusal_of([&] { parse_duration(text); });
    EXPECT_CONTAINS(message, "'" + std::string(text) + "'");
    EXPECT_CONTAINS(message, "like 4ms");
  }
}

TEST(Text, ReadsFractionsAsPeopleTypeThem) {
  for (const char* text : {"80%", "80 %", "80", "0.8", ".8", " 0.80\r\n"}) {
    EXPECT_DOUBLE_EQ(parse_fraction(text), 0.8) << text;
  }
  EXPECT_DOUBLE_EQ(parse_fraction("1"), 1);
  EXPECT_DOUBLE_EQ(parse_fraction("1%"), 0.01);
  for (const char* text : {"", "%", "half", "1.5", "0,8", "80ms", "4/5"}) {
    EXPECT_CONTAINS(refusal_of([&] { parse_fraction(text); }), "like 80%");
  }
}

TEST(Text, ReadsCountsOfAllSixtyFourBits) {
  EXPECT_EQ(parse_count(" 64\r\n"), 64U);
  EXPECT_EQ(parse_count("18446744073709551615"), ~Count{0});
  for (const char* text : {"", "-1", "1.5", "64k", "1,000", "18446744073709551616"}) {
    EXPECT_CONTAINS(refusal_of([&] { parse_count(text); }), "whole number");
  }
}

TEST(Text, ReadsSwitchesInAnyCase) {
  for (const char* text : {"on", "ON", "1", "True", " yes\r\n"}) EXPECT_TRUE(parse_switch(text)) << text;
  for (const char* text : {"off", "Off", "0", "FALSE", "no "}) EXPECT_FALSE(parse_switch(text)) << text;
  EXPECT_CONTAINS(refusal_of([] { parse_switch("maybe"); }), "'maybe'");
}

TEST(Text, WritesDurationsInAFittingUnit) {
  EXPECT_EQ(to_text(Duration(0)), "0 ms");
  EXPECT_EQ(to_text(Duration(0.25)), "250 us");
  EXPECT_EQ(to_text(Duration(0.9996)), "1 ms");
  EXPECT_EQ(to_text(Duration(16.666)), "16.7 ms");
  EXPECT_EQ(to_text(Duration(999.6)), "1 s");
  EXPECT_EQ(to_text(Duration(3.6e6)), "3600 s");
}

TEST(Text, ReadsBackTheDurationsThatItWrites) {
  for_all(500, [] {
    const Duration duration = std::chrono::nanoseconds(draw_magnitude(Count{1} << 50U));
    EXPECT_NEAR(parse_duration(to_text(duration)) / duration, 1, 0.0051);
  });
}

TEST(Text, TrimsAndSplits) {
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim(" \r\n"), "");
  EXPECT_EQ(without_byte_order_mark("\xEF\xBB\xBFkernel"), "kernel");
  EXPECT_EQ(lower_case("Mali-T760 \xC3\x89"), "mali-t760 \xC3\x89");
  EXPECT_EQ(split(",a, b,,c ", ", "), (std::vector<std::string>{"a", "b", "c"}));
}

TEST(Fields, AnyBytesPassThrough) {
  for_all(300, [] {
    std::vector<std::string> fields(static_cast<std::size_t>(draw(0, 4)));
    for (std::string& field : fields) field = draw_bytes();
    EXPECT_EQ(split_fields(join_fields(fields)), fields);
  });
}

TEST(Fields, DamagedBytesGiveNothing) {
  for (const char* bytes : {"3:ab", "3", ":", "x:a", "-1:a", "1:a2", "1;a", "4294967297:a", "99999999999999999999:a"}) {
    EXPECT_TRUE(split_fields(bytes).empty()) << bytes;
  }
}

}  // namespace
}  // namespace clslice
