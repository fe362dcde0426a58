// Package job is what the public packages of the jobs share: the sealed handle that
// says where a job's data are, and the memory store behind a zero Config.
//
// R is always the Reader of the job's kind.
package job

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/footfall/footfall/internal/engine"
)

// A Store is one job's data in one home.
type Store[R any] struct {
	Writer engine.Writer
	Reader R
	Key    engine.Key
}

// Write writes one operation on the job's data.
func (s *Store[R]) Write(ctx context.Context, op engine.Op) error {
	engine.HeadOf(op).Key = s.Key
	return s.Writer.Write(ctx, op)
}

// Sealed is what a job's public Store interface embeds. Its method is unexported, so only
// a [Store], a [Memory], or a type that embeds one of those can have it.
type Sealed[R any] interface {
	open(Spec[R]) Store[R]
}

//nolint:unused // it is called through Sealed, which the linter cannot follow
func (s Store[R]) open(Spec[R]) Store[R] { return s }

// A Spec is how to keep a job in memory.
type Spec[R any] struct {
	Kind        *engine.Kind
	Local       func(*engine.Engine) R
	Name, Magic string // of the memory store's saved form
}

// Open returns the store behind a handle. For nil, that is a new one in memory.
func (sp Spec[R]) Open(handle Sealed[R]) (Store[R], error) {
	if handle == nil {
		handle = new(Memory[R])
	}
	if v := reflect.ValueOf(handle); v.Kind() == reflect.Pointer && v.IsNil() {
		return Store[R]{}, fmt.Errorf("%w: Store is a nil %T", engine.ErrConfig, handle)
	}
	return handle.open(sp), nil
}

// A Memory is an engine that holds one job, made at its first use. A public memory store
// embeds it under an unexported alias.
type Memory[R any] struct {
	once sync.Once
	ref  engine.Ref
}

// Ref returns the value that m holds.
func (sp Spec[R]) Ref(m *Memory[R]) engine.Ref {
	m.once.Do(func() { m.ref = engine.NewSingle(sp.Kind, sp.Name, sp.Magic) })
	return m.ref
}

//nolint:unused // as for Store
func (m *Memory[R]) open(sp Spec[R]) Store[R] {
	ref := sp.Ref(m)
	return Store[R]{ref.Engine, sp.Local(ref.Engine), ref.Key}
}
