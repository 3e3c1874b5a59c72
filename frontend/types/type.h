// The types of the language, and of the C data that scripts read.
//
// A Type is a small value that is cheap to copy: a Kind, a size and some flags. Whatever a compound
// type needs beyond that, such as the elements of a tuple, is in shared Details that never change.
// Make types with the static functions, as in Type::tuple({Type::int64(), Type::string(16, true)}).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct btf;

namespace corescope {

struct Aggregation;

struct Enumeration {
  std::string name;
  std::vector<std::pair<std::string, uint64_t>> values;
};

// The kinds of deferred text. Such a value is a tuple of raw parts, which user space turns into
// text only when it is printed. For example, ksym(x) holds just the address x. The parts of each
// kind are:
enum class Rendering {
  none,
  kernel_stack,   // frames (uint64 array, zero after the last), StackMode
  user_stack,     // frames, StackMode, process (runtime/symbols/process_id.h)
  kernel_symbol,  // address
  user_symbol,    // address, process
  kernel_module,  // address
  user_module,    // address, process
  address,        // address family, 16-byte array
  socket,         // address family, port, the address or a Unix socket's name (buffer)
  mac_address,    // 6-byte array
  timestamp,      // strftime format, nanoseconds, clock (CLOCK_*)
  user_name,      // uid
  cgroup_path,    // cgroup id, hierarchy filter
  flags,          // the name of a set of flags or its list (system/calls/flags.h), bits
  system_call,    // which parts to write, a capture (system/calls/capture.h)
  formatted,      // printf format, then its arguments
  event,          // "category:name", raw record (buffer), comm, tid, cpu, nsecs
  packed,         // a buffer that holds any of the above, or a string; see packed_text.h
};

// The clock that an integer is a time on. strftime() needs to know it to find the time of day.
enum class Clock : uint8_t {
  none,  // it is not known to be a time, and is taken for one on the boot clock
  boot,
  monotonic,
  tai,
  several,  // a variable that is given times on different clocks
};
int clock_id(Clock clock);  // CLOCK_BOOTTIME and so on

enum class StackMode : uint8_t { bpftrace, perf, raw, build_id };

enum class Kind {
  unknown,  // while checking only: not inferred yet, or the result of a mistake
  nothing,
  boolean,
  integer,
  floating,
  pointer,
  string,       // NUL-terminated and zero-filled to its size
  buffer,       // bytes with a length
  array,        // C
  record,       // a C struct or union
  tuple,        // also records of the language (names) and values with a Rendering
  aggregation,  // its state: the cells of aggregation.h
  list,         // user space only; what `for` runs over
};

struct Type {
  Kind kind = Kind::unknown;
  // The size in bytes, as C would have it: an integer's width, a string's capacity including its
  // NUL, a buffer's capacity, or the size of a C array or struct.
  uint32_t size = 0;
  bool is_signed = false;
  bool is_literal = false;  // known to fit both int64 and uint64, so it mixes with either
  bool is_untyped = false;  // a register: printf takes its width from the conversion
  bool is_char = false;     // C's char, whose arrays are read as strings
  bool is_traced = false;   // text from outside the script, so escaped in output
  bool is_escaped = false;  // text with traced parts that are already escaped; system() quotes it
  Clock clock = Clock::none;
  Rendering rendering = Rendering::none;
  uint32_t btf_id = 0;  // record; 0 for one that is only declared

  struct Details {
    std::string name;                // record: "struct path"
    std::vector<Type> elements;      // tuple; the one element of a pointer, array or list
    std::vector<std::string> names;  // tuple, if it is a record of the language
    std::shared_ptr<btf> types;      // record
    std::shared_ptr<const Enumeration> enumeration;
    std::shared_ptr<const Aggregation> aggregation;
  };
  std::shared_ptr<const Details> details;

  static Type nothing();
  static Type boolean();
  static Type integer(uint32_t size, bool is_signed);
  static Type int64() { return integer(8, true); }
  static Type uint64() { return integer(8, false); }
  static Type literal();
  static Type untyped();
  static Type enumerated(std::shared_ptr<const Enumeration> values, uint32_t size, bool is_signed);
  static Type floating();
  static Type pointer(Type pointee);  // void is `nothing`
  static Type string(uint32_t size, bool is_traced);
  static Type buffer(uint32_t size);
  static Type array(Type element, uint32_t count);
  static Type record(std::string name, uint32_t size, std::shared_ptr<btf> types, uint32_t id);
  static Type tuple(std::vector<Type> elements, std::vector<std::string> names = {});
  static Type rendered(Rendering rendering, std::vector<Type> elements);
  static Type aggregated(const Aggregation& aggregation);
  // While checking only: an integer on its way into an aggregation, as the value of `avg(n)` is.
  static Type sample(const Aggregation& aggregation, Type integer);
  static Type list(Type element);

  bool is(Kind other) const { return kind == other; }
  // A scalar is a boolean, an integer or a pointer, and is held in one 64-bit register.
  bool is_scalar() const { return is(Kind::boolean) || is(Kind::integer) || is(Kind::pointer); }
  bool is_number() const { return is_scalar() || is(Kind::floating); }
  bool is_sample() const { return is(Kind::integer) && details && details->aggregation; }
  bool is_deferred() const { return rendering != Rendering::none; }
  bool is_text() const { return is(Kind::string) || is_deferred(); }
  bool is_empty_string() const { return is(Kind::string) && size == 1; }
  bool is_stack() const {
    return rendering == Rendering::kernel_stack || rendering == Rendering::user_stack;
  }
  const Type& element() const { return details->elements.front(); }
  const std::vector<Type>& elements() const { return details->elements; }
  uint32_t count() const;  // array
  const Enumeration* enumeration() const { return details ? details->enumeration.get() : nullptr; }
  const Aggregation& aggregation() const { return *details->aggregation; }

  std::string name() const;  // as a script spells it
  bool operator==(const Type& other) const;
};

}  // namespace corescope
