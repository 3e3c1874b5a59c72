// What a recording holds besides its firings. Each piece is an *entry* of an INFO chunk: a kind and
// a body. A reader skips the kinds that it does not know, and whatever follows the part of a body
// that it knows, so later releases can add to both.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/output/printer.h"
#include "runtime/recordings/encoding.h"
#include "runtime/symbols/symbols.h"

namespace corescope::recording {

// One thing that a firing can carry. Its name is the code that reads it, such as `args.fd`,
// `ustack` or `str(args.filename)`; reads.h has the rules.
struct Field {
  std::string name;
  Type type;
};

// A probe or an event whose firings were recorded.
struct Event {
  std::string name;
  std::string function;               // the value of `func`, if that is the same in every firing
  bool is_declared = false;           // by `event`, so it is no probe
  bool is_complete = false;           // some block took every firing, with no predicate
  std::vector<std::string> patterns;  // the names by which the script has found it
  std::vector<uint32_t> arguments;    // the fields that every firing has, in their order
  std::vector<uint32_t> reads;        // those that a firing has if the script came to read them
  std::vector<uint32_t> filters;      // those that mean that the firing has passed a predicate
};

// A value that the recorded machine has decided, such as `has_counter("cycles")`.
struct Constant {
  Type type;
  Value value;
};

bool fits_constant(const Type& type);

// An address that has a name. The kernel's addresses have no process.
struct Place {
  uint32_t pid = 0;
  uint64_t started_at = 0;
  uint32_t vdso_page = 0, executable = 0;
  uint64_t address = 0;
  bool is_return_address = false;

  static Place of(const ProcessId& process, uint64_t address, bool is_return_address);
  ProcessId process() const { return {pid, started_at, vdso_page, executable}; }
  auto operator<=>(const Place&) const = default;
};

// An address in inlined code is several frames, innermost first.
using Frames = std::vector<Symbol>;

struct Contents {
  std::map<std::string, std::string> facts;  // about the machine and the run
  std::vector<Field> fields;
  std::vector<Event> events;
  std::map<std::string, Constant> constants;
  std::map<Place, Frames> names;
  std::vector<LossRecord> losses;

  std::string fact(const std::string& key) const;  // empty if there is none
  uint64_t number(const std::string& key) const;   // 0 if there is none
  std::vector<uint32_t> numbers(const std::string& key) const;
};

// Each of these appends one entry. A later entry for the same fact or place replaces the earlier.
void put_fact(std::string& out, std::string_view key, std::string_view text);
void put_field(std::string& out, const Field& field);
void put_event(std::string& out, const Event& event);
void put_constant(std::string& out, std::string_view name, const Constant& constant);
void put_name(std::string& out, const Place& place, const Frames& frames);
void put_losses(std::string& out, const std::vector<LossRecord>& losses);

// Adds the entries of one chunk. Throws Error.
void take_entries(std::string_view chunk, Contents& contents);

}  // namespace corescope::recording
