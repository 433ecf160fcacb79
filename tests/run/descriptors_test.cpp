#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "arbiter/status_file.hpp"
#include "arbiter/turn_file.hpp"
#include "clslice/error.hpp"
#include "fixture.hpp"
#include "platform/files.hpp"
#include "report/shared_file.hpp"

namespace clslice::testing {
namespace {

class ClosedDescriptors : public Shell {
 protected:
  ~ClosedDescriptors() override {
    for (const int number : reused_) close(number);
  }

  std::vector<int> numbers_in_folder() const {
    std::vector<int> numbers;
    for (const std::filesystem::path& entry : entries_of("/proc/self/fd")) {
      std::error_code closed;
      const std::filesystem::path file = read_symlink(entry, closed);
      if (file.parent_path() == canonical(folder.path()) && file.filename() != "own") {
        numbers.push_back(std::stoi(entry.filename()));
      }
    }
    return numbers;
  }

  /// As a host would: each descriptor of a file in the folder is closed, and its number given to the file "own".
  void reuse_numbers() {
    const std::vector<int> numbers = numbers_in_folder();
    ASSERT_FALSE(numbers.empty());
    const Descriptor own(open(folder.write("own", "mine").c_str(), O_RDWR));
    for (const int number : numbers) reused_.push_back(dup2(own.get(), number));
  }

  void expect_own_file_untouched() const {
    EXPECT_EQ(text_of("own"), "mine");
    for (const int number : reused_) EXPECT_EQ(lseek(number, 0, SEEK_CUR), 0);
    EXPECT_FALSE(is_flocked(folder.path() / "own"));
  }

  static bool is_flocked(const std::filesystem::path& file) {
    return flock(Descriptor(open(file.c_str(), O_RDONLY)).get(), LOCK_EX | LOCK_NB) != 0;
  }

  std::filesystem::path status_file() const {
    const auto files = entries_of(folder.path());
    return *std::find_if(files.begin(), files.end(), is_status_file);
  }

  static bool holds_in_child(const std::function<bool()>& condition) {
    const pid_t child = fork();
    if (child == 0) _exit(condition() ? 0 : 1);
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0;
  }

  /// What a reader that knows only the record lock finds.
  bool has_our_record_lock() const {
    return holds_in_child([&] {
      struct flock lock {};
      lock.l_type = F_WRLCK;
      return fcntl(open(status_file().c_str(), O_RDONLY), F_GETLK, &lock) == 0 && lock.l_pid == getppid();
    });
  }

  /// With the arbiter on, and a runtime folder on the usual file system, where a mapping is known to keep a lock.
  Result as_installed(const std::string& commands) const {
    return shell(R"sh(
      set -e; unset CLSLICE_ARBITER; export CLSLICE_RUNTIME_DIR=$(mktemp -d /dev/shm/clslice-test-XXXXXX)
      trap 'touch go; rm -r "$CLSLICE_RUNTIME_DIR"' EXIT
      await_daemon() { n=0; until rm waiting 2>/dev/null; do n=$((n + 1)); [ $n -lt 2000 ]; sleep 0.05; done; }
      )sh" + commands);
  }

