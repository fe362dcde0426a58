package buckets

import (
	"math"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
)

// A Key orders the buckets of one name. Files hold it.
type Key int64

// Every key lies between these.
const (
	FirstKey Key = math.MinInt64
	LastKey  Key = math.MaxInt64
)

const (
	dayBits   = 5
	monthBits = 4
)

// DateKey returns the key of a day's bucket. That of the zero Date is zero.
func DateKey(d civil.Date) Key { return Key((d.Year<<monthBits|int(d.Month))<<dayBits | d.Day) }

// Date undoes [DateKey].
func (k Key) Date() civil.Date {
	return civil.Date{
		Year:  int(k >> (monthBits + dayBits)),
		Month: time.Month(k >> dayBits % (1 << monthBits)),
		Day:   int(k % (1 << dayBits)),
	}
}

// IsDate reports whether k is the key of a valid date.
func (k Key) IsDate() bool { return k.Date().IsValid() && DateKey(k.Date()) == k }

// A Value is the data of a bucket. Its zero value is empty.
type Value[T any] interface {
	// Share returns an equal value, in little time, whose changes leave this one alone.
	Share() T

	// Size estimates, in little time, how many bytes the saved value takes.
	Size() int64
}

// A Bucket is a value with its place in a [List].
type Bucket[T any] struct {
	Value   T
	Key     Key
	Expires engine.Deadline // the latest that any write asked for
}

// A List is some buckets of one name, in order. It can hold some that have expired.
type List[T any] []Bucket[T]

// search returns the position of the first bucket that is not before key.
func (l List[T]) search(key Key) (i int, found bool) {
	// Nearly every write is to one end or the other.
	low, high := 0, len(l)-1
	switch {
	case high < 0 || l[high].Key < key:
		return len(l), false
	case l[high].Key == key:
		return high, true
	case l[low].Key >= key:
		return low, l[low].Key == key
	}
	for high-low > 1 {
		if middle := (low + high) / 2; l[middle].Key < key {
			low = middle
		} else {
			high = middle
		}
	}
	return high, l[high].Key == key
}

// Find returns the bucket of a key, or nil if there is none or it has expired.
func (l List[T]) Find(key Key, now engine.Deadline) *Bucket[T] {
	if i, found := l.search(key); found && l[i].Expires > now {
		return &l[i]
	}
	return nil
}

// Range returns the part of l from one key to another, inclusive.
func (l List[T]) Range(from, to Key) List[T] {
	first, _ := l.search(from)
	end, found := l.search(to)
	if found {
		end++
	}
	return l[first:max(first, end)]
}

func (l List[T]) earliest() engine.Deadline {
	earliest := engine.Never
	for i := range l {
		earliest = min(earliest, l[i].Expires)
	}
	return earliest
}
