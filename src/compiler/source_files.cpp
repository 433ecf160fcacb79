#include "compiler/source_files.hpp"

#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "facts/protocol.hpp"

namespace clslice {
namespace {

llvm::vfs::Status file_status(const llvm::Twine& name, llvm::sys::fs::UniqueID identity, std::size_t size,
                              llvm::sys::fs::file_type type) {
  return {name, identity, {}, 0, 0, size, type, llvm::sys::fs::all_all};
}

class OpenText : public llvm::vfs::File {
 public:
  OpenText(llvm::vfs::Status status, llvm::StringRef text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t /*size*/,
                                                               bool /*terminated*/, bool /*changing*/) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }

 private:
  llvm::vfs::Status status_;
  llvm::StringRef text_;
};

/// On the disk, ".." has to stay, because the folder before it may be a link.
std::string without_dots(llvm::StringRef path, bool is_in_memory) {
  llvm::SmallString<256> result(path);
  llvm::sys::path::remove_dots(result, is_in_memory);
  return std::string(result);
}

}  // namespace

SourceFiles::SourceFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

void SourceFiles::add(llvm::StringRef name, llvm::StringRef text) {
  in_memory_.emplace(without_dots((memory_folder + name).str(), true),
                     Content{llvm::vfs::getNextVirtualUniqueID(), text.str()});
}

void SourceFiles::allow_disk(const std::string& working_folder, const std::vector<std::string>& include_folders,
                             FileDigests& seen) {
  working_folder_ = working_folder;
  include_folders_ = include_folders;
  seen_ = &seen;
}

std::string SourceFiles::absolute(llvm::StringRef path) const {
  llvm::SmallString<256> result(path);
  if (working_folder_.empty()) {
    makeAbsolute(result);
  } else {
    llvm::sys::fs::make_absolute(working_folder_, result);
  }
  return without_dots(result, false);
}

// Clang asks for the status of folders, and looks for no file in one that is missing. So every folder is reported to
// exist, and each miss is recorded under the name of the file that was sought.
llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine& path) {
  return file_status(path, llvm::vfs::getNextVirtualUniqueID(), 0, llvm::sys::fs::file_type::directory_file);
}

const SourceFiles::Content* SourceFiles::from_disk(const std::string& path) {
  if (const auto known = on_disk_.find(path); known != on_disk_.end()) return &known->second;
  std::optional<std::uint64_t>& digest = (*seen_)[path];
  const llvm::ErrorOr<llvm::vfs::Status> status = ProxyFileSystem::status(path);
  if (!status || status->isDirectory()) return nullptr;
  if (!status->isRegularFile()) {
    doubt_ = fmt::format("{} is not a regular file", path);
    return nullptr;
  }
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
  if (!buffer) return nullptr;
  const Content& content = on_disk_[path] = {status->getUniqueID(), (*buffer)->getBuffer().str()};
  digest = content_digest(content.text);
  return &content;
}

// Drivers search the working folder first, last or never, so the answer must not depend on it.
void SourceFiles::compare_with_working_folder(llvm::StringRef name, const Content& found) {
  const Content* const other = from_disk(absolute(name));
  if (other != nullptr && other->text != found.text) {
    doubt_ = fmt::format(
        "{} is both in the working folder and on the include path, and drivers differ in which they take", name.str());
  }
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFiles::openFileForRead(const llvm::Twine& path) {
  const std::string name = path.str();
  const Content* content = nullptr;
  if (llvm::StringRef rest = name; rest.consume_front(memory_folder)) {
    const auto found = in_memory_.find(without_dots(name, true));
    if (found != in_memory_.end()) content = &found->second;
  } else if (seen_ != nullptr) {
    content = from_disk(absolute(name));
    for (const std::string& folder : include_folders_) {
      rest = name;
      if (content != nullptr && rest.consume_front(llvm::StringRef(folder).rtrim('/')) && rest.consume_front("/")) {
        compare_with_working_folder(rest.ltrim('/'), *content);
      }
    }
  }
  if (content == nullptr) return std::make_error_code(std::errc::no_such_file_or_directory);
  return std::make_unique<OpenText>(
      file_status(name, content->identity, content->text.size(), llvm::sys::fs::file_type::regular_file),
      content->text);
}

}  // namespace clslice
