package released

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/stream"
)

// The files db-v2-* hold one history, which testdata/recorder.txt spells out. What
// is expected here was worked out from that history, and not read from the files.

const (
	timeLayout = "Jan 2 15:04:05.000 2006"
	never      = "Jan 1 00:00:00.000 2200"
	lastWrite  = "Mar 16 12:00:00.000 2025"
)

// A fact is an answer that a DB gives until some time. From then on it gives none.
type fact struct{ got, want, until string }

func (a *app) facts() []fact {
	return []fact{
		{a.checkIns("ann"), "Mar 1, Mar 5", "Apr 11 00:00:00.000 2025"},
		{a.freezes("ann"), "Mar 3", "Apr 12 00:00:00.002 2025"},
		{a.checkIns("bob"), "Feb 1, Feb 28, Mar 1", never},
		{a.checkIns("cy"), "Mar 9", "Apr 13 00:00:00.005 2025"},
		{a.freezes("cy"), "Mar 8", "Apr 14 00:00:00.006 2025"},
		{a.checkIns("dee"), "Mar 1, Mar 2", "May 1 12:00:00.007 2025"},
		{a.freezes("dee"), "Mar 3", "May 2 12:00:00.000 2025"},
		{a.checkIns("lapsed"), "Jan 6", "May 12 00:00:00.000 2025"},
		{a.checkIns("erased") + a.freezes("erased"), "", never},

		{a.marks("app", march(1)), "1", "Mar 22 00:00:00.250 2025"},
		{a.marks("app", march(2)), "4000000000", never},
		{a.marks("app", march(3)), "3", "Mar 25 00:00:00.008 2025"},
		{a.marks("app", march(4)), "8 70000", "May 3 12:00:00.009 2025"},
		{a.marks("web", march(2)), "5 8 66 70000", never},
		{a.marks("lapsed", march(1)), "9", "May 21 00:00:00.000 2025"},

		{a.visitors("/home", march(1)), "3", "Apr 1 00:00:00.003 2025"},
		{a.total("/home"), "3", "May 1 00:00:00.003 2025"},
		{a.visitors("/news", march(2)), "2", "Apr 3 00:00:00.010 2025"},
		{a.total("/news"), "2", "May 4 00:00:00.010 2025"},
		{a.visitors("/ever", march(1)), "1", never},
		{a.visitors("/ever", march(2)), "2", never},
		{a.total("/ever"), "2", never},
		{a.visitors("/imported", march(3)), "3", "May 5 12:00:00.011 2025"},
		{a.total("/imported"), "4", "May 6 12:00:00.000 2025"},
		{a.visitors("/lapsed", march(1)), "1", "May 22 00:00:00.000 2025"},
		{a.total("/lapsed"), "1", "May 23 00:00:00.000 2025"},
		{a.visitors("/erased", march(1)) + a.total("/erased"), "", never},

		{a.roster(), "ann - bob - cy early dee - eve", never},

		{a.index("shops"), "kept 1 1, many 1 23 23, many 2 -24 -24, moved -20 20, nudged 22 22, opened 21 -21", never},
		{a.index("emptied"), "", never},
		{a.index("pushed"), "fresh 25 25", never},
		{a.index("both"), "first 7 7, second 26 26", never},
		{a.index("both in tail"), "only 27 27", never},
		{a.index("vans"), "garage 8 8, yard 28 28", never},

		{a.van("parked"), "10 50", "Mar 25 12:00:00.004 2025"},
		{a.van("driving"), "12 52", "Mar 28 12:00:00.012 2025"},
		{a.van("tireless"), "13 53", never},
		{a.van("retired"), "", never},

		{a.entries("both"), "1741608000000-0 n=first, 1741608060000-0 n=second", never},
		{a.entries("both in tail"), "1741608060000-0 n=only", never},
		{a.entries("replaced"), "1-1 n=fresh, 1741608060000-0 n=after", never},
		{a.entries("jobs"), jobEntries, never},
	}
}

// sweeps are what each fleet's last sweep finds.
var sweeps = map[string][]string{
	"vans": {
		`parked leave "depot" Mar 25 12:00:00.004 2025`,
		`parked silent "" Mar 25 12:00:00.004 2025`,
		`driving silent "" Mar 28 12:00:00.012 2025`,
	},
	"tied": {
		`c leave "depot" Mar 10 13:00:00.000 2025`,
		`c silent "" Mar 10 13:00:00.000 2025`,
		`0 silent "" Mar 10 14:00:00.000 2025`,
	},
	"swept": {`not due silent "" Mar 10 13:00:00.001 2025`},
}

const jobEntries = "2-0 n=2, 3-0 n=3, 4-0 n=4, 5-0 n=5=more=, 7-2 other=7"

