# shellcheck shell=bash
# build COMPILER FLAGS...: makes ./exits and its library.
build() {
  "$1" -O2 -DLIBRARY -shared -fPIC data/exits.cpp -o libfar.so
  "$@" -std=c++17 data/exits.cpp -o exits -L. -lfar -Wl,-rpath,"$PWD"
}

# Strips ./exits, and rewrites the script that it is given to name its functions by address.
strip_for() {
  nm exits | awk '$2 ~ /^[TW]$/ { print "s/exits:" $3 "\\b/exits:0x" $1 "/" }' >addresses.sed
  sed -i -f addresses.sed "$1"
  strip exits
}
