// Compares the length of a constant string with the room of the traced string that it should equal.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "frontend/advice/comparisons.h"
#include "frontend/program/tree.h"

namespace corescope {
namespace {

// The most bytes that a traced string can have. The checker widens a string to the type of a map's
// key or of a tuple, and this looks through that. Nothing for any other value.
std::optional<size_t> room_of(const Node& text) {
  if (!text.type.is(Kind::string) || !text.type.is_traced || text.constant() != nullptr) {
    return std::nullopt;
  }
  const size_t room = text.type.size - 1;
  const bool passes_on = text.as<op::Convert>() != nullptr || text.as<op::Sequence>() != nullptr;
  return passes_on ? std::min(room, room_of(text.operands.back()).value_or(room)) : room;
}

// The fewest bytes that match a glob. Each item but `*` takes one.
size_t shortest_match(std::string_view pattern) {
  size_t length = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*') continue;
    ++length;
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '[') {
      // A `]` that comes first in the brackets is one of their characters.
      const bool is_negated =
          pattern.substr(at).starts_with("[!") || pattern.substr(at).starts_with("[^");
      const size_t end = pattern.find(']', at + (is_negated ? 3 : 2));
      if (end != std::string_view::npos) at = end;
    }
  }
  return length;
}

std::string help_for_room(size_t room) {
  constexpr size_t task_name_bytes = 15;
  return room == task_name_bytes ? "the kernel keeps only the first 15 bytes of a task's name" : "";
}

// A constant string and the room of a traced one, at the same place of two values or keys. At most
// one of the two is set.
struct Part {
  std::optional<std::string> constant;
  std::optional<size_t> room;
};

class StringAdvisor {
 public:
  StringAdvisor(const Program& program, Diagnostics& diagnostics)
      : program_(program), diagnostics_(diagnostics) {}

  void run() {
    each_node([&](const Node& node) { collect(node); });
    each_node([&](const Node& node) { check_comparison(node); });
    for (const auto& [map, uses] : maps_) check_keys(program_.maps[map].name, uses);
  }

 private:
  struct MapUses {
    std::vector<const Node*> writes;
    std::vector<const Node*> lookups;
  };

  template <typename Visit>
  void each_node(const Visit& visit) const {
    for (const Handler& handler : program_.handlers) for_each_node(handler.body, visit);
  }

  void collect(const Node& node) {
    if (const auto* assign = node.as<op::Assign>()) {
      assigned_[assign->index].push_back(&node.operands.front());
    }
    const auto* access = node.as<op::Map>();
    if (access == nullptr) return;
    const MapOp op = access->op;
    if (op == MapOp::set || op == MapOp::add || op == MapOp::update) {
      maps_[access->map].writes.push_back(&node);
    } else if (op == MapOp::get || op == MapOp::has || op == MapOp::erase) {
      maps_[access->map].lookups.push_back(&node);
    }
  }

  // The constant in a variable or a map that the script assigns only once, or else the node itself.
  const Node& resolved(const Node& node) {
    if (node.as<op::Convert>() != nullptr && node.operands[0].type.is(Kind::string)) {
      const Node& inner = resolved(node.operands[0]);
      const bool is_whole = inner.constant() != nullptr && inner.type.size <= node.type.size;
      return is_whole ? inner : node;
    }
    const Node* only = nullptr;
    if (const auto* variable = node.as<op::Variable>()) {
      if (assigned_[variable->index].size() == 1) only = assigned_[variable->index].front();
    } else if (const auto* access = node.as<op::Map>(); access && access->op == MapOp::get) {
      const std::vector<const Node*>& writes = maps_[access->map].writes;
      if (writes.size() == 1 && writes[0]->operands[1].type == node.type) {
        only = &writes[0]->operands[1];
      }
    }
    return only != nullptr && only->constant() != nullptr ? *only : node;
  }

  // One part for each element of a tuple, and a single one for any other value.
  std::vector<Part> parts_of(const Node& written) {
    const Node& value = resolved(written);
    if (!value.type.is(Kind::tuple) || value.type.is_deferred()) return {part_of(value)};
    std::vector<Part> parts;
    for (uint32_t i = 0; i < value.type.elements().size(); ++i) {
      const bool is_spelled_out = value.as<op::Tuple>() != nullptr;
      parts.push_back(
          part_of(is_spelled_out ? resolved(value.operands[i]) : build::element(value, i)));
    }
    return parts;
  }

