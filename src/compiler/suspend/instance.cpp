#include "compiler/suspend/instance.hpp"

#include <fmt/core.h>

namespace clslice::suspend {

std::string Instance::label_for(const clang::NamedDecl& label) const {
  return fmt::format("clslice_label_{}_{}", number, label.getNameAsString());
}

std::string Instance::end_label() const { return fmt::format("clslice_return_{}", number); }

void Instance::replace(Span span, std::string replacement, Variable* used) {
  edits_[span.begin][span.end] = {std::move(replacement), used};
}

bool Instance::is_replaced(Span span) const {
  const auto found = edits_.find(span.begin);
  return found != edits_.end() && found->second.count(span.end) != 0;
}

std::string Instance::render(Span span, llvm::function_ref<void(Variable&)> use) const {
  std::string result_text;
  for (std::size_t at = span.begin; at < span.end;) {
    const auto edit = edits_.lower_bound(at);
    const auto name = text.names().lower_bound(at);
    const std::size_t next = std::min(
        {span.end, edit != edits_.end() ? edit->first : span.end, name != text.names().end() ? name->first : span.end});
    result_text += text.text({at, next});
    if ((at = next) == span.end) break;

    // Of the edits that begin here, the longest that fits already includes the others.
    if (edit != edits_.end() && edit->first == at && edit->second.begin()->first <= span.end) {
      const auto& [end, longest] = *std::prev(edit->second.upper_bound(span.end));
      if (longest.used != nullptr) use(*longest.used);
      result_text += " " + longest.text + " ";
      at = end;
    } else if (name != text.names().end() && name->first == at) {
      const clang::NamedDecl& named = *name->second;
      const auto variable = variables.find(llvm::dyn_cast<clang::VarDecl>(&named));
      if (variable != variables.end()) use(*variable->second);
      result_text += variable != variables.end()          ? variable->second->name
                     : llvm::isa<clang::LabelDecl>(named) ? label_for(named)
                                                          : named.getNameAsString();
      at += named.getName().size();
    } else {
      result_text += text.text({at, at + 1});
      ++at;
    }
  }
  return result_text;
}

}  // namespace clslice::suspend
