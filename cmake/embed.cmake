# Script: writes OUTPUT, a C++ file in which FUNCTION returns the FILES (relative to ROOT) by name.
string(REPLACE "|" ";" FILES "${FILES}")
set(arrays "")
set(entries "")
set(index 0)
foreach(name IN LISTS FILES)
  file(READ "${ROOT}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND arrays "alignas(4) const char file${index}[] = \"${bytes}\";\n")
  string(APPEND entries "  {\"${name}\", {file${index}, sizeof file${index} - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"core/assets.h\"
namespace {\n${arrays}}
namespace vitreo {
const EmbeddedFiles& ${FUNCTION}() {
static const EmbeddedFiles files = {\n${entries}};
return files;
}
}
")
