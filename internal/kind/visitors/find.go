package visitors

import (
	"context"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// Find returns a copy of an engine's bucket in the place of an item, to verify a copy by. It is
// empty if there is none, or it has expired by now.
func Find(ctx context.Context, r engine.Ref, like Item, now engine.Deadline) (Item, error) {
	found := Item{Page: like.Page, Part: like.Part, Date: like.Date, Hour: like.Hour}
	err := engine.View(ctx, r, func(v *Value) error {
		s := v.shards.Find(like.Page)
		if s == nil {
			return nil
		}
		defer s.Unlock()
		table, key := &s.Content.days, buckets.DateKey(like.Date)
		switch like.Part {
		case OfViews:
			if b := s.Content.views.Get(like.Page).Find(key, now); b != nil {
				found.Views, found.Expires = int64(b.Value), b.Expires
			}
			return nil
		case OfHour:
			table, key = &s.Content.hours, buckets.Key(like.Hour)
		}
		if b := table.Get(like.Page).Find(key, now); b != nil {
			found.Visitors, found.Expires = b.Value.Clone(), b.Expires
		}
		return nil
	})
	return found, err
}
