#include "frontend/events/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontend/probes/provider.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// The `shop` of `shop:sale`.
std::string family_of(const std::string& name) { return name.substr(0, name.find(':')); }

bool is_kind_of_probe(const std::string& family) {
  return parse_pattern(family).provider != nullptr || ignored_kind(family + ":") != nullptr;
}

void check_declaration(const ast::Event& event) {
  if (const std::string family = family_of(event.name); is_kind_of_probe(family)) {
    throw Error(event.span, fmt::format("`{}` is a kind of probe", family),
                "begin the event's name with another word");
  }
  std::set<std::string> seen;
  for (const auto& [name, type] : event.parameters) {
    if (name[0] == '$' || name[0] == '@') {
      throw Error(event.span, fmt::format("an event's argument cannot be called `{}`", name),
                  fmt::format("write `{0}`, which a block reads as `args.{0}`", name.substr(1)));
    }
    if (!seen.insert(name).second) {
      throw Error(event.span, fmt::format("`{}` has two arguments called `{}`", event.name, name));
    }
  }
}

}  // namespace

EventCatalog::EventCatalog(const std::vector<const Ast*>& files, Diagnostics& diagnostics) {
  std::set<std::pair<bool, std::string>> declared;
  for (const Ast* file : files) {
    for (const ast::Event& event : file->events) {
      try {
        check_declaration(event);
        if (!declared.emplace(file->source->is_library, event.name).second) {
          throw Error(event.span, fmt::format("`{}` is declared twice", event.name));
        }
        events_.insert(file->source->is_library ? events_.end() : events_.begin(), &event);
      } catch (const Error& error) {
        diagnostics.error(error);
      }
    }
  }
}

std::vector<std::string> EventCatalog::names() const {
  std::vector<std::string> all;
  all.reserve(events_.size());
  for (const ast::Event* event : events_) all.push_back(event->name);
  return all;
}

bool EventCatalog::is_about_events(const std::string& pattern) const {
  const std::string family = family_of(pattern);
  if (is_kind_of_probe(family)) return false;
  const std::vector<std::string> known = names();
  return std::ranges::count(known, family, family_of) != 0 || !suggest(pattern, known).empty();
}

std::vector<const ast::Event*> EventCatalog::matching(const std::string& pattern, Span from) const {
  std::vector<const ast::Event*> found;
  for (const ast::Event* event : events_) {
    const bool is_visible = event->span.source->is_library || !from.source->is_library;
    if (is_visible && glob_match(pattern, event->name) &&
        std::ranges::count(found, event->name, &ast::Event::name) == 0) {
      found.push_back(event);
    }
  }
  return found;
}

std::vector<const ast::Event*> EventCatalog::require(const std::string& pattern, Span from) const {
  std::vector<const ast::Event*> found = matching(pattern, from);
  if (!found.empty()) return found;
  std::string help = suggest(pattern, names());
  if (help.empty()) {
    for (const ast::Event* sibling : matching(family_of(pattern) + ":*", from)) {
      help += (help.empty() ? "there are: " : " ") + sibling->name;
    }
  }
  throw Error(from, fmt::format("no event matches `{}`", pattern),
              help.empty() ? "declare it with `event`, or import the file that does" : help);
}

const ast::Event& EventCatalog::fired_by(const ast::Call& fire, Span span) const {
  const ast::Event& event = *require(fire.name, span).front();
  if (fire.arguments.size() != event.parameters.size()) {
    throw Error(span, fmt::format("`{}` does not take these arguments", fire.name),
                "it is " + signature_of(event));
  }
  return event;
}

std::vector<ListedProbe> listed_events(const Ast& file) {
  std::vector<ListedProbe> listed;
  for (const ast::Event& event : file.events) {
    ListedProbe& probe = listed.emplace_back(ListedProbe{event.name, {}});
    for (const auto& [name, type] : event.parameters) {
      probe.arguments.push_back(type ? fmt::format("{} {}", type->span.text(), name) : name);
    }
  }
  return listed;
}

std::string signature_of(const ast::Event& event) {
  std::string text;
  for (const auto& [name, type] : event.parameters) {
    text += (text.empty() ? "" : ", ") + name;
    if (type) text += fmt::format(": {}", type->span.text());
  }
  return fmt::format("{}({})", event.name, text);
}

}  // namespace corescope
