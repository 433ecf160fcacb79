#pragma once

#include <memory>

#include "command/transfer_costs.hpp"
#include "command/work.hpp"
#include "driver/transfer.hpp"

namespace clslice {

/// What the transfers of one command type on one device share.
struct TransferKind {
  TransferKind(const DeviceSetup& device, cl_command_type type)
      : name(transfer_name(type)), warnings(device, "the transfer " + name) {}

  const std::string name;
  TransferCosts costs;
  WarningFilter warnings;
};

/// A transfer as a range whose work-groups are *blocks*: runs of bytes, or rows. A slice is a box of them.
Geometry blocks_of(const Transfer& transfer);

/// Equal for transfers with rows of similar length, the same size of pattern or pixel, and the same kinds of memory.
/// There are few values. Throws Error.
Count shape_of(const Transfer& transfer);

/// The most blocks in a slice. The max_groups option counts 256 KiB as one work-group.
Count most_blocks(const Transfer& transfer, const Limits& limits);

/// `transfer` has been checked. The request retains its memory objects and copies its pattern. Throws Error.
std::unique_ptr<Request> transfer_request(const Transfer& transfer, TransferKind& kind,
                                          std::shared_ptr<SliceQueues> queues);

}  // namespace clslice
