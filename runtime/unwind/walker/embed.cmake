# Writes NAME.cpp, which defines a function NAME that gives the bytes of NAME.o.
file(READ ${NAME}.o hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE ${NAME}.cpp "#include <string_view>
namespace corescope {
std::string_view ${NAME}() {
  alignas(4) static constexpr char bytes[] = \"${bytes}\";
  return {bytes, sizeof bytes - 1};
}
}\n")
