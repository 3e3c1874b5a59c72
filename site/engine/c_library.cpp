// The functions of Linux's C and C++ libraries that a replay calls and Emscripten lacks.
#include <fcntl.h>
#include <regex.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <span>
#include <string>

namespace std {

// strtod also takes leading spaces, a plus sign and hexadecimal numbers, which from_chars must not.
from_chars_result from_chars(const char* first, const char* last, double& value) {
  std::string text(first, last);
  text = text.starts_with('+') ? "" : text.substr(0, text.find_first_of("xX \t\n\v\f\r"));
  char* end = nullptr;
  errno = 0;
  const double number = strtod(text.c_str(), &end);
  if (end == text.c_str()) return {first, std::errc::invalid_argument};
  if (errno == 0) value = number;
  return {first + (end - text.c_str()), errno == 0 ? std::errc() : std::errc::result_out_of_range};
}

}  // namespace std

extern "C" {

// All of the engine's files are in memory. This one keeps its name, since /proc/self/fd reaches a
// file only by that.
int memfd_create(const char* /*name*/, unsigned /*flags*/) {
  char path[] = "/tmp/memory-XXXXXX";
  return mkstemp(path);
}

// NOLINTBEGIN(readability-identifier-naming): the linker's --wrap sends calls to these names.

// Emscripten can read the links in /proc/self/fd, but does not follow them when it opens a file.
int __wrap_open(const char* path, int flags, ...) {
  char target[PATH_MAX] = {};
  const bool is_link = std::string_view(path).starts_with("/proc/self/fd/") &&
                       readlink(path, target, sizeof target - 1) > 0;
  return openat(AT_FDCWD, is_link ? target : path, flags, 0666);
}

// musl has no REG_STARTEND, which starts the search at groups[0].rm_so and still counts from the
// start of the text.
decltype(regexec) __real_regexec;
int __wrap_regexec(const regex_t* regex, const char* text, size_t count, regmatch_t* groups,
                   int flags) {
  const regoff_t start = (flags & REG_STARTEND) != 0 ? groups[0].rm_so : 0;
  const int status =
      __real_regexec(regex, text + start, count, groups, start > 0 ? REG_NOTBOL : flags);
  for (regmatch_t& group : std::span(groups, status == 0 ? count : 0)) {
    if (group.rm_so >= 0) group = {group.rm_so + start, group.rm_eo + start};
  }
  return status;
}
// NOLINTEND(readability-identifier-naming)

// The run's eventfd is woken by signals, and a worker gets none.
int eventfd(unsigned /*count*/, int /*flags*/) { return -1; }

// The engine has no vDSO, which is all that the product asks this about.
unsigned long getauxval(unsigned long /*type*/) { return 0; }

// libtracecmd looks into tracefs when it copies a header, and can do without.
int tracefs_set_tracing_dir(const char* /*folder*/) { return 0; }
const char* tracefs_tracing_dir() { return nullptr; }
char* tracefs_get_clock(void* /*instance*/) { return nullptr; }
void* tracefs_instance_alloc(const char* /*folder*/, const char* /*name*/) { return nullptr; }
char* tracefs_instance_file_read(void* /*instance*/, const char* /*file*/, int* /*size*/) {
  return nullptr;
}
void tracefs_instance_free(void* /*instance*/) {}
}
