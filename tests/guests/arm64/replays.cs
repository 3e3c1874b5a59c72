// The tools print on this processor what they printed live on the one that made their recordings.
// tests/run has made those with tests/cases/record/tools.cs, which also says why two lines of cputop.cs may differ.
// timeout: 500
// command: tools=$PWD/scripts; cd $SCRATCH
// command: for kept in $KEPT_RECORDINGS/*.tar; do
// command:   tar -xf $kept; tool=$(basename $kept .tar); read -ra options <options
// command:   setpriv --bounding-set=-all --inh-caps=-all corescope -q --replay r $tools/$tool "${options[@]}" 2>errors |
// command:     diff -I '^CPU [0-9]\|^Total' live - && echo "same $tool $(grep -c . live)" || cat errors
// command: done
// expect-count ^same \w+\.cs [1-9]: 27
