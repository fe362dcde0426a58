package footfall

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

var longName = strings.Repeat("x", largeRecord)

// putSlowly makes a large write to the index "big". It calls meanwhile once the
// write is logged, as if applying it took that long.
func putSlowly(ctx context.Context, db *DB, meanwhile func()) error {
	score := contract.Must(pointAt(1).Score())
	c := change{key: keyOf(kindIndex, "big"), op: opPut, encode: func(b []byte) []byte { return appendMember(b, longName, score) }}
	return writeOnly(ctx, db, c, func(_ context.Context, to *points) error {
		meanwhile()
		return failureOf(to.writable().Put(longName, pointAt(1), geo.Always))
	})
}

func TestOtherValuesAreWrittenWhileALargeWriteIsApplied(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db, model := openFake(t, disk), facts{"point big " + longName: 1}
	noError(t, putSlowly(ctx, db, func() {
		for _, s := range script(8, 1) {
			contract.Must(0, s.do(ctx, db))
			s.model(model)
		}
	}))
	wantFacts(t, db, model)
	wantFacts(t, openFake(t, disk.PowerCut(nil)), model)
}

func TestALargeWriteKeepsItsPlaceInTheLog(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db := openFake(t, disk)
	var later sync.WaitGroup
	var backup bytes.Buffer
	var failures [3]error
	noError(t, putSlowly(ctx, db, func() {
		later.Go(func() { failures[0] = db.Compact(ctx) })
		later.Go(func() { failures[1] = db.Backup(ctx, &backup) })
		later.Go(func() { failures[2] = failureOf(db.Index("big").Add(ctx, longName, pointAt(2))) })
		for range 200 { // time for those three to go wrong
			contract.Must(db.Roster().ID(ctx, "ann"))
			contract.Must(db.Roster().Forget(ctx, "ann"))
		}
	}))
	later.Wait()
	noError(t, errors.Join(failures[:]...))

	key := "point big " + longName
	if live, kept := factsOf(db)[key], factsOf(openFake(t, disk.PowerCut(nil)))[key]; live != 2 || kept != 2 {
		t.Errorf("the member is at %d, and at %d after reopening", live, kept)
	}
	if factsOf(restored(t, backup.Bytes()))[key] == 0 {
		t.Error("the backup lacks the write")
	}
}
