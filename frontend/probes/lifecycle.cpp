// begin, end and self: the events of corescope's own process.
#include <csignal>

#include "frontend/probes/provider.h"
#include "system/base/text.h"

namespace corescope {
namespace {

template <typename Site>
std::vector<Hook> resolve_moment(const Pattern& pattern, const ProbeEnvironment& /*unused*/) {
  if (!pattern.parts.empty()) throw pattern.malformed();
  Hook hook = pattern.hook(Site{}, "");
  hook.name = pattern.text;
  return {hook};
}

// A probe can have only SIGUSR1 and SIGUSR2. The other signals end a run or belong to the terminal.
std::vector<Hook> resolve_signal(const Pattern& pattern, const ProbeEnvironment& /*unused*/) {
  std::string wanted;
  for (const std::string& part : pattern.parts) wanted += (wanted.empty() ? "" : ":") + part;
  std::vector<Hook> hooks;
  for (const auto& [name, number] :
       {std::pair("signal:SIGUSR1", SIGUSR1), {"signal:SIGUSR2", SIGUSR2}}) {
    if (glob_match(wanted, name)) hooks.push_back(pattern.hook(hook::Signal{number}, name));
  }
  if (hooks.empty()) throw pattern.malformed();
  return hooks;
}

}  // namespace

extern const Provider begin_provider = {
    .help = {"begin",
             {"BEGIN"},
             "begin",
             "Once, before any other probe.",
             R"(begin { printf("Tracing...\n"); })"},
    .resolve = resolve_moment<hook::Begin>,
};

extern const Provider end_provider = {
    .help = {"end",
             {"END"},
             "end",
             "Once, after all other probes and before the maps are printed.",
             "end { clear(@start); }"},
    .resolve = resolve_moment<hook::End>,
};

extern const Provider self_provider = {
    .help = {"self",
             {},
             "self:signal:SIGUSR1|SIGUSR2",
             "When corescope gets this signal.",
             "self:signal:SIGUSR1 { print(@calls); }"},
    .resolve = resolve_signal,
};

}  // namespace corescope
