#include "frontend/check/reporter.h"

#include <algorithm>

#include "frontend/check/scoped.h"
#include "frontend/syntax/limits.h"

namespace corescope {

bool is_users(Span span) { return span.source != nullptr && !span.source->is_library; }

void pass_on(const Diagnostics& from, Diagnostics& to) {
  for (const Diagnostic& found : from.all()) {
    if (found.severity == Severity::error) {
      to.error(Error(found.span, found.message, found.help));
    } else {
      to.warning(found.span, found.message, found.help);
    }
  }
}

std::optional<Node> Reporter::attempt(const std::function<Node()>& work) {
  const Scoped outer(span, span);
  const Inference::Mark start = inference_.mark();
  try {
    return work();
  } catch (const FatalError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (Error& error) {
    if (!is_users(error.span)) error.span = span;
    // An error that follows from an unknown type says nothing about the script. Either a later
    // round knows the type, or the assignment that should have given it has an error of its own.
    if (!inference_.rests_on_unknown(start)) {
      if (is_quiet_ || in_library) throw;
      // A branch that a constant rules out may name what this kernel lacks.
      if (!inference_.in_dropped_code) report(error, !inference_.has_reads(start));
    }
    ++failures_;
  }
  return std::nullopt;
}

// An error is certain if it involves no inferred type, so that no later round can take it back.
void Reporter::report(const Error& error, bool is_certain) {
  const size_t before = diagnostics_.all().size();
  if (std::cmp_less(std::ranges::count(diagnostics_.all(), Severity::error, &Diagnostic::severity),
                    limits::errors_shown)) {
    diagnostics_.error(error);
    if (diagnostics_.all().size() == before) return;  // a repeat, from another call or hook
  }
  if (is_certain && ++certain_errors_ == limits::errors_shown) {
    throw FatalError(span, "too many errors");
  }
}

std::optional<Node> Reporter::try_quietly(const std::function<Node()>& work) {
  const Scoped outer(span, span);
  const Scoped quiet(is_quiet_, true);
  try {
    return work();
  } catch (const FatalError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Reporter::warn(Span place, const std::string& message, const std::string& help) {
  if (!is_quiet_ && !inference_.in_dropped_code) diagnostics_.warning(place, message, help);
}

}  // namespace corescope
