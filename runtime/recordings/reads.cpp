#include "runtime/recordings/reads.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "frontend/check/options.h"
#include "system/base/escape.h"
#include "system/base/overloaded.h"
#include "system/base/regex.h"

namespace corescope::recording {
namespace {

std::string text_digest(std::string_view text) {
  return fmt::format("{:08x}",
                     crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

// The table of the script's own names, which comes before that of stdlib/.
const Definitions::Names& own_names(Checker& checker, const ast::Expr& expr) {
  return *checker.environment.definitions.visible(expr.span, "").front();
}

bool is_own_value(Checker& checker, const ast::Expr& expr, const std::string& name) {
  const Definitions::Names& own = own_names(checker, expr);
  return own.constants.contains(name) || own.options.contains(name) ||
         own.enumerators.contains(name);
}

class Speller {
 public:
  explicit Speller(Checker& checker) : checker_(checker) {}

  bool is_closed = true;

  std::string spell(const ast::Expr& expr) {
    return std::visit(
        Overloaded{
            [&](const ast::Integer& number) { return std::to_string(number.value); },
            [&](const ast::Boolean& truth) -> std::string {
              return truth.value ? "true" : "false";
            },
            [&](const ast::String& text) { return quoted(text.value); },
            [&](const ast::Positional&) { return value_of(expr); },
            [&](const ast::TypeArgument&) { return plain(expr.span); },
            [&](const ast::Name& name) { return spell_name(expr, name.name); },
            [&](const ast::Member& member) { return spell(*member.object) + "." + member.field; },
            [&](const ast::Index& index) {
              return spell(*index.object) + "[" + list(index.keys) + "]";
            },
            [&](const ast::Call& call) {
              is_closed &= !own_names(checker_, expr).functions.contains(call.name);
              return call.arguments.empty() ? call.name
                                            : call.name + "(" + list(call.arguments) + ")";
            },
            [&](const ast::Cast& cast) {
              return "((" + plain(cast.type.span) + ")" + spell(*cast.operand) + ")";
            },
            [&](const ast::Unary& unary) {
              return "(" + std::string(sign_of(unary.op)) + spell(*unary.operand) + ")";
            },
            [&](const ast::Binary& binary) {
              const std::string left = spell(*binary.left);
              return fmt::format("({} {} {})", left, spelling(binary.op), spell(*binary.right));
            },
            [&](const auto&) {
              is_closed = false;
              return plain(expr.span);
            }},
        expr.node);
  }

 private:
  static std::string_view sign_of(UnaryOp op) {
    switch (op) {
      case UnaryOp::negate:
        return "-";
      case UnaryOp::complement:
        return "~";
      case UnaryOp::logical_not:
        return "!";
      case UnaryOp::dereference:
        return "*";
      case UnaryOp::address_of:
        return "&";
      case UnaryOp::square_root:
        break;
    }
    return "sqrt ";
  }

  static std::string quoted(const std::string& text) { return '"' + escaped(text) + '"'; }

  // The source text, with a space only where it parts two words.
  static std::string plain(Span span) {
    std::string text;
    bool follows_space = false;
    for (const char letter : span.text()) {
      if (isspace(letter) == 0) {
        if (follows_space && isalnum(letter) != 0 && isalnum(text.back()) != 0) text += ' ';
        text += letter;
      }
      follows_space = !text.empty() && isspace(letter) != 0;
    }
    return text;
  }

  std::string list(const ast::Exprs& parts) {
    std::string text;
    for (const ast::ExprPtr& part : parts) text += (text.empty() ? "" : ", ") + spell(*part);
    return text;
  }

  // The script's constants and options are spelled as their values, which another run may change.
  std::string value_of(const ast::Expr& expr) {
    const std::optional<Node> node = checker_.try_quietly(expr);
    if (node && node->constant() != nullptr) {
      if (node->type.is(Kind::string)) return quoted(node->constant()->bytes());
      if (node->type.is_scalar()) return std::to_string(node->constant()->bits());
    }
    is_closed = false;
    return plain(expr.span);
  }

  std::string spell_name(const ast::Expr& expr, const std::string& name) {
    if (&checker_.spelled(expr) != &expr || own_names(checker_, expr).functions.contains(name)) {
      is_closed = false;
    } else if (is_own_value(checker_, expr, name)) {
      return value_of(expr);
    }
    return name;
  }

  Checker& checker_;
};

Dependence own_dependence(Checker& checker, const Node& node) {
  if (const auto* access = node.as<op::Map>()) {
    // Some maps of stdlib/ are kept current by its probes, which a player does not run.
    if (checker.in_dropped_code()) return Dependence::none;
    const auto* declared =
        checker.environment.definitions.map(checker.program.maps[access->map].name);
    const bool is_kept = declared != nullptr && declared->file->source->is_library &&
                         !declared->file->probes.empty();
    return is_kept ? Dependence::strict : Dependence::none;
  }
  if (node.as<op::Extract>() != nullptr && node.operands[0].type.is(Kind::record)) {
    return Dependence::strict;
  }
  const auto* call = node.as<op::Call>();
  if (node.as<op::Load>() != nullptr || node.as<op::Context>() != nullptr ||
      node.as<op::ContextAddress>() != nullptr ||
      (call != nullptr && needs_kernel(call->builtin)) || node.calls(Builtin::context_string) ||
      node.calls(Builtin::context_buffer) || node.calls(Builtin::uid) || node.calls(Builtin::gid)) {
    return Dependence::strict;
  }
  const Rendering made = node.as<op::Tuple>() != nullptr ? node.type.rendering : Rendering::none;
  if (made == Rendering::user_name || made == Rendering::cgroup_path) return Dependence::strict;
  constexpr Rendering named[] = {Rendering::kernel_symbol, Rendering::user_symbol,
                                 Rendering::kernel_module, Rendering::user_module};
  const bool makes_name = std::ranges::count(named, made) != 0;
  return makes_name || node.calls(Builtin::clock) || node.calls(Builtin::elapsed) ||
                 node.calls(Builtin::rand)
             ? Dependence::loose
             : Dependence::none;
}

}  // namespace

Spelling spelling_of(Checker& checker, const ast::Expr& expr) {
  Speller speller(checker);
  std::string text = speller.spell(expr);
  const bool is_bracketed = std::holds_alternative<ast::Binary>(expr.node) ||
                            std::holds_alternative<ast::Unary>(expr.node) ||
                            std::holds_alternative<ast::Cast>(expr.node);
  return {is_bracketed ? text.substr(1, text.size() - 2) : text, speller.is_closed};
}

// A name that is spelled elsewhere is a parameter of a macro.
bool may_be_read(Checker& checker, const ast::Expr& expr) {
  if (!is_users(expr.span)) return false;
  const auto is_own_function = [&](const std::string& name) {
    return own_names(checker, expr).functions.contains(name);
  };
  if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
    return &checker.spelled(expr) == &expr && !is_own_function(name->name) &&
           !is_own_value(checker, expr, name->name);
  }
  if (const auto* call = std::get_if<ast::Call>(&expr.node)) {
    return !call->is_fire() && !is_own_function(call->name);
  }
  return std::holds_alternative<ast::Member>(expr.node) ||
         std::holds_alternative<ast::Index>(expr.node) ||
         std::holds_alternative<ast::Unary>(expr.node) ||
         std::holds_alternative<ast::Binary>(expr.node) ||
         std::holds_alternative<ast::Cast>(expr.node);
}

std::string field_name(const Spelling& read, const ast::Probe& block) {
  return read.is_closed ? read.text : read.text + " #" + text_digest(block.body->span.text());
}

std::string name_in_firer(const std::string& name, const std::string& event) {
  return name.find("arg") == std::string::npos ? name : name + " in " + event;
}

std::string name_of_struct(const std::string& name) { return "struct " + name; }
std::string name_of_action(const std::string& name) { return "action " + name; }

std::vector<const ast::Expr*> conditions_of(const ast::Expr& predicate) {
  const auto* both = std::get_if<ast::Binary>(&predicate.node);
  if (both == nullptr || spelling(both->op) != "&&") return {&predicate};
  std::vector<const ast::Expr*> conditions = conditions_of(*both->left);
  std::ranges::copy(conditions_of(*both->right), std::back_inserter(conditions));
  return conditions;
}

bool is_about_machine(const Spelling& constant) {
  static const Regex others(
      "(^|[^a-zA-Z0-9_])(args|s?arg[0-9]+|ctx|retval|probe|probetype|func|matches|is_handled|"
      "getopt|config|default_str_length|has_timeline|has_profile|[a-z_]*(target|cpid)[a-z_]*)($|[^"
      "a-zA-Z0-9_]"
      ")");
  static const Regex strings(R"("[^"]*")");
  return constant.is_closed && !others.search(strings.replace(constant.text, ""));
}

Dependence dependence_of(Checker& checker, const Node& node, bool (*is_settled)(const Node&)) {
  if (is_settled(node)) return Dependence::none;
  Dependence most = own_dependence(checker, node);
  for (const Node& operand : node.operands) {
    if (most != Dependence::strict) {
      most = std::max(most, dependence_of(checker, operand, is_settled));
    }
  }
  return most;
}

std::string script_digest(Checker& checker) {
  const Invocation& invocation = checker.environment.invocation;
  std::string all = fmt::format("{}\n", fmt::join(invocation.arguments, "\n"));
  for (const auto& [name, value] : invocation.options) all += name + "=" + value + "\n";
  for (const Ast* file : checker.environment.definitions.files()) all += file->source->text;
  return text_digest(all);
}

}  // namespace corescope::recording
