package journal_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

func wantErr(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func TestDamageToAnyAcknowledgedByteIsReported(t *testing.T) {
	for _, syncEvery := range []time.Duration{0, time.Hour} {
		disk := diskWith(nil)
		n := openAt(t, path, config(disk, syncEvery))
		must(t, errors.Join(n.add("a", "saved"), n.Compact(t.Context()), n.add("a", "one"), n.add("b", "last")))
		if syncEvery > 0 {
			must(t, n.Sync())
		}
		good := disk.Bytes(path) // as a kill would leave it
		end := bytes.Index(good, []byte("last")) + len("last")
		for at := range end {
			bad := bytes.Clone(good[:end+100])
			bad[at] ^= 0x10
			disk := diskWith(bad)
			if _, err := tryOpen(path, config(disk, 0)); !errors.Is(err, snapshot.ErrCorrupt) {
				t.Fatalf("damage at byte %d of %d: got error %v", at, end, err)
			}
			wantEqual(t, disk.Bytes(path), bad)
		}
	}
}

func TestTornBatchIsDroppedWhole(t *testing.T) {
	disk, rng := diskWith(nil), rand.New(rand.NewPCG(1, 2))
	n := open(t, disk)
	must(t, n.add("a", "safe"))
	var last uint64
	for range 3 {
		var err error
		last, err = n.Append(journal.Record{Key: "a", Data: []byte("0123456789")})
		must(t, err)
	}
	outcomes := map[string]bool{}
	disk.Before(func(c faultfs.Call) error {
		for i := 0; c.Op == "Sync" && i < 200; i++ {
			outcomes[open(t, disk.PowerCut(rng)).all()["a"]] = true
		}
		return nil
	})
	must(t, n.Wait(last))
	disk.Before(nil)
	wantEqual(t, outcomes, map[string]bool{"safe": true, "safe" + strings.Repeat("0123456789", 3): true})
}

func TestPowerCutUnderSyncEveryKeepsAPrefix(t *testing.T) {
	disk, rng := diskWith(nil), rand.New(rand.NewPCG(3, 4))
	n := openAt(t, path, config(disk, time.Hour))
	must(t, errors.Join(n.add("a", "synced "), n.Sync()))
	for word := range strings.FieldsSeq("and then some more words") {
		must(t, n.add("a", word))
	}
	wantEqual(t, open(t, disk.Kill()).all(), n.all())
	for range 100 {
		after := disk.PowerCut(rng)
		reopened := open(t, after)
		got := reopened.all()["a"]
		if !strings.HasPrefix(got, "synced ") || !strings.HasPrefix(n.all()["a"], got) {
			t.Fatalf("got %q", got)
		}
		// A batch beyond the gap must not come back once the gap is filled.
		must(t, reopened.add("a", "AND"))
		wantEqual(t, open(t, after.PowerCut(rng)).all()["a"], got+"AND")
	}
}

func TestOpenMakesWhatItReadDurable(t *testing.T) {
	disk := diskWith(nil)
	n := openAt(t, path, config(disk, time.Hour))
	must(t, n.add("a", "in the cache"))
	killed := disk.Kill()
	want := open(t, killed).all()
	wantEqual(t, open(t, killed.PowerCut(nil)).all(), want)

	// A kill between a checkpoint's rename and the directory's sync.
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "SyncDir" {
			killed = disk.Kill()
		}
		return nil
	})
	must(t, n.Compact(t.Context()))
	reopened := open(t, killed)
	must(t, reopened.add("a", ", and more"))
	wantEqual(t, open(t, killed.PowerCut(nil)).all(), reopened.all())
}

func TestNewerVersionIsRefused(t *testing.T) {
	newer := snapshot.Format{Magic: "FFSJ", Version: 3}
	data := newer.Append(nil, func(b []byte) []byte { return append(b, "12345678"...) })
	_, err := tryOpen(path, config(diskWith(data), 0))
	wantErr(t, err, snapshot.ErrVersion)
}

func version1(t testing.TB) []byte {
	data, err := os.ReadFile("../../stream/testdata/journal-v1.golden")
	must(t, err)
	return data
}

func TestVersion1(t *testing.T) {
	count := func(data []byte) (records int, err error) {
		err = journal.Read(data, config(nil, 0), func(v journal.Value) error {
			if v.Version == 1 {
				records = len(v.Records)
			}
			return nil
		})
		return records, err
	}
	good := version1(t)
	all, err := count(good)
	must(t, err)
	for _, torn := range [][]byte{good[:len(good)-1], append(bytes.Clone(good[:len(good)-1]), make([]byte, 50)...)} {
		torn[len(good)-2] ^= 1
		records, err := count(torn)
		must(t, err)
		wantEqual(t, records, all-1)
		torn[len(good)-2] ^= 1
	}
	good[len(good)-60] ^= 1
	_, err = count(good)
	wantErr(t, err, snapshot.ErrCorrupt)
}

func FuzzRead(f *testing.F) {
	disk := diskWith(nil)
	n, err := tryOpen(path, config(disk, 0))
	must(f, err)
	must(f, errors.Join(n.add("a", "one"), n.Compact(f.Context()), n.add("b", "two"), n.Close()))
	f.Add(disk.Bytes(path))
	f.Add(version1(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		disk := diskWith(data)
		n, err := tryOpen(path, config(disk, 0))
		if err != nil {
			if !errors.Is(err, snapshot.ErrCorrupt) && !errors.Is(err, snapshot.ErrVersion) {
				t.Fatal(err)
			}
			return
		}
		must(t, errors.Join(n.add("a", "more"), n.Close()))
		wantEqual(t, open(t, disk).all(), n.all())
	})
}
