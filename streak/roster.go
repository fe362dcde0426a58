package streak

import (
	"context"
	"fmt"
	"iter"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/roster"
)

// RosterConfig configures a [Roster]. The zero RosterConfig keeps everything in
// memory.
type RosterConfig struct {
	Store RosterStore // nil: a new MemoryRosterStore, which is lost when the program ends
}

// A Roster gives each user's name, such as a UUID, a small number for good. That
// is the ID that an [Attendance] needs. Make one with [NewRoster]. It is safe for
// concurrent use.
type Roster struct {
	store job.Store[roster.Reader]
}

// NewRoster returns a Roster, or [ErrConfig].
func NewRoster(c RosterConfig) (*Roster, error) {
	store, err := roster.Spec.Open(c.Store)
	if err != nil {
		return nil, wrap(err)
	}
	return &Roster{store}, nil
}

var errNoRoster = fmt.Errorf("%w: a Roster must come from NewRoster", ErrConfig)

// check refuses a nil or zero Roster.
func (r *Roster) check() error {
	if r == nil || r.store.Writer == nil {
		return errNoRoster
	}
	return nil
}

// ID returns user's number: 0, 1, 2 and so on, in order of first sight. Callers
// who see a new user at once get the same number. A name of over 64 KiB gets
// [ErrUser], and a new one after 2³² − 1 others gets [ErrRosterFull].
func (r *Roster) ID(ctx context.Context, user string) (int64, error) {
	if err := roster.ValidateName(user); err != nil {
		return 0, wrap(err)
	}
	// Most users have a number, and reading it holds up no other call.
	if id, known, err := r.Lookup(ctx, user); known || err != nil {
		return id, err
	}
	op := &roster.Enrol{User: user}
	if err := r.store.Write(ctx, op); err != nil {
		return 0, wrap(err)
	}
	return op.ID, nil
}

// Lookup is [Roster.ID] for a user who has a number already. It gives out none.
func (r *Roster) Lookup(ctx context.Context, user string) (id int64, ok bool, err error) {
	if err := r.check(); err != nil {
		return 0, false, wrap(err)
	}
	id, ok, err = r.store.Reader.Lookup(ctx, r.store.Key, user)
	return id, ok, wrap(err)
}

// Name returns the user with a number, unless it is forgotten or not given out.
func (r *Roster) Name(ctx context.Context, id int64) (user string, ok bool, err error) {
	if err := attendance.CheckUser(id); err != nil {
		return "", false, wrap(err)
	}
	entries, err := r.names(ctx, []int64{id})
	if err != nil {
		return "", false, wrap(err)
	}
	return entries[0].User, entries[0].Known, nil
}

// A RosterEntry is a number and its name.
type RosterEntry struct {
	ID   int64
	User string
}

// namesBatch is how many numbers one read asks about.
const namesBatch = 1024

// Names yields the users whose numbers are set in ids, in order of number, and
// stops after an error. It skips numbers that are forgotten or not given out.
func (r *Roster) Names(ctx context.Context, ids *bitmap.Bitmap) iter.Seq2[RosterEntry, error] {
	return func(yield func(RosterEntry, error) bool) {
		var batch []int64
		flush := func() bool {
			entries, err := r.names(ctx, batch)
			if err != nil {
				yield(RosterEntry{}, wrap(err))
				return false
			}
			for _, e := range entries {
				if e.Known && !yield(RosterEntry{e.ID, e.User}, nil) {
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
		flush()
	}
}

func (r *Roster) names(ctx context.Context, ids []int64) ([]roster.Entry, error) {
	if err := r.check(); err != nil || len(ids) == 0 {
		return nil, err
	}
	return r.store.Reader.Names(ctx, r.store.Key, ids)
}

// Forget erases user's name, and reports whether it was there. Their number is
// never given out again: if they come back, they get a new one.
func (r *Roster) Forget(ctx context.Context, user string) (was bool, err error) {
	if err := r.check(); err != nil {
		return false, wrap(err)
	}
	op := &roster.Forget{User: user}
	err = r.store.Write(ctx, op)
	return err == nil && op.Was, wrap(err)
}

// Len returns how many numbers have been given out, forgotten ones included.
func (r *Roster) Len(ctx context.Context) (int64, error) {
	if err := r.check(); err != nil {
		return 0, wrap(err)
	}
	n, err := r.store.Reader.Len(ctx, r.store.Key)
	return n, wrap(err)
}
