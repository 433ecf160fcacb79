// A C++ program that knows nothing of clslice. It says which glibc it ran on.

#include <gnu/libc-version.h>

#include <iostream>

#include "subject.hpp"

int main() {
  using clslice::testing::Subject;
  const Subject subject;
  Subject::check(clBuildProgram(subject.program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(subject.program, "walk", nullptr);
  Subject::check(clSetKernelArg(kernel, 0, sizeof subject.out, &subject.out));
  Subject::check(clSetKernelArg(kernel, 1, sizeof Subject::steps, &Subject::steps));
  Subject::check(clEnqueueNDRangeKernel(subject.queue, kernel, 1, nullptr, &Subject::items, &Subject::group_items, 0,
                                        nullptr, nullptr));
  subject.check_result();
  std::cout << "Right on glibc " << gnu_get_libc_version() << '\n';
}
