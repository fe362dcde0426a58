package commands

import (
	"math"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func collectionScanCommands() []command {
	return []command{
		{"hscan", -3, readOnly, firstKey, scanning(scanFields, hashFieldText)},
		{"sscan", -3, readOnly, firstKey, scanning[collection.Set](scanMembers, nil)},
		{"zscan", -3, readOnly, firstKey, scanning(scanMembers, scoreText)},
	}
}

type scannable[T any] interface {
	pointerTo[T]
	Scan(cursor uint64, count int, visit func(member string)) (next uint64)
}

// scanning returns the handler of a scan over one key. If second is not nil, it
// gives the text that follows each member.
func scanning[T any, V scannable[T]](kind scanKind, second func(v V, member string) string) session.Handler {
	return func(c *client, args []string) error {
		cursor, err := parseCursor(args[2])
		if err != nil {
			return err
		}
		v, err := open[T, V](c, args[1])
		if err != nil {
			return err
		}
		var q scanOptions
		if v.Len() > 0 { // Redis reads no option for a missing key
			q, err = parseScan(args[3:], kind)
			if err != nil {
				return err
			}
		}
		var items []string
		next := v.Scan(cursor, q.count, func(member string) {
			if !glob.Match(q.pattern, member) {
				return
			}
			items = append(items, member)
			if second != nil && !q.noValues {
				items = append(items, second(v, member))
			}
		})
		replyScan(c, next, items)
		return nil
	}
}

func hashFieldText(h *collection.Hash, name string) string {
	value, _ := h.Get(name)
	return value
}

// scoreText returns a score as ZSCAN prints it, which for a skiplist is C's %.17g.
func scoreText(s *collection.SortedSet, member string) string {
	score, _ := s.Score(member)
	if s.Encoding() == "skiplist" && !math.IsInf(score, 0) {
		return strconv.FormatFloat(score, 'g', 17, 64)
	}
	return string(resp.AppendDouble(nil, score))
}
