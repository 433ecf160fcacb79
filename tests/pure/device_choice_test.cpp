#include "platform/device_choice.hpp"

#include "property.hpp"

namespace clslice {
namespace {

DeviceInfo listed_device(cl_device_type type, const char* name, const char* platform) {
  DeviceInfo device;
  device.type = type;
  device.name = name;
  device.platform_name = platform;
  return device;
}

std::vector<DeviceInfo> three_devices() {
  return {listed_device(CL_DEVICE_TYPE_CPU, "AMD Ryzen with Radeon Graphics", "Portable Computing Language"),
          listed_device(CL_DEVICE_TYPE_GPU, "Mali-T860", "ARM Platform"),
          listed_device(CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT, "AMD Radeon RX 5500", "rusticl")};
}

TEST(DeviceChoice, GoesByTypeIndexOrPartOfANameAndPrefersAGpu) {
  const std::vector<DeviceInfo> devices = three_devices();
  const std::vector<std::pair<const char*, std::size_t>> cases = {
      {"", 1},       {"gpu", 1},     {" CPU\r\n", 0}, {"0", 0},   {"2", 2},
      {"radeon", 2}, {"RustiCL", 2}, {"ryzen", 0},    {"860", 1}, {"5500", 2}};
  for (const auto& [selector, index] : cases) EXPECT_EQ(&choose_device(devices, selector), &devices[index]) << selector;
}

TEST(DeviceChoice, FallsBackToACpu) {
  const std::vector<DeviceInfo> devices = {three_devices()[0]};
  EXPECT_EQ(&choose_device(devices, ""), devices.data());
}

TEST(DeviceChoice, NoMatchListsTheDevices) {
  for (const char* selector : {"3", "nvidia"}) {
    EXPECT_CONTAINS(refusal_of([&] { choose_device(three_devices(), selector); }), "1: Mali-T860 (ARM Platform)");
  }
}

TEST(DeviceChoice, NoDeviceIsAFailureWithARemedy) {
  try {
    choose_device({}, "");
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::failure);
    EXPECT_CONTAINS(error.what(), "install");
  }
}

}  // namespace
}  // namespace clslice
