package streaks

import (
	"context"
	"iter"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// A Reader is a home, as this kind's reads need it. To each, a bucket that has expired by the
// given present does not exist.
type Reader interface {
	// History returns exactly the months of q. The caller may keep and change them.
	History(ctx context.Context, key engine.Key, q Query) (History, error)

	// Scan calls visit, with no lock held, until it returns false. It visits once each user who
	// has a bucket for a month from q.Recent to q.To, and may visit others.
	//
	// Each history ends with q.To. It starts with q.From, or with any month up to q.Recent that
	// has no day of either sort. It and the name are only lent.
	Scan(ctx context.Context, key engine.Key, q ScanQuery, visit func(user []byte, h History) bool) error

	// Export yields every bucket, for an [Import], and stops after an error. The batches are of
	// bounded size, and the caller's own. The loop body may use the home.
	Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Bucket, error]
}

// A Query asks for some months of one user. From is not after To.
type Query struct {
	User     string
	From, To buckets.Month
	Now      engine.Deadline
}

// A ScanQuery asks for the users who may have a current streak. Its months are in order, and
// each is that of a valid date.
type ScanQuery struct {
	From, Recent, To buckets.Month
	Now              engine.Deadline

	cutoff *cutoff // only a hint; it rises during a ranking
}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

func (l local) ref(key engine.Key) engine.Ref { return engine.Ref{Engine: l.engine, Key: key} }

func (l local) History(ctx context.Context, key engine.Key, q Query) (h History, err error) {
	err = engine.View(ctx, l.ref(key), func(t *table) error {
		c := t.read(q.User)
		defer c.close()
		h = c.entry().history(q)
		return nil
	})
	return h, err
}

func (l local) Scan(ctx context.Context, key engine.Key, q ScanQuery, visit func([]byte, History) bool) error {
	v, err := viewOf(ctx, l.ref(key))
	if err != nil {
		return err
	}
	defer v.close()
	var h History
	for p := range v.pages {
		if err := l.engine.Check(ctx); err != nil {
			return err
		}
		required := q.cutoff.required()
		for at := p.nextCandidate(0, required); at < len(p.entries); {
			e := p.entryAt(at)
			at = p.nextCandidate(at+len(e.bytes), required)
			e.recent(&h, q.Recent, q.To, q.Now)
			if !visit(e.name(), h) {
				return nil
			}
		}
	}
	return nil
}

func (l local) Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Bucket, error] {
	size := func(b Bucket) int64 { return int64(len(b.User)) }
	return buckets.Batches(ctx, size, func(yield func(Bucket) bool) error {
		v, err := viewOf(ctx, l.ref(key))
		if err != nil {
			return err
		}
		defer v.close()
		for p := range v.pages {
			for b := range p.buckets {
				if b.isLive(now) && !yield(b) {
					return nil
				}
			}
		}
		return nil
	})
}

// buckets yields all that the page has, even those that have expired.
func (p *page) buckets(yield func(Bucket) bool) {
	for e := range p.all {
		user := string(e.name())
		for i := range e.len() {
			y := e.year(i)
			for month := range y.inUse().all {
				if !yield(Bucket{user, y.key().month(month), y.key().frozen(), y.days(month), p.expiry(y, month)}) {
					return
				}
			}
		}
	}
}
