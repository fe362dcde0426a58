package streamcore

import (
	"maps"
	"slices"
	"strings"
)

// Producers is what a stream remembers of idempotent adds, which only the fake
// has. Neither a snapshot nor a record holds it.
type Producers struct {
	Duration int64 // seconds for which an add is remembered, from its entry's ID
	MaxSize  int64 // adds remembered for each producer

	Added, Duplicates int64

	adds map[string][]Produced // by producer, the oldest first
}

// A Produced is one idempotent add.
type Produced struct {
	Token string // the producer's own ID for it
	ID    ID
}

// Redis's defaults for a stream's Producers.
const (
	defaultProducerDuration = 100
	defaultProducerSize     = 100
)

// Producers returns the stream's, to read or change. It counts as a write.
func (s *Stream) Producers() *Producers {
	if s.producers == nil {
		s.producers = &Producers{Duration: defaultProducerDuration, MaxSize: defaultProducerSize, adds: map[string][]Produced{}}
	}
	return s.producers
}

// Names returns the producers that are remembered, in order.
func (p *Producers) Names() []string { return slices.Sorted(maps.Keys(p.adds)) }

// Adds returns a producer's, the oldest first. The slice is not the caller's to change.
func (p *Producers) Adds(producer string) []Produced { return p.adds[producer] }

// Find returns the entry that a producer has added under token.
func (p *Producers) Find(producer, token string) (ID, bool) {
	for _, add := range p.adds[producer] {
		if add.Token == token {
			return add.ID, true
		}
	}
	return ID{}, false
}

// Remember notes an add that Find does not know, and forgets the producer's
// oldest if it has too many.
func (p *Producers) Remember(producer, token string, id ID) {
	adds := p.adds[producer]
	adds = append(adds, Produced{strings.Clone(token), id})
	if int64(len(adds)) > p.MaxSize {
		adds = adds[1:]
	}
	p.adds[strings.Clone(producer)] = adds
	p.Added++
}

// Configure is XCFGSET. Changing either setting forgets every add.
func (p *Producers) Configure(duration, maxSize int64) {
	if duration != p.Duration || maxSize != p.MaxSize {
		clear(p.adds)
	}
	p.Duration, p.MaxSize = duration, maxSize
}

// Expire forgets each producer's oldest adds, for as long as they are past Duration.
func (p *Producers) Expire(now int64) {
	const msPerSecond = 1000
	cutoff := uint64(max(now-p.Duration*msPerSecond, 0))
	for producer, adds := range p.adds {
		firstKept := slices.IndexFunc(adds, func(add Produced) bool { return add.ID.Ms > cutoff })
		if firstKept < 0 {
			delete(p.adds, producer)
		} else {
			p.adds[producer] = adds[firstKept:]
		}
	}
}

// clone returns nil for nil.
func (p *Producers) clone() *Producers {
	if p == nil {
		return nil
	}
	c := new(*p)
	c.adds = make(map[string][]Produced, len(p.adds))
	for producer, adds := range p.adds {
		c.adds[producer] = slices.Clone(adds)
	}
	return c
}
