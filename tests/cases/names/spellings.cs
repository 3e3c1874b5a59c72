// Every name that -l prints can be probed, and selects only its own function.
// command: cd $SCRATCH
// command: again() { corescope -l "$1" >listed; corescope -l -e "$(sed 's/$/ { }/' listed)" >probed; echo "listed: $(wc -l <listed)"; echo "probed: $(sort -u probed | wc -l)"; }

// case: go
// needs: root program:go
// timeout: 120
// command: mkdir 'my shop'; go build -ldflags='-s -w' -o shop data/shop.go; go build -o 'my shop/whole' data/shop.go
// command: for file in shop 'my shop/whole'; do
// command:   for pattern in 'main.[^m]*' net/url.Parse; do corescope -l "uprobe:./$file:$pattern"; done >listed
// command:   corescope -q -c "'./$file'" -e "$(grep -v main.init listed | sed 's/$/ { @[func] = count(); }/')"
// command: done
// expect-count ^@\[.*\]: 2$: 10
// expect-count ^@: 10
// expect-count main\.\(\*Cart\)\.Add: 2
// expect-contains: json:

// case: awkward_symbols
// needs: program:clang-19
// command: for name in 'a$1' '${b}' 'c+4' '4d' 'e?' 'f: g' 'h\033[2J' 'i;j,k'; do
// command:   printf 'void f%d(void) __asm__("%s"); void f%d(void) { }\n' $((++n)) "$name" $n; done >p.c
// command: clang-19 -shared -nostdlib p.c -o p; again 'uprobe:./p:*'; cat listed
// expect: listed: 8
// expect: probed: 8
// expect-contains: uprobe:./p:"h\x1b[2J"

// case: cpp_overloads_that_differ_in_a_star
// needs: program:clang++-19
// command: echo 'void f(char*) { } void f(char**) { } int operator""_x(const char*) { return 0; }' | clang++-19 -shared -nostdlib -xc++ - -o p
// command: again 'uprobe:./p:cpp:*'; echo "one: $(corescope -l 'uprobe:./p:cpp:"f(char*)"' | wc -l)"
// expect: listed: 3
// expect: probed: 3
// expect: one: 1

// case: rust
// needs: root program:rustc
// timeout: 120
// command: for scheme in '' -Csymbol-mangling-version=v0; do rustc $scheme -o shop data/shop.rs
// command:   for probe in $(corescope -l 'uprobe:./shop:*Price*5price*') 'uprobe:./shop:"<shop::Crate<u32> as shop::Price>::price"'; do
// command:     corescope -q -c ./shop -e "$probe { print(usym(reg(\"ip\"))); }" unused arguments of the script; done
// command: done
// expect-count ^<shop::Crate<u32> as shop::Price>::price$: 4
