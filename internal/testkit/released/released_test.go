package released

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/stream"
)

func golden(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".golden"))
	must(t, err)
	return data
}

func goldenLines(t *testing.T, name string) []string {
	t.Helper()
	return strings.Split(strings.TrimSuffix(string(golden(t, name)), "\n"), "\n")
}

func TestSnapshotsKeepTheirMeaning(t *testing.T) {
	for kind, describe := range describers {
		t.Run(kind, func(t *testing.T) {
			got := describe(t, golden(t, kind+"-v1"))
			if diff := cmp.Diff(goldenLines(t, kind+"-v1.want"), got); diff != "" {
				t.Errorf("(-released +now)\n%s", diff)
			}
		})
	}
}

const (
	journalCount = 6

	// cutMark starts the description of a journal's first so many bytes. Late
	// records can hide what early ones did, so each journal is cut many times.
	cutMark = "cut at "
)

func TestJournalsKeepTheirMeaning(t *testing.T) {
	for i := range journalCount {
		name := fmt.Sprintf("journal-v1-%d", i)
		t.Run(name, func(t *testing.T) {
			journal := golden(t, name)
			want := goldenLines(t, name+".want")
			var got []string
			for _, line := range want {
				if text, isCut := strings.CutPrefix(line, cutMark); isCut {
					size, err := strconv.Atoi(text)
					must(t, err)
					got = append(got, describeJournal(t, journal[:size])...)
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-released +now)\n%s", diff)
			}
		})
	}
}

// describeJournal opens the journal twice, as the first time may migrate it.
func describeJournal(t *testing.T, journal []byte) []string {
	path := filepath.Join(t.TempDir(), "journal")
	must(t, os.WriteFile(path, journal, 0o600))
	var descriptions [2][]string
	for i := range descriptions {
		s, err := stream.Open(path, stream.Config{SyncEvery: time.Hour})
		must(t, err)
		descriptions[i] = describeStream(t, s)
		must(t, s.Close())
	}
	if diff := cmp.Diff(descriptions[0], descriptions[1]); diff != "" {
		t.Errorf("(-first opening +second)\n%s", diff)
	}
	return append([]string{cutMark + strconv.Itoa(len(journal))}, descriptions[0]...)
}

// Each line is a cursor's text, and the member that came next in the index.
func TestCursorsKeepTheirPlace(t *testing.T) {
	var x geo.Index
	must(t, x.UnmarshalBinary(golden(t, "index-v1")))
	for _, line := range goldenLines(t, "cursors-v1") {
		text, want, _ := strings.Cut(line, " ")
		after, err := geo.ParseCursor(text)
		must(t, err)
		hits, err := x.Search(geo.Query{After: after, Limit: 1})
		must(t, err)
		if len(hits) != 1 || strconv.Quote(hits[0].Member) != want {
			t.Errorf("after %s: got %v, want %s", text, hits, want)
		}
	}
}
