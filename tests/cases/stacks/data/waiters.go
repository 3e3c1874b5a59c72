// waiters N: N goroutines each sleep 5 times for 40 ms, and it prints the microseconds that they have slept.
// Three more are blocked for ever. With N = 0 it prints "ready", and a fourth is blocked until SIGUSR1.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

//go:noinline
func nap() { time.Sleep(40 * time.Millisecond) }

//go:noinline
func takeNaps(slept chan time.Duration) {
	start := time.Now()
	for i := 0; i < 5; i++ {
		nap()
	}
	slept <- time.Since(start)
}

//go:noinline
func stuck(never chan int) { <-never }

//go:noinline
func awaitSignal(signals chan os.Signal) { <-signals }

func main() {
	never := make(chan int)
	for i := 0; i < 3; i++ {
		go stuck(never)
	}
	count, _ := strconv.Atoi(os.Args[1])
	if count == 0 {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGUSR1)
		time.AfterFunc(50*time.Millisecond, func() { fmt.Println("ready") })
		awaitSignal(signals)
		fmt.Println("woken")
		time.Sleep(time.Hour)
	}
	slept := make(chan time.Duration, count)
	for i := 0; i < count; i++ {
		go takeNaps(slept)
	}
	var total time.Duration
	for i := 0; i < count; i++ {
		total += <-slept
	}
	fmt.Fprintln(os.Stderr, "slept", total.Microseconds())
}
