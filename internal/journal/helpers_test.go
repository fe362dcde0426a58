package journal_test

import (
	"io"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

const path = "/data/log"

func config(fsys journal.FS, syncEvery time.Duration) journal.Config {
	return journal.Config{Name: "notes", Magic: "FFSJ", SyncEvery: syncEvery, FS: fsys}
}

// notes are a state of texts. A record adds to one, so a record that is replayed
// twice shows as clearly as one that is missing.
type notes struct {
	*journal.Log
	beforeSave func(key string)

	mu        sync.Mutex
	texts     map[string]string
	positions map[string]uint64
}

// erase is the record that empties a text.
const erase = "erase"

func newNotes() *notes { return &notes{texts: map[string]string{}, positions: map[string]uint64{}} }

func (n *notes) apply(key, record string, position uint64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.texts[key] += record
	if record == erase {
		n.texts[key] = ""
	}
	n.positions[key] = position
}

func (n *notes) Load(v journal.Value) error {
	n.apply(v.Key, string(v.Base), 0)
	for _, record := range v.Records {
		n.apply(v.Key, string(record), 0)
	}
	return nil
}

func (n *notes) Save(s *journal.Saver) error {
	for _, key := range slices.Sorted(maps.Keys(n.all())) {
		if n.beforeSave != nil {
			n.beforeSave(key)
		}
		err := s.Save(key, func(w io.Writer) (uint64, error) {
			n.mu.Lock()
			text, position := n.texts[key], n.positions[key]
			n.mu.Unlock()
			_, err := io.WriteString(w, text)
			return position, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *notes) all() map[string]string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return maps.Clone(n.texts)
}

func (n *notes) add(key, text string) error {
	r := journal.Record{Key: key, Data: []byte(text)}
	if text == erase {
		r.Freed = int64(len(n.all()[key]))
	}
	return n.Commit(r, func(position uint64) { n.apply(key, text, position) })
}

func tryOpen(path string, c journal.Config) (n *notes, err error) {
	n = newNotes()
	n.Log, err = journal.OpenLog(path, c, n)
	return n, err
}

func openAt(t *testing.T, path string, c journal.Config) *notes {
	t.Helper()
	n, err := tryOpen(path, c)
	must(t, err)
	t.Cleanup(func() { _ = n.Close() })
	return n
}

func open(t *testing.T, disk *faultfs.FS) *notes {
	t.Helper()
	return openAt(t, path, config(disk, 0))
}

// diskWith returns a disk whose journal is data.
func diskWith(data []byte) *faultfs.FS {
	disk := faultfs.New()
	disk.Put(path, data)
	return disk
}

// failing makes every call of one kind fail.
func failing(disk *faultfs.FS, op string) {
	disk.Before(func(c faultfs.Call) error {
		if c.Op == op {
			return faultfs.ErrInjected
		}
		return nil
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}