  static Part part_of(const Node& value) {
    if (value.constant() == nullptr || !value.type.is(Kind::string)) return {{}, room_of(value)};
    return {value.constant()->bytes(), {}};
  }

  void warn(Span span, const std::string& problem, const std::string& text, size_t room) {
    const std::string reason = help_for_room(room);
    diagnostics_.warning(
        span,
        fmt::format("{} has {} bytes, but the traced string holds at most {}", problem, text.size(),
                    room),
        reason.empty() ? "" : fmt::format("{}; write \"{}\"", reason, text.substr(0, room)));
  }

  void check_comparison(const Node& node) {
    const auto* binary = node.as<op::Binary>();
    if (binary == nullptr || !is_comparison(binary->op) || is_ordering(binary->op)) return;
    const std::vector<Part> left = parts_of(node.operands[0]);
    const std::vector<Part> right = parts_of(node.operands[1]);
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
      const std::optional<std::string>& text =
          left[i].constant ? left[i].constant : right[i].constant;
      const std::optional<size_t>& room = left[i].room ? left[i].room : right[i].room;
      if (!text || !room || text->size() <= *room) continue;
      warn(node.span, "these strings are never equal: the constant", *text, *room);
    }
  }

  // The most bytes that this part of the key has in any of the accesses. Nothing unless one of them
  // has a traced string there, and the others have such strings or constants.
  std::optional<size_t> room_of_keys(const std::vector<const Node*>& accesses, size_t index,
                                     const std::string& text) {
    std::optional<size_t> room;
    for (const Node* access : accesses) {
      const std::vector<Part> parts = parts_of(access->operands[0]);
      if (index >= parts.size() || parts[index].constant == text) return std::nullopt;
      if (parts[index].constant) continue;
      if (!parts[index].room) return std::nullopt;
      room = std::max(room, parts[index].room);
    }
    return room;
  }

  // Warns of each constant key among `accesses` that none of `others` can have.
  void check_constant_keys(const std::vector<const Node*>& accesses,
                           const std::vector<const Node*>& others, const std::string& problem) {
    for (const Node* access : accesses) {
      const std::vector<Part> parts = parts_of(access->operands[0]);
      for (size_t i = 0; i < parts.size(); ++i) {
        const std::optional<std::string>& text = parts[i].constant;
        const std::optional<size_t> room = text ? room_of_keys(others, i, *text) : std::nullopt;
        if (text && room && text->size() > *room) warn(access->span, problem, *text, *room);
      }
    }
  }

  void check_keys(const std::string& name, const MapUses& uses) {
    check_constant_keys(uses.lookups, uses.writes, name + " never has this key: it");
    // A map that gathers results may have a row with a label, such as "all other processes", that
    // nothing looks up. But a table of constants is there to be looked up.
    const auto has_constant_key = [&](const Node* write) {
      return resolved(write->operands[0]).constant() != nullptr;
    };
    if (!std::ranges::all_of(uses.writes, has_constant_key)) return;
    check_constant_keys(uses.writes, uses.lookups, "no lookup in " + name + " finds this key: it");
  }

  const Program& program_;
  Diagnostics& diagnostics_;
  std::map<uint32_t, std::vector<const Node*>> assigned_;  // by variable
  std::map<uint32_t, MapUses> maps_;
};

}  // namespace

std::optional<Advice> advise_on_search(const Node& text, const Node& wanted, bool is_glob) {
  const std::optional<size_t> room = room_of(text);
  if (!room || wanted.constant() == nullptr || !wanted.type.is(Kind::string)) return std::nullopt;
  const std::string& bytes = wanted.constant()->bytes();
  const size_t needed = is_glob ? shortest_match(bytes) : bytes.size();
  if (needed <= *room) return std::nullopt;
  return Advice{
      fmt::format("this never matches: it takes {} bytes, but the traced string holds at most {}",
                  needed, *room),
      help_for_room(*room)};
}

void advise_on_strings(const Program& program, Diagnostics& diagnostics) {
  StringAdvisor(program, diagnostics).run();
}

}  // namespace corescope
