package home_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

// salvaged returns what can be rescued from a file, and checks that the file is left alone.
func salvaged(t *testing.T, file []byte) (*footfall.DB, []engine.Loss) {
	t.Helper()
	const damagedPath = "/damaged/" + home.FileName
	disk := faultfs.New()
	disk.Put(damagedPath, file)
	losses, err := home.Salvage(t.Context(), "/damaged", dir, home.Options{FS: disk})
	noError(t, err)
	if !bytes.Equal(disk.Bytes(damagedPath), file) || disk.Bytes(damagedPath+".lock") != nil {
		t.Fatal("salvage has touched the original")
	}
	return must(start(home.Load, home.Options{FS: disk})), losses
}

// Each counter is written once, so a flipped bit costs a few, which the report must name.
func TestSalvageNamesWhatItLoses(t *testing.T) {
	const counters = 40
	ctx, disk := t.Context(), faultfs.New()
	db := opened(t, home.Open, home.Options{FS: disk})
	for i := range counters {
		must(db.Counter("counter "+strconv.Itoa(i)).Add(ctx, int64(i+1)))
		if i == counters/2 {
			noError(t, db.Compact(ctx))
		}
	}
	noError(t, db.Close())
	whole := disk.Bytes(journalPath)

	lost, named := 0, 0
	for at := 0; at < len(whole); at += 3 {
		file := slices.Clone(whole)
		file[at] ^= 1 << (at % 8)
		db, losses := salvaged(t, file)
		var missing []string
		for i := range counters {
			switch name := "counter " + strconv.Itoa(i); must(db.Counter(name).Get(ctx)) {
			case int64(i + 1):
			case 0:
				missing = append(missing, strconv.Quote(name))
			default:
				t.Fatalf("a bit flipped in byte %d has changed %s", at, name)
			}
		}
		if len(missing) > 4 || len(missing) > 0 && len(losses) != 1 {
			t.Fatalf("a bit flipped in byte %d loses %v, and the report is %v", at, missing, losses)
		}
		for _, name := range missing {
			lost++
			named += count(strings.Contains(fmt.Sprint(losses), name))
		}
	}
	if named < lost*2/3 { // the rest had the bit in their names
		t.Errorf("%d of %d lost counters were named", named, lost)
	}
}

func TestSalvageNeverLosesInSilence(t *testing.T) {
	disk, db, model := written(t)
	crashed := disk.Bytes(journalPath)
	noError(t, db.Close())
	whole := disk.Bytes(journalPath)
	for _, sound := range [][]byte{whole, crashed} {
		db, losses := salvaged(t, sound)
		if wantFacts(t, db, model); len(losses) > 0 {
			t.Errorf("a sound file has the losses %v", losses)
		}
	}
	const preamble = 62
	for at := preamble; at < len(whole); at += 11 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 1
		for _, file := range [][]byte{flipped, whole[:at]} {
			if db, losses := salvaged(t, file); len(losses) == 0 && !maps.Equal(factsOf(db), model) {
				t.Fatalf("damage at byte %d loses data, and nothing is reported", at)
			}
		}
	}
}

func TestSalvageOverwritesNothing(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	for _, dir := range []string{from, to} {
		db := must(footfall.Open(dir, footfall.Config{}))
		must(db.Counter("n").Add(t.Context(), 1))
		noError(t, db.Close())
	}
	wantError(t, errOf(footfall.Salvage(t.Context(), from, to)), fs.ErrExist)
	wantError(t, errOf(footfall.Salvage(t.Context(), from, from+"/.")), footfall.ErrConfig)
}
