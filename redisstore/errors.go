package redisstore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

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

func unexpected(cmd *redis.Cmd) error {
	return fmt.Errorf("unexpected reply to %s: %.200s", cmd.Name(), fmt.Sprint(cmd.Val()))
}

// refused reports whether err is the server's reply, and not a failure to get one.
func refused(err error) bool { return refusedWith(err, "") }

// refusedWith reports whether err is a reply of the server's that starts with prefix.
func refusedWith(err error, prefix string) bool {
	refusal, ok := errors.AsType[redis.Error](err)
	return ok && strings.HasPrefix(refusal.Error(), prefix)
}

// explain adds what the server's refusal leaves out.
func explain(err error, cmds []redis.Cmder) error {
	for _, cmd := range cmds {
		switch {
		case refusedWith(cmd.Err(), "WRONGTYPE"), refusedWith(cmd.Err(), "INVALIDOBJ"):
			return wrongType(keyOf(cmd), cmd.Err())
		case refusedWith(err, "EXECABORT") && refused(cmd.Err()):
			err = cmd.Err() // EXEC says only that a command before it was refused
		}
	}
	switch {
	case refusedWith(err, "NOPERM"):
		return fmt.Errorf("%w (docs/scaling.md has the ACL; if MULTI was refused, the write may have happened)", err)
	case refusedWith(err, "MOVED"):
		return fmt.Errorf("%w (a cluster needs a cluster client, which follows a key that has moved)", err)
	}
	return err
}
