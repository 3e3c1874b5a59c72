// Adds to a script the code that sends what it reads to the recorder. A block first sends a
// *start*, with the firing's time and thread and the event's arguments. Each read
// (recordings/reads.h) then passes through a *tap*, which sends its value:
//
//   tracepoint:syscalls:sys_enter_openat /uid == 0/ { @[str(args.filename)] = count(); }
//
//   if (uid == 0) {
//     send(start, time, cpu, pid, tid, comm, args.dfd, args.filename, args.flags, args.mode);
//     @[{ $read = str(args.filename); send(read, $read); $read }] = count();
//   }
//
// So a firing that fails its predicate costs nothing more, and leaves nothing in the file. The code
// of stdlib/ gets no taps: what it has found out is in the arguments of the events that it fires.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "frontend/interposer/interposer.h"
#include "runtime/recordings/contents.h"

namespace corescope {

struct Firing;

class Taps : public Interposer {
 public:
  // A message is a notice whose operands are this mark, an index into `messages`, and the values.
  static constexpr uint64_t mark = UINT64_MAX;

  // The type of (time, cpu, pid, tid, comm).
  static Type head();

  struct Saved {
    recording::Field field;
    uint32_t block = 0;  // the index of its Start
    uint32_t index = 0;  // into Contents::fields, once the check has finished
  };
  // Its values are the head, the index of the hook, and the arguments.
  struct Start {
    const ast::Probe* code = nullptr;
    size_t rank = 0;                // of the block, among all of the script
    std::string event_name;         // empty in the block of a probe, whose hook is the event
    std::optional<uint32_t> firer;  // the script's own block that fires this event
    bool is_in_kernel = false;
    std::vector<Saved> arguments;
    std::optional<Saved> filter;
    uint32_t event = 0;  // into Contents::events, once the check has finished
  };
  // Its one value belongs to its own block, and to those that this block was fired from.
  struct Read {
    std::vector<Saved> targets;
  };
  struct Snapshot {};
  using Message = std::variant<Start, Read, Snapshot>;

  // The indexes into Program::script_losses of the recorder's own losses.
  struct OwnLosses {
    size_t snapshot_merged = 0, snapshot_refused = 0, window_cut = 0;
  };

  explicit Taps(bool has_window) : has_window_(has_window) {}

  std::vector<Hook> hooks(Checker& checker, const ast::Probe& block, const ast::ProbeName& name,
                          const Resolve& usual) override;
  Node predicate(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node body(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node expression(Checker& checker, const ast::Expr& expr, const Check& usual) override;
  void finish(CheckedScript& script) override;

  // The types of a message's values.
  static std::vector<Type> types_of(const Message& message);

  // These are ready once the check has finished.
  std::vector<Message> messages;
  std::vector<uint32_t> event_of_hook;
  recording::Contents contents;
  OwnLosses losses;

 private:
  struct OpenBlock {
    const Firing* firing = nullptr;
    uint32_t start = 0;
  };

  uint32_t add_message(Message message);
  Start& start_at(uint32_t index) { return std::get<Start>(messages[index]); }
  std::optional<uint32_t> block_of(const Firing* firing) const;
  std::vector<OpenBlock> with(OpenBlock block) const;
  OpenBlock open_block(Checker& checker, const ast::Probe& block);
  Node send_start(Checker& checker, uint32_t block);
  void make_filter(Checker& checker, uint32_t block);
  void note_constant(Checker& checker, const ast::Expr& expr, const Node& value);
  Node noted_for_inference(Checker& checker, const ast::Expr& expr, Node value);
  Node tapped(Checker& checker, const ast::Expr& expr, Node value, uint32_t block);
  // For a struct or a `join`; see recordings/stored_forms.h.
  std::optional<Node> tapped_as_tuple(Checker& checker, const std::string& name, Node value,
                                      uint32_t block);
  Node sent_as(const std::string& name, Node value, uint32_t block);

  uint32_t field_index(const recording::Field& field);
  uint32_t event_index(const Start& start, const Hook& hook);
  void describe(uint32_t message, const Hook& hook);

  bool has_window_;
  std::vector<OpenBlock> open_;
  // What `predicate` leaves for `body`.
  struct Guarded {
    OpenBlock block;
    std::vector<Node> statements;  // to run once it has passed
  };
  std::optional<Guarded> guarded_;
  ast::Exprs untapped_;            // operands that their parents must see as they are
  std::set<std::string> varying_;  // constants that have had several values
  std::multimap<std::string, std::string> patterns_;  // by the name of a hook that each has found
  std::set<std::string> missing_;
  std::map<std::string, Type> unsent_;  // fields that no event has
  std::map<std::string, uint32_t> field_indexes_, event_indexes_;
};

}  // namespace corescope
