package stream

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/heap"
)

func readFile(path string) []byte { return ok(os.ReadFile(path)) }

func open(t testing.TB, path string, c Config) *Stream {
	t.Helper()
	s, err := Open(path, c)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func openTemp(t testing.TB, c Config) (s *Stream, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "events")
	return open(t, path, c), path
}

func tempFile(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "events")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestGoldenJournals(t *testing.T) {
	for _, name := range []string{"journal-v1.golden", "journal-v2.golden", "journal-v3.golden"} {
		path := tempFile(t, readFile("testdata/"+name))
		for range 2 { // the first Open rewrites an older version
			s := open(t, path, Config{})
			wantEqual(t, stateOf(s), sampleState())
			must(t, s.Close())
		}
	}
}

func TestReopeningRestoresEveryHistory(t *testing.T) {
	for seed := range uint64(6) {
		config := tickingClock()
		config.SyncEvery = time.Hour
		s, path := openTemp(t, config)
		h := newHistory(seed, s)
		for round := range 10 {
			for range 100 {
				h.next()
			}
			if round%4 == 3 {
				must(t, h.s.UnmarshalBinary(ok(fill(h.s.Clone(), 120).MarshalBinary())))
			}
			must(t, h.s.Close())
			want := stateOf(h.s)
			h.s = open(t, path, config)
			wantEqual(t, stateOf(h.s), want)
		}
	}
}

func TestOpenOnDamage(t *testing.T) {
	s, path := openTemp(t, Config{})
	must(t, fill(s, 3).Close())
	good := readFile(path)
	for length := 1; length < len(good); length++ {
		wantErr(t, errOf(Open(tempFile(t, good[:length]), Config{})), ErrCorrupt)
	}

	early := bytes.Clone(good)
	early[bytes.Index(early, []byte("\x01k\x01v"))+1]++
	for _, data := range [][]byte{early, good[:30], []byte("someone else's file"), ok(s.MarshalBinary())} {
		path := tempFile(t, data)
		for range 2 { // a failure must not keep the lock
			wantErr(t, errOf(Open(path, Config{})), ErrCorrupt)
		}
		wantEqual(t, readFile(path), data)
	}
	wantErr(t, errOf(Open(filepath.Join(t.TempDir(), "no", "dir"), Config{})), fs.ErrNotExist)
}

func TestSecondOpenerAndClose(t *testing.T) {
	s, path := openTemp(t, Config{})
	wantErr(t, errOf(Open(path, Config{})), ErrLocked)
	must(t, errors.Join(fill(s, 1).Sync(), s.Close(), s.Close()))
	wantErr(t, errOf(s.Add("k", "v")), ErrClosed)
	wantEqual(t, []int{s.Len(), open(t, path, Config{}).Len()}, []int{1, 1})
}

func TestIdleConsumerWritesNothing(t *testing.T) {
	s, path := openTemp(t, Config{})
	g := s.Group("g")
	must(t, g.Create(Position{}))
	ok(g.CreateConsumer("c"))
	before := readFile(path)
	ok(g.Read("c", ReadOptions{}))
	ok(g.ReadPending("c", ID{}, 0))
	ok(g.AutoClaim("c", AutoClaimOptions{}))
	wantEqual(t, readFile(path), before)
}

var kilobyte = strings.Repeat("x", 1000)

// Compaction runs in the background, and Close lets it finish.
func TestFileFollowsLiveData(t *testing.T) {
	config := Config{SyncEvery: time.Hour}
	s, path := openTemp(t, config)
	for _, keep := range []int{10, 4000, 10} {
		for range 4000 {
			ok(s.AddWith(AddOptions{Trim: MaxLen(keep)}, "k", kilobyte))
		}
		must(t, s.Close())
		if size := ok(os.Stat(path)).Size(); size > int64(4*len(kilobyte)*s.Len()+journal.DefaultSlack) {
			t.Fatalf("%d bytes hold %d entries", size, s.Len())
		}
		want := stateOf(s)
		s = open(t, path, config)
		wantEqual(t, stateOf(s), want)
	}
}

