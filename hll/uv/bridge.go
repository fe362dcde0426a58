package uv

import (
	"context"

	"github.com/footfall/footfall/internal/bridge"
)

// lent is what a directory gets from [bridge.Into].
type lent struct{}

type lender = bridge.Lender[lent]

// AddHashes is [MemoryStore.Add] for r's visitors and some more, of whom only
// the hash is known. It lets a log be replayed that holds no IDs.
func (lent) AddHashes(ctx context.Context, s *MemoryStore, r AddRequest, hashes []uint64) error {
	return s.add(ctx, r, hashes)
}
