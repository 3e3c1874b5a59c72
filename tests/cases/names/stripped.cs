// The names that are left in a stripped program.
// needs: root program:clang-19 program:objcopy
// command: cd $SCRATCH; source data/split.sh

// case: function_without_a_symbol_is_one_frame
// command: split p -pie -fPIE; corescope -c ./p -f folded $SCRIPT | sed "s/p+0x$(nm p.split | sed -n 's/^0*\(.*\) t tucked_away/\1/p');/FUNCTION;/"
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ;FUNCTION;.*getppid 2$

// case: mini_debug_info
// needs: program:xz
// command: split p; xz p.split; objcopy --add-section .gnu_debugdata=p.split.xz p; corescope -c ./p $SCRIPT
uprobe:./p:tucked_away { print(ustack(1)); }
// expect: tucked_away+0

// case: damaged_or_stale_mini_debug_info
// needs: program:xz
// command: split p; split old -DOLD; xz p.split old.split; truncate -s 200 p.split.xz
// command: objcopy --add-section .gnu_debugdata=p.split.xz p cut; objcopy --add-section .gnu_debugdata=old.split.xz p stale
// command: corescope -l uprobe:./cut:main; corescope -l uprobe:./stale:main
// expect-error: cut: it is damaged
// expect-stderr-contains: stale: it is stale

// case: go_functions_are_those_of_the_symbol_table
// needs: program:go
// timeout: 120
// command: for mode in exe pie; do go build -buildmode=$mode -o whole data/shop.go; strip -o bare whole
// command:   for file in whole bare; do cp $file p; corescope -l 'uprobe:./p:*' | grep -E ':(main|runtime)\.[a-z][A-Za-z]*(\.abi0)?$' > $file.txt; done
// command:   sed -i s/.abi0// whole.txt bare.txt; diff <(sort whole.txt) <(sort bare.txt) | grep -c '^>'; uniq bare.txt | grep -c .
// command: done | xargs printf 'invented %s\nfound %s\n'; corescope -c ./p $SCRIPT
uprobe:./p:main.main { print(ustack(1)); }
// expect-range invented: 0
// expect-range found: 500..
// The probe of a Go function sits just past the check of its stack.
// expect-regex: ^\s*main\.main\+1?\d$

// case: damaged_go_table_is_not_believed
// needs: program:go
// timeout: 120
// command: go build -ldflags=-s -o p data/shop.go; objcopy -O binary --only-section .gopclntab p table
// command: start=$(objdump -h p | awk '$2 == ".gopclntab" { print $6 }'); index=$(od -An -tu8 -j64 -N8 table)
// command: printf '\1' | dd of=p bs=1 seek=$((0x$start + index + 800)) conv=notrunc status=none
// command: corescope -l uprobe:./p:main.main
// expect-error: cannot read Go's table of functions

// case: rust_in_both_schemes
// command: for name in '_ZN48_$LT$shop..Crate$LT$u32$GT$$u20$as$u20$Price$GT$5price17h0123456789abcdefE' _RNvCs1FGabcdefgh_4shop10CFGBuilder _RNvC1a1fINvC1a1bFGZZZZZZZZZZ_EuE; do
// command:   echo "void f(void) __asm__(\"$name\"); void f(void) { } int main(void) { f(); }" | clang-19 -xc - -o p; corescope -c ./p $SCRIPT
// command: done
uprobe:./p:_[RZ]N* { print(usym(reg("ip"))); }
// expect: <shop::Crate<u32> as Price>::price
// expect: shop::CFGBuilder
// expect: _RNvC1a1fINvC1a1bFGZZZZZZZZZZ_EuE

// case: call_that_never_returns_belongs_to_its_caller
// command: echo '#include <unistd.h>
// command:   _Noreturn void quit(void) { getppid(); _exit(0); } void caller(void) { quit(); } int main(void) { caller(); }' |
// command:   clang-19 -xc - -falign-functions=1 -o p; corescope -c ./p $SCRIPT
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { print(ustack); }
// expect-regex: ^\s+caller\+\d+$
