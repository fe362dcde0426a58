package redisstore

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/footfall/footfall/civil"
)

// maxKeys is the most keys that a range may span.
const maxKeys = 100_000

// checkSpan refuses a range that takes too many keys.
func checkSpan(from, to civil.Date, keys int64) error {
	if keys > maxKeys {
		return fmt.Errorf("%w %v to %v: it spans %d keys, and the limit is %d", civil.ErrRange, from, to, keys, maxKeys)
	}
	return nil
}

// dayKeys returns the key of each name on each day of a range.
func dayKeys(key func(string, civil.Date) string, from, to civil.Date, names ...string) ([]string, error) {
	if err := civil.ValidateRange(from, to); err != nil {
		return nil, err
	}
	days := to.Sub(from) + 1
	if err := checkSpan(from, to, int64(days)*int64(len(names))); err != nil {
		return nil, err
	}
	keys := make([]string, 0, days*len(names))
	for _, name := range names {
		for i := range days {
			keys = append(keys, key(name, from.AddDays(i)))
		}
	}
	return keys, nil
}

// hashTag returns the part of key that decides its cluster slot.
func hashTag(key string) string {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		return tag
	}
	return key
}

// slots is how many a cluster has.
const slots = 1 << 14

// slotOf is CLUSTER KEYSLOT: the low 14 bits of CRC-16/XMODEM.
func slotOf(key string) uint16 {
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
	return crc % slots
}

// groupOf returns a number that two keys have in common if they may share a
// command or a transaction.
func (db *DB) groupOf(key string) uint16 {
	if db.oneNode && !db.hasSlots.Load() {
		return 0
	}
	return slotOf(key)
}

// together reports whether keys are all in one group.
func (db *DB) together(keys []string) bool {
	for _, key := range keys {
		if db.groupOf(key) != db.groupOf(keys[0]) {
			return false
		}
	}
	return true
}

const scratchKeyStart = "tmp:{"

// scratchName matches a scratchKey after its prefix.
var scratchName = regexp.MustCompile(`^tmp:\{[^}]+\}:[A-Z2-7]{26,}$`)

// scratchKey returns an unused name in the slot of key.
func (db *DB) scratchKey(key string) string {
	tag := hashTag(key)
	if tag == "" || strings.Contains(tag, "}") {
		tag = keyInSlot(slotOf(key)) // braces cannot hold the key's own
	}
	return db.keys.Prefix + scratchKeyStart + tag + "}:" + rand.Text()
}

// keyInSlot returns a number whose text hashes to slot.
func keyInSlot(slot uint16) string {
	for n := 0; ; n++ {
		if key := strconv.Itoa(n); slotOf(key) == slot {
			return key
		}
	}
}
