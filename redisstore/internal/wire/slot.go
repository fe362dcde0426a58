package wire

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Slots is how many a cluster has.
const Slots = 1 << 14

// hashTag returns the part of key that decides its cluster slot.
func hashTag(key string) string {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		return tag
	}
	return key
}

// SlotOf is CLUSTER KEYSLOT: the low 14 bits of CRC-16/XMODEM.
func SlotOf(key string) uint16 {
	const polynomial, topBit = 0x1021, 1 << 15
	var crc uint16
	for _, b := range []byte(hashTag(key)) {
		crc ^= uint16(b) << 8
		for range 8 {
			carry := crc&topBit != 0
			crc <<= 1
			if carry {
				crc ^= polynomial
			}
		}
	}
	return crc % Slots
}

// TagFor returns a hash tag, with its braces, that puts another key in the slot of key.
func TagFor(key string) string {
	tag := hashTag(key)
	if tag == "" || strings.Contains(tag, "}") {
		return TagOfSlot(SlotOf(key)) // braces cannot hold the key's own
	}
	return "{" + tag + "}"
}

// TagOfSlot returns a hash tag of a slot. It goes in stored keys, so it never changes.
func TagOfSlot(slot uint16) string { return "{" + strconv.Itoa(int(leastInSlot()[slot])) + "}" }

// leastInSlot has, for each slot, the least number above zero whose text hashes to it.
var leastInSlot = sync.OnceValue(func() *[Slots]int32 {
	var least [Slots]int32
	for n, missing := 1, Slots; missing > 0; n++ {
		if slot := SlotOf(strconv.Itoa(n)); least[slot] == 0 {
			least[slot] = int32(n)
			missing--
		}
	}
	return &least
})

// HasSlots reports whether keys must be in one slot to share a command or a transaction. A
// plain client can turn out to be of a cluster of one shard: the server then refuses with
// CROSSSLOT, having run nothing, and from then on this is true.
func (c *Client) HasSlots() bool { return !c.oneNode || c.hasSlots.Load() }

// groupOf returns a number that two keys have in common if they may share a command.
func (c *Client) groupOf(key string) uint16 {
	if !c.HasSlots() {
		return 0
	}
	return SlotOf(key)
}

// Together reports whether keys are all in one group.
func (c *Client) Together(keys ...string) bool {
	for i := 1; i < len(keys); i++ {
		if keys[i] != keys[i-1] && c.groupOf(keys[i]) != c.groupOf(keys[0]) {
			return false
		}
	}
	return true
}

// TransactEach makes a transaction of each group's commands, in their order, and runs
// those side by side.
func (c *Client) TransactEach(ctx context.Context, cmds ...redis.Cmder) error {
	const maxAtOnce = 8
	groups := map[uint16][]redis.Cmder{}
	for _, cmd := range cmds {
		group := c.groupOf(KeyOf(cmd))
		groups[group] = append(groups[group], cmd)
	}
	if len(groups) <= 1 {
		return c.Transact(ctx, cmds...)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		wg     sync.WaitGroup
		turns  = make(chan struct{}, maxAtOnce)
		once   sync.Once
		result error
	)
	for _, group := range groups {
		turns <- struct{}{}
		wg.Go(func() {
			defer func() { <-turns }()
			if err := c.Transact(ctx, group...); err != nil {
				once.Do(func() { result = err })
				cancel()
			}
		})
	}
	wg.Wait()
	return result
}

// Unlink deletes keys in any slots, in one round trip.
func (c *Client) Unlink(ctx context.Context, keys ...string) error {
	// By slot even on one server, which may be a cluster of one shard.
	bySlot := map[uint16][]string{}
	for _, key := range keys {
		slot := SlotOf(key)
		bySlot[slot] = append(bySlot[slot], key)
	}
	t := NewTrip(ctx)
	for _, keys := range bySlot {
		t.Add(With([]any{"unlink"}, keys)...)
	}
	return c.Send(ctx, t.Cmds...)
}
