package stream

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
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

func TestGoldenJournal(t *testing.T) {
	s := open(t, tempFile(t, readFile("testdata/journal-v1.golden")), Config{})
	wantEqual(t, stateOf(s), sampleState())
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
	wantEqual(t, open(t, tempFile(t, good[:len(good)-1]), Config{}).Len(), 2)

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

func TestFailedWritesAreNotApplied(t *testing.T) {
	s, path := openTemp(t, stoppedClock)
	g, id := sample(t, s).Group("g"), ID{6, 0}
	before := ok(s.MarshalBinary())
	must(t, s.file.close())
	for i, err := range []error{
		errOf(s.Add("k", "v")), errOf(s.Trim(MaxLen(0), KeepRef)), errOf(s.Delete(id)), s.SetID(ID{99, 0}, SetIDOptions{}),
		s.Group("new").Create(Position{}), g.SetID(Position{}), errOf(g.Destroy()),
		errOf(g.CreateConsumer("new")), errOf(g.DeleteConsumer("a")),
		errOf(g.Read("a", ReadOptions{})), errOf(g.ReadWait(t.Context(), "a", ReadOptions{})), errOf(g.ReadPending("b", ID{}, 0)),
		errOf(g.Ack(id)), errOf(g.AckDelete(KeepRef, id)),
		errOf(g.Claim("a", ClaimOptions{}, id)), errOf(g.AutoClaim("a", AutoClaimOptions{})),
		s.UnmarshalBinary(ok(new(Stream).MarshalBinary())), s.Sync(),
	} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("write %d: got error %v", i, err)
		}
	}
	wantEqual(t, ok(s.MarshalBinary()), before)
	wantEqual(t, stateOf(open(t, path, Config{})), sampleState())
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

func TestFileFollowsLiveData(t *testing.T) {
	s, path := openTemp(t, Config{SyncEvery: time.Hour})
	write := func(keep int) {
		for range 4000 {
			ok(s.AddWith(AddOptions{Trim: MaxLen(keep)}, "k", kilobyte))
			if size := ok(os.Stat(path)).Size(); size > int64(4*len(kilobyte)*s.Len()+compactFloor+4096) {
				t.Fatalf("%d bytes hold %d entries", size, s.Len())
			}
		}
	}
	write(10)
	write(4000)
	write(10)
	must(t, s.Close())
	wantEqual(t, stateOf(open(t, path, Config{})), stateOf(s))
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
		if size, live := ok(os.Stat(path)).Size(), len(ok(s.MarshalBinary())); size > int64(4*live+compactFloor) {
			t.Errorf("%s: a file of %d bytes holds a snapshot of %d", where, size, live)
		}
	}
}

func TestFailedCompactionLosesNothing(t *testing.T) {
	s, path := openTemp(t, Config{SyncEvery: time.Hour})
	must(t, os.MkdirAll(filepath.Join(path+".compacting", "in the way"), 0o700))
	for range 300 {
		ok(s.Add("k", kilobyte))
	}
	if err := s.Sync(); err == nil || !strings.Contains(err.Error(), "rewriting") {
		t.Fatalf("got error %v", err)
	}
	must(t, s.Close())
	wantEqual(t, open(t, path, Config{}).Len(), 300)
}

