package streaks

import (
	"math"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// These are the records and snapshots of version 2 files and before. They are only read. The
// present in such a record freed all that had expired by then, whoever it belonged to.

// beforeAll is a present by which nothing has expired.
const beforeAll engine.Deadline = math.MinInt64

// sweepAll frees all that has expired.
func (t *table) sweepAll(now engine.Deadline) {
	for op := t.Expired(now); op != nil; op = t.Expired(now) {
		_ = op.Apply(t) // a sweep cannot fail
	}
}

type releasedSet struct{ Set }

func readReleasedSet(r *snapshot.Reader, frozen bool) *releasedSet {
	op := &releasedSet{Set{User: r.Text(), Frozen: frozen}}
	op.Date = buckets.ReadDate(r)
	op.Value = r.Byte() != 0
	op.Expires = buckets.ReadOldExpiry(r)
	op.Now = engine.Deadline(r.Varint())
	return op
}

func (op *releasedSet) Apply(v engine.Value) error {
	v.(*table).sweepAll(op.Now)
	return op.Set.Apply(v)
}

// A releasedMerge imports a snapshot.
type releasedMerge struct {
	engine.Head
	now      engine.Deadline
	snapshot []byte
}

func (*releasedMerge) AppendRecord(b []byte) []byte { return b }

func (op *releasedMerge) Apply(v engine.Value) error {
	var incoming table
	if err := incoming.LoadSnapshot(op.snapshot); err != nil {
		return err
	}
	t := v.(*table)
	t.sweepAll(op.now)
	for p := range incoming.view().pages {
		for b := range p.buckets {
			t.merge(&b, op.now)
		}
	}
	return nil
}

var snapshotFormat = snapshot.Format{Name: Spec.Name, Magic: Spec.Magic, Version: 2}

func (t *table) LoadSnapshot(data []byte) error {
	return snapshotFormat.Decode(data, func(r *snapshot.Reader) {
		if r.Version() == 1 {
			t.readVersion1(r)
		} else {
			t.readVersion2(r)
		}
	})
}

// minUserSize is the least that a name and what follows it take.
const minUserSize = 2

// A savedLabel is a year's key and its deadlines.
type savedLabel struct {
	key     yearKey
	expires [monthsPerYear]engine.Deadline
}

// readVersion2 reads groups of users, and then an empty group.
func (t *table) readVersion2(r *snapshot.Reader) {
	var labels []savedLabel
	for n := r.Count(minUserSize); n > 0; n = r.Count(minUserSize) {
		for ; n > 0 && r.OK(); n-- {
			c := t.edit(r.Text())
			isNew := c.entry().len() == 0
			labels = c.readYears(r, labels)
			if !isNew || c.entry().len() == 0 {
				r.Failf("%.100q is repeated or empty", c.name)
			}
			c.close()
		}
	}
}

// readYears reads a user's years, and returns the labels so far. Each label is written where it
// is first used.
func (c *cursor) readYears(r *snapshot.Reader, labels []savedLabel) []savedLabel {
	const endOfYears = 0
	after := keyOf(maxYear+1, false)
	for number := r.Uvarint(); number != endOfYears; number = r.Uvarint() {
		if number == uint64(len(labels)+1) {
			l := savedLabel{key: readKey(r)}
			for month := range l.expires {
				l.expires[month] = engine.Deadline(r.Varint())
			}
			labels = append(labels, l)
		}
		inUse := r.Uvarint()
		if number > uint64(len(labels)) || labels[number-1].key >= after || inUse > uint64(allMonths) {
			r.Failf("a year has label %d of %d and months %#x, or is out of order", number, len(labels), inUse)
			break
		}
		after = labels[number-1].key
		c.readYear(r, &labels[number-1], monthSet(inUse))
	}
	return labels
}

// readYear reads some months of a year that the user does not have yet.
func (c *cursor) readYear(r *snapshot.Reader, l *savedLabel, months monthSet) {
	if _, y := c.entry().search(l.key); y != nil {
		r.Failf("%.100q is repeated", c.name)
	}
	for month := range months.all {
		b := Bucket{Month: l.key.month(month), Frozen: l.key.frozen(), Days: ReadDays(r), Expires: l.expires[month]}
		if r.OK() && b.Days != 0 {
			c.add(&b, beforeAll)
		}
	}
	if _, y := c.entry().search(l.key); y == nil {
		r.Failf("a year has no day")
	}
}

// readVersion1 reads a list of years, each with its months in use and then its users.
func (t *table) readVersion1(r *snapshot.Reader) {
	const minYearSize, minMonthSize = 3, 2
	seen := map[uint64]bool{}
	for years := r.Count(minYearSize); years > 0 && r.OK(); years-- {
		yearNumber := r.Uvarint()
		if yearNumber < 1 || yearNumber > maxYear || seen[yearNumber] {
			r.Failf("year %d is out of range or repeated", yearNumber)
		}
		seen[yearNumber] = true

		l := savedLabel{key: keyOf(int(yearNumber), false)}
		var inUse monthSet
		for n := r.Count(minMonthSize); n > 0; n-- {
			month := int(r.Byte()) - 1
			if month < 0 || month >= monthsPerYear || inUse>>month != 0 {
				r.Failf("month %d is out of range or out of order", month+1)
				return
			}
			inUse |= 1 << month
			l.expires[month] = engine.Deadline(r.Varint())
		}
		for n := r.Count(minUserSize); n > 0 && r.OK(); n-- {
			c := t.edit(r.Text())
			c.readYear(r, &l, inUse)
			c.close()
		}
	}
}
