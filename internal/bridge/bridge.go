// Package bridge lets a public package lend a few private things to the other
// homes of its job, a directory and Redis, and export nothing for that. They are
// the methods of an unexported type, which the rest of the module reaches like this:
//
//	config, err := bridge.Into[*stream.Stream]().Config(consumer)
package bridge

// A Lender offers the methods of T to this module, when a public type embeds it
// under an unexported name. It takes no room, and adds nothing to the API.
type Lender[T ~struct{}] struct{}

func (Lender[T]) lend() T { return T{} }

// Into returns the T that Public lends, which the compiler infers.
func Into[Public interface{ lend() T }, T ~struct{}]() T { return T{} }
