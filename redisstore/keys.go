package redisstore

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"github.com/footfall/footfall/civil"
)

var escaper = strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D")

// tagOf escapes a name. The tag is never empty, as a cluster ignores "{}".
func tagOf(name string) string { return cmp.Or(escaper.Replace(name), "%") }

func (c Config) withDefaults() Config {
	key := func(kind, name, bucket string) string {
		return c.Prefix + kind + ":{" + tagOf(name) + "}:" + bucket
	}
	month := func(d civil.Date) string { return fmt.Sprintf("%04d%02d", d.Year, d.Month) }
	day := func(d civil.Date) string { return fmt.Sprintf("%04d%02d%02d", d.Year, d.Month, d.Day) }
	if c.StreakKey == nil {
		c.StreakKey = func(user string, d civil.Date) string { return key("streak", user, month(d)) }
	}
	if c.AttendanceKey == nil {
		c.AttendanceKey = func(scope string, d civil.Date) string { return key("attend", scope, day(d)) }
	}
	if c.VisitorsKey == nil {
		c.VisitorsKey = func(page string, d civil.Date) string { return key("uv", page, day(d)) }
	}
	if c.TotalKey == nil {
		c.TotalKey = func(page string) string { return key("uv", page, "total") }
	}
	return c
}

// maxKeys is the most keys that a range may span.
const maxKeys = 100_000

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
	var crc uint16
	for _, b := range []byte(hashTag(key)) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return crc % (1 << 14)
}

// groupOf returns a number that two keys have in common if they may share a
// command or a transaction.
func (db *DB) groupOf(key string) uint16 {
	if db.oneNode {
		return 0
	}
	return slotOf(key)
}

func (db *DB) together(keys []string) bool {
	for _, key := range keys {
		if db.groupOf(key) != db.groupOf(keys[0]) {
			return false
		}
	}
	return true
}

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
	return db.keys.Prefix + "tmp:{" + tag + "}:" + rand.Text()
}
