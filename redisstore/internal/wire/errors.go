package wire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
)

// WrongType returns the error for a key that holds another kind of value.
func WrongType(key string, cause error) error {
	return fmt.Errorf("key %.200q has the %w: %w", key, engine.ErrWrongType, cause)
}

// Failure returns the error of cmd, unless that only stands for a null reply.
func Failure(cmd redis.Cmder) error {
	if err := cmd.Err(); !errors.Is(err, redis.Nil) {
		return err
	}
	return nil
}

// Refused reports whether err is the server's reply, and not a failure to get one.
func Refused(err error) bool { return RefusedWith(err, "") }

// RefusedWith reports whether err is a reply of the server's that starts with prefix.
func RefusedWith(err error, prefix string) bool {
	refusal, ok := errors.AsType[redis.Error](err)
	return ok && strings.HasPrefix(refusal.Error(), prefix)
}

// explain adds what the server's refusal of some commands leaves out.
func explain(err error, cmds []redis.Cmder) error {
	key := ""
	for _, cmd := range cmds {
		if failure := Failure(cmd); Refused(failure) && !RefusedWith(failure, "EXECABORT") {
			err, key = failure, KeyOf(cmd) // EXEC says only that a command before it was refused
			break
		}
	}
	switch {
	case RefusedWith(err, "WRONGTYPE"), RefusedWith(err, "INVALIDOBJ"):
		return WrongType(key, err)
	case RefusedWith(err, "NOPERM"):
		return fmt.Errorf("%w (docs/scaling.md has the ACL; if MULTI was refused, the write may have happened)", err)
	case RefusedWith(err, "MOVED"):
		return fmt.Errorf("%w (a cluster needs a cluster client, which follows a key that has moved)", err)
	}
	return err
}
