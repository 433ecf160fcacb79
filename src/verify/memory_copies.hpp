#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/arguments.hpp"
#include "driver/transfer.hpp"

namespace clslice {

/// Copies of all the memory that a launch may write, so that trial runs do not affect the program. Arguments that share
/// memory still share it in the copies. No member blocks, and each throws Error.
class MemoryCopies {
 public:
  /// The bytes of each copy.
  using Contents = std::vector<std::vector<char>>;

  /// `memory_arguments` are the indexes of those that the kernel declares as pointers or images.
  MemoryCopies(cl_context context, const Arguments& originals, const std::vector<unsigned>& memory_arguments);

  /// The launch's arguments, with the copies in place of the originals.
  const Arguments& arguments() const { return arguments_; }

  // These enqueue in an in-order queue, and flush. Each returns its last command's event, or null if there is no copy.

  EventHandle fill_from_originals(cl_command_queue queue) const;
  EventHandle read(cl_command_queue queue, Contents& contents) const;

  struct Place {
    unsigned argument;
    std::size_t byte;  ///< In the whole buffer, if the argument is a sub-buffer.
  };
  std::optional<Place> first_difference(const Contents& one, const Contents& other) const;

 private:
  struct Copy {
    unsigned argument;  // The first that names it.
    cl_mem original;
    MemoryHandle memory;
    bool is_image;
    Triple region;
    Count pixel_bytes;
  };

  cl_mem stand_in_for(cl_mem original, unsigned argument);
  Copy copy_of_image(cl_mem original, unsigned argument) const;

  cl_context context_;
  std::vector<Copy> copies_;
  std::vector<MemoryHandle> sub_buffers_;
  Arguments arguments_;
};

}  // namespace clslice
