// Functions with each kind of character that Go puts in a name. Each is called twice.
package main

import "net/url"

type Cart struct{ items int }
type BigCart struct{ items int }

//go:noinline
func (cart *Cart) Add() { cart.items++ }

//go:noinline
func (cart *BigCart) Add() { cart.items += 2 }

//go:noinline
func first[T any](all []T) T { return all[0] }

//go:noinline
func größe() int { return 1 }

func main() {
	for round := 0; round < 2; round++ {
		new(Cart).Add()
		new(BigCart).Add()
		first([]struct {
			Price int `json:"price,omitempty"`
		}{{größe()}})
		url.Parse("a")
	}
}
