// Package bridge lends the other homes of a stream, a directory and Redis, the
// few things that package stream keeps private. They are the methods of an
// unexported type there, which this package lets the rest of the module reach:
//
//	config, err := bridge.Into[*stream.Stream]().Config(consumer)
package bridge

// A Lender, embedded in a public type under an unexported name, offers the
// methods of T to this module. It takes no room, and adds nothing to the API.
type Lender[T ~struct{}] struct{}

func (Lender[T]) lend() T { return T{} }

// Into returns the T that Public lends, which the compiler infers.
func Into[Public interface{ lend() T }, T ~struct{}]() T { return T{} }
