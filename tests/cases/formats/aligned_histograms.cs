// The setting align_histograms.
begin { @h["a"] = hist(1); @h["b"] = hist(4); exit(); }

// case: off_by_default
// expect-count ^\[: 2

// case: in_text
// command: CORESCOPE_ALIGN_HISTOGRAMS=1 corescope $SCRIPT | cut -d'|' -f1 | xargs
// expect: @h[a]: [1] 1 [2, 4) 0 [4, 8) 0 @h[b]: [1] 0 [2, 4) 0 [4, 8) 1

// case: in_json
// needs: program:jq
// command: CORESCOPE_ALIGN_HISTOGRAMS=1 corescope -q -f json $SCRIPT | jq -c '.data["@h"] | map_values(map(.count))'
// expect: {"a":[1,0,0],"b":[0,0,1]}
