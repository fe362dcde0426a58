package footfall

import (
	"time"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// Visitors returns the store for a [uv.Counter]. A DB has one set of pages; a [DB.Sub] has
// another. A directory gets visitors' hashes, and never their IDs.
func (db *DB) Visitors() uv.Store {
	return job.Store[visitors.Reader]{Writer: db.home(), Reader: db.home().Visitors(), Key: db.key(visitors.Kind, "")}
}

// Visit adds a [uv.Counter.Visit]. With no visitors, it adds nothing.
func (b *Batch) Visit(c *uv.Counter, page string, at time.Time, visitors ...string) {
	b.visit(c, page, at, visitors)
}

func (b *Batch) visit(c *uv.Counter, page string, at time.Time, ids []string) {
	j, op := (*visitors.Job)(c), new(visitors.Visit)
	if err := j.Visit(op, page, at, ids); err != nil || len(ids) > 0 {
		b.add("Visit", j.Home(), op, nil, err)
	}
}
