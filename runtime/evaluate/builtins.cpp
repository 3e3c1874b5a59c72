// The builtins that both back ends have, as user space runs them.
#include <unistd.h>

#include <algorithm>

#include "runtime/evaluate/operations.h"

namespace corescope {
namespace {

std::string_view clamped(std::string_view text, const Value& start, const Value& length) {
  return text.substr(std::min<uint64_t>(start.bits(), text.size()), length.bits());
}

}  // namespace

Value Operations::compute(const op::Call& call, const Node& node, const Operands& operands) {
  switch (call.builtin) {
    case Builtin::pid:
      return uint64_t{host.pid()};
    case Builtin::tid:
      return uint64_t{host.tid()};
    case Builtin::uid:
      return uint64_t{getuid()};
    case Builtin::gid:
      return uint64_t{getgid()};
    case Builtin::cpu:
      return cpu;
    case Builtin::comm:
      return host.comm();
    case Builtin::rand:
      if (!random_) random_.emplace(std::random_device()());
      return uint64_t{(*random_)()};
    case Builtin::clock:
      return host.clock(static_cast<int>(operands[0].bits()));
    case Builtin::elapsed:
    case Builtin::firing_time:
      return host.elapsed();
    case Builtin::unlikely:
      return operands[0];
    case Builtin::exit:
      host.request_exit(static_cast<int>(operands[0].bits() & 0xff));
      break;
    case Builtin::lose:
      host.lose(node.site, static_cast<Loss>(operands[0].bits()));
      break;
    case Builtin::script_loss:
      host.count_script_loss(operands[0].bits(), operands[1].bits());
      break;
    case Builtin::concat:
      return user_builtins_.fit(node, operands[0].bytes() + operands[1].bytes());
    case Builtin::substring:
      return std::string(clamped(operands[0].bytes(), operands[1], operands[2]));
    case Builtin::bytes_of: {
      std::string bytes = operands[0].bytes();
      const Type& from = node.operands[0].type;
      if (from.is(Kind::string)) bytes.resize(std::max<size_t>(bytes.size(), from.size));
      return bytes.substr(0, std::min<uint64_t>(operands[1].bits(), node.type.size));
    }
    case Builtin::context_string: {
      std::string_view text = clamped(host.context(), operands[0], operands[1]);
      return user_builtins_.fit(node, std::string(text.substr(0, text.find('\0'))));
    }
    case Builtin::context_buffer: {
      std::string_view bytes = clamped(host.context(), operands[0], operands[1]);
      if (bytes.size() > node.type.size) host.lose(node.site, Loss::string_cut);
      return std::string(bytes.substr(0, node.type.size));
    }

    case USER_BUILTINS:
      if (call.builtin == Builtin::process_of) return uint64_t{host.process_of(operands[0].bits())};
      if (call.builtin == Builtin::watch_returns) {
        host.watch_returns(operands[0].bits() != 0);
        break;
      }
      return user_builtins_.call(call.builtin, node, gather(arguments_, node, operands));
    case KERNEL_BUILTINS:
      throw Error(node.span, "internal error: only the kernel can run this builtin");
  }
  return {};
}

}  // namespace corescope
