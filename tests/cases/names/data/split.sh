# shellcheck shell=bash
# split NAME FLAGS...: builds hidden.c as the stripped program NAME and the debug file NAME.split.
split() {
  clang-19 -g -O0 data/hidden.c -o "$@"
  objcopy --only-keep-debug "$1" "$1.split"
  strip "$1"
}

# The path of a program's debug file below a folder that is sorted by build id.
by_build_id() {
  readelf -n "$1" | sed -nE 's|.*Build ID: (..)(.*)|.build-id/\1/\2.debug|p'
}

# Prints "NAME: found" if the static function of ./NAME can be listed, with its parameter.
try() {
  if corescope "${@:2}" -lv "uprobe:./$1:tucked_away" | grep -q 'int weight'; then
    echo "$1: found"
  fi
}
