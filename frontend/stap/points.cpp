// Follows probe points through aliases, down to corescope's own probes. Every kind of point is an
// alias in stdlib/stap that ends in `native("...")`. There a word in capitals stands for any
// component or argument, and `{WORD}` in the native name is replaced by what it stood for.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "frontend/stap/script.h"
#include "frontend/syntax/limits.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/binaries/file_warnings.h"
#include "system/kernel/kallsyms.h"

namespace corescope::stap {
namespace {

using namespace ast;
using Captures = std::map<std::string, std::string>;

constexpr size_t most_points = 4096;

Error too_many_points(Span span) {
  return {span, fmt::format("this goes past the limit of {} probe points, or {} levels of aliases",
                            most_points, limits::inline_depth)};
}

std::string literal_text(const Expr& expr) {
  if (const auto* string = std::get_if<String>(&expr.node)) return string->value;
  if (const auto* integer = std::get_if<Integer>(&expr.node)) return std::to_string(integer->value);
  const auto* unary = std::get_if<Unary>(&expr.node);
  if (unary && unary->op == UnaryOp::negate) return "-" + literal_text(*unary->operand);
  throw Error(expr.span, "a probe point takes a number or a string here");
}

std::string spell(const Point& point) {
  std::vector<std::string> parts;
  for (const auto& [name, argument] : point.components) {
    parts.push_back(argument ? fmt::format("{}({})", name, argument->span.text()) : name);
  }
  return fmt::format("{}", fmt::join(parts, "."));
}

// Scripts name a library as `/lib*/libc.so.6`, and Debian keeps it one folder further down.
std::string with_multiarch(const std::string& path) {
  const size_t slash = path.rfind('/');
  const std::string folder = path.starts_with('/') ? path.substr(0, slash) : "";
  const auto is_folder = [&](const char* usual) { return glob_match(folder, usual); };
  if (!std::ranges::any_of(std::array{"/lib", "/lib64", "/usr/lib", "/usr/lib64"}, is_folder))
    return path;
  const std::string moved = "/usr/lib/*-linux-gnu" + path.substr(slash);
  glob_t found{};
  const bool exists = glob(moved.c_str(), 0, nullptr, &found) == 0;
  globfree(&found);
  return exists && access(path.c_str(), F_OK) != 0 ? moved : path;
}

// Some placeholders are spelled differently in corescope.
std::string translate(const std::string& placeholder, std::string text, Span span) {
  static constexpr std::pair<const char*, const char*> system_calls[] = {
      {"stat", "newstat"},       {"fstat", "newfstat"},      {"lstat", "newlstat"},
      {"fstatat", "newfstatat"}, {"uname", "newuname"},      {"pread", "pread64"},
      {"pwrite", "pwrite64"},    {"sendfile", "sendfile64"}, {"umount2", "umount"}};
  for (const auto& [usual, tracepoint] : system_calls) {
    if (placeholder == "SYSCALL" && text == usual) return tracepoint;
  }
  if (placeholder == "PATH") return with_multiarch(text);
  if (placeholder == "EVENT") std::ranges::replace(text, '_', '-');
  if (placeholder == "JIFFIES")
    return std::to_string(parse_number<uint64_t>(text).value_or(0) * jiffy_nanoseconds());
  if (placeholder == "TRACEPOINT" && !text.ends_with(":*")) text.erase(0, text.find(':') + 1);
  // The kernel does not say which file a function came from, so a name has to be enough by itself.
  if (placeholder == "FUNCTION" && text.find('@') != std::string::npos) {
    if (text.find(':') != std::string::npos || has_wildcard(text.substr(0, text.find('@')))) {
      throw Error(span, "the kernel's functions cannot be chosen by their source file or line",
                  "name the function, as in `vfs_read@fs/read_write.c`, or leave out `@file`");
    }
    text.erase(text.find('@'));
    if (const size_t count = functions_named(read_kernel_functions(), text).size(); count > 1) {
      warn_about_file(
          fmt::format("the kernel has {} functions called `{}`, and does not know their "
                      "files, so the probe fires in all of them",
                      count, text));
    }
  }
  return text;
}

// Whether `point` starts with the alias `name`.
bool matches(const Point& point, const Point& name, bool by_wildcard, Captures& captures) {
  if (point.components.size() < name.components.size()) return false;
  const bool is_library = name.span.source->is_library;
  for (size_t i = 0; i < name.components.size(); ++i) {
    const auto& [word, argument] = point.components[i];
    const auto& wanted = name.components[i];
    if (!argument != !wanted.argument) return false;
    if (is_library && isupper(wanted.name[0])) {
      captures[wanted.name] = word;
    } else if (by_wildcard ? !glob_match(word, wanted.name) : word != wanted.name) {
      return false;
    }
    if (!argument) continue;
    if (const auto* placeholder = std::get_if<Name>(&wanted.argument->node);
        placeholder && is_library) {
      captures[placeholder->name] = literal_text(*argument);
    } else if (literal_text(*argument) != literal_text(*wanted.argument)) {
      return false;
    }
  }
  return true;
}

void collect_names(const Expr& expr, std::set<std::string>& names) {
  if (const auto* name = std::get_if<Name>(&expr.node)) names.insert(name->name);
  for (const ExprPtr& child : children(expr)) collect_names(*child, names);
}

// The names whose first value may matter: not those that the code begins by assigning.
void collect_inputs(const Exprs& code, std::set<std::string>& inputs,
                    std::set<std::string>& assigned) {
  for (const ExprPtr& statement : code) {
    if (const auto* block = std::get_if<Block>(&statement->node)) {
      collect_inputs(block->statements, inputs, assigned);
      continue;
    }
    const auto* assign = std::get_if<Assign>(&statement->node);
    const auto* target = assign && !assign->op ? std::get_if<Name>(&assign->target->node) : nullptr;
    std::set<std::string> names;
    collect_names(target ? *assign->value : *statement, names);
    std::ranges::set_difference(names, assigned, std::inserter(inputs, inputs.end()));
    if (target) assigned.insert(target->name);
  }
}

class Resolver {
 public:
  explicit Resolver(const Script& script) : script_(script) {}

