package consume

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// An entry ages from the moment that its batch is taken, and once it is as old
// as ClaimAfter anyone may take it. So a consumer that is getting on with its
// batch renews its claims: between entries always, and beside Handle for up to
// RenewFor. One that has died or hangs does neither, and loses them.

// renewalsPerClaim is how often a claim is renewed in ClaimAfter. An entry that
// reaches Handle has used up at most one such share of its time.
const renewalsPerClaim = 10

func (r *runner) renewEvery() time.Duration {
	return max(r.ClaimAfter/renewalsPerClaim, time.Millisecond)
}

// handle calls Handle, and meanwhile keeps the claims fresh if asked to.
func (r *runner) handle(ctx context.Context, e streamcore.Entry) (done bool) {
	r.mu.Unlock()
	defer r.mu.Lock()
	if r.RenewFor == 0 {
		return r.Handle(ctx, e)
	}
	// A Handle that outlasts ctx, to finish its work, still needs its claim.
	renewing, stop := context.WithTimeout(context.WithoutCancel(ctx), r.RenewFor)
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer stop()
	renewer.Go(func() { r.keepRenewing(renewing, e.ID) })
	return r.Handle(ctx, e)
}

// keepRenewing renews the entry in hand and those that wait, until ctx ends.
func (r *runner) keepRenewing(ctx context.Context, inHand streamcore.ID) {
	ticker := time.NewTicker(r.renewEvery())
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// A fault that lasts will end the run at its next call.
			r.mu.Lock()
			_ = r.renew(ctx, inHand)
			_ = r.renewResting(ctx)
			r.mu.Unlock()
		}
	}
}

func (r *runner) renewIfDue(ctx context.Context) error {
	if len(r.waiting) == 0 || r.group.Now().Sub(r.renewedAt) < r.renewEvery() {
		return nil
	}
	return r.renew(ctx)
}

// renew renews ids and the waiting entries, and forgets those of the latter
// that have gone to another consumer.
func (r *runner) renew(ctx context.Context, ids ...streamcore.ID) error {
	for _, e := range r.waiting {
		ids = append(ids, e.ID)
	}
	began := r.group.Now()
	holders, err := r.group.Renew(ctx, ids)
	if err != nil {
		return err
	}
	// If the claims had run out, an entry that nobody holds was probably finished
	// by another. If not, it was trimmed away, and ours is the only copy.
	ranOut := r.group.Now().Sub(r.renewedAt) >= r.ClaimAfter
	r.waiting = slices.DeleteFunc(r.waiting, func(e streamcore.Entry) bool {
		return holders[e.ID] == Another || holders[e.ID] == Nobody && ranOut
	})
	r.renewedAt = began
	return nil
}
