#include "cli/doctor/log_source.hpp"

#include <sys/klog.h>

#include <cerrno>
#include <cstring>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice::cli {

LogSource::LogSource(const std::optional<std::string>& file, bool is_other_machine) {
  if (!file && is_other_machine) {
    obstacle_ = "With --sysroot, give that machine's log with --log FILE.";
  } else if (!file) {
    read_kernel_buffer();
  } else {
    name_ = *file == "-" ? "standard input" : *file;
    stream_.reset(*file == "-" ? stdin : std::fopen(file->c_str(), "rbe"));
    if (!stream_) throw bad_input("cannot read {}: {}", name_, std::strerror(errno));
    read_piece();
    if (piece_.empty()) obstacle_ = "It is empty. dmesg and journalctl may need sudo.";
    // Compressed logs and journals lie in /var/log beside the text logs, and would look like logs in which nothing went
    // wrong.
    if (starts_with(piece_, "\x1F\x8B")) throw bad_input("{} is compressed; pipe it through zcat to --log -", name_);
    if (starts_with(piece_, "LPKSHHRH")) throw bad_input("{} is a journal; pipe journalctl --file to --log -", name_);
  }
}

void LogSource::read_kernel_buffer() {
  // Neither takes anything out of the buffer. Its text, with prefixes, is longer than the buffer itself.
  constexpr int action_size = 10;
  constexpr int action_read_all = 3;
  int size = klogctl(action_size, nullptr, 0);
  if (size >= 0) {
    piece_.resize(2 * static_cast<std::size_t>(size));
    size = klogctl(action_read_all, piece_.data(), static_cast<int>(piece_.size()));
  }
  if (size < 0) obstacle_ = fmt::format("{}. Try:\nsudo dmesg | clslice doctor --log -", std::strerror(errno));
  piece_.resize(static_cast<std::size_t>(std::max(size, 0)));
}

void LogSource::read_piece() {
  piece_.resize(stream_ ? 65536 : 0);
  if (!stream_) return;
  piece_.resize(std::fread(piece_.data(), 1, piece_.size(), stream_.get()));
  if (std::ferror(stream_.get()) != 0) throw bad_input("cannot read {}: {}", name_, std::strerror(errno));
}

void LogSource::decode(const std::function<void(const Incident&)>& on_incident) {
  LogDecoder decoder(on_incident);
  for (; !piece_.empty(); read_piece()) decoder.feed(piece_);
  decoder.finish();
}

}  // namespace clslice::cli
