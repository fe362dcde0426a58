package streak

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/buckets"
)

// RosterConfig configures a [Roster]. The zero RosterConfig keeps everything in
// memory.
type RosterConfig struct {
	Store RosterStore // nil: a new MemoryRosterStore
}

// A Roster gives each user's name, such as a UUID, a small number for good. That
// is the ID that an [Attendance] needs. Make one with [NewRoster]. It is safe for
// concurrent use.
type Roster struct {
	store RosterStore
}

// NewRoster returns a Roster, or [ErrConfig].
func NewRoster(c RosterConfig) (*Roster, error) {
	if err := buckets.CheckStore(c.Store); err != nil {
		return nil, wrap(err)
	}
	if c.Store == nil {
		c.Store = new(MemoryRosterStore)
	}
	return &Roster{c.Store}, nil
}

// check refuses a nil or zero Roster.
func (r *Roster) check() error {
	if r == nil || r.store == nil {
		return errNoRoster
	}
	return nil
}

// maxNameBytes is the longest name that a roster takes.
const maxNameBytes = 64 << 10

func validateName(user string) error {
	if len(user) > maxNameBytes {
		return fmt.Errorf("%w %.40q: it has %d bytes, above %d", ErrUser, user, len(user), maxNameBytes)
	}
	return nil
}

// ID returns user's number: 0, 1, 2 and so on, in order of first sight. Callers
// who see a new user at once get the same number. A name of over 64 KiB gets
// [ErrUser], and a new one after 2³² − 1 others gets [ErrRosterFull].
func (r *Roster) ID(ctx context.Context, user string) (int64, error) {
	if err := cmp.Or(r.check(), validateName(user)); err != nil {
		return 0, wrap(err)
	}
	id, err := r.store.ID(ctx, user)
	return id, wrap(err)
}

// Lookup is [Roster.ID] for a user who has a number already. It gives out none.
func (r *Roster) Lookup(ctx context.Context, user string) (id int64, ok bool, err error) {
	if err := r.check(); err != nil {
		return 0, false, wrap(err)
	}
	id, ok, err = r.store.Lookup(ctx, user)
	return id, ok, wrap(err)
}

// Name returns the user with a number, unless it is forgotten or not given out.
func (r *Roster) Name(ctx context.Context, id int64) (user string, ok bool, err error) {
	if err := cmp.Or(r.check(), validateUser(id)); err != nil {
		return "", false, wrap(err)
	}
	entries, err := r.names(ctx, []int64{id})
	if err != nil {
		return "", false, wrap(err)
	}
	return entries[0].User, entries[0].Known, nil
}

// namesBatch is how many numbers one call of the store asks about.
const namesBatch = 1024

// Names yields the users whose numbers are set in ids, in order of number, and
// stops after an error. It skips numbers that are forgotten or not given out.
func (r *Roster) Names(ctx context.Context, ids *bitmap.Bitmap) iter.Seq2[RosterEntry, error] {
	if err := r.check(); err != nil {
		return buckets.Failure[RosterEntry](wrap(err))
	}
	return func(yield func(RosterEntry, error) bool) {
		var batch []int64
		flush := func() bool {
			entries, err := r.names(ctx, batch)
			if err != nil {
				yield(RosterEntry{}, wrap(err))
				return false
			}
			for _, e := range entries {
				if e.Known && !yield(e, nil) {
					return false
				}
			}
			batch = batch[:0]
			return true
		}
		for id := range ids.Ones() {
			batch = append(batch, id)
			if len(batch) == namesBatch && !flush() {
				return
			}
		}
		if len(batch) > 0 {
			flush()
		}
	}
}

func (r *Roster) names(ctx context.Context, ids []int64) ([]RosterEntry, error) {
	entries, err := r.store.Names(ctx, ids)
	if err == nil && len(entries) != len(ids) {
		return nil, fmt.Errorf("the store returned %d names instead of %d", len(entries), len(ids))
	}
	return entries, err
}

// Forget erases user's name, and reports whether it was there. Their number is
// never given out again: if they come back, they get a new one.
func (r *Roster) Forget(ctx context.Context, user string) (was bool, err error) {
	if err := r.check(); err != nil {
		return false, wrap(err)
	}
	was, err = r.store.Forget(ctx, user)
	return err == nil && was, wrap(err)
}

// Len returns how many numbers have been given out, forgotten ones included.
func (r *Roster) Len(ctx context.Context) (int64, error) {
	if err := r.check(); err != nil {
		return 0, wrap(err)
	}
	n, err := r.store.Len(ctx)
	return n, wrap(err)
}
