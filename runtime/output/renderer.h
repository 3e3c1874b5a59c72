// Values as text. renderer.cpp has each type's own look, and printf.cpp the conversions of a
// format.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>

#include "frontend/program/settings.h"
#include "frontend/syntax/format.h"
#include "frontend/types/value.h"
#include "runtime/output/escape.h"
#include "system/kernel/kernel.h"

namespace corescope {

class EventRenderer;
class Symbols;
struct Program;
struct Symbol;

// Where formatted text is going, which decides how foreign text in it is made harmless.
class Destination {
 public:
  explicit Destination(Escaping escaping) : escaping(escaping) {}
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  // Called when `out` ends in a converted argument, from `start` on, that may hold foreign text.
  virtual void protect(std::string& /*out*/, size_t /*start*/) {}

  const Escaping escaping;
};

struct Look {
  Escaping escaping = Escaping::terminal;  // of traced text
  uint32_t stack_indent = 8;
};

class Renderer {
 public:
  Renderer(const Program& program, Kernel& kernel, Symbols& symbols);
  ~Renderer();

  // As `print` shows it. A chart ends in a newline, and nothing else does but a stack.
  void append(std::string& out, const Type& type, const Value& value, Look look = {});
  std::string text(const Type& type, const Value& value, Escaping escaping = Escaping::terminal);

  void append_formatted(std::string& out, const Format& format, std::span<const Type> types,
                        std::span<const Value> arguments, Destination& destination);

  // The frames of a stack, innermost first. Their texts are not escaped.
  std::vector<Symbol> frames(const Type& stack, const Value& value);
  // A frame as its function alone, and escaped. An interpreted one keeps its file and line.
  static std::string function_name(const Symbol& frame);

  bool aligns_histograms() const { return aligns_histograms_; }
  Symbols& symbols() { return symbols_; }
  Kernel& kernel() { return kernel_; }

 private:
  void append_stack(std::string& out, const Type& type, const Value& value, Look look);
  void append_rendered(std::string& out, const Type& type, const Value& value, Look look);
  void append_text_conversion(std::string& out, const Conversion& conversion, int precision,
                              const Type& type, const Value& value, Escaping escaping);
  EventRenderer& events();

  std::string cut_mark_;
  bool aligns_histograms_;
  const std::vector<Type>& text_shapes_;
  Kernel& kernel_;
  Symbols& symbols_;
  std::unique_ptr<EventRenderer> events_;
  std::unordered_map<std::string, Format> formats_;
};

void append_integer(std::string& out, uint64_t bits, bool is_signed);
// Printable bytes as they are, and the others as `\xNN`.
void append_buffer(std::string& out, std::string_view bytes);

// A tuple that is shown as its elements, unlike one with a Rendering.
bool is_plain_tuple(const Type& type);

struct Part {
  std::string name;  // empty in a tuple or an array
  Type type;
  Value value;
};
// The elements of a plain tuple, a list or an array, or the fields of a record.
std::vector<Part> parts_of(const Type& type, const Value& value);

}  // namespace corescope
