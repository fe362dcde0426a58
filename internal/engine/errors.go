package engine

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/snapshot"
)

// The public packages export these under the same names.
var (
	ErrConfig    = errors.New("invalid config")
	ErrClosed    = errors.New("the DB is closed")
	ErrReadOnly  = errors.New("the DB is read-only")
	ErrWrongType = errors.New("wrong type")
)

// Wrap names a package in err, unless err is nil.
func Wrap(pkg string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", pkg, err)
}

// An OpError says which of a write's operations refused it.
type OpError struct {
	Index int
	Err   error
}

func (e *OpError) Error() string { return e.Err.Error() }
func (e *OpError) Unwrap() error { return e.Err }

// UnknownOpcode returns the error for a record that this release cannot read.
func UnknownOpcode(opcode byte) error {
	return fmt.Errorf("%w: a record has opcode %d", snapshot.ErrVersion, opcode)
}

func wrongType(key Key, held *Kind) error {
	return fmt.Errorf("%w: %.100q is a name of kind %s, not %s", ErrWrongType, key.Name, held.Name, key.Kind.Name)
}