var jobState = []string{
	jobEntries,
	"last 9-3, deleted 6-0, added 20",
	`group "audit" at 3-0, read 3`,
	`  consumer "idle" seen 1741608030030, active never`,
	`group "workers" at 5-0, read 5`,
	`  consumer "w1" seen 1741608001001, active 1741608001001`,
	`  consumer "w2" seen 1741608020020, active 1741608020020`,
	`  pending 2-0 with "w2" since 1741608020020, 2 times`,
	`  pending 3-0 with "w1" since 1741608001001, 1 times`,
	`  pending 5-0 with "w2" since 1741608010010, 1 times`,
}

func parseTime(t *testing.T, text string) time.Time {
	parsed, err := time.Parse(timeLayout, text)
	must(t, err)
	return parsed
}

func TestDirectoriesAndBackupsKeepTheirMeaning(t *testing.T) {
	copyTo := func(t *testing.T, dir string, data []byte) {
		must(t, os.WriteFile(filepath.Join(dir, "footfall.journal"), data, 0o600))
	}
	restore := func(t *testing.T, dir string, data []byte) {
		must(t, footfall.Restore(t.Context(), dir, bytes.NewReader(data)))
	}
	files := map[string]func(*testing.T, string, []byte){
		"db-v2-closed":         copyTo,  // a checkpoint of every kind, then every opcode
		"db-v2-crashed":        copyTo,  // the same, copied while it was open
		"db-v2-compacted":      copyTo,  // a checkpoint alone
		"db-v2-backup":         restore, // every opcode follows the values
		"db-v2-backup-overlap": restore, // some values already reflect those records
	}
	// Opening a file may migrate it, so each is also read after that.
	earlier := map[string]func(*app){
		"first":    func(*app) {},
		"reopened": func(a *app) { a.reopen() },
		"compacted": func(a *app) {
			must(a.t, a.db.Compact(a.t.Context()))
			a.reopen()
		},
	}
	for file, install := range files {
		for opening, prepare := range earlier {
			t.Run(file+"/"+opening, func(t *testing.T) {
				a := &app{t: t, dir: t.TempDir(), now: parseTime(t, lastWrite)}
				install(t, a.dir, golden(t, file))
				a.open()
				prepare(a)
				a.checkJobs()
				a.checkFacts(a.facts)
				a.checkSweeps()
				must(t, a.db.Close())
			})
		}
	}
}

func (a *app) open() {
	db, err := footfall.Open(a.dir, footfall.Config{Now: a.time, SyncEvery: time.Hour})
	must(a.t, err)
	a.db = db
}

func (a *app) reopen() {
	must(a.t, a.db.Close())
	a.open()
}

// checkFacts reads everything just before each expiry time, and at it.
func (a *app) checkFacts(read func() []fact) {
	moments := []time.Time{a.now}
	for _, f := range read() {
		until := parseTime(a.t, f.until)
		moments = append(moments, until.Add(-time.Nanosecond))
		if f.until != never {
			moments = append(moments, until)
		}
	}
	slices.SortFunc(moments, time.Time.Compare)
	for _, a.now = range slices.CompactFunc(moments, time.Time.Equal) {
		for i, f := range read() {
			want := f.want
			if !a.now.Before(parseTime(a.t, f.until)) {
				want = ""
			}
			if f.got != want {
				a.t.Fatalf("fact %d is %q until %s, but at %v it reads %q", i, f.want, f.until, a.now, f.got)
			}
		}
	}
}

func (a *app) checkSweeps() {
	for name, want := range sweeps {
		if diff := cmp.Diff(want, a.sweep(name)); diff != "" {
			a.t.Errorf("fleet %q (-want +got)\n%s", name, diff)
		}
	}
}

func (a *app) checkJobs() {
	jobs, err := a.db.PullStream(a.t.Context(), "jobs")
	must(a.t, err)
	checkJobs(a.t, jobs)
}

func checkJobs(t *testing.T, s *stream.Stream) {
	info := s.Info()
	got := []string{
		describeEntries(s.Range(stream.ID{}, stream.MaxID(), 0)),
		fmt.Sprintf("last %v, deleted %v, added %d", info.LastID, info.MaxDeletedID, info.EntriesAdded),
	}
	for _, g := range info.Groups {
		got = append(got, describeGroup(t, s, g)...)
	}
	if diff := cmp.Diff(jobState, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestAStreamsOwnJournalKeepsItsMeaning(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	must(t, os.WriteFile(path, golden(t, "journal-v2"), 0o600))
	for range 2 { // the first opening may migrate it
		s, err := stream.Open(path, stream.Config{})
		must(t, err)
		checkJobs(t, s)
		must(t, s.Close())
	}
}
