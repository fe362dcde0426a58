package streamcore

import (
	"errors"
	"fmt"
)

// Errors for bad input, wherever a stream is kept. Package stream exports them.
var (
	ErrFields = errors.New("invalid fields")
	ErrOption = errors.New("invalid option")
)

// maxEntrySize is Redis's limit for one argument, applied to the whole entry.
const maxEntrySize = 512 << 20

// CheckFields returns [ErrFields] unless fields can make an entry.
func CheckFields(fields []string) error {
	if len(fields) == 0 {
		return fmt.Errorf("stream: %w: an entry needs a name and a value", ErrFields)
	}
	if len(fields)%2 != 0 {
		return fmt.Errorf("stream: %w: name %.100q has no value", ErrFields, fields[len(fields)-1])
	}
	var size int64
	for _, f := range fields {
		size += int64(len(f))
	}
	if size > maxEntrySize {
		return fmt.Errorf("stream: %w: %d bytes, and the limit is %d", ErrFields, size, maxEntrySize)
	}
	return nil
}
