#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clslice {

/// By absolute path, the digest of each file that was looked for. It is unset where there was none.
using FileDigests = std::map<std::string, std::optional<std::uint64_t>>;

/// The files that one run of Clang sees: texts in `memory_folder`, and the disk if it is allowed.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
 public:
  static constexpr llvm::StringLiteral memory_folder = "/<memory>/";

  SourceFiles();

  /// Puts a text in `memory_folder`, unless the name is taken.
  void add(llvm::StringRef name, llvm::StringRef text);

  /// Each look at the disk is noted in `seen`, which must outlive this.
  void allow_disk(const std::string& working_folder, const std::vector<std::string>& include_folders,
                  FileDigests& seen);

  /// Why what was read might not be what the driver read, or empty.
  const std::string& doubt() const { return doubt_; }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

 private:
  struct Content {
    llvm::sys::fs::UniqueID identity;
    std::string text;
  };

  std::string absolute(llvm::StringRef path) const;
  const Content* from_disk(const std::string& path);
  void compare_with_working_folder(llvm::StringRef name, const Content& found);

  std::map<std::string, Content> in_memory_;
  std::map<std::string, Content> on_disk_;
  std::string working_folder_;
  std::vector<std::string> include_folders_;
  FileDigests* seen_ = nullptr;
  std::string doubt_;
};

}  // namespace clslice
