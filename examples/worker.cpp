#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <iostream>

struct Division {
  cl_uint a, b, divisor;
};

int main() {
  const cl::Device device(clslice::find_device());
  const cl::Program program(cl::Context(device), R"(
    typedef struct { uint a, b, divisor; } Division;
    kernel void greatest_divisor(global Division* tasks) {
      global Division* task = tasks + get_group_id(0);
      uint a = task->a, b = task->b;
      while (b != 0) { const uint rest = a % b; a = b; b = rest; }
      task->divisor = a;
    })");
  clslice::build(program);

  unsigned coprime = 0;
  clslice::WorkerSpec spec{sizeof(Division)};
  spec.on_done = [&](clslice::TaskTicket, const void* task) {
    coprime += static_cast<const Division*>(task)->divisor == 1;
  };
  clslice::Dispatcher dispatcher;
  const clslice::Worker worker = dispatcher.worker(device, cl::Kernel(program, "greatest_divisor"), spec);

  clslice::TaskTicket last = 0;
  for (cl_uint a = 1; a <= 100'000; ++a) last = worker.push(Division{a, 100'000, 0});
  worker.wait(last);
  std::cout << coprime << " numbers up to 100000 are coprime to it\n";
}
