package streak

import (
	"encoding/binary"
	"io"
	"slices"
	"time"
	"unique"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md describes the bodies.
var trackerCodec = buckets.Codec[*userYear]{
	Format:       snapshot.Format{Name: "streak.MemoryStore", Magic: "FFTR", Version: 2},
	NewWriter:    func() func(*snapshot.Writer, *userYear) { return labelBook{}.writeUser },
	NewReader:    func() func(*snapshot.Reader) *userYear { return new(labelList).readUser },
	ReadVersion1: readTrackerVersion1,
}

const maxYear = 9999

// MarshalBinary returns a snapshot of s at one moment, with a version and a
// checksum. Writers go on while it is taken. The error is always nil.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	return trackerCodec.Append(b, s.table()), nil
}

// WriteTo streams what [MemoryStore.MarshalBinary] returns. The moment is fixed
// before the first call of w, which may use the store.
func (s *MemoryStore) WriteTo(w io.Writer) (int64, error) { return trackerCodec.Write(w, s.table()) }

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(buckets.ErrNilStore)
	}
	return trackerCodec.Load(&s.users, data)
}

// A labelBook numbers the labels of a snapshot from 1, in order of first use.
// Each is written once, where it is first used.
type labelBook map[unique.Handle[label]]uint64

// endOfYears is written in place of a label's number after a user's last year.
const endOfYears = 0

func (book labelBook) writeUser(w *snapshot.Writer, y *userYear) {
	for ; y != nil; y = y.next {
		w.Buf = book.appendLabel(w.Buf, y.label)
		var inUse uint64
		for i, days := range y.months {
			if days != (Month{}) {
				inUse |= 1 << i
			}
		}
		w.Buf = binary.AppendUvarint(w.Buf, inUse)
		for _, days := range y.months {
			if days != (Month{}) {
				w.Buf = append(w.Buf, days[:]...)
			}
		}
	}
	w.Buf = binary.AppendUvarint(w.Buf, endOfYears)
}

func (book labelBook) appendLabel(b []byte, l unique.Handle[label]) []byte {
	if number, known := book[l]; known {
		return binary.AppendUvarint(b, number)
	}
	book[l] = uint64(len(book) + 1)
	b = binary.AppendUvarint(b, book[l])
	b = binary.AppendUvarint(b, uint64(l.Value().key))
	for _, expires := range l.Value().expires {
		b = binary.AppendVarint(b, int64(expires))
	}
	return b
}

// A labelList holds the labels that a snapshot has had so far.
type labelList []unique.Handle[label]

func (list *labelList) readUser(r *snapshot.Reader) *userYear {
	var head, last *userYear
	for number := r.Uvarint(); number != endOfYears; number = r.Uvarint() {
		if number == uint64(len(*list)+1) {
			*list = append(*list, readLabel(r))
		}
		if number > uint64(len(*list)) {
			r.Failf("label %d follows label %d", number, len(*list))
			return nil
		}
		y := readYear(r, (*list)[number-1])
		switch {
		case last == nil:
			head = y
		case y.key() < last.key():
			last.next = y
		default:
			r.Failf("year %d follows year %d", y.key().year(), last.key().year())
		}
		last = y
	}
	return head
}

func readLabel(r *snapshot.Reader) unique.Handle[label] {
	key := r.Uvarint()
	if year := key / 2; year < 1 || year > maxYear {
		r.Failf("year %d is out of range", year)
	}
	l := label{key: yearKey(key)}
	for i := range l.expires {
		l.expires[i] = buckets.Deadline(r.Varint())
	}
	return unique.Make(l)
}

func readYear(r *snapshot.Reader, l unique.Handle[label]) *userYear {
	inUse := r.Uvarint()
	y := &userYear{label: l}
	for i, expires := range l.Value().expires {
		if inUse&(1<<i) != 0 {
			y.months[i] = readMonth(r)
		}
		if y.months[i] == (Month{}) && expires != buckets.Never {
			r.Failf("an empty month expires")
		}
	}
	if inUse >= 1<<monthsPerYear || y.months == noMonths {
		r.Failf("a year has no days, or months %#x", inUse)
	}
	return y
}

func readMonth(r *snapshot.Reader) (m Month) {
	copy(m[:], r.Next(len(m)))
	return m
}

// readTrackerVersion1 reads a list of years, each with its months in use and
// then its users.
func readTrackerVersion1(r *snapshot.Reader, users *buckets.Table[*userYear]) {
	const minYearSize = 3
	var seen []uint64
	for n := r.Count(minYearSize); n > 0 && r.OK(); n-- {
		year := r.Uvarint()
		if year < 1 || year > maxYear || slices.Contains(seen, year) {
			r.Failf("year %d is out of range or repeated", year)
		}
		seen = append(seen, year)
		key := keyOf(int(year), false)
		inUse := readMonthsInUse(r)
		buckets.ReadNames(r, users, func(user *userEdit) bool {
			isNew := user.Value.find(key) == nil
			y, l := new(userYear), newLabel(key)
			for _, m := range inUse {
				y.months[m.index] = readMonth(r)
				if y.months[m.index] != (Month{}) {
					l.expires[m.index] = m.expires
					user.Expires(m.expires)
				}
			}
			if y.months == noMonths {
				r.Failf("a user has no check-in")
			}
			y.label = unique.Make(l)
			user.Put(user.Value.insert(y))
			return isNew
		})
	}
}

// A monthInUse is a month of a year in version 1, where all its users share one
// deadline.
type monthInUse struct {
	index   int
	expires buckets.Deadline
}

func readMonthsInUse(r *snapshot.Reader) []monthInUse {
	const minMonthSize = 2
	var inUse []monthInUse
	var last time.Month
	for n := r.Count(minMonthSize); n > 0; n-- {
		month := time.Month(r.Byte())
		if month <= last || month > time.December {
			r.Failf("month %d follows month %d", month, last)
			return nil
		}
		inUse = append(inUse, monthInUse{int(month - 1), buckets.Deadline(r.Varint())})
		last = month
	}
	return inUse
}
