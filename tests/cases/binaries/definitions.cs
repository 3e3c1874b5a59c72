// A name that has several definitions means all the functions, and the variable that the code uses.
// needs: root program:gcc
// command: cd $SCRATCH; gcc -DSIDE=3 -shared -fPIC data/twins.c -o libtwins.so
// command: build() { for side in 1 2; do gcc -O2 "$@" -DSIDE=$side -c data/twins.c -o $side.o; done; gcc 1.o 2.o -L. -ltwins -Wl,-rpath,$PWD -o twins; }
usdt:./twins:first { printf("first %d\n", arg0); }
usdt:./twins:second { printf("second %d\n", arg0); }
uprobe:./twins:helper { printf("helper %d\n", *uaddr("level")); }
uprobe:./libtwins.so:in_library { printf("shared %d\n", *uaddr("shared")); }
// expect: helper 100
// expect: first 101
// expect: helper 200
// expect: second 201
// expect: shared 55

// case: with_debug_information
// command: build -g; corescope --strict -c ./twins $SCRIPT

// case: with_the_symbol_table_alone
// command: build; corescope --strict -c ./twins $SCRIPT
