// A probed library is overwritten, and a program loads it at once.
// needs: root program:gcc
// kernels: all
// command: cd $SCRATCH; library() { gcc -O1 -DVERSION=$1 -Dmain=show -shared -fPIC data/versions.c -o $2; }
// command: library 1 libprice.so; library 2 new.so
// command: echo 'int show(void); int main(void) { show(); }' | gcc -x c - -x none ./libprice.so -o user
// command: corescope -c 'sh -c "./user; cp new.so libprice.so; ./user"' $SCRIPT
uprobe:./libprice.so:price { @calls = count(); }
// expect: price 3
// expect: price 2000000000007
// expect: @calls: 1
// expect-stderr-contains: ./libprice.so was overwritten
