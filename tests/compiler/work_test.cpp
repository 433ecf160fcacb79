#include "analysed.hpp"

namespace clslice::testing {
namespace {

const Geometry work_launch{1, {0, 0, 0}, {64, 1, 1}, {16, 1, 1}};

std::string work_kernel(const std::string& body, const std::string& before = "") {
  return before + " kernel void K(int n, int m, uint u, long big, global int* p, float x, const global int* in) { " +
         "const int id = get_global_id(0); " + body + " }";
}

struct TripCase {
  std::string body;
  std::optional<double> trips;  ///< Of its last loop, with n = 1000, m = 7, u = 2^32 - 1 and big = 2^60.
  std::string before = "";
};

void expect_trips(const std::vector<TripCase>& cases) {
  std::vector<std::string> texts;
  for (const TripCase& loop : cases) texts.push_back(work_kernel(loop.body, loop.before));
  const std::vector<KernelFacts> facts = facts_of_each(texts);
  const std::vector<std::int64_t> arguments{1000, 7, 0xFFFFFFFF, std::int64_t{1} << 60};
  for (std::size_t index = 0; index < cases.size(); ++index) {
    SCOPED_TRACE(texts[index]);
    ASSERT_FALSE(facts[index].loops.empty());
    const LoopFacts& loop = facts[index].loops.back();
    EXPECT_EQ(value_of(loop.trips, arguments, work_launch).value_or(-1), cases[index].trips.value_or(-1))
        << loop.place.what;
    EXPECT_EQ(value_of(facts[index].item_work, arguments, work_launch).has_value(), cases[index].trips.has_value());
  }
}

TEST(Trips, CountsCountersThatMoveByAStep) {
  expect_trips({{"for (int i = m; i < n; i++) p[i]++;", 993},
                {"for (int i = n; i < m; i++) p[i]++;", 0},
                {"for (int i = 0; i <= n; i += m) p[i]++;", 143},
                {"for (int i = n; i >= 0; --i) p[i]++;", 1001},
                {"for (uint i = n; i > 0; i -= 4) p[i]++;", 250},
                {"for (uint i = n; i; i += -1) p[i]++;", 1000},
                {"for (int i = 0; i != n; i += 8) p[i]++;", 125},
                {"for (int i = 0; i + 4 <= n; i = 4 + i) p[i]++;", 250},
                {"for (int i = 0, j = 0; i < n && j < m; i++, j++) p[i]++;", 7},
                {"for (uchar i = 0; i < 255; i++) p[i]++;", 255},
                {"int i; i = 3; while (i < n) { p[i]++; i += 2; }", 499},
                {"while (n--) p[n]++;", 1000},
                {"while (--m > 0) p[m]++;", 6},
                {"int i = 0; do p[i]++; while (++i < m);", 7},
                {"do { p[n]++; n++; } while (n < m);", 1},
                {"for (int i = 0; i < n; i++) { if (p[i]) break; if (x > i) continue; p[i]++; }", 1000},
                {"for (int i = 0; i < n; i++) if (p[i]) goto done; done: *p = 1;", 1000}});
}

TEST(Trips, CountsCountersThatDoubleOrHalve) {
  expect_trips({{"for (int i = 1; i < n; i *= 2) p[i]++;", 10},
                {"for (int i = 1; i <= 1024; i <<= 1) p[i]++;", 11},
                {"for (int i = m; i < n; i += i) p[i]++;", 8},
                {"for (uint i = get_local_size(0) / 2; i > 0; i >>= 1) p[i]++;", 4},
                {"while (n) { *p += n % 10; n /= 10; }", 4}});
}

TEST(Trips, FollowsBoundsThroughVariablesAndCalls) {
  expect_trips({{"const int end = (n + 3) & ~3; for (int i = 0; i < end / 4; i++) p[i]++;", 250},
                {"if (n > 100) n = 100; for (int i = 0; i < n; i++) p[i]++;", 100},
                {"for (int i = 0; i < (m == 7 ? n : 5); i++) p[i]++;", 1000},
                {"for (int i = 0; i < 1 << m; i++) p[i]++;", 128},
                {"for (int i = 0; i < clamp(*p, 0, m); i++) p[i]++;", 7},
                {"for (int i = 0; i < (*p & 15); i++) p[i]++;", 15},
                {"for (int i = 0; i < mad24(n, m, 2); i++) p[i]++;", 7002},
                {"int2 size = (int2)(n, m); for (int i = 0; i < size.y; i++) p[i]++;", 7},
                {"for (int i = 0; i < twice(m); i++) p[i]++;", 14, "int twice(int a) { return 2 * a; }"},
                {"fill(p, m); fill(p, 3 * m);", 21, "void fill(global int* p, int a) { while (a--) p[a] = 0; }"},
                {"local int t[9]; async_work_group_copy(t, p, n, 0);", 1000}});
}

TEST(Trips, FollowsACounterIntoTheNextLoop) {
  expect_trips({{"int i = 0; for (; i < n / 16 * 16; i += 16) p[i]++; for (; i < n; i++) p[i]++;", 8},
                {"int i = 0; for (; i + 16 <= n; i += 16) p[i]++; for (; i < n; i++) p[i]++;", 15},
                {"int i = 0; while (i < m) i += 4; for (; i > 0; i--) p[i]++;", 10},
                {"int i = n; while (i > m) i -= 2; for (; i < n; i++) p[i]++;", 994},
                {"int i = n; while (i < m) i++; for (; i > 0; i--) p[i]++;", 1000},
                {"int i = n; do i += 5; while (i < m); for (; i > 0; i--) p[i]++;", 1005},
                {"int i = 0; for (; i < n; i++) if (p[i]) break; for (; i < n; i++) p[i]++;", {}},
                {"int i = 0; while (i < n && p[i]) i++; for (; i < n; i++) p[i]++;", {}},
                {"int i = 0; while (i++ < m) x++; for (; i > 0; i--) p[i]++;", {}}});
}

TEST(Trips, BoundsLoopsThatDependOnIds) {
  expect_trips({{"for (int i = id; i < n; i += get_global_size(0)) p[i]++;", 16},
                {"for (uint i = get_local_id(0); i < n; i += get_local_size(0)) p[i]++;", 63},
                {"for (int i = 0; i < id; i++) p[i]++;", 63},
                {"for (int i = id - m; i <= id + m; i++) p[i]++;", 15},
                {"int from = get_global_id(0) - m; for (int i = from; i < id; i++) p[i]++;", 7},
                {"for (int i = max(id - m, 0); i <= min(id + m, n); i++) p[i]++;", 15},
                {"for (int i = id * m; i < min((id + 1) * m, n); i++) p[i]++;", 7},
                {"for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) p[j]++;", 999},
                {"for (int i = 0; i < n; i += 8) for (int j = i; j < i + 8; j++) p[j]++;", 8}});
}

TEST(Trips, GivesNoBoundRatherThanAWrongOne) {
  expect_trips({{"for (int i = 0; i < *p; i++) x++;", {}},
                {"for (int i = 0; i < x; i++) p[i]++;", {}},
                {"for (;;) if (p[n++]) break;", {}},
                {"for (uchar i = 0; i < n; i++) p[i]++;", {}},
                {"for (uint i = 0; i <= u; i++) p[i]++;", {}},
                {"for (uint i = 0; i < u; i += 2) p[i]++;", {}},
                {"for (uint i = n; i >= 0; i--) p[i]++;", {}},
                {"for (uint i = m; i > 0; i -= 4) p[i]++;", {}},
                {"for (int i = 0; i < u; i++) p[i]++;", {}},
                {"for (uint i = 0; i < m - n; i++) p[i]++;", {}},
                {"for (int i = 0; i != n; i += m) p[i]++;", {}},
                {"for (int i = n; i != m; i++) p[i]++;", {}},
                {"for (int i = 0; i < n; i += m - 7) p[i]++;", {}},
                {"for (int i = 0; i < n; i *= 2) p[i]++;", {}},
                {"for (uint i = 1; i < u; i <<= 1) p[i]++;", {}},
                {"for (int i = -n; i; i >>= 1) p[i]++;", {}},
                {"for (long i = big; i < big + n; i++) p[i]++;", {}},
                {"for (int i = 0; i < n; i++) if (p[i]) i--;", {}},
                {"for (int i = 0; i < mul24(n << 14, m); i++) p[i]++;", {}},
                {"for (int i = 0; i < n; i++) n++;", {}},
                {"for (int i = 0; i < n;) if (p[i]) i++;", {}},
                {"for (int i = 0; i < n;) { if (*p) continue; i++; }", {}},
                {"for (int i = 0; i < n;) { if (*p) goto on; i++; on:; }", {}},
                {"for (int i = 0; i < n; *p && i++) x++;", {}},
                {"for (int i = 0; i < n; *p ?: i++) x++;", {}},
                {"for (int i = 0; i < n || *p; i++) x++;", {}},
                {"for (int i = 0; i < n; i++) reset(&i);", {}, "void reset(int* i) { *i = 0; }"},
                {"int* q = &n; *q = *p; for (int i = 0; i < n; i++) x++;", {}},
                {"switch (m) { case 7: n = *p; case 8: for (int i = 0; i < n; i++) x++; }", {}},
                {"if (m) { n = *p; goto on; } n = 1; on: for (int i = 0; i < n; i++) x++;", {}},
                {"for (int k = 0; k < 2; k++) { for (int i = 0; i < m; i++) x++; m *= n; }", {}},
                {"int i = -*p; goto in; for (i = 0; i < n; i++) { in: x++; }", {}},
                {"again: if (--n) goto again;", {}},
                {"*p = deep(n);", {}, "int deep(int a) { return a ? deep(a - 1) : 0; }"},
                {"local int t[9]; async_work_group_copy(t, p, *p, 0);", {}}});
}

TEST(Trips, KeepsTwoReadsOfMemoryApart) {
  expect_trips({{"for (int i = p[0] & 15; i < (p[1] & 15); i++) x++;", 15},
                {"for (int i = low(p); i < low(p); i++) x++;", 15, "int low(global int* p) { return ++*p & 15; }"}});
}

TEST(Trips, ReadsPartsOfArguments) {
  const KernelFacts facts = facts_of(
      "typedef struct { char a; short b; int c; } S;"
      "kernel void K(S s, int2 v, global int* p) { for (int i = s.b; i < s.c + v.y; i++) p[i]++; }");
  EXPECT_EQ(value_of(facts.loops.at(0).trips, {0x00000064'FFFE0001, 0x00000005'00000009}, work_launch), 107);
}

TEST(Trips, ReadAsTheyWereWritten) {
  const KernelFacts facts =
      facts_of("kernel void K(int from, int to, global int* p) {\nfor (int i = from; i < to; i++) p[i]++; }");
  EXPECT_EQ(facts.loops.at(0).trips.value().text(facts.argument_names), "max(to - from, 0)");
  EXPECT_EQ(facts.loops.at(0).place.line, facts.place.line + 1);
}

TEST(Work, GrowsAsTheRealWorkDoes) {
  const std::string loop = "for (int i = 0; i < n; i++) ";
  const auto facts = facts_of_each({work_kernel(loop + "x++;"), work_kernel(loop + "x = sin(x) + p[i];"),
                                    work_kernel(loop + "for (int j = 0; j < m; j++) x++;"),
                                    work_kernel("if (*p) " + loop + "x++; else " + loop + "x--;"),
                                    work_kernel("if (m == 0) return; " + loop + "x++;"),
                                    work_kernel("if (m > 0) for (int i = 0; i < n; i += m) x++;")});
  const auto work = [&](std::size_t kernel, std::int64_t n, std::int64_t m) {
    return value_of(facts[kernel].item_work, {n, m}, work_launch).value_or(-1);
  };
  const double plain = work(0, 10000, 0);
  EXPECT_NEAR(work(0, 100000, 0) / plain, 10, 0.1);
  EXPECT_GT(work(1, 10000, 0), 5 * plain);
  EXPECT_NEAR(work(2, 10000, 1000) / plain, 1000, 10);
  EXPECT_NEAR(work(3, 10000, 0) / plain, 1, 0.01);
  EXPECT_NEAR(work(4, 10000, 1) / plain, 1, 0.01);
  EXPECT_NEAR(work(4, 10000, 0), 10, 10);
  EXPECT_NEAR(work(5, 10000, 0), 10, 10);
}

TEST(Work, SaysWhatItDependsOn) {
  struct Case {
    std::string body;
    std::string expected;  ///< Uneven, Data-dependent, and the indexes of the steering arguments.
  };
  const std::string loop = " for (int i = 0; i < n; i++) x++;";
  const std::vector<Case> cases{{loop, ""},
                                {"if (id >= m) return;" + loop, "1"},
                                {"if (id < m && get_global_id(1) < 9)" + loop, "1"},
                                {"if (id >= m || get_global_id(1) > 9) return;" + loop, "1"},
                                {"if (id < m) return;" + loop, "U1"},
                                {"if (id % 2)" + loop, "U"},
                                {"if ((uint)(id - 9) < 5)" + loop, "U"},
                                {"if (get_local_id(0) == 0)" + loop, ""},
                                {"if (m)" + loop, ""},
                                {"if (x > 0)" + loop, "5"},
                                {"switch (m) { case 1:" + loop + "}", "1"},
                                {"if (*p)" + loop, "UD"},
                                {"if (*p) return;" + loop, "UD"},
                                {"if (*p) x = 0;" + loop, ""},
                                {"if (*p) m = 0; for (int i = 0; i < m; i++) x++;", "UD"},
                                {"if (*p) for (int i = 0; i < 3; i++) x++;", ""},
                                {"for (int i = 0; i < id; i++) x++;", "U"},
                                {"for (int i = id; i < n; i += get_global_size(0)) x++;", ""},
                                {"for (int i = id - m; i < id + m; i++) x++;", ""},
                                {"for (int i = id * m; i < min(id * m + m, n); i++) x++;", ""},
                                {"for (int i = 0; i < n; i++) if (p[i]) x++;", ""},
                                {"for (int i = 0; i < n; i++) if (p[i]) break;", "UD0"},
                                {"for (int i = 0; i < 1000; i++) if (i > m) break;", "1"},
                                {"for (int i = 0; i < 4; i++) if (p[i]) return;" + loop, "UD"},
                                {"float z = id; for (int i = 0; i < 999 && z < 4; i++) z *= z;", "UD"},
                                {"float z = id; for (int i = 0; i < 999; i++) { z *= z; if (z > 4) break; }", "UD"},
                                {"for (int i = 0; i < *p; i++) x++;", "UD"},
                                {"for (int i = 0; i < *in; i++) p[id]++;", "D"},
                                {"for (int i = 0; i < in[id]; i++) x++;", "UD"},
                                {"in += id; for (int i = 0; i < *in; i++) x++;", "UD"},
                                {"for (int i = 0; i < *&in[id]; i++) x++;", "UD"},
                                {"for (int i = 0; i < in[*p]; i++) x++;", "UD"},
                                {"for (int i = 0; i < (in[id] & 1023); i++) x++;", "UD"},
                                {"if (id >= *in) return;" + loop, "D"},
                                {"if (id >= in[id]) return;" + loop, "UD"},
                                {"if (!in[id]) return;" + loop, "UD"},
                                {"constant int on[] = {0, 1}; if (on[m])" + loop, "1"},
                                {"for (float f = 0; f < x; f++) p[m] = id;", "D5"},
                                {"while (x > 0) { p[id]++; x -= 1; }", "D5"},
                                {"while (x > 0) { if (*p) continue; x -= 1; }", "UD5"},
                                {"float d = 1; while (x > 0) { x -= d; d = *p; }", "UD5"},
                                {"float d = 1; for (; x > 0; x -= d) if (id) d = 2;", "UD5"},
                                {"for (int i = mul24(id, m); i < mad24(id, m, m); i++) x++;", ""}};
  std::vector<std::string> texts;
  for (const Case& each : cases) texts.push_back(work_kernel(each.body));
  const std::vector<KernelFacts> facts = facts_of_each(texts);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    std::string found = facts[index].uneven_work.empty() ? "" : "U";
    found += facts[index].data_dependent_work.empty() ? "" : "D";
    for (const unsigned argument : facts[index].steering_arguments) found += std::to_string(argument);
    EXPECT_EQ(found, cases[index].expected) << cases[index].body;
  }
}

TEST(Work, GivesUpOnACallTreeThatExplodes) {
  std::string helpers = "void f0(global int* p, int n) { while (n--) p[n]++; }\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string call = "f" + std::to_string(level - 1) + "(p, n); ";
    helpers += "void f" + std::to_string(level) + "(global int* p, int n) { " + call + call + "}\n";
  }
  const KernelFacts facts = facts_of(work_kernel("f40(p, n);", helpers));
  EXPECT_FALSE(facts.item_work);
  EXPECT_THAT(names_in(facts.data_dependent_work), ElementsAre("more code than the analysis follows"));
}

}  // namespace
}  // namespace clslice::testing
