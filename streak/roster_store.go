package streak

import (
	"context"
	"errors"
)

// Errors from a [RosterStore]. Match them with [errors.Is].
var (
	ErrRosterFull = errors.New("the roster is full")
	ErrConflict   = errors.New("the rosters disagree")
)

// A RosterStore holds a [Roster]'s names. It must be safe for concurrent use.
type RosterStore interface {
	// ID returns a user's number, and gives them the next if they have none.
	// Once 2³² − 1 numbers are given out, a new user gets ErrRosterFull.
	ID(ctx context.Context, user string) (int64, error)

	// Lookup returns a user's number, if they have one.
	Lookup(ctx context.Context, user string) (id int64, ok bool, err error)

	// Names returns an entry for each of ids, in the same order.
	Names(ctx context.Context, ids []int64) ([]RosterEntry, error)

	// Forget removes a user's name, and reports whether it was there. Their
	// number is never given out again.
	Forget(ctx context.Context, user string) (was bool, err error)

	// Len returns how many numbers have been given out, forgotten ones included.
	Len(ctx context.Context) (int64, error)
}

// A RosterEntry is a number and its name.
//
// A [Copier] exports every number that was given out, in order. It imports them
// in that order, and returns [ErrConflict] for an entry that would skip a number,
// or give a number two names or a name two numbers. A number that either side
// has forgotten ends up forgotten.
type RosterEntry struct {
	ID    int64
	User  string
	Known bool // false if the number was forgotten, or never given out
}
