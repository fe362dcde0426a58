package footfall

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"time"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/streak"
)

// Roster returns the store for a [streak.Roster]. It is a [streak.Copier] too.
func (db *DB) Roster() streak.RosterStore { return rosterStore{db} }

const rosterKey = string(rune(kindRoster))

// The records of the roster. Their order gives the numbers.
const (
	opEnrol        opcode = 1 // a user, who gets the next number if they have none
	opForgetName   opcode = 2 // a user
	opMergeEntries opcode = 3 // entries, to the end
)

// A rosterStore logs the writes to a DB's roster.
type rosterStore struct{ db *DB }

func (s rosterStore) ID(ctx context.Context, user string) (int64, error) {
	id, known, err := s.Lookup(ctx, user)
	if known || err != nil {
		return id, err
	}
	c := change{key: rosterKey, op: opEnrol, encode: justText(user)}
	return write(ctx, s.db, c, func(ctx context.Context, to *roster) (int64, error) { return to.ID(ctx, user) })
}

func (s rosterStore) Forget(ctx context.Context, user string) (was bool, err error) {
	_, known, err := s.Lookup(ctx, user)
	if !known {
		return false, err
	}
	c := change{key: rosterKey, op: opForgetName, encode: justText(user), freed: len(user) + 1}
	return write(ctx, s.db, c, func(ctx context.Context, from *roster) (bool, error) { return from.Forget(ctx, user) })
}

func (s rosterStore) Import(ctx context.Context, batch []streak.RosterEntry, now time.Time) error {
	c := change{key: rosterKey, op: opMergeEntries, encode: func(b []byte) []byte { return appendRosterEntries(b, batch) }}
	return writeOnly(ctx, s.db, c, func(ctx context.Context, to *roster) error { return to.Import(ctx, batch, now) })
}

func (s rosterStore) Lookup(ctx context.Context, user string) (id int64, ok bool, err error) {
	from, err := view[roster](ctx, s.db, rosterKey)
	if err != nil {
		return 0, false, err
	}
	return from.Lookup(ctx, user)
}

func (s rosterStore) Names(ctx context.Context, ids []int64) ([]streak.RosterEntry, error) {
	from, err := view[roster](ctx, s.db, rosterKey)
	if err != nil {
		return nil, err
	}
	return from.Names(ctx, ids)
}

func (s rosterStore) Len(ctx context.Context) (int64, error) {
	from, err := view[roster](ctx, s.db, rosterKey)
	if err != nil {
		return 0, err
	}
	return from.Len(ctx)
}

func (s rosterStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]streak.RosterEntry, error] {
	return walk(ctx, s.db, rosterKey, func(from *roster) iter.Seq2[[]streak.RosterEntry, error] {
		return from.Export(ctx, now)
	})
}

// roster is the contents that a rosterStore keeps.
type roster struct{ streak.MemoryRosterStore }

func (ro *roster) count(stats *Stats) {
	n, _ := ro.Len(context.Background()) // only a context can fail it
	stats.RosterIDs += n
}

func (ro *roster) replay(op opcode, r *snapshot.Reader) (err error) {
	ctx := context.Background()
	switch op {
	case opEnrol:
		_, err = ro.ID(ctx, r.Text())
	case opForgetName:
		_, err = ro.Forget(ctx, r.Text())
	case opMergeEntries:
		err = ro.Import(ctx, readRosterEntries(r), time.Time{})
	default:
		err = op.unknown()
	}
	// What the roster refuses depends on the records before, so a write is logged
	// before it is judged. It was refused in the same way then.
	if errors.Is(err, streak.ErrRosterFull) || errors.Is(err, streak.ErrConflict) || errors.Is(err, streak.ErrUser) {
		return nil
	}
	return err
}

func appendRosterEntries(b []byte, entries []streak.RosterEntry) []byte {
	for _, e := range entries {
		b = binary.AppendVarint(b, e.ID)
		b = snapshot.AppendText(b, e.User)
		b = appendBool(b, e.Known)
	}
	return b
}

func readRosterEntries(r *snapshot.Reader) []streak.RosterEntry {
	var entries []streak.RosterEntry
	for r.Len() > 0 {
		entries = append(entries, streak.RosterEntry{ID: r.Varint(), User: r.Text(), Known: readBool(r)})
	}
	return entries
}
