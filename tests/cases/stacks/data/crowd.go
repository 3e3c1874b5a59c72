// Keeps goroutines busy in Go code, in assembly, in the vDSO and in the garbage collector. It
// also forks and calls through reflection, which bring in the runtime's oddest frames.
package main

import (
	"crypto/sha256"
	"reflect"
	"sync"
	"syscall"
	"time"
)

var kept []byte

//go:noinline
func inner() {
	for start := time.Now(); time.Since(start) < 700*time.Millisecond; {
		kept = make([]byte, 4096)
		sha256.Sum256(kept)
	}
	syscall.Getppid()
}

//go:noinline
func outer() { inner() }

func work(done *sync.WaitGroup) {
	outer()
	done.Done()
}

func spawn() { syscall.ForkExec("/bin/true", nil, nil) }

func main() {
	reflect.ValueOf(spawn).Call(nil)
	var done sync.WaitGroup
	done.Add(3)
	for i := 0; i < 3; i++ {
		go work(&done)
	}
	done.Wait()
}
