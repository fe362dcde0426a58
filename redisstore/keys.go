package redisstore

import (
	"crypto/rand"
	"fmt"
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

// slotOf is CLUSTER KEYSLOT: the low 14 bits of CRC-16/XMODEM.
func slotOf(key string) uint16 {
	const polynomial, topBit, slots = 0x1021, 1 << 15, 1 << 14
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

// scratchKey returns an unused name in the slot of key.
func (db *DB) scratchKey(key string) string {
	tag := hashTag(key)
	if tag == "" || strings.Contains(tag, "}") {
		// Braces cannot hold this tag, so find another with the same slot.
		slot, n := slotOf(key), 0
		for slotOf(strconv.Itoa(n)) != slot {
			n++
		}
		tag = strconv.Itoa(n)
	}
	return db.keys.Prefix + scratchKeyStart + tag + "}:" + rand.Text()
}
