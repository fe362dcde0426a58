// Package contract is what a footfall.DB must do in every home. Each check drives it
// through its public calls, beside a plain model.
package contract

import (
	"context"
	"crypto/sha256"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
)

// names are hard on a store that builds keys from them.
var names = []string{"ann", "", "ann:202401", "{ann}", "}", "ann%3A202401", "%", "a b\r\n\x00\xff", "小明", "ann:total", "ann}:{x"}

// A Clock is a civil.Clock that a test sets.
type Clock struct {
	civil.Clock
	now atomic.Int64
}

// NewClock returns a Clock at the start of d, with days that begin at 04:00 in
// a zone eight hours east.
func NewClock(d civil.Date) *Clock {
	c := new(Clock)
	c.Clock = civil.Clock{
		Location: time.FixedZone("east", 8*60*60),
		DayStart: 4 * time.Hour,
		Now:      func() time.Time { return time.Unix(c.now.Load(), 0) },
	}
	c.Set(d)
	return c
}

// Set moves c to the start of d.
func (c *Clock) Set(d civil.Date) { c.now.Store(c.StartOf(d).Unix()) }

// Rand returns a source seeded by the test's name. A failure repeats, and each
// store that runs a check adds cases of its own.
func Rand(t *testing.T) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256([]byte(t.Name()))))
}

// Date is short for a civil.Date literal.
func Date(year int, month time.Month, day int) civil.Date {
	return civil.Date{Year: year, Month: month, Day: day}
}

// Must returns v, and panics on an error, which fails the test.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

// allAre checks that each error is want.
func allAre(t *testing.T, want error, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, want) {
			t.Errorf("call %d: got error %v, want %v", i, err, want)
		}
	}
}

func cancelled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}
