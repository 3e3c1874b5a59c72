#include "frontend/events/wiring.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace corescope {
namespace {

bool only_fires(const ast::ExprPtr& expr) {
  if (!expr) return true;
  if (const auto* call = std::get_if<ast::Call>(&expr->node)) return call->is_fire();
  const auto* block = std::get_if<ast::Block>(&expr->node);
  return block != nullptr && std::ranges::all_of(block->statements, only_fires) &&
         only_fires(block->value);
}

std::vector<const Ast*> all_files(const std::vector<Ast>& library,
                                  const std::vector<const Ast*>& own_files) {
  std::vector<const Ast*> files;
  files.reserve(library.size() + own_files.size());
  for (const Ast& file : library) files.push_back(&file);
  files.insert(files.end(), own_files.begin(), own_files.end());
  return files;
}

}  // namespace

EventWiring::EventWiring(const std::vector<Ast>& library, const std::vector<const Ast*>& own_files,
                         const NamesOf& names_of, Diagnostics& diagnostics)
    : files_(all_files(library, own_files)), catalog_(files_, diagnostics) {
  const auto uses_events = [&](const Ast* file) {
    return !file->events.empty() || std::ranges::any_of(file->probes, [&](const auto& probe) {
      return may_name_event(probe);
    });
  };
  if (std::ranges::none_of(own_files, uses_events)) return;

  ReachFinder finder(files_, catalog_, diagnostics);
  for (const Ast* file : files_) {
    for (const ast::Probe& probe : file->probes) {
      indexes_[&probe] = blocks_.size();
      blocks_.push_back({.probe = &probe, .file = file, .reach = finder.of(probe)});
    }
  }
  find_servers(*files_.back());
  for (Block& block : blocks_) {
    if (block.serves_events || block.file->source->is_library) continue;
    need(block, block.probe->names.front().span, names_of, diagnostics);
  }
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (Block& block : blocks_) {
      if (!block.serves_events || block.is_needed) continue;
      const Span reason = reason_to_need(block);
      if (reason.source == nullptr) continue;
      need(block, block.file->source->is_library ? reason : block.probe->names.front().span,
           names_of, diagnostics);
      has_grown = true;
    }
  }
  report_mistakes(diagnostics);
}

// A name with a `$` in it may turn out to be an event's.
bool EventWiring::may_name_event(const ast::Probe& probe) const {
  return std::ranges::any_of(probe.names, [&](const ast::ProbeName& name) {
    return name.text.starts_with('$') || catalog_.is_about_events(name.text);
  });
}

void EventWiring::find_servers(const Ast& script) {
  std::set<std::pair<const Ast*, std::string>> shared_maps;
  for (Block& block : blocks_) {
    Reach& reach = block.reach;
    if (block.file == &script) {
      reach.maps_in_own_file.clear();
      block.serves_events =
          !reach.fired.empty() && only_fires(block.probe->body) && !may_name_event(*block.probe);
    } else if (!reach.fired.empty() || !reach.asked.empty()) {
      block.serves_events = true;
      for (const std::string& map : reach.maps_in_own_file) shared_maps.emplace(block.file, map);
    }
  }
  for (Block& block : blocks_) {
    for (const std::string& map : block.reach.maps_in_own_file) {
      block.serves_events |= shared_maps.contains({block.file, map});
    }
  }
}

void EventWiring::need(Block& block, Span place, const NamesOf& names_of,
                       Diagnostics& diagnostics) {
  block.is_needed = true;
  block.place = place;
  for (const std::string& map : block.reach.maps) first_used_at_.try_emplace(map, place);
  if (!may_name_event(*block.probe)) return;
  for (const ast::ProbeName& name : names_of(*block.probe)) {
    if (!catalog_.is_about_events(name.text)) continue;
    try {
      for (const ast::Event* event : catalog_.require(name.text, name.span)) {
        block.handles.push_back(event);
        first_named_at_.try_emplace(event, name.span.source->is_library ? place : name.span);
      }
    } catch (const Error& error) {
      diagnostics.error(error);
    }
  }
}

// The first place that names an event to which the block leads, or else one that uses its maps.
// It has no source if there is none.
Span EventWiring::reason_to_need(const Block& block) const {
  std::vector<Span> places;
  for (const auto& [event, place] : first_named_at_) {
    if (block.reach.fired.contains(event) || block.reach.asked.contains(event)) {
      places.push_back(place);
    }
  }
  if (!places.empty()) return std::ranges::min(places, {}, &Span::begin);
  for (const auto& [map, place] : first_used_at_) {
    if (block.reach.maps_in_own_file.contains(map)) return place;
  }
  return {};
}

// Whether the blocks of one event fire another, directly or through further events.
bool EventWiring::leads_to(const ast::Event& from, const ast::Event& to) const {
  std::set<const ast::Event*> reached;
  for (std::vector<const ast::Event*> pending = {&from}; !pending.empty();) {
    const ast::Event& event = *pending.back();
    pending.pop_back();
    for (const ast::Probe* probe : blocks_of(event)) {
      for (const ast::Event* fired : find(*probe)->reach.fired) {
        if (reached.insert(fired).second) pending.push_back(fired);
      }
    }
  }
  return reached.contains(&to);
}

void EventWiring::report_mistakes(Diagnostics& diagnostics) const {
  for (const Block& block : blocks_) {
    for (const ast::Event* event : block.handles) {
      const auto fires_it = [&](const Block& other) { return other.reach.fired.contains(event); };
      const auto comes_back = [&](const ast::Event* fired) {
        return fired == event || leads_to(*fired, *event);
      };
      if (std::ranges::none_of(blocks_, fires_it)) {
        diagnostics.warning(block.place, fmt::format("nothing fires `{}`", event->name));
      } else if (std::ranges::any_of(block.reach.fired, comes_back)) {
        return diagnostics.error(
            Error(block.place, fmt::format("`{}` fires itself", event->name),
                  "an event's blocks are inlined where it is fired; use a loop"));
      }
    }
  }
}

std::vector<const ast::Probe*> EventWiring::blocks_of(const ast::Event& event) const {
  std::vector<const ast::Probe*> found;
  for (const Block& block : blocks_) {
    if (std::ranges::count(block.handles, &event) != 0) found.push_back(block.probe);
  }
  return found;
}

bool EventWiring::may_read(const ast::Event& event, const std::string& argument) const {
  return std::ranges::any_of(blocks_of(event), [&](const ast::Probe* probe) {
    const Reach& reach = find(*probe)->reach;
    return reach.may_read_any_argument || reach.arguments.contains(argument);
  });
}

const EventWiring::Block* EventWiring::find(const ast::Probe& probe) const {
  const auto found = indexes_.find(&probe);
  return found != indexes_.end() ? &blocks_[found->second] : nullptr;
}

bool EventWiring::serves_events(const ast::Probe& probe) const {
  const Block* block = find(probe);
  return block != nullptr && block->serves_events;
}

bool EventWiring::is_left_out(const ast::Probe& probe) const {
  return serves_events(probe) && !find(probe)->is_needed;
}

Span EventWiring::place_of(const ast::Probe& probe) const {
  const Block* block = find(probe);
  return block != nullptr && block->is_needed ? block->place : probe.names.front().span;
}

}  // namespace corescope
