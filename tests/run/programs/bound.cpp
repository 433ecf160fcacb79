// Calls old_driver.cpp's functions directly. It is built as a program and as a plug-in.
#include <CL/cl.h>

#include <cstdio>

extern "C" cl_int clEnqueueMadeUpWorkACME(cl_int, cl_ulong, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int,
                                          cl_int);

extern "C" void use_driver() {
  clFinish(nullptr);
  std::printf("%d\n", clEnqueueMadeUpWorkACME(7, 0, 0, 0, 0, 0, 0, 0, 0, 0));
}

int main() { use_driver(); }
