// The tokens of a script, for re2c. The text ends in a NUL and holds no other.
#include "frontend/syntax/grammar.h"
#include "frontend/syntax/tokens.h"

namespace corescope::syntax {

Token scan_next(const Source& source, uint32_t at) {
  using T = Parser::token;
  const auto* const text = reinterpret_cast<const unsigned char*>(source.text.c_str());
  const unsigned char* cursor = text + at;
  const unsigned char* marker = nullptr;
  const auto token = [&](int kind) {
    return Token{kind, {&source, at, static_cast<uint32_t>(cursor - text)}};
  };
  /*!re2c
    re2c:yyfill:enable = 0;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;

    in_line = [^\n\x00];
    word = [a-zA-Z_] [a-zA-Z_0-9]*;
    digits = [0-9] [0-9_]*;
    open_comment = "/" "*" ([^*\x00] | "*"+ [^*/\x00])* "*"*;
    comment = "/" "*" ([^*\x00] | "*"+ [^*/\x00])* "*"+ "/";
    open_string = ["] (in_line \ ["\\] | [\\] [^\x00])*;
    string = open_string ["];

    [\x00]                                   { --cursor; return token(0); }
    [ \t\n\f\v]+ | "\\\n" | comment          { return token(Token::blank); }
    ("//" | "#!") in_line*                   { return token(Token::blank); }
    open_comment | open_string               { return token(T::INVALID); }
    "#" (in_line \ ["/] | "/" (in_line \ ["/*]) | string | "\\\n" | comment)*
                                             { return token(T::DIRECTIVE); }
    string                                   { return token(T::STRING); }
    "'" (in_line \ ['\\] | [\\] in_line [0-9a-fA-F]{0,2}) "'" { return token(T::CHARACTER); }
    digits ("." digits ('e' [+-]? digits)? | 'e' [+-] digits) { return token(T::FLOAT); }
    [0-9] [0-9a-zA-Z_]*                      { return token(T::INTEGER); }
    word                                     { return token(T::NAME); }
    "$" ([0-9]+ | "#")                       { return token(T::POSITIONAL); }
    "$" word                                 { return token(T::VARIABLE); }
    "@" [a-zA-Z_0-9]*                        { return token(T::MAP); }
    ([-+*/%&|^] | "<<" | ">>") "="           { return token(T::UPDATE); }
    "==" | "!="                              { return token(T::EQUALITY); }
    [<>] "="?                                { return token(T::ORDER); }
    "<<" | ">>"                              { return token(T::SHIFT); }
    "++" | "--"                              { return token(T::STEP); }
    "&&"                                     { return token(T::AND); }
    "||"                                     { return token(T::OR); }
    ".."                                     { return token(T::RANGE); }
    "->"                                     { return token('.'); }
    [-+*/%&|^~!=?:;,.(){}[\]]                { return token(text[at]); }
    [\xc0-\xff] [\x80-\xbf]*                 { return token(T::INVALID); }
    *                                        { return token(T::INVALID); }
  */
}

Token scan(const Source& source, uint32_t at) {
  Token token = scan_next(source, at);
  while (token.kind == Token::blank) token = scan_next(source, token.span.end);
  return token;
}

}  // namespace corescope::syntax
