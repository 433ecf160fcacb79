// The disk cache, as a user meets it. Each run_afresh() stands for one run of a program.

#include "fixture.hpp"
#include "spy.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {
namespace {

namespace fs = std::filesystem;

class Cache : public DeviceTest {
 protected:
  // It tells a twin by a comment, which a rewritten one lacks.
  void SetUp() override { REQUIRE_PRELUDE(); }

  /// Slices a kernel with a new dispatcher, and returns how many twins were built from source for it.
  int run_afresh(const std::string& cache) {
    const cl::Kernel kernel(compile(spy::watched_text + std::string(R"(
      kernel void k(global uint* out) { out[get_global_id(0)] = get_group_id(0); })")),
                            "k");
    const int before = spy::watched_sources();
    Options options = forcing_options();
    options.cache = cache;
    restart(options);
    const auto [job, values] = run(kernel, 7);
    expect_sliced(job);
    EXPECT_EQ(values, tabulate(28, [](std::size_t i) { return i / group_items; }));
    stop();
    EXPECT_THAT(warnings(), IsEmpty());
    return spy::watched_sources() - before;
  }

  std::map<fs::path, std::uintmax_t> entries() const {
    std::map<fs::path, std::uintmax_t> sizes;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) sizes[entry.path()] = entry.file_size();
    }
    return sizes;
  }

  const TemporaryFolder folder;
};

TEST_F(Cache, SparesTheNextRunItsBuild) {
  const std::string cache = folder.path() / "a folder's $name";
  EXPECT_EQ(run_afresh(cache), 1);
  EXPECT_FALSE(entries().empty());
  EXPECT_EQ(run_afresh(cache), quirks.caches_builds ? 1 : 0);
}

TEST_F(Cache, ReplacesDamagedEntries) {
  run_afresh(folder.path());
  const auto sound = entries();
  for (const auto& [file, size] : sound) fs::resize_file(file, size / 2);
  EXPECT_EQ(run_afresh(folder.path()), 1);
  EXPECT_EQ(entries(), sound);

  for (const auto& [file, size] : sound) {
    std::fstream(file).seekp(static_cast<std::streamoff>(size - std::min<std::uintmax_t>(size, 100))) << "damage";
  }
  EXPECT_EQ(run_afresh(folder.path()), 1);
}

TEST_F(Cache, IsNotNeededWhereNothingCanBeWritten) {
  // Permissions do not stop root, but a file in place of a folder does.
  EXPECT_EQ(run_afresh(folder.write("file", "kept") / "cache"), 1);
  EXPECT_THAT(entries(), ElementsAre(std::pair(folder.path() / "file", 4)));

  fs::permissions(folder.path(), fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_EQ(run_afresh(folder.path()), 1);
  fs::permissions(folder.path(), fs::perms::owner_write, fs::perm_options::add);
}

TEST_F(Cache, IsNotTrustedIfOthersCanWriteToIt) {
  run_afresh(folder.path());
  ASSERT_FALSE(entries().empty());
  const fs::path store = entries().begin()->first.parent_path();
  fs::permissions(store, fs::perms::all);
  EXPECT_EQ(run_afresh(folder.path()), 1);
}

TEST_F(Cache, CanBeOff) {
  EXPECT_EQ(run_afresh("off"), 1);
  EXPECT_FALSE(fs::exists("off"));
}

TEST_F(Cache, DropsItsOldestEntriesPast256MiB) {
  run_afresh(folder.path());
  ASSERT_FALSE(entries().empty());
  const fs::path store = entries().begin()->first.parent_path();
  for (const auto& entry : entries()) fs::remove(entry.first);
  for (const int days : {1, 2, 3}) {
    const fs::path file = folder.write(store / std::to_string(days), "");
    fs::resize_file(file, 100U << 20U);  // Sparse, so it takes no room.
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(24 * days));
  }
  run_afresh(folder.path());
  EXPECT_TRUE(fs::exists(store / "1"));
  EXPECT_TRUE(fs::exists(store / "2"));
  EXPECT_FALSE(fs::exists(store / "3"));
}

}  // namespace
}  // namespace clslice::testing
