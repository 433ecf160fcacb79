// A program that keeps its binaries under the driver's version, over several runs.

#include "core/fields.hpp"
#include "fixture.hpp"
#include "program/disk_cache.hpp"
#include "program/recipe.hpp"

namespace clslice::testing {
namespace {

class SavedBinaries : public Shell {
 protected:
  /// Says how the subject came by its program, and how that ran.
  std::string run_subject(const std::string& variables = "") const {
    const Result result = shell(
        "export OCL_ICD_VENDORS=$HERE/../vendors/oclgrind CLSLICE_CACHE=cache "
        "SUBJECT_BINARY=saved- " +
        variables + "\nclslice run --report report.json subject ids");
    EXPECT_THAT(result.out, HasSubstr("correct\n")) << result.err;
    return result.out.substr(0, result.out.find('\n')) +
           (reported("ids")["sliced_launches"] == 1 ? ", sliced" : ", whole");
  }
};

TEST_F(SavedBinaries, AreBuiltAgainOnceAfterTheCacheIsEmptied) {
  for (const char* emptying : {"true", "rm -r cache", "rm cache/*/*"}) {
    shell(emptying);
    EXPECT_EQ(run_subject(), "from source, sliced") << emptying;
    EXPECT_EQ(run_subject(), "from binary, sliced") << emptying;
  }
}

TEST_F(SavedBinaries, AreBuiltAgainAfterTheirRecordIsFoundMissing) {
  run_subject();
  shell("rm cache/*/*.record");
  EXPECT_EQ(run_subject(), "from binary, whole");
  EXPECT_EQ(run_subject(), "from source, sliced");
  EXPECT_EQ(run_subject(), "from binary, sliced");
}

TEST_F(SavedBinaries, OneThatIsNeverBuiltAgainCostsOtherProgramsOneBuild) {
  const std::string shipped = "SUBJECT_BINARY=shipped";
  run_subject(shipped + " CLSLICE_CACHE=off");
  EXPECT_EQ(run_subject(shipped), "from binary, whole");
  run_subject();
  run_subject(shipped);
  EXPECT_EQ(run_subject(), "from binary, sliced");
}

TEST_F(SavedBinaries, AreNotBuiltAgainWithNoCache) {
  EXPECT_EQ(run_subject("CLSLICE_CACHE=off"), "from source, sliced");
  EXPECT_EQ(run_subject("CLSLICE_CACHE=off"), "from binary, whole");
}

TEST_F(SavedBinaries, OfTheFirstReleaseStaySliced) {
  folder.write("ids.h", R"(kernel void ids(global uint* out) {
    out[get_global_id(0)] = get_group_id(0) * 1000 + get_num_groups(0); })");
  const std::string source = "#include \"ids.h\"";
  run_subject("CLSLICE_CACHE=off SUBJECT_SOURCE='" + source + "'");
  const std::string binary = shell("cat saved-*+clslice").out;
  const DiskCache cache(folder.path() / "cache");
  const std::string key = join_fields({"origin", std::to_string(binary.size()), digest(binary)});
  cache.put(key, join_fields({Recipe{{{source, "", {}}}, std::nullopt}.serialize(), binary}));
  if (cache.written_at(key).time_since_epoch().count() == 0) GTEST_SKIP() << "this file system has no birth times";
  shell("rm cache/*/generation");
  EXPECT_EQ(run_subject(), "from binary, sliced");

  shell("rm cache/*/*.record; echo >>ids.h");
  EXPECT_EQ(run_subject(), "from binary, whole");
}

TEST_F(SavedBinaries, TheirRecordsAreEvictedLastAndThatEndsTheGeneration) {
  constexpr std::size_t block = 4096;
  const DiskCache cache(folder.path(), 3 * block);
  const std::string first = cache.generation();
  for (const char* key : {"a", "b", "c"}) {
    cache.put(key, "", DiskCache::Kind::record);
    cache.put(key, "");
    cache.put(std::string(key) + key, "");
  }
  EXPECT_TRUE(cache.get("a", DiskCache::Kind::record));
  EXPECT_EQ(cache.generation(), first);

  cache.put("d", "", DiskCache::Kind::record);
  const std::string second = cache.generation();
  EXPECT_NE(second, first);
  cache.end_generation(first);
  EXPECT_EQ(cache.generation(), second);
}

}  // namespace
}  // namespace clslice::testing