 private:
  std::vector<int> reused_;
};

TEST_F(ClosedDescriptors, AStatusFileGoesOnAndLeavesTheHostsFileAlone) {
  {
    StatusFile status(folder.path());
    EXPECT_TRUE(has_our_record_lock());
    write_controls(status_file(), {true, {}, {}, {}});
    reuse_numbers();
    EXPECT_TRUE(status.controls().is_paused);
    reuse_numbers();
    for (int kernel = 0; kernel < 20; ++kernel) status.add_kernel(std::to_string(kernel), 0);
    reuse_numbers();
    status.mend();
    EXPECT_TRUE(has_our_record_lock());
    EXPECT_EQ(read_status(status_file()).value().kernels.at(19).name.text(), "19");
    reuse_numbers();
  }
  expect_own_file_untouched();
}

TEST_F(ClosedDescriptors, AStatusFileMayGetItsOldNumberAgain) {
  StatusFile status(folder.path());
  const std::vector<int> numbers = numbers_in_folder();
  for (const int number : numbers) close(number);
  status.mend();
  EXPECT_EQ(numbers_in_folder(), numbers);
  EXPECT_TRUE(has_our_record_lock());
}

TEST_F(ClosedDescriptors, AStatusFileThatIsAlsoReplacedLosesNoLaunch) {
  StatusFile status(folder.path());
  reuse_numbers();
  const std::filesystem::path name = status_file();
  remove(name);
  folder.write(name, "another's");
  for (int kernel = 0; kernel < 20; ++kernel) ++status.kernel(status.add_kernel("k", 0)).direct_launches;
  status.mend();
  EXPECT_EQ(status.copy().kernels.at(0).direct_launches, 20U);
  EXPECT_EQ(text_of(name), "another's");
  expect_own_file_untouched();
}

TEST_F(ClosedDescriptors, AForkedChildDoesNotKeepItsParentsStatusAlive) {
  std::optional<StatusFile> status(folder.path());
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const pid_t child = fork();
  if (char none = 0; child == 0) _exit(close(ends[1]) + static_cast<int>(read(ends[0], &none, 1)));
  status.reset();
  EXPECT_FALSE(status_owner(status_file()));
  writing = Descriptor();
  waitpid(child, nullptr, 0);
}

TEST_F(ClosedDescriptors, ATurnFileGoesOnAndLeavesTheHostsFileAlone) {
  const std::filesystem::path path = folder.path() / "device.turns";
  {
    const TurnFile turns(path);
    reuse_numbers();
    EXPECT_TRUE(turns.check());
    EXPECT_TRUE(is_flocked(path));
    reuse_numbers();
    turns.ring(1);
    EXPECT_EQ(TurnFile(path).wait_for_ring(1, 0), 1U);

    reuse_numbers();
    resize_file(path, 0);
    EXPECT_THROW(turns.check(), Error);
    EXPECT_EQ(file_size(path), sizeof(TurnTable));

    reuse_numbers();
    remove(path);
    EXPECT_FALSE(turns.check());
  }
  expect_own_file_untouched();
}

TEST_F(ClosedDescriptors, AReportThatIsBeingWrittenFails) {
  {
    SharedFile report(folder.path() / "report.json");
    reuse_numbers();
    EXPECT_THROW(report.write(0, "{}"), Error);
  }
  expect_own_file_untouched();
}

TEST_F(ClosedDescriptors, NoKeptFileBecomesTheHostsStderr) {
  EXPECT_TRUE(holds_in_child([&] {
    close(STDERR_FILENO);
    const StatusFile status(folder.path());
    const TurnFile turns(folder.path() / "device.turns");
    return fcntl(STDERR_FILENO, F_GETFD) < 0;
  }));
}

TEST_F(ClosedDescriptors, ADaemonKeepsItsFilesAndItsReport) {
  const Result result = as_installed("clslice run --report report.json daemon_subject first reuse first second check");
  EXPECT_EQ(result.out, "untouched\n");
  EXPECT_THAT(result.err, Not(HasSubstr("clslice:")));
  EXPECT_EQ(reported("first")["launches"], 2);
  EXPECT_EQ(reported("second")["launches"], 1);
}

TEST_F(ClosedDescriptors, AnIdleDaemonIsStillFoundByItsId) {
  const Result result = as_installed(R"(
    OPENCL_LAYERS=$BUILD/lib/libclslice.so daemon_subject first close wait second wait & echo $! >pid
    await_daemon; clslice top --json >idle.json; clslice set $! --priority low; touch go
    await_daemon; clslice top --json >later.json; touch go; wait $!)");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(json_of("idle.json").at("processes").at(0).at("pid"), json_of("pid"));
  EXPECT_EQ(json_of("later.json").at("processes").at(0).at("priority"), "low");
}

}  // namespace
}  // namespace clslice::testing
