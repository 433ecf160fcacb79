#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <iostream>

int main() {
  const cl::Context context{cl::Device(clslice::find_device())};
  const cl::CommandQueue queue(context);
  const cl::Program program(context, R"(
    kernel void multiply(global uint* out, uint factor) { out[get_global_id(0)] = get_global_id(0) * factor; })");
  clslice::build(program);
  const cl::Kernel kernel(program, "multiply");
  std::vector<cl_uint> out(1 << 22);
  const cl::Buffer buffer(context, CL_MEM_WRITE_ONLY, out.size() * sizeof(cl_uint));

  // In place of setArg and queue.enqueueNDRangeKernel:
  clslice::Dispatcher dispatcher;
  const clslice::Job job = dispatcher.submit(queue, kernel, cl::NullRange, out.size(), cl::NullRange, {buffer, 3U});

  cl::copy(queue, buffer, out.begin(), out.end());  // Runs after the launch, as it always did.
  for (cl_uint i = 0; i < out.size(); ++i) {
    if (out[i] != i * 3) return 1;
  }
  std::cout << "Correct, in " << job.statistics().slices << " slices\n";
}
