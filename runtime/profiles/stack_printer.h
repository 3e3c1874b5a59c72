// The common part of the formats that show profiles, such as folded stacks and flame graphs. A
// profile is a map of numbers with a stack in its key. This printer gathers all profiles during the
// run, and the format writes them once, at the end. Whatever else the script prints goes to stderr,
// as text.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/output/text_printer.h"

namespace corescope {

// One box of a flame graph: a frame of a stack, or another part of the key.
struct PathStep {
  // A label is a part of the key that is not a stack. Interpreted frames, such as Python's, stand
  // among the user's.
  enum Origin { label, user, interpreted, kernel };

  std::string name;  // valid UTF-8 with no control characters
  Origin origin;
  uint64_t number = 0;  // for a format that makes its own paths, and keeps their details elsewhere

  auto operator<=>(const PathStep&) const = default;
};

using Path = std::vector<PathStep>;  // from the root to the leaf
using Profile = std::map<Path, uint64_t>;

class StackPrinter : public Printer {
 public:
  // Throws Error if the program has no profile.
  StackPrinter(const Program& program, Sink& sink, Renderer& renderer);

  void text(std::string_view kind, std::string_view text) override { rest_.text(kind, text); }
  void value(const Type& type, const Value& value) override { rest_.value(type, value); }
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override;
  void emptying(const Map& map) override;
  void finish() override;

 protected:
  virtual Path path_of(const Map& map, const Value& key);
  virtual void look_at(const std::vector<Symbol>& /*frames*/) {}  // each stack, innermost first
  virtual void write(const Profile& profile) = 0;

  static PathStep::Origin origin_of(const Type& key_part);
  // A label or a stack, and the index of the key's part that it is or lies in.
  struct KeyStep {
    Part part;
    size_t key_index;
  };
  static std::vector<KeyStep> steps_of(const Map& map, const Value& key);  // from the root

  const std::vector<const Map*>& profiles() const { return profiles_; }
  std::string unit() const;  // what the numbers measure

 private:
  static void add_steps(const std::vector<Part>& parts, std::vector<KeyStep>& steps);
  void keep_latest(const Map& map);

  const Program& program_;
  std::vector<const Map*> profiles_;
  Sink errors_;
  TextPrinter rest_;
  // A map that is printed twice holds its early samples both times, unless it was emptied in
  // between. So only its latest printing is kept, and that joins `profile_` when it is emptied.
  std::map<const Map*, Profile> latest_;
  Profile profile_;
};

}  // namespace corescope
