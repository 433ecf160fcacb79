#include "driver/arguments.hpp"

#include <array>

#include "driver/status.hpp"
#include "driver/table.hpp"

namespace clslice {

cl_int Arguments::Entry::set_on(cl_kernel kernel) const {
  if (kind == Kind::size_only) return driver().clSetKernelArg(kernel, index, from_bytes<std::size_t>(bytes), nullptr);
  if (kind == Kind::svm) return driver().clSetKernelArgSVMPointer(kernel, index, from_bytes<void*>(bytes));

  // Drivers read handles in place, and packed bytes are not aligned.
  alignas(cl_long16) std::array<char, sizeof(cl_long16)> small;
  std::string large;
  char* aligned = bytes.size() <= small.size() ? small.data() : large.assign(bytes.size(), '\0').data();
  bytes.copy(aligned, bytes.size());
  if (kind == Kind::exec_info) return driver().clSetKernelExecInfo(kernel, index, bytes.size(), aligned);
  return driver().clSetKernelArg(kernel, index, bytes.size(), aligned);
}

void Arguments::add(const Entry& entry) {
  const Header header{entry.kind, entry.type, static_cast<std::uint16_t>(entry.index),
                      static_cast<std::uint32_t>(entry.bytes.size())};
  packed_.append(reinterpret_cast<const char*>(&header), sizeof header).append(entry.bytes);
}

void Arguments::set_on(cl_kernel kernel) const {
  for_each([&](const Entry& entry) { check(entry.set_on(kernel), "setting a kernel argument"); });
}

}  // namespace clslice