  // `outer` holds the code, and the conditions, of the handler and the aliases passed so far.
  void resolve(const Points& points, const Point& suffix, const Captures& captures, Handler outer,
               size_t depth) {
    for (const Point& listed : points) {
      const Point point = combine(listed.span, {listed}, {suffix})[0];
      Handler handler = outer;
      handler.name.optional |= point.optional;
      if (!point.span.source->is_library) handler.name.span = point.span;
      if (depth == 0) handler.point = spell(point);
      if (depth > limits::inline_depth || ++visited_ > most_points * 4)
        throw too_many_points(handler.name.span);
      if (const ExprPtr& test = point.condition) {
        const ExprPtr next = make(test->span, Jump{JumpKind::leave_probe});
        handler.statements.insert(handler.statements.begin(),
                                  make(test->span, If{test, make(test->span, Block{}), next}));
      }
      const size_t before = handlers.size();
      try {
        resolve_point(point, captures, handler, depth, suffix.components.empty());
      } catch (const Error& error) {
        if (handler.unless.empty() || visited_ > most_points) throw;
        handlers.push_back(refusal(handler, error));
      }
      for (size_t i = before; point.sufficient && i < handlers.size(); ++i)
        outer.unless.push_back(handlers[i].name.text);
    }
  }

  std::vector<Handler> handlers;

 private:
  void resolve_point(const Point& point, const Captures& captures, const Handler& handler,
                     size_t depth, bool is_as_written) {
    const size_t before = handlers.size();
    if (point.components[0].name == "native" && point.span.source->is_library) {
      add_native(point, captures, handler);
    } else {
      follow(point, handler, depth);
    }
    if (handlers.size() == before && !handler.name.optional && !point.span.source->is_library &&
        is_as_written) {
      throw Error(point.span,
                  fmt::format("the probe point {} is not supported", syntax::quote(spell(point))),
                  near_point(point));
    }
  }

  // In `a!, b`, the fallback `b` may be a point that corescope does not have. That is an error only
  // if `a` does not exist, which the checker finds out. So `b` becomes a handler that fails to
  // compile.
  static Handler refusal(const Handler& fallback, const Error& error) {
    const Span span = fallback.name.span;
    const ExprPtr call = make(span, Call{"__refuse", {make(span, String{error.what()})}});
    return {.name = {span, "begin"}, .unless = fallback.unless, .statements = {call}};
  }

  // The longest alias that starts the point takes it, and passes on the rest. A wildcard takes
  // every alias that it matches whole.
  void follow(const Point& point, const Handler& handler, size_t depth) {
    const size_t before = handlers.size();
    for (size_t length = point.components.size(); length > 0; --length) {
      for (const bool by_wildcard : {false, true}) {
        for (const Probe& alias : script_.probes) {
          for (const Point& name : alias.aliases) {
            Captures captures;
            if (name.components.size() != length || !matches(point, name, by_wildcard, captures))
              continue;
            Point suffix;
            suffix.components.assign(point.components.begin() + length, point.components.end());
            resolve(alias.points, suffix, captures, around(alias, handler), depth + 1);
            if (!by_wildcard) return;
          }
        }
        if (handlers.size() > before) return;
      }
    }
  }

