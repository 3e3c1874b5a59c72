# shellcheck shell=bash
# Completes corescope's flags, tools and probe names. It asks the program for all three.

# Bash cuts words at colons and keeps a quoted program whole, so the probe that is being typed is
# found in the line itself, and the replies are fitted to the word that bash will replace.
_corescope_probes() {
  local program=$1 word=$2 line=${COMP_LINE:0:COMP_POINT}
  local typed=${line##*[\ \'\",\}]} name names
  if [[ $typed == *:* ]]; then
    # The provider may have been typed by its short name.
    names=$("$program" -l "$typed*" 2>/dev/null | sed "s/^[^:]*/${typed%%:*}/")
  else
    names=$("$program" --reference | awk '/^## / { part = $2 } part == "Probes" && /^###/ { print $2 }')
  fi
  while read -r name; do
    [[ $name == "$typed"* ]] || continue
    # One part at a time: a category before its events.
    name=${name#"$typed"}
    COMPREPLY+=("$word${name/:*/:}")
  done <<<"$names"
  compopt -o nospace +o default 2>/dev/null
}

_corescope() {
  local program=$1 word=$2 previous=$3 line=${COMP_LINE:0:COMP_POINT} choices
  local in_probe=" -(lv?|vl|e) +('[^']*|\"[^\"]*|[^ '\"-][^ ]*)?\$"
  COMPREPLY=()
  if [[ $line =~ $in_probe ]]; then
    _corescope_probes "$program" "$word"
    return 0
  fi
  case $previous in
    -f) choices='text json folded flamegraph heatmap pprof timeline perfetto' ;;
    -B) choices='none line full' ;;
    --emit) choices='llvm asm object' ;;
    --lang) choices=stap ;;
    -p | -x | --dwarf-pid) choices=$(cd /proc && echo [0-9]*) ;;
    -c) choices=$(compgen -c -- "$word") ;;
    -o | -I | --debuginfo | --include | --base | --replay) return 0 ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$program" --help | grep -Eo '^ +(-[A-Za-z],? )? *(--[a-z-]+)?' | tr , ' ')
      else
        choices=$("$program" --tools | cut -d' ' -f1)
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
        compopt -o filenames 2>/dev/null
      fi
      ;;
  esac
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _corescope corescope
