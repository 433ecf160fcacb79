// A program that links the library. Strings and exceptions pass between its C++ runtime and the library's own.

#include <clslice/clslice.hpp>
#include <iostream>

#include "subject.hpp"

int main() {
  using clslice::testing::Subject;
  clslice::Options options;
  try {
    options.set("budget", "a length of time that nobody can read");
  } catch (const std::exception& error) {
    if (dynamic_cast<const clslice::Error*>(&error) != nullptr) std::cout << "Caught: " << error.what() << '\n';
  }

  const Subject subject;
  clslice::build(subject.program);
  cl_kernel kernel = clCreateKernel(subject.program, "walk", nullptr);
  options.set("max_groups", "4");
  clslice::Dispatcher dispatcher(options);
  const clslice::Job job =
      dispatcher.submit(subject.queue, kernel, {}, Subject::items, Subject::group_items, {subject.out, Subject::steps});
  job.wait();
  subject.check_result();
  std::cout << (job.statistics().slices >= 4 ? "Sliced" : "Whole") << '\n';
}
