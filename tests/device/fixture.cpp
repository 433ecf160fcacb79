#include "fixture.hpp"

#include <chrono>
#include <thread>

#include "spy.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {
namespace {

constexpr const char* basic_source = R"(
  kernel void visit(global uint* out) {
    if (get_local_id(0) == 0) out[get_group_id(0)] += 1;
  }
  kernel void append(global uint* out, uint digit) {
    if (get_local_id(0) == 0) out[get_group_id(0)] = out[get_group_id(0)] * 10 + digit;
  }
  kernel void idle(global uint* out, uint rounds) {
    uint x = get_global_id(0) | 1;
    for (uint i = 0; i < rounds; ++i) x = x * x + 2;
    if (x == 0) out[0] = x;
  })";

}  // namespace

ReferenceCheck::~ReferenceCheck() {
  if (std::getenv("GATE_TEST_IS_KEPT") != nullptr) return;
  // Against the balance so far, so that one leak fails one test.
  static std::map<std::string, int> known;
  const std::map<std::string, int> open = spy::open_references();
  EXPECT_EQ(open, known) << "OpenCL references were leaked, or released twice";
  known = open;
}

Quirks::Quirks(const Rig& rig)
    : is_synchronous(rig.is_on("Oclgrind")),
      crashes_on_rare_code(rig.is_on("rusticl") || rig.is_on("Clover")),
      mishandles_failed_events(rig.is_on("Portable") || rig.is_on("rusticl")),
      caches_builds(rig.is_on("Portable") || rig.is_on("NVIDIA")) {}

Options DeviceTest::forcing_options() {
  // One for the whole run, which so tests the driver's offsets once.
  static const TemporaryFolder cache;
  Options options;
  options.budget = std::chrono::seconds(60);
  options.max_groups = slice_groups;
  options.cache = cache.path();
  options.on_warning = [this](const std::string& text) {
    const std::lock_guard lock(warnings_mutex_);
    // A busy machine makes any build slow.
    if (text.rfind("kernel ", 0) == 0 && text.find("has waited") == std::string::npos) warnings_.push_back(text);
  };
  return options;
}

Dispatcher& DeviceTest::dispatcher() {
  if (!dispatcher_) restart(forcing_options());
  return *dispatcher_;
}

std::vector<std::string> DeviceTest::warnings() const {
  const std::lock_guard lock(warnings_mutex_);
  return warnings_;
}

cl::Kernel DeviceTest::basic_kernel(const char* name) {
  if (basic_program_() == nullptr) basic_program_ = compile(basic_source);
  return {basic_program_, name};
}

Job DeviceTest::submit(const cl::Kernel& kernel, std::size_t groups, const std::vector<Argument>& arguments,
                       const WaitList& wait_list) {
  return dispatcher().submit(queue, kernel, {}, groups * group_items, group_items, arguments, wait_list);
}

Job DeviceTest::submit_endless(const cl::CommandQueue& its_queue) {
  return dispatcher().submit(its_queue, basic_kernel("idle"), {}, group_items << 27U, group_items, {zeros(1), 0U});
}

std::pair<Job, Values> DeviceTest::run(const cl::Kernel& kernel, std::size_t groups) {
  const cl::Buffer out = zeros(groups * group_items);
  const Job job = submit(kernel, groups, {out});
  return {job, download(out)};
}

void expect_sliced(const Job& job, std::uint64_t most_groups) {
  job.wait();
  EXPECT_EQ(job.status(), JobStatus::completed);
  EXPECT_EQ(job.statistics().whole_reason, "");
  EXPECT_GT(job.statistics().slices, 1U);
  EXPECT_GE(job.statistics().slices * most_groups, job.progress().total_groups);
}

void expect_whole(const Job& job, const std::string& reason) {
  job.wait();
  EXPECT_EQ(job.status(), JobStatus::completed);
  EXPECT_THAT(job.statistics().whole_reason, HasSubstr(reason));
  EXPECT_EQ(job.statistics().slices, 1U);
}

void expect_refused(const std::function<void()>& action, int code, std::initializer_list<const char*> words) {
  try {
    action();
    ADD_FAILURE() << "accepted, instead of an error about '" << *words.begin() << "'";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::bad_input) << error.what();
    EXPECT_EQ(error.code(), code) << error.what();
    for (const char* word : words) EXPECT_THAT(error.what(), HasSubstr(word));
  }
}

bool eventually(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

Values tabulate(std::size_t count, const std::function<std::size_t(std::size_t)>& value) {
  Values values;
  for (std::size_t i = 0; i < count; ++i) values.push_back(static_cast<cl_uint>(value(i)));
  return values;
}

}  // namespace clslice::testing
