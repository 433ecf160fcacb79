#pragma once

#include <map>
#include <string>

#include "compiler/twin/outline.hpp"

namespace clslice {

/// A selection of a flat source's items, with edits. Its lines keep their numbers, and its pragmas keep their scope.
class Excerpt {
 public:
  /// The outline must outlive it.
  Excerpt(const Outline& outline, Outline::Selection selection);

  const Outline& outline() const { return outline_; }
  const std::vector<const Outline::Item*>& items() const { return items_; }

  /// Edits lie inside the items, do not overlap, and add no lines. Those at one offset apply in the order given.
  void replace(std::size_t offset, std::size_t length, std::string text);
  void insert(std::size_t offset, std::string text) { replace(offset, 0, std::move(text)); }

  /// It is a flat source again.
  std::string text() const;

 private:
  struct Edit {
    std::size_t length;
    std::string text;
  };

  void copy_lasting_directives(std::size_t begin, std::size_t end, bool is_in_item, std::string& result) const;
  void copy_edited(std::size_t begin, std::size_t end, std::string& result) const;

  const Outline& outline_;
  Outline::Selection selection_;
  std::vector<const Outline::Item*> items_;
  std::multimap<std::size_t, Edit> edits_;
};

}  // namespace clslice
