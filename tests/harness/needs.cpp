// Finds out what this machine has from the kernel's own files. It never asks corescope, since a bug
// there could then skip the very tests that would show it.
#include "tests/harness/needs.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace corescope::test {
namespace {

bool exists(const char* path) { return access(path, F_OK) == 0; }

bool has_two_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_ISSET(0, &cpus) &&
         CPU_ISSET(1, &cpus);
}

bool has_function_tracing() { return exists("/proc/sys/kernel/ftrace_enabled"); }

bool has_overrides() {
  std::ifstream symbols("/proc/kallsyms");
  for (std::string line; std::getline(symbols, line);) {
    if (line.ends_with(" bpf_override_return")) return true;
  }
  return false;
}

bool has_hardware_counters() {
  return exists("/sys/bus/event_source/devices/cpu/events") ||
         exists("/sys/bus/event_source/devices/armv8_pmuv3/events");
}

bool is_x86_64() {
  utsname system{};
  return uname(&system) == 0 && std::string_view(system.machine) == "x86_64";
}

struct Need {
  std::string_view name;
  bool (*is_met)();
  bool in_guests = false;
};

constexpr Need known_needs[] = {
    {"root", [] { return geteuid() == 0; }},
    {"two-cpus", has_two_cpus},
    {"tsc-counter", [] { return exists("/sys/bus/event_source/devices/msr/events/tsc"); }},
    {"hardware-counters", has_hardware_counters},
    {"x86-64", is_x86_64},
    {"overrides", has_overrides},
    {"kprobes", [] { return exists("/sys/bus/event_source/devices/kprobe"); }, true},
    {"fentry", has_function_tracing, true},
    {"ftrace", has_function_tracing, true},
    {"guest", [] { return getenv("CORESCOPE_GUEST") != nullptr; }, true},
};

constexpr std::string_view program_prefix = "program:";

const Need& find_need(std::string_view name) {
  for (const Need& need : known_needs) {
    if (need.name == name) return need;
  }
  throw std::runtime_error("unknown need '" + std::string(name) + "'");
}

bool is_on_path(const std::string& program) {
  std::istringstream path(getenv("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    if (access(folder.append("/").append(program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

bool is_promised(const std::string& need) {
  const char* promised = getenv("CORESCOPE_TEST_PROMISED");
  std::istringstream words(promised ? promised : "");
  for (std::string word; words >> word;) {
    if (word == need.substr(0, need.find(':'))) return true;
  }
  return false;
}

}  // namespace

bool has(std::string_view need) {
  if (need.starts_with(program_prefix)) {
    return is_on_path(std::string(need.substr(program_prefix.size())));
  }
  return find_need(need).is_met();
}

bool is_met_in_guests(std::string_view need) {
  return !need.starts_with(program_prefix) && find_need(need).in_guests;
}

std::string first_missing(std::string_view needs) {
  std::istringstream words{std::string(needs)};
  for (std::string need; words >> need;) {
    if (has(need)) continue;
    if (is_promised(need)) throw std::runtime_error("this machine is meant to have " + need);
    return need;
  }
  return "";
}

}  // namespace corescope::test