  // An alias sets many variables, not all of which exist everywhere, so only those in use are kept.
  Handler around(const Probe& alias, Handler handler) const {
    const Exprs& code = std::get<Block>(alias.body->node).statements;
    if (alias.is_epilogue) {
      handler.statements.insert(handler.statements.end(), code.begin(), code.end());
      return handler;
    }
    std::set<std::string> used;
    std::set<std::string> assigned;
    collect_inputs(handler.statements, used, assigned);
    for (auto statement = code.rbegin(); statement != code.rend(); ++statement) {
      const auto* assign = std::get_if<Assign>(&(*statement)->node);
      const auto* name = assign ? std::get_if<Name>(&assign->target->node) : nullptr;
      if (name && alias.body->span.source->is_library) {
        handler.offered.insert(handler.offered.begin(), name->name);
        if (!used.contains(name->name)) continue;
      }
      collect_names(**statement, used);
      handler.statements.insert(handler.statements.begin(), *statement);
    }
    return handler;
  }

  // native("PROBE"), or native("RETURN PROBE").after("ENTRY PROBE")
  void add_native(const Point& point, Captures captures, Handler handler) {
    const bool has_entry = point.components.size() > 1 && point.components[1].name == "after" &&
                           point.components[1].argument &&
                           point.components[1].argument->span.source->is_library;
    if (point.components.size() > (has_entry ? 2 : 1)) return;
    captures["HZ"] = std::to_string(1'000'000'000 / jiffy_nanoseconds());
    const auto fill = [&](const Point::Component& component) {
      std::string text = literal_text(*component.argument);
      for (const auto& [placeholder, value] : captures) {
        const size_t at = text.find("{" + placeholder + "}");
        if (at != std::string::npos)
          text.replace(at, placeholder.size() + 2,
                       translate(placeholder, value, handler.name.span));
      }
      return text;
    };
    for (const char* placeholder : {"SYSCALL", "TRACEPOINT", "FUNCTION", "USER_FUNCTION"}) {
      const auto found = captures.find(placeholder);
      if (found != captures.end() && has_wildcard(found->second)) handler.wildcard = found->second;
    }
    handler.name.text = fill(point.components[0]);
    if (has_entry) handler.entry = fill(point.components[1]);
    handler.order = parse_number<int64_t>(captures["ORDER"]).value_or(0);
    handlers.push_back(std::move(handler));
  }

  std::string near_point(const Point& point) const {
    std::vector<std::string> names;
    for (const Probe& alias : script_.probes) {
      for (const Point& name : alias.aliases) names.push_back(spell(name));
    }
    const std::string near = suggest(spell(point), names);
    return near.empty() ? "docs/systemtap.md lists the probe points" : near;
  }

  const Script& script_;
  size_t visited_ = 0;
};

}  // namespace

uint64_t jiffy_nanoseconds() {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return tick.tv_nsec;
}

Points combine(Span span, const Points& heads, const Points& tails) {
  if (heads.size() * tails.size() > most_points) throw too_many_points(span);
  Points result;
  for (const Point& head : heads) {
    for (const Point& tail : tails) {
      Point point{span, head.components, head.optional || tail.optional,
                  head.sufficient || tail.sufficient,
                  head.condition ? head.condition : tail.condition};
      point.components.insert(point.components.end(), tail.components.begin(),
                              tail.components.end());
      if (point.components.size() > limits::inline_depth) throw too_many_points(span);
      result.push_back(std::move(point));
    }
  }
  return result;
}

std::vector<Handler> resolve_handlers(const Script& script, Diagnostics& diagnostics) {
  Resolver resolver(script);
  for (const Probe& probe : script.probes) {
    try {
      if (probe.points.size() == 1 && spell(probe.points[0]) == "prometheus") {
        diagnostics.warning(probe.points[0].span,
                            "`probe prometheus` is not supported, and is left out",
                            "--serve publishes the maps of a script in corescope's own dialect");
        continue;
      }
      if (probe.aliases.empty())
        resolver.resolve(probe.points, {}, {}, {.statements = {probe.body}}, 0);
    } catch (const Error& error) {
      diagnostics.error(error);
    }
  }
  std::multimap<int64_t, Handler> ordered;
  for (Handler& handler : resolver.handlers) ordered.emplace(handler.order, std::move(handler));
  std::vector<Handler> handlers;
  for (auto& [order, handler] : ordered) handlers.push_back(std::move(handler));
  return handlers;
}

}  // namespace corescope::stap
