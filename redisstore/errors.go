package redisstore

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/buckets"
)

// Errors to match with [errors.Is]. Bad input gets the error that it would in
// memory, and a fault wraps the client's error.
var (
	ErrConfig    = buckets.ErrConfig
	ErrWrongType = errors.New("wrong type") // a key holds another kind of value
)

// wrap names the package in err, unless err is nil.
func wrap(err error) error { return buckets.Wrap("redisstore", err) }

func wrongType(key string, cause error) error {
	return fmt.Errorf("key %.200q has the %w: %w", key, ErrWrongType, cause)
}
