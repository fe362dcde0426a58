package stream

import (
	"iter"

	"github.com/footfall/footfall/internal/streamcore"
)

// An Entry is one item of a stream.
type Entry struct {
	ID     ID
	Fields Fields
}

// A Delivery is an entry as a group hands it to a consumer. Its Fields are nil
// if the entry has been deleted, or if only IDs were asked for.
type Delivery struct {
	Entry
	Count int64 // how many times the entry has been delivered, this time included
}

// Fields are an entry's names and values, alternating, in the order added. A
// name may repeat. Each read returns Fields that are the caller's to change.
type Fields []string

// Get returns the first value of name, or "" if it has none.
func (f Fields) Get(name string) string {
	for n, value := range f.All() {
		if n == name {
			return value
		}
	}
	return ""
}

// All yields each name with its value.
func (f Fields) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 1; i < len(f); i += 2 {
			if !yield(f[i-1], f[i]) {
				return
			}
		}
	}
}

func entryOf(e streamcore.Entry) Entry { return Entry{ID(e.ID), e.Fields} }

func deliveryOf(e streamcore.Entry) Delivery { return Delivery{entryOf(e), e.Deliveries} }
