package streak

import (
	"cmp"
	"context"
	"unique"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A MemoryStore is a [Store] in memory, with every optional ability. The zero
// MemoryStore is empty and ready to use. Once a month expires, the next calls
// free it for every user, a part each.
type MemoryStore struct {
	lender
	users buckets.Table[*userYear]
}

// A userEdit is the sole use of one user's years.
type userEdit = buckets.Edit[*userYear]

// checkCall refuses a nil memory store, and a call whose context has ended.
func checkCall[S any](ctx context.Context, store *S) error {
	if store == nil {
		return buckets.ErrNilStore
	}
	return ctx.Err()
}

// table returns the users for a call that cannot fail. A nil store has none.
func (s *MemoryStore) table() *buckets.Table[*userYear] {
	if s == nil {
		s = new(MemoryStore)
	}
	return &s.users
}

// Set implements [Store].
func (s *MemoryStore) Set(ctx context.Context, r SetRequest) (was bool, err error) {
	return s.set(ctx, r, keyOf(r.Date.Year, false))
}

// SetFrozen implements [FreezeStore].
func (s *MemoryStore) SetFrozen(ctx context.Context, r SetRequest) (was bool, err error) {
	return s.set(ctx, r, keyOf(r.Date.Year, true))
}

func (s *MemoryStore) set(ctx context.Context, r SetRequest, key yearKey) (was bool, err error) {
	if err := cmp.Or(checkCall(ctx, s), r.Date.Validate()); err != nil {
		return false, err
	}
	user := s.users.Edit(r.User, r.Now)
	defer user.Close()
	return setDay(&user, key, r), nil
}

// setDay writes one day, and returns its old value.
func setDay(user *userEdit, key yearKey, r SetRequest) (was bool) {
	month, day := int(r.Date.Month-1), oneDay(r.Date.Day)
	if r.Value {
		return addDays(user, key, month, day, buckets.DeadlineOf(r.Expires))&day != 0
	}
	year := user.Value.find(key)
	if year == nil {
		return false
	}
	old := year.months[month].days()
	year.months[month] = (old &^ day).month()
	if old == day {
		year.setExpiry(month, buckets.Never)
		user.Put(user.Value.pruned())
	}
	return old&day != 0
}

// addDays adds at least one day to the month with the given index, keeps it at
// least until expires, and returns the days that it had.
func addDays(user *userEdit, key yearKey, month int, days daySet, expires buckets.Deadline) (old daySet) {
	year := user.Value.find(key)
	if year == nil {
		year = &userYear{label: unique.Make(newLabel(key))}
		user.Put(user.Value.insert(year))
	}
	old = year.months[month].days()
	year.months[month] = (old | days).month()
	if old == 0 || year.label.Value().expires[month] < expires {
		year.setExpiry(month, expires)
		user.Expires(expires)
	}
	return old
}

// Months implements [Store].
func (s *MemoryStore) Months(ctx context.Context, r MonthsRequest) ([]Month, error) {
	h, err := s.History(ctx, r)
	return h.Came, err
}

// History implements [FreezeStore].
func (s *MemoryStore) History(ctx context.Context, r MonthsRequest) (History, error) {
	if err := cmp.Or(checkCall(ctx, s), civil.ValidateRange(r.From, r.To)); err != nil {
		return History{}, err
	}
	users := s.users.Read(r.Now, r.User)
	defer users.Close()
	return users.Get(r.User).history(buckets.MonthOf(r.From), buckets.MonthOf(r.To)), nil
}

// Record implements [RecordStore]. The history always reaches back to an empty
// month, so the call is atomic however long the streak is.
func (s *MemoryStore) Record(ctx context.Context, write SetRequest, read MonthsRequest) (was bool, h History, err error) {
	if err := cmp.Or(checkCall(ctx, s), write.Date.Validate(), civil.ValidateRange(read.From, read.To)); err != nil {
		return false, History{}, err
	}
	buffer := historyBuffer{make([]Month, 0, firstLook+1), make([]Month, 0, firstLook+1)}
	user := s.users.Edit(write.User, write.Now)
	defer user.Close()
	was = setDay(&user, keyOf(write.Date.Year, false), write)
	return was, buffer.recent(user.Value, buckets.MonthOf(read.To)), nil
}

// Forget implements [ForgetStore].
func (s *MemoryStore) Forget(ctx context.Context, user string) error {
	if err := checkCall(ctx, s); err != nil {
		return err
	}
	s.users.Delete(user)
	return nil
}

// Len returns the number of months that [MemoryStore.All] yields.
func (s *MemoryStore) Len() int { return s.table().Len() }
