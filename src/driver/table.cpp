#include "driver/table.hpp"

#include <atomic>

// These are null where libOpenCL is a driver that has only OpenCL 1.1, and are never called for such a device.
#pragma weak clCompileProgram
#pragma weak clEnqueueBarrierWithWaitList
#pragma weak clEnqueueFillBuffer
#pragma weak clEnqueueFillImage
#pragma weak clEnqueueMarkerWithWaitList
#pragma weak clGetExtensionFunctionAddressForPlatform
#pragma weak clGetKernelArgInfo
#pragma weak clLinkProgram

namespace clslice {
namespace {

// Only OpenCL 1.2's symbols are named, since a board's libOpenCL may have no others.
constexpr DriverTable link_table() {
  DriverTable table{};
  table.clBuildProgram = clBuildProgram;
  table.clCompileProgram = clCompileProgram;
  table.clCreateBuffer = clCreateBuffer;
  table.clCreateCommandQueue = clCreateCommandQueue;
  table.clCreateContext = clCreateContext;
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clCreateProgramWithBinary = clCreateProgramWithBinary;
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clCreateSubBuffer = clCreateSubBuffer;
  table.clCreateUserEvent = clCreateUserEvent;
  table.clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList;
  table.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  table.clEnqueueCopyBufferRect = clEnqueueCopyBufferRect;
  table.clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage;
  table.clEnqueueCopyImage = clEnqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer;
  table.clEnqueueFillBuffer = clEnqueueFillBuffer;
  table.clEnqueueFillImage = clEnqueueFillImage;
  table.clEnqueueMapBuffer = clEnqueueMapBuffer;
  table.clEnqueueMarker = clEnqueueMarker;
  table.clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList;
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueReadBuffer = clEnqueueReadBuffer;
  table.clEnqueueReadBufferRect = clEnqueueReadBufferRect;
  table.clEnqueueReadImage = clEnqueueReadImage;
  table.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  table.clEnqueueWaitForEvents = clEnqueueWaitForEvents;
  table.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  table.clEnqueueWriteBufferRect = clEnqueueWriteBufferRect;
  table.clEnqueueWriteImage = clEnqueueWriteImage;
  table.clFinish = clFinish;
  table.clFlush = clFlush;
  table.clGetCommandQueueInfo = clGetCommandQueueInfo;
  table.clGetDeviceIDs = clGetDeviceIDs;
  table.clGetDeviceInfo = clGetDeviceInfo;
  table.clGetEventInfo = clGetEventInfo;
  table.clGetEventProfilingInfo = clGetEventProfilingInfo;
  table.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
  table.clGetImageInfo = clGetImageInfo;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clGetMemObjectInfo = clGetMemObjectInfo;
  table.clGetPlatformIDs = clGetPlatformIDs;
  table.clGetPlatformInfo = clGetPlatformInfo;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
  table.clGetProgramInfo = clGetProgramInfo;
  table.clLinkProgram = clLinkProgram;
  table.clReleaseCommandQueue = clReleaseCommandQueue;
  table.clReleaseContext = clReleaseContext;
  table.clReleaseEvent = clReleaseEvent;
  table.clReleaseKernel = clReleaseKernel;
  table.clReleaseMemObject = clReleaseMemObject;
  table.clReleaseProgram = clReleaseProgram;
  table.clReleaseSampler = clReleaseSampler;
  table.clRetainCommandQueue = clRetainCommandQueue;
  table.clRetainContext = clRetainContext;
  table.clRetainEvent = clRetainEvent;
  table.clRetainKernel = clRetainKernel;
  table.clRetainMemObject = clRetainMemObject;
  table.clRetainProgram = clRetainProgram;
  table.clRetainSampler = clRetainSampler;
  table.clSetEventCallback = clSetEventCallback;
  table.clSetKernelArg = clSetKernelArg;
  table.clSetUserEventStatus = clSetUserEventStatus;
  table.clWaitForEvents = clWaitForEvents;
  return table;
}

constexpr DriverTable linked_table = link_table();
std::atomic<const DriverTable*> current_table{&linked_table};

}  // namespace

const DriverTable& driver() { return *current_table.load(std::memory_order_acquire); }

void use_driver(const DriverTable* table) {
  current_table.store(table != nullptr ? table : &linked_table, std::memory_order_release);
}

}  // namespace clslice
