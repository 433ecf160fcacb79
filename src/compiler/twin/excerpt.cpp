#include "compiler/twin/excerpt.hpp"

#include "core/text.hpp"

namespace clslice {

Excerpt::Excerpt(const Outline& outline, Outline::Selection selection)
    : outline_(outline), selection_(std::move(selection)) {
  for (const std::size_t index : selection_) items_.push_back(&outline.items()[index]);
}

void Excerpt::replace(std::size_t offset, std::size_t length, std::string text) {
  edits_.emplace(offset, Edit{length, std::move(text)});
}

// Inside a function, most pragmas apply only to their block or their loop.
void Excerpt::copy_lasting_directives(std::size_t begin, std::size_t end, bool is_in_item, std::string& result) const {
  const std::string_view text = outline_.text().substr(begin, end - begin);
  for (std::size_t at = text.find("\n#"); at != std::string_view::npos; at = text.find("\n#", at + 1)) {
    const std::string_view line = text.substr(at + 1, text.find('\n', at + 1) - at);
    const bool lasts = starts_with(line, "#undef") || starts_with(line, "#pragma OPENCL EXTENSION") ||
                       starts_with(line, "#pragma pack") || (!is_in_item && starts_with(line, "#pragma"));
    if (lasts) result += line;
  }
}

void Excerpt::copy_edited(std::size_t begin, std::size_t end, std::string& result) const {
  for (auto edit = edits_.lower_bound(begin); edit != edits_.end() && edit->first < end; ++edit) {
    if (edit->first > begin) result += outline_.text().substr(begin, edit->first - begin);
    result += edit->second.text;
    begin = std::max(begin, edit->first + edit->second.length);
  }
  result += outline_.text().substr(begin, end - begin);
}

std::string Excerpt::text() const {
  const std::vector<Outline::Item>& all = outline_.items();
  std::string result;
  std::size_t done = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Outline::Item& item = all[index];
    const bool follows_kept = index > 0 && selection_.count(index - 1) != 0;
    const bool is_kept = selection_.count(index) != 0;
    if (is_kept && follows_kept) {
      copy_edited(done, item.end, result);
    } else {
      if (follows_kept) result += '\n';
      copy_lasting_directives(done, item.begin, false, result);
      if (is_kept) {
        result += outline_.line_directive_at(item.begin);
        copy_edited(item.begin, item.end, result);
      } else {
        copy_lasting_directives(item.begin, item.end, true, result);
      }
    }
    done = item.end;
  }
  if (!result.empty() && result.back() != '\n') result += '\n';
  copy_lasting_directives(done, outline_.text().size(), false, result);
  return result;
}

}  // namespace clslice
