#include "runtime/replay/recorded_tasks.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "frontend/probes/tracepoint.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

constexpr uint32_t common_pid_offset = 4;

// Gives the string of a __data_loc field. The field itself holds only the string's offset in the
// record.
std::string_view dynamic_text(std::string_view record, uint32_t offset) {
  const std::string_view text =
      record.substr(std::min<size_t>(field_at<uint16_t>(record, offset), record.size()));
  return text.substr(0, text.find('\0'));
}

}  // namespace

void RecordedTasks::follow(Recording& recording) {
  for (const std::string& line : split(recording.task_names(), '\n')) {
    const size_t space = line.find(' ');
    if (space == std::string::npos) continue;
    line.copy(tasks_[leading_number<uint32_t>(line).value_or(0)].name.data(), 15, space + 1);
  }

  clues_.resize(ThreadNews::id + 1);
  clues_[ThreadNews::id].push_back(
      {.news = News::from_perf, .tid_offset = offsetof(ThreadNews, tid)});

  constexpr struct {
    const char *event, *tid, *name;
    News news;
  } sources[] = {
      {"sched:sched_switch", "prev_pid", "prev_comm", News::name},
      {"sched:sched_switch", "next_pid", "next_comm", News::name},
      {"sched:sched_process_fork", "parent_pid", "parent_comm", News::name},
      {"sched:sched_process_fork", "child_pid", "child_comm", News::name},
      {"sched:sched_process_exit", "pid", "comm", News::name},
      {"sched:sched_process_exec", "pid", "filename", News::exec},
      {"task:task_newtask", "pid", "comm", News::birth},
      {"task:task_rename", "pid", "oldcomm", News::name},
      {"task:task_rename", "pid", "newcomm", News::rename},
  };
  for (const auto& source : sources) {
    const TracepointFormat format =
        parse_tracepoint_format(recording.tracepoint_format(source.event).value_or(""));
    const auto field = [&](const char* name) {
      const auto found = std::ranges::find(format.fields, name, &FormatField::name);
      return found != format.fields.end() ? &*found : nullptr;
    };
    const FormatField* name = field(source.name);
    if (name == nullptr || format.id >= EventIds().size()) continue;
    const FormatField* tid = field(source.tid);  // some kernels leave it out of task_rename
    const FormatField* flags = field("clone_flags");
    clues_.resize(std::max<size_t>(clues_.size(), format.id + 1));
    clues_[format.id].push_back({.news = source.news,
                                 .tid_offset = tid != nullptr ? tid->offset : common_pid_offset,
                                 .name_offset = name->offset,
                                 .flags_offset = flags != nullptr ? flags->offset : 0,
                                 .is_dynamic = name->place != FormatField::Place::fixed});
  }
}

EventIds RecordedTasks::telling_events() const {
  EventIds ids;
  for (size_t id = 0; id < clues_.size(); ++id) ids[id] = !clues_[id].empty();
  return ids;
}

void RecordedTasks::learn(uint16_t id, uint32_t tid, std::string_view record,
                          bool probes_have_run) {
  if (id >= clues_.size()) return;
  for (const Clue& clue : clues_[id]) {
    const auto subject = field_at<uint32_t>(record, clue.tid_offset);
    if ((clue.news == News::rename) != probes_have_run || subject == 0) continue;
    Task& task = tasks_[subject];
    if (clue.news == News::from_perf) {
      const auto news = field_at<ThreadNews>(record, 0);
      task = {.name = news.parent != 0 ? tasks_[news.parent].name : news.name,
              .process = news.process};
    } else if (clue.is_dynamic) {
      std::string_view text = dynamic_text(record, clue.name_offset);
      if (clue.news == News::exec) text.remove_prefix(text.rfind('/') + 1);
      task.name = {};
      text.copy(task.name.data(), task.name.size() - 1);
    } else {
      task.name = field_at<decltype(task.name)>(record, clue.name_offset);
    }
    if (clue.news == News::exec) task.process = subject;
    if (clue.news == News::birth) {
      const bool is_thread = (field_at<uint32_t>(record, clue.flags_offset) & CLONE_THREAD) != 0;
      task.process = is_thread ? process(tid).value_or(0) : subject;
    }
  }
}

std::string RecordedTasks::name(uint32_t tid, uint32_t cpu) const {
  if (tid == 0) return fmt::format("swapper/{}", cpu);
  const Task* found = tasks_.find(tid);
  if (found == nullptr || found->name[0] == '\0') return "<...>";
  return {found->name.data(), strnlen(found->name.data(), 15)};
}

std::optional<uint32_t> RecordedTasks::process(uint32_t tid) const {
  if (tid == 0) return 0;
  const Task* found = tasks_.find(tid);
  if (found == nullptr || found->process == 0) return std::nullopt;
  return found->process;
}

}  // namespace corescope
