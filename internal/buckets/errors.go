package buckets

import (
	"errors"
	"fmt"
	"reflect"
)

// Wrap names a package in err, unless err is nil.
func Wrap(pkg string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", pkg, err)
}

// CheckStore returns ErrConfig if store holds a nil pointer, which a comparison
// of the interface with nil does not show.
func CheckStore[S any](store S) error {
	v := reflect.ValueOf(store)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return fmt.Errorf("%w: Store is a nil %T", ErrConfig, store)
	}
	return nil
}

// ErrNilStore is what a nil pointer to a memory store answers.
var ErrNilStore = fmt.Errorf("%w: the memory store is a nil pointer", ErrConfig)

// Ability returns store as the optional interface A, or errors.ErrUnsupported.
func Ability[A, S any](store S) (A, error) {
	able, ok := any(store).(A)
	if !ok {
		return able, fmt.Errorf("%w: %T is not a %v", errors.ErrUnsupported, store, reflect.TypeFor[A]())
	}
	return able, nil
}
