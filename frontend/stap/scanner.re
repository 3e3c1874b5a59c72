// The tokens in which SystemTap's dialect differs, for re2c. The text ends in a NUL and holds no other.
#include "frontend/stap/scanner.h"

#include "frontend/stap/grammar.h"

namespace corescope::stap {

syntax::Token scan_next(const Source& source, uint32_t at) {
  using T = Parser::token;
  const auto* const text = reinterpret_cast<const unsigned char*>(source.text.c_str());
  const unsigned char* cursor = text + at;
  const auto token = [&](int kind) {
    return syntax::Token{kind, {&source, at, static_cast<uint32_t>(cursor - text)}};
  };
  const unsigned char* marker = nullptr;
  /*!re2c
    re2c:yyfill:enable = 0;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;

    "#" [^\n\x00]*                         { return token(syntax::Token::blank); }
    "%{" ([^%\x00] | "%"+ [^%}\x00])* "%"* "}"? { return token(T::EMBEDDED_C); }
    "%(" | "%?" | "%:" | "%)"              { return token(T::DIRECTIVE); }
    "<<<"                                  { return token(T::AGGREGATE); }
    ".="                                   { return token(T::APPEND); }
    "=~" | "!~"                            { return token(T::MATCH); }
    "."                                    { return token(T::JOIN); }
    "@#"                                   { return token(T::MAP); }
    "$" ([0-9]+ | "#")                     { return token(T::POSITIONAL); }
    "$" [a-zA-Z_$] [a-zA-Z_0-9$]*          { return token(T::VARIABLE); }
    [a-zA-Z_] [a-zA-Z_0-9$]*               { return token(T::NAME); }
    [0-9] [0-9a-zA-Z_]*                    { return token(T::INTEGER); }
    ""                                     { return syntax::scan_next(source, at); }
  */
}

}  // namespace corescope::stap
