package consume

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A server cannot be told to hold an entry back. So the consumer on which an entry failed
// goes on renewing its claim, until ClaimAfter before the entry is due, and then lets it be
// claimed like any other. If that consumer dies, its entries move after ClaimAfter as ever.

// resting is the entries that have failed, and whose claims are being renewed.
type resting struct {
	until     map[streamcore.ID]time.Time
	renewedAt time.Time
}

// backoff returns how long an entry waits after a delivery of it has failed.
func (c *Config) backoff(deliveries int64) time.Duration {
	wait := c.ClaimAfter
	for ; deliveries > 1 && wait < c.MaxBackoff; deliveries-- {
		wait += min(wait, c.MaxBackoff-wait)
	}
	return wait
}

// rest holds back an entry that has just failed.
func (r *runner) rest(e streamcore.Entry) {
	hold := r.backoff(e.Deliveries) - r.ClaimAfter
	if hold == 0 {
		return
	}
	if r.resting.until == nil {
		r.resting.until = map[streamcore.ID]time.Time{}
	}
	r.resting.until[e.ID] = r.group.Now().Add(hold)
}

// renewResting renews the resting entries, unless that was done lately.
func (r *runner) renewResting(ctx context.Context) error {
	const (
		renewalsPerClaim = 4
		pageSize         = 1000
	)
	rest := &r.resting
	if len(rest.until) == 0 {
		return nil
	}
	now := r.group.Now()
	if now.Sub(rest.renewedAt) < r.ClaimAfter/renewalsPerClaim {
		return nil
	}
	rest.renewedAt = now
	maps.DeleteFunc(rest.until, func(_ streamcore.ID, until time.Time) bool { return now.After(until) })
	for page := range slices.Chunk(slices.SortedFunc(maps.Keys(rest.until), streamcore.ID.Compare), pageSize) {
		holders, err := r.group.Renew(ctx, page)
		if err != nil {
			return err
		}
		for _, id := range page {
			if holders[id] != Self {
				delete(rest.until, id)
			}
		}
	}
	return nil
}
