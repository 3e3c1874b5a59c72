// Ten goroutines each call `dig` 201 times, so that their stacks grow and move, and `nap` once.
package main

import (
	"os"
	"sync"
	"time"
)

//go:noinline
func dig(n int) int {
	var pad [64]int
	pad[n%64] = n
	if n == 0 {
		return 0
	}
	return dig(n-1) + pad[n%64]
}

//go:noinline
func nap() { time.Sleep(140 * time.Millisecond); dig(200) }

//go:noinline
func recovers() (result int) {
	defer func() { recover(); result = 7 }()
	panic("on purpose")
}

//go:noinline
func label(flag bool, name string, ratio float64, numbers []int32, last int8) string {
	if flag && ratio > 0 && len(append(numbers, int32(last))) > 0 {
		return name[1:]
	}
	return ""
}

//go:noinline
func pick(n int) int {
	switch n {
	case 0, 7:
		return dig(0)
	case 1:
		return 11
	case 2:
		return 22
	case 3:
		return 33
	case 4:
		return 44
	case 5:
		return 55
	case 6:
		return 66
	case 8:
		return 88
	case 9:
		return 99
	}
	return -1
}

func main() {
	if len(os.Args) > 1 {
		println(recovers(), label(true, "gopher", 0.5, []int32{5, 6, 7}, -3), pick(len(os.Args)))
		return
	}
	var group sync.WaitGroup
	for i := 0; i < 10; i++ {
		group.Add(1)
		go func() { nap(); group.Done() }()
	}
	group.Wait()
	os.Stdout.WriteString("survived\n")
}
