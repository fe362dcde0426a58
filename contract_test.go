package footfall_test

import (
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

// openOn is footfall.Open with what only a test can set.
func openOn(o home.Options, dir string) (*footfall.DB, error) {
	e, err := home.Open(dir, o)
	if err != nil {
		return nil, err
	}
	return (*footfall.DB)(home.NewDB(home.Local(e), "")), nil
}

func TestContractInMemory(t *testing.T) {
	t.Parallel()
	contract.All(t, contract.Home{
		New: func(t *testing.T, now func() time.Time) *footfall.DB {
			db := footfall.New(footfall.Config{Now: now})
			t.Cleanup(func() { closeDB(t, db) })
			return db
		},
		Reopen: func(_ *testing.T, db *footfall.DB) *footfall.DB { return db },
	})
}

// A restart replays every record.
func TestContractInADirectory(t *testing.T) {
	t.Parallel()
	contract.All(t, directory(0, func(*testing.T, *footfall.DB) {}))
}

// Checkpoints run beside the calls, and a restart loads one.
func TestContractWithCheckpoints(t *testing.T) {
	t.Parallel()
	const slack = 8 << 10
	contract.All(t, directory(slack, func(t *testing.T, db *footfall.DB) {
		e := contract.Must((*home.DB)(db).Home().Engine())
		if err := e.Checkpoint(t.Context()); err != nil {
			t.Fatal(err)
		}
	}))
}

// directory returns a home on a disk in memory, where a sync takes no time.
func directory(slack int64, beforeClosing func(*testing.T, *footfall.DB)) contract.Home {
	var options sync.Map // of each DB
	open := func(t *testing.T, o home.Options) *footfall.DB {
		db := contract.Must(openOn(o, "/data"))
		options.Store(db, o)
		t.Cleanup(func() {
			closeDB(t, db)
			options.Delete(db)
		})
		return db
	}
	return contract.Home{
		New: func(t *testing.T, now func() time.Time) *footfall.DB {
			return open(t, home.Options{FS: faultfs.New(), Now: now, Slack: slack})
		},
		Reopen: func(t *testing.T, db *footfall.DB) *footfall.DB {
			beforeClosing(t, db)
			closeDB(t, db)
			o, _ := options.Load(db)
			return open(t, o.(home.Options))
		},
	}
}

func closeDB(t *testing.T, db *footfall.DB) {
	t.Helper()
	if err := db.Close(); err != nil {
		t.Error(err)
	}
}
