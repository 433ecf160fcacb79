#include "analysed.hpp"

namespace clslice::testing {
namespace {

struct UseCase {
  std::string body;
  std::string lists;  ///< A letter for each list that must hold something: Range, Obstacle, Variable, Wait and Group.
  std::string before = "";
};

std::string lists_of(const KernelFacts& facts) {
  const auto letter = [](const std::vector<Finding>& list, const char* text) { return list.empty() ? "" : text; };
  return std::string(letter(facts.range_queries, "R")) + letter(facts.obstacles, "O") +
         letter(facts.program_variables, "V") + letter(facts.waits_across_groups, "W") + letter(facts.group_uses, "G");
}

void expect_uses(const std::vector<UseCase>& cases, const std::string& options = "") {
  std::vector<std::string> texts;
  for (const UseCase& use : cases) {
    texts.push_back(use.before + " kernel void K(global int* p, int n) { " + use.body + " }");
  }
  const std::vector<KernelFacts> facts = facts_of_each(texts, options);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    EXPECT_EQ(lists_of(facts[index]), cases[index].lists) << texts[index];
  }
}

TEST(Uses, TellsWhichWorkItemFunctionsAnOffsetChanges) {
  expect_uses({{"p[get_global_id(0)] = get_work_dim();", ""},
               {"*p = get_local_id(0);", "G"},
               {"*p = get_local_size(n);", "G"},
               {"*p = get_local_linear_id();", "G"},
               {"*p = get_enqueued_local_size(0);", "G"},
               {"*p = get_group_id(0);", "RG"},
               {"*p = get_num_groups(1);", "RG"},
               {"*p = get_global_size(2);", "R"},
               {"*p = get_global_offset(n);", "R"},
               {"*p = get_global_linear_id();", "R"}},
              "-cl-std=CL2.0");
}

TEST(Uses, CoversWhatTheKernelReachesAndNoMore) {
  expect_uses({{"*p = b1();", "R", "int a1(void) { return get_global_size(0); } int b1(void) { return a1(); }"},
               {"*p = 1;", "", "int unused(void) { return get_global_size(0); }"},
               {"other(p);", "R", "kernel void other(global int* p) { *p = get_global_size(0); }"},
               {"*p = r(n);", "R", "int r(int n) { return n ? r(n - 1) : get_global_size(0); }"},
               {"int a[2] = {[1] = get_global_size(0)}; *p = a[n];", "R"},
               {"*p = ({ int s = get_global_size(0); s; });", "R"},
               {"*p = n ?: get_global_size(0);", "R"},
               {"*p = ((int2)(1, get_global_size(0))).y;", "R"}});
}

TEST(Uses, IgnoresOnlyCodeThatNoDriverRuns) {
  expect_uses({{"if (0) *p = get_global_size(0);", ""},
               {"const int off = 2 - 2; *p = off ? get_global_size(0) : 1;", ""},
               {"*p = 1 || get_global_size(0);", ""},
               {"while (false) *p = get_global_size(0);", ""},
               {"do *p = get_global_size(0); while (0);", "R"},
               {"if (1) *p = 1; else { inside: *p = get_global_size(0); } if (n--) goto inside;", "R"},
               {"switch (n) { case 0: if (0) { case 1: *p = get_global_size(0); } }", "R"},
               {"if (1e-40f == 0) *p = get_global_size(0);", "R"},
               {"if (CLK_FILTER_LINEAR == 1) *p = get_global_size(0);", "R"},
               {"if (FP_ILOGBNAN < 0) *p = 1; else *p = get_global_size(0);", "R"},
               {"if (FP_ILOGBNAN > 0) *p = 1; else *p = get_global_size(0);", "R"}});
}

TEST(Uses, IsNotFooledByNames) {
  expect_uses({{"*p = get_global_linear_id();", "", "int get_global_linear_id(void) { return get_global_id(0); }"},
               {"*p = get_local_linear_id();", "R", "int get_local_linear_id(void) { return get_global_size(0); }"},
               {"*p = labelled(0);", "O", "size_t labelled(uint) __asm__(\"_Z12get_group_idj\");"},
               {"*p = _Z14get_num_groupsj(0);", "O", "size_t _Z14get_num_groupsj(uint);"},
               {"*p = missing();", "O", "int missing(void);"},
               {"*p = _group_id_x;", "O", "extern constant size_t _group_id_x;"}});
  expect_uses({{"*p = sin(1.0f);", "O", "float _Z3sinf(float x) { return get_group_id(0); }"}});
  expect_uses(
      {{"*p = get_group_id(0);", "O", "__attribute__((overloadable)) size_t get_group_id(uint d) { return 0; }"}});
}

TEST(Uses, TellsVendorsArithmeticFromTheirIds) {
  expect_uses({{"*p = __ockl_get_group_id(0);", "O", "size_t __ockl_get_group_id(uint);"},
               {"*p = __nvvm_read_ptx_sreg_ctaid_x();", "O", "int __nvvm_read_ptx_sreg_ctaid_x(void);"},
               {"*p = __builtin_amdgcn_workgroup_id_x();", "O", "uint __builtin_amdgcn_workgroup_id_x(void);"},
               {"*p = __spirv_BuiltInWorkgroupId(0);", "O", "size_t __spirv_BuiltInWorkgroupId(int);"},
               {"*p = __builtin_amdgcn_workitem_id_x();", "G", "uint __builtin_amdgcn_workitem_id_x(void);"},
               {"*p = __builtin_amdgcn_perm(n, n, n);", "", "uint __builtin_amdgcn_perm(uint, uint, uint);"},
               {"*p = ubfe(n, 1, 2);", "", "uint ubfe(uint, uint, uint) __asm(\"llvm.amdgcn.ubfe\");"},
               {"*p = __builtin_popcount(n);", ""},
               {R"(asm("mov.u32 %0, %%ctaid.x;" : "=r"(n));)", "OWG"},
               {R"(asm("mov.u32 %0, %%envreg3;" : "=r"(n));)", "OWG"},
               {R"(asm("v_mov_b32 %0, s6" : "=r"(n));)", "OWG"},
               {R"(asm("mov.u32 %0, %%laneid;" : "=r"(n));)", "WG"},
               {R"(asm("ld.global.s32 %0, [%1];" : "=r"(n) : "r"(p));)", "WG"},
               {R"(asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(n) : "r"(n));)", ""},
               {R"(asm("V_ALIGNBYTE_B32 %0, %1, %1, 1;" : "=r"(n) : "r"(n));)", ""}});
}

TEST(Uses, KnowsVendorsRegistersAndUndeclaredBuiltIns) {
  expect_uses({{R"(__asm__("V_PERM_B32 %0, 0, %1, %1;" : "=v"(n) : "v"(n));)", ""},
               {"*p = amd_bitalign((uint)n, 1U, 2U) + get_global_size(0);", "R"}});
  expect_uses({{"*p = __builtin_amdgcn_alignbit(n, n, 1);", ""}, {"*p = __builtin_amdgcn_workgroup_id_x();", "O"}});
  expect_uses({{R"(long x; asm("mov.b64 %0, {%1, %1};" : "=l"(x) : "r"(n)); *p = (double)x;)", ""},
               {"*p = __nvvm_read_ptx_sreg_ctaid_x();", "O"}});
}

TEST(Uses, FindsBlocksAndProgramVariables) {
  expect_uses({{"int (^f)(void) = ^{ return 1; }; *p = f();", "O"},
               {"enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *p = 1; });", "O"},
               {"*p = total;", "V", "global int total;"},
               {"static int calls; *p = ++calls;", "V"},
               {"*p = *view;", "V", "global int hidden; const global int* const view = &hidden;"},
               {"*p = table[n];", "", "constant int table[] = {1, 2};"},
               {"*p = fixed;", "", "const global int fixed = 3;"},
               {"*p = *names[n];", "", "constant char* constant names[] = {\"a\"};"}},
              "-cl-std=CL2.0");
}

TEST(Uses, FindsWhatGroupsCouldWaitWith) {
  expect_uses({{"atomic_inc(p);", ""},
               {"if (n) (void)atomic_add(p, 2); else atomic_inc(p), atomic_dec(p);", ""},
               {"for (atomic_inc(p); n; atomic_inc(p)) switch (--n) { case 1: atomic_inc(p); }", ""},
               {"while (atomic_or(p, 0)) {}", "W"},
               {"n = ({ atomic_inc(p); });", "W"},
               {"next(p);", "W", "int next(global int* p) { return atomic_inc(p); }"},
               {"local int own; *p = atomic_inc(&own);", "G"},
               {"n = *(volatile global int*)p;", "W"},
               {"n = ((volatile global int2*)p)->x;", "W"},
               {"*(volatile global int*)p = 1;", ""},
               {"volatile int own = n; *p = own;", ""},
               {"while (!*p) mem_fence(CLK_GLOBAL_MEM_FENCE);", "W"}});
  expect_uses({{"while (n) atomic_compare_exchange_weak((global atomic_int*)p, &n, 1);", "W"}}, "-cl-std=CL2.0");
}

TEST(Uses, FindsWhatDependsOnTheGroup) {
  expect_uses({{"barrier(CLK_GLOBAL_MEM_FENCE);", "G"},
               {"local int tile[4]; tile[n] = 1;", "G"},
               {"*p = work_group_reduce_add(n);", "G"},
               {"", "G", "__attribute__((reqd_work_group_size(4, 1, 1)))"}},
              "-cl-std=CL2.0");
  EXPECT_EQ(lists_of(facts_of("kernel void K(local int* tile) { *tile = 1; }")), "G");
}

TEST(Uses, AnEnumerationHasTheSizeOfItsInteger) {
  const KernelFacts facts = facts_of(
      "enum A { a }; enum __attribute__((packed)) B { b }; enum C { c = 1UL << 40 };"
      "kernel void K(enum A x, enum B y, enum C z) {}");
  EXPECT_THAT(facts.argument_types, ElementsAre("int", "uchar", "ulong"));
}

TEST(Uses, FollowsCallsAcrossALinkAndNamesTheirPlaces) {
  const std::string caller =
      "static int own(void) { return 0; } int far(void);\n"
      "kernel void plain(global int* p) { *p = own(); }\n"
      "kernel void k(global int* out, int n) { *out = far() + get_global_size(0); }";
  const std::string callee = "#include \"shared.h\"\nint far(void) { return own(); }";
  auto kernels =
      ask_compiler(link_of({caller, callee}, "\nstatic int own(void) { return get_group_id(0); }")).facts.kernels;
  EXPECT_EQ(lists_of(kernels["plain"]), "");
  const KernelFacts& facts = kernels["k"];
  EXPECT_THAT(facts.argument_names, ElementsAre("out", "n"));
  EXPECT_THAT(facts.argument_types, ElementsAre("global int*", "int"));
  ASSERT_THAT(names_in(facts.range_queries), ElementsAre("get_global_size", "get_group_id"));
  EXPECT_EQ(facts.range_queries[0].file, "");
  EXPECT_EQ(facts.range_queries[0].line, 3U);
  EXPECT_EQ(facts.range_queries[1].file, "shared.h");
  EXPECT_EQ(facts.range_queries[1].line, 2U);
}

TEST(Uses, TakesTheDefinitionThatTheLinkerMayTake) {
  for (const std::string kind : {"__attribute__((weak))", "inline"}) {
    const Question question = link_of({kind + " int f(void) { return 0; } kernel void k(global int* p) { *p = f(); }",
                                       "int f(void) { return get_global_size(0); }"});
    EXPECT_THAT(names_in(ask_compiler(question).facts.kernels["k"].range_queries), ElementsAre("get_global_size"))
        << kind;
  }
}

}  // namespace
}  // namespace clslice::testing