func TestFileShrinksWhereverTheBytesWere(t *testing.T) {
	const n = 200
	long := func(i int) string { return strconv.Itoa(i) + strings.Repeat(kilobyte, 5) }
	for where, c := range map[string]struct{ grow, shrink func(s *Stream, i int) }{
		"values": {
			func(s *Stream, i int) { ok(s.Add("k", long(i))) },
			func(s *Stream, _ int) { ok(s.Delete(s.Info().Last.ID)) },
		},
		"field names": {
			func(s *Stream, i int) { ok(s.Add(long(i), "")) },
			func(s *Stream, _ int) { ok(s.Delete(s.Info().Last.ID)) },
		},
		"group names": {
			func(s *Stream, i int) { must(t, s.Group(long(i)).Create(Position{})) },
			func(s *Stream, i int) { ok(s.Group(long(i)).Destroy()) },
		},
		"consumer names": {
			func(s *Stream, i int) { ok(s.Group("g").CreateConsumer(long(i))) },
			func(s *Stream, i int) { ok(s.Group("g").DeleteConsumer(long(i))) },
		},
	} {
		s, path := openTemp(t, Config{SyncEvery: time.Hour})
		must(t, fill(s, 5000).Group("g").Create(Position{}))
		for i := range n {
			c.grow(s, i)
		}
		for i := range n {
			c.shrink(s, i)
		}
		must(t, s.Close())
		if size, live := ok(os.Stat(path)).Size(), len(ok(s.MarshalBinary())); size > int64(4*live+journal.DefaultSlack) {
			t.Errorf("%s: a file of %d bytes holds a snapshot of %d", where, size, live)
		}
	}
}

// blockCompaction puts a folder where the compaction of path writes its file.
func blockCompaction(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(path+".compacting", "in the way"), 0o700))
}

func TestCloseReportsAFailedCompactionThatNobodySaw(t *testing.T) {
	s, path := openTemp(t, Config{SyncEvery: time.Hour})
	blockCompaction(t, path)
	for range 2 * journal.DefaultSlack / len(kilobyte) {
		ok(s.AddWith(AddOptions{Trim: MaxLen(300)}, "k", kilobyte))
	}
	err := s.Close()
	if err == nil || !strings.Contains(err.Error(), "rewriting") {
		t.Fatalf("got error %v", err)
	}
	wantEqual(t, open(t, path, Config{}).Len(), 300)
}

func TestFailedCompactLosesNothing(t *testing.T) {
	s, path := openTemp(t, Config{SyncEvery: time.Hour})
	blockCompaction(t, path)
	ok(s.Add("k", "before"))
	err := s.Compact(t.Context())
	if err == nil || !strings.Contains(err.Error(), "rewriting") {
		t.Fatalf("got error %v", err)
	}
	ok(s.Add("k", "after"))
	must(t, s.Close())
	wantEqual(t, open(t, path, Config{}).Len(), 2)
}

func TestCompactPurgesWhatWasRemoved(t *testing.T) {
	s, path := openTemp(t, Config{})
	ok(s.Add("secret name", "trimmed secret"))
	id := ok(s.Add("k", "deleted secret"))
	ok(s.Add("k", "kept"))
	ok(s.Delete(id))
	ok(s.Trim(MaxLen(1), KeepRef))
	wantEqual(t, bytes.Count(readFile(path), []byte("secret")), 3)

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	wantErr(t, s.Compact(gone), context.Canceled)
	must(t, s.Compact(t.Context()))
	wantEqual(t, bytes.Count(readFile(path), []byte("secret")), 0)
	must(t, s.Close())
	wantErr(t, s.Compact(t.Context()), ErrClosed)
	wantEqual(t, stateOf(open(t, path, Config{})), stateOf(s))
	must(t, new(Stream).Compact(t.Context()))
}

func TestHardLinkIsLockedOut(t *testing.T) {
	s, path := openTemp(t, Config{})
	must(t, s.Compact(t.Context()))
	if err := os.Link(path, path+"2"); err != nil {
		t.Skip(err)
	}
	wantErr(t, errOf(Open(path+"2", Config{})), ErrLocked)
}

func TestRemovedFileIsNoticed(t *testing.T) {
	for _, syncEvery := range []time.Duration{0, time.Hour} {
		s, path := openTemp(t, Config{SyncEvery: syncEvery})
		if err := os.Remove(path); err != nil {
			t.Skip(err)
		}
		wantErr(t, s.Sync(), journal.ErrRemoved)
		wantErr(t, errOf(s.Add("k", "v")), journal.ErrRemoved)
		wantErr(t, s.Close(), journal.ErrRemoved)
	}
}

// Rereading is a short call with a long effect. The file holds the effect, so
// compaction sees its size, and opening costs no more than the bytes read.
func TestRereadsDoNotPileUp(t *testing.T) {
	s, path := openTemp(t, Config{SyncEvery: time.Hour})
	g := fill(s, 5000).Group("g")
	must(t, g.Create(Position{}))
	ok(g.Read("c", ReadOptions{}))
	for range 100 {
		ok(g.ReadPending("c", ID{}, 0))
	}
	must(t, s.Close())

	bytes := heap.Allocated(func() { s = open(t, path, Config{}) })
	if bytes > 2<<20 {
		t.Errorf("opening allocated %d bytes", bytes)
	}
	wantEqual(t, ok(s.Group("g").Pending(PendingQuery{Count: 1}))[0].Deliveries, 101)
}
