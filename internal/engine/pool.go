package engine

import (
	"context"
	"sync"
)

// A Pool lends operations of one type, so that an everyday write allocates nothing. A home
// keeps no operation once its write has returned. The zero Pool is ready.
type Pool[O any] struct{ pool sync.Pool }

// A Pooled is an operation, with the list that a home takes it in.
type Pooled[O any] struct {
	Op   O
	list [1]Op
}

// Get returns an operation as its last user left it.
func (p *Pool[O]) Get() *Pooled[O] {
	if pooled, ok := p.pool.Get().(*Pooled[O]); ok {
		return pooled
	}
	pooled := new(Pooled[O])
	pooled.list[0] = any(&pooled.Op).(Op)
	return pooled
}

// Put takes back an operation.
func (p *Pool[O]) Put(pooled *Pooled[O]) { p.pool.Put(pooled) }

// Write writes the operation.
func (p *Pooled[O]) Write(ctx context.Context, home Writer) error {
	return home.Write(ctx, p.list[:]...)
}
