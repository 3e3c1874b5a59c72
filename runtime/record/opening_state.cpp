#include "runtime/record/opening_state.h"

#include <algorithm>

#include "frontend/types/layout.h"

namespace corescope {

// How an event changes what the opening event will say. Besides `flags`, it passes on each of its
// values that the opening event has too.
struct OpeningState::Change {
  enum Effect { adds, updates, removes };

  std::string_view opening_event, key, event;
  Effect effect;
  std::vector<std::pair<std::string_view, bool>> flags = {};
};

std::span<const OpeningState::Change> OpeningState::changes() {
  constexpr std::string_view thread = "args.thread", cpu = "args.cpu";
  constexpr std::string_view on_cpu = "args.is_on_cpu", runnable = "args.is_runnable";
  static const std::vector<Change> all{
      {"cpu:online", cpu, "cpu:online", Change::adds},
      {"cpu:online", cpu, "cpu:offline", Change::removes},
      {"cpu:found", cpu, "cpu:found", Change::adds, {{"args.is_late", false}}},
      {"cpu:found", cpu, "cpu:switch", Change::adds, {{"args.is_late", false}}},
      {"cpu:found", cpu, "cpu:offline", Change::removes},
      {"thread:found", thread, "thread:found", Change::adds},
      {"thread:found",
       thread,
       "thread:woken",
       Change::updates,
       {{on_cpu, false}, {runnable, true}}},
      {"thread:found",
       thread,
       "thread:on_cpu",
       Change::updates,
       {{on_cpu, true}, {runnable, true}}},
      {"thread:found", thread, "thread:off_cpu", Change::updates, {{on_cpu, false}}},
      {"thread:found", thread, "thread:throttled", Change::updates},
      {"thread:found", thread, "thread:migrated", Change::updates},
      {"thread:found", thread, "thread:renamed", Change::updates},
      {"thread:found", thread, "thread:ended", Change::removes},
  };
  return all;
}

OpeningState::OpeningState(const recording::Contents& contents)
    : contents_(contents), rules_(contents.events.size()) {
  const auto index_of = [&](std::string_view name) -> uint32_t {
    return std::ranges::find(contents.events, name, &recording::Event::name) -
           contents.events.begin();
  };
  for (const Change& change : changes()) {
    const uint32_t opening = index_of(change.opening_event);
    const uint32_t event = index_of(change.event);
    if (std::max(opening, event) == contents.events.size()) continue;
    if (subjects_.empty() || subjects_.back().opening_event != opening) {
      subjects_.push_back({opening, change.key, {}});
    }
    rules_[event].push_back({subjects_.size() - 1, &change});
  }
}

void OpeningState::take_in(std::string_view chunk) {
  recording::FiringReader reader(chunk, contents_.events.size());
  for (recording::Firing firing; reader.next(firing);) {
    for (const recording::Record& record : firing.records) {
      for (const Rule& rule : rules_[record.event]) apply(rule, record);
    }
  }
}

void OpeningState::apply(const Rule& rule, const recording::Record& record) {
  // A script that does not handle `thread:ended` would otherwise fill the memory.
  constexpr size_t most_keys = 1 << 16;
  const auto each_named_value = [&](const auto& visit) {
    recording::each_value(record, contents_.fields.size(), [&](uint32_t field, auto bytes) {
      visit(contents_.fields[field].name, bytes);
    });
  };
  Subject& subject = subjects_[rule.subject];
  std::string key;
  each_named_value([&](const std::string& name, std::string_view bytes) {
    if (name == subject.key) key = bytes;
  });
  if (rule.change->effect == Change::removes) {
    subject.by_key.erase(key);
    return;
  }
  if (rule.change->effect == Change::adds && subject.by_key.size() < most_keys) {
    subject.by_key.try_emplace(key);
  }
  const auto found = subject.by_key.find(key);
  if (found == subject.by_key.end()) return;
  Values& values = found->second;
  each_named_value([&](const std::string& name, std::string_view bytes) { values[name] = bytes; });
  for (const auto& [name, truth] : rule.change->flags) {
    values[name].clear();
    recording::put_value(values[name], Type::boolean(), uint64_t{truth ? 1U : 0U}, 0);
  }
}

std::vector<std::string> OpeningState::chunks(uint64_t time, const Visit& visit) const {
  constexpr size_t firings_in_chunk = 1024;
  std::vector<std::string> chunks;
  std::vector<uint64_t> times;
  std::string firings;
  const auto close_chunk = [&] {
    chunks.push_back(recording::firings_chunk(times, firings));
    times.clear();
    firings.clear();
  };
  for (const Subject& subject : subjects_) {
    const recording::Event& event = contents_.events[subject.opening_event];
    for (const auto& [key, kept] : subject.by_key) {
      Values values = kept;
      recording::RecordDraft record;
      record.event = subject.opening_event;
      for (const std::vector<uint32_t>* fields : {&event.arguments, &event.reads, &event.filters}) {
        for (const uint32_t index : *fields) {
          const recording::Field& field = contents_.fields[index];
          const auto found = values.extract(field.name);
          // Without a time of its own, the event gets that of the window's start.
          if (!found || field.type.clock != Clock::none) continue;
          ByteReader in(found.mapped());
          const Value value = recording::take_value(in, field.type, 0);
          visit(field.type, value);
          const recording::FieldSpelling spelling(index, field.type);
          const std::string bytes = encoded(field.type, value);
          const char* const address = bytes.data();
          record.add({&spelling, 1}, &address, 0);
        }
      }
      recording::put_firing(firings, {}, {&record, 1});
      times.push_back(time);
      if (times.size() == firings_in_chunk) close_chunk();
    }
  }
  close_chunk();
  return chunks;
}

}  // namespace corescope
