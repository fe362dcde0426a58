package footfall

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/stream"
)

// streamsOn opens a DB on a fake disk, with a clock that stands still.
func streamsOn(t *testing.T, disk *faultfs.FS) *DB {
	db := contract.Must(open(disk, "/db", Config{Now: func() time.Time { return time.UnixMilli(1000) }}))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// savedStreams returns the snapshot of each stream, by name.
func savedStreams(t *testing.T, db *DB) string {
	var all []byte
	for _, name := range contract.Must(db.StreamNames(t.Context())) {
		s := contract.Must(db.PullStream(t.Context(), name))
		all = fmt.Appendf(all, "%q: %x\n", name, contract.Must(s.MarshalBinary()))
	}
	return string(all)
}

func wantSameStreams(t *testing.T, got, want *DB) {
	t.Helper()
	if got, want := savedStreams(t, got), savedStreams(t, want); got != want || want == "" {
		t.Fatalf("got streams\n%.500s\nwant\n%.500s", got, want)
	}
}

// consumeUntil handles entries, failing every third, until it has seen count.
func consumeUntil(t *testing.T, s *Stream, count int) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := s.Consume(ctx, "g", stream.Consumer{Name: "c", Batch: 2, ClaimAfter: time.Hour, Handle: func(context.Context, stream.Delivery) error {
		count--
		if count == 0 {
			cancel()
		}
		if count%3 == 0 {
			return errors.New("failed")
		}
		return nil
	}})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestStreamContract(t *testing.T) {
	for home, db := range map[string]*DB{"memory": New(Config{}), "directory": contract.Must(Open(t.TempDir(), Config{}))} {
		t.Run(home, func(t *testing.T) {
			contract.Stream(t, func(t *testing.T) contract.StreamCalls { return db.Stream(t.Name()) })
		})
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestStreamsSurviveBesideCheckpoints(t *testing.T) {
	const entries = 200
	ctx, disk := t.Context(), faultfs.New()
	db := streamsOn(t, disk)
	var wg sync.WaitGroup
	for _, name := range []string{"", "jobs", "../\x00\xff"} {
		s := db.Stream(name)
		// Until there is a group, the trim would remove entries that are yet to be read.
		if err := contract.Must(s.write(ctx)).stream.Group("g").Create(stream.Position{}); err != nil {
			t.Fatal(err)
		}
		wg.Go(func() { consumeUntil(t, s, entries-9) })
		wg.Go(func() {
			for i := range entries {
				contract.Must(s.Add(ctx, "n", fmt.Sprint(i)))
				contract.Must(s.Trim(ctx, stream.MaxLen(20), stream.Acked))
			}
		})
	}
	for range 5 {
		if err := db.Compact(ctx); err != nil {
			t.Error(err)
		}
	}
	wg.Wait()
	wantSameStreams(t, streamsOn(t, disk.PowerCut(nil)), db)

	var backup bytes.Buffer
	dir := filepath.Join(t.TempDir(), "restored")
	if err := errors.Join(db.Backup(ctx, &backup), Restore(ctx, dir, &backup)); err != nil {
		t.Fatal(err)
	}
	wantSameStreams(t, contract.Must(Load(dir, Config{})), db)
}

func TestPushAndPullStream(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	source, db := New(Config{}), streamsOn(t, disk)
	for range 5 {
		contract.Must(source.Stream("jobs").Add(ctx, "k", "new"))
	}
	consumeUntil(t, source.Stream("jobs"), 3)
	contract.Must(db.Stream("jobs").Add(ctx, "k", "old"))
	contract.Must(db.Stream("emptied").Add(ctx, "k", "old"))
	pulled := contract.Must(source.PullStream(ctx, "jobs"))

	before := savedStreams(t, db)
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "WriteAt" {
			return faultfs.ErrInjected
		}
		return nil
	})
	if err := db.PushStream(ctx, "jobs", pulled); !errors.Is(err, faultfs.ErrInjected) || savedStreams(t, db) != before {
		t.Fatalf("a push to a failing disk gave error %v, or changed the stream", err)
	}
	disk.Before(nil)

	if err := errors.Join(db.PushStream(ctx, "jobs", pulled), db.PushStream(ctx, "emptied", nil)); err != nil {
		t.Fatal(err)
	}
	contract.Must(pulled.Add("k", "in the copy alone"))
	wantSameStreams(t, db, source)
	contract.Must(db.Stream("jobs").Add(ctx, "k", "after"))
	wantSameStreams(t, streamsOn(t, disk.PowerCut(nil)), db)
	if s := db.Stats(); s.Streams != 1 || s.StreamEntries != 6 {
		t.Errorf("Stats has %d streams and %d entries, want 1 and 6", s.Streams, s.StreamEntries)
	}
}

func TestCompactPurgesTrimmedEntries(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	db := contract.Must(Open(dir, Config{}))
	defer db.Close()
	onDisk := func() bool {
		return bytes.Contains(contract.Must(os.ReadFile(filepath.Join(dir, fileName))), []byte("secret"))
	}
	contract.Must(db.Stream("s").Add(ctx, "k", "secret"))
	contract.Must(db.Stream("s").Trim(ctx, stream.MaxLen(0), stream.KeepRef))
	before := onDisk()
	if err := db.Compact(ctx); err != nil || !before || onDisk() {
		t.Errorf("on the disk before: %v, and after: %v; error %v", before, onDisk(), err)
	}
}

func callsOnStream(ctx context.Context, s *Stream) []error {
	_, addErr := s.Add(ctx, "k", "v")
	_, lenErr := s.Len(ctx)
	_, rangeErr := s.Range(ctx, stream.ID{}, stream.MaxID(), 0)
	_, infoErr := s.Info(ctx)
	_, trimErr := s.Trim(ctx, stream.MaxLen(0), stream.KeepRef)
	return []error{addErr, lenErr, rangeErr, infoErr, trimErr, consumeIdly(ctx, s)}
}

func consumeIdly(ctx context.Context, s *Stream) error {
	return s.Consume(ctx, "g", stream.Consumer{Name: "c", Handle: func(context.Context, stream.Delivery) error { return nil }})
}

func TestCloseEndsStreamCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, start := New(Config{}), time.Now()
		time.AfterFunc(time.Second, func() { _ = db.Close() })
		waiting := consumeIdly(t.Context(), db.Stream("s"))
		for i, err := range append(callsOnStream(t.Context(), db.Stream("s")), waiting) {
			if !errors.Is(err, ErrClosed) || time.Since(start) != time.Second {
				t.Errorf("call %d gave error %v, after %v", i, err, time.Since(start))
			}
		}
	})
}

func TestZeroStream(t *testing.T) {
	for _, s := range []*Stream{nil, {}, (*DB)(nil).Stream("s"), new(DB).Stream("s")} {
		if i := slices.Index(callsOnStream(t.Context(), s), nil); i >= 0 {
			t.Errorf("call %d on %v succeeded", i, s)
		}
	}
}
