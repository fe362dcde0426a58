package zset

// shards holds a set's tables. A table is rebuilt whole when it grows, which
// for ten million members would hold readers up for a second. So a large set
// spreads its members over many tables, and one write rebuilds only one.
type shards struct {
	only table
	many *[numShards]table // nil until the set is large; then only is empty
}

const (
	numShards = 256
	largeSet  = 1 << 16
)

// of returns the table for a hash. It goes by low bits, as a table goes by high
// ones. The lowest of all is always set.
func (s *shards) of(hash uint32) *table {
	if s.many == nil {
		return &s.only
	}
	return &s.many[hash>>1%numShards]
}

func (s *shards) insert(hash uint32, score float64) {
	if s.only.used == largeSet {
		old := s.only
		*s = shards{many: new([numShards]table)}
		for i, hash := range old.hashes {
			if hash != 0 {
				s.of(hash).insert(hash, old.scores[i])
			}
		}
	}
	s.of(hash).insert(hash, score)
}
