#include "cli/doctor/remedies.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "core/text.hpp"
#include "platform/files.hpp"

namespace clslice::cli {
namespace {

using Remedies = std::vector<std::string>;

/// The libraries that the loader is told of, in lower case.
std::string registered_drivers(const std::filesystem::path& root) {
  std::string libraries;
  for (const std::filesystem::path& file : entries_of(root / "etc/OpenCL/vendors")) {
    if (file.extension() == ".icd") libraries += lower_case(read_attribute(file).value_or("")) + '\n';
  }
  return libraries;
}

void check_access(const std::filesystem::path& node, bool is_copy, Remedies& remedies) {
  struct stat status {};
  if (stat(node.c_str(), &status) != 0) {
    if (!is_copy) remedies.push_back(node.native() + " is missing. In a container, pass that device in.");
    return;
  }
  if (access(node.c_str(), R_OK | W_OK) == 0) return;
  const group* owner = status.st_gid != 0 && (status.st_mode & S_IWGRP) != 0 ? getgrgid(status.st_gid) : nullptr;
  if (owner != nullptr) {
    remedies.push_back(
        fmt::format("You may not open {}. Join its group, then log in again.\nsudo usermod -aG {} \"$USER\"",
                    node.native(), owner->gr_name));
  } else {
    remedies.push_back(fmt::format(
        "You may not open {}, and no group may. Give it to the video group with this rule in /etc/udev/rules.d, join "
        "that group, and reboot.\nKERNEL==\"{}\", MODE=\"0660\", GROUP=\"video\"",
        node.native(), node.filename().native()));
  }
}

/// Rockchip names its packages by architecture, GPU, driver release and, for the T760 alone, the GPU's revision.
std::string libmali_package(const std::string& model) {
  if (contains(model, "T76")) {
    const char* revision = contains(model, "r1p0") ? "r1p0" : contains(model, "r0p0") ? "r0p0" : "*";
    return fmt::format("libmali-midgard-t76x-*-{}-*", revision);
  }
  if (contains(model, "T86")) return "libmali-midgard-t86x-*";
  if (contains(model, "G31")) return "libmali-bifrost-g31-*";
  if (contains(model, "G52")) return "libmali-bifrost-g52-*";
  if (contains(model, "G610") || contains(model, "LODX")) return "libmali-valhall-g610-*";
  return "";
}

void advise_libmali(const KernelGpu& gpu, const std::string& registered, Remedies& remedies) {
  const std::string package = libmali_package(gpu.model);
  const std::string which = fmt::format("the libmali that your board's maker gives for this GPU and kernel{}",
                                        package.empty() ? "" : " (Rockchip's is named " + package + ')');
  if (contains(registered, "mali")) {
    remedies.push_back(fmt::format(
        "A libmali is registered but finds no device. If it prints 'The DDK is not compatible', it is for another GPU "
        "or revision. Install {}.",
        which));
  } else {
    remedies.push_back(
        fmt::format("Install {}. If it is installed, put the library's path in /etc/OpenCL/vendors/mali.icd.", which));
  }
}

void advise_rusticl(const char* gallium_driver, const std::string& registered, Remedies& remedies) {
  const char* enabled = std::getenv("RUSTICL_ENABLE");
  const bool is_installed = contains(registered, "rusticl");
  if (!is_installed) remedies.emplace_back("Install Mesa's OpenCL driver, rusticl.\nsudo apt install mesa-opencl-icd");
  if (enabled == nullptr || !contains(enabled, gallium_driver)) {
    remedies.push_back(fmt::format("Tell rusticl to offer this GPU.\nexport RUSTICL_ENABLE={}", gallium_driver));
  } else if (is_installed) {
    remedies.emplace_back("rusticl is installed and enabled, but offers no device. This GPU may need a newer Mesa.");
  }
}

}  // namespace

std::vector<std::string> remedies_for(const KernelGpu& gpu, const std::filesystem::path& root) {
  Remedies remedies;
  for (const std::filesystem::path& node : gpu.nodes) check_access(node, root != "/", remedies);
  const bool lacks_access = !remedies.empty();
  const std::string registered = registered_drivers(root);
  if (std::getenv("OCL_ICD_VENDORS") != nullptr && root == "/") {
    remedies.emplace_back("OCL_ICD_VENDORS is set, and hides the drivers in /etc/OpenCL/vendors. Unset it.");
  }

  if (gpu.driver == "kbase") {
    if (!lacks_access || !contains(registered, "mali")) advise_libmali(gpu, registered, remedies);
  } else if (gpu.driver == "panfrost" || gpu.driver == "panthor") {
    if (contains(registered, "mali"))
      remedies.push_back("libmali works only with Arm's kernel driver, not " + gpu.driver + '.');
    advise_rusticl("panfrost", registered, remedies);
  } else if (gpu.driver == "amdgpu") {
    advise_rusticl("radeonsi", registered, remedies);
    remedies.emplace_back("Or, for a GPU that ROCm supports, install that: the package rocm-opencl-icd.");
  } else if (gpu.driver == "radeon") {
    advise_rusticl("radeonsi", registered, remedies);
    remedies.emplace_back("A GPU from before GCN (Radeon HD 5000 and 6000) needs Clover, in older mesa-opencl-icd.");
  } else if (gpu.driver == "nvidia") {
    remedies.emplace_back("Install nvidia-opencl-icd, of the same version as the kernel module, and reboot.");
  } else if (gpu.driver == "fglrx") {
    remedies.emplace_back("Install the OpenCL library that came with fglrx: the package amd-opencl-icd.");
  } else if (gpu.driver == "i915" || gpu.driver == "xe") {
    remedies.emplace_back("Install Intel's OpenCL driver.\nsudo apt install intel-opencl-icd");
  } else {
    advise_rusticl(gpu.driver == "msm" ? "freedreno" : gpu.driver.c_str(), registered, remedies);
  }
  return remedies;
}

}  // namespace clslice::cli
