package commands

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/footfall/footfall/redistest/internal/collection"
)

func randomCommands() []command {
	return []command{
		{"srandmember", -2, readOnly, firstKey, srandMember},
		{"hrandfield", -2, readOnly, firstKey, hrandField},
		{"zrandmember", -2, readOnly, firstKey, zrandMember},
	}
}

// A population is a collection to draw members from.
type population interface {
	Len() int
	Members() iter.Seq[string]
	Random(*rand.Rand) string
}

// sample returns n different members, or all if there are no more. Its time is
// in proportion to the result.
func sample(c *client, from population, n int) []string {
	random := c.Server.Rand
	n = min(n, from.Len())
	picked := make([]string, 0, n)

	// Below this share of the members, few draws are wasted on repeats.
	const smallShare = 3
	if n <= from.Len()/smallShare {
		seen := make(map[string]bool, n)
		for len(picked) < n {
			if member := from.Random(random); !seen[member] {
				seen[member] = true
				picked = append(picked, member)
			}
		}
		return picked
	}

	left := from.Len()
	for member := range from.Members() {
		if random.IntN(left) < n-len(picked) {
			picked = append(picked, member)
		}
		left--
	}
	return picked
}

// A draw is the arguments of SRANDMEMBER, HRANDFIELD or ZRANDMEMBER.
type draw struct {
	hasCount bool
	count    int  // if negative, members may repeat
	paired   bool // a value or score follows each member
}

// parseDraw reads what follows the key. The option, if not empty, asks for pairs.
func parseDraw(args []string, option string) (d draw, err error) {
	if len(args) == 0 {
		return d, nil
	}
	d = draw{hasCount: true, paired: len(args) > 1}
	d.count, err = parseSigned(args[0])
	if err != nil || !d.paired {
		return d, err
	}
	if len(args) > 2 || keyword(args[1]) != option {
		return d, errSyntax
	}
	if n, _ := parseInt(args[0]); max(n, -n) > math.MaxInt64/2 {
		return d, errorf("value is out of range")
	}
	return d, nil
}

// A negative count makes a reply of any size from one member. Redis builds it
// until memory runs out; the fake refuses past these limits.
const (
	maxRepeats     = 5_000_000
	maxRepeatBytes = 64 << 20

	errTooManyRepeats replyError = "ERR value is out of range: redistest draws at most 5000000 members, and 64 MiB"
)

// reply draws from a population. If the draw is paired, second writes what follows a member.
func (d draw) reply(c *client, from population, second func(member string)) error {
	write := func(member string) {
		startPair(c, d.paired)
		c.Out.Bulk(member)
		if d.paired {
			second(member)
		}
	}
	switch {
	case !d.hasCount && from.Len() == 0:
		c.Out.Null()
	case !d.hasCount:
		write(from.Random(c.Server.Rand))
	case from.Len() == 0:
		c.Out.Array(0)
	case d.count >= 0:
		members := sample(c, from, d.count)
		startPairs(c, len(members), d.paired)
		for _, member := range members {
			write(member)
		}
	case -d.count > maxRepeats:
		return errTooManyRepeats
	default:
		start := len(c.Out.Buf)
		startPairs(c, -d.count, d.paired)
		for range -d.count {
			write(from.Random(c.Server.Rand))
			if len(c.Out.Buf)-start > maxRepeatBytes {
				c.Out.Buf = c.Out.Buf[:start]
				return errTooManyRepeats
			}
		}
	}
	return nil
}

func srandMember(c *client, args []string) error {
	if len(args) > 3 {
		return errSyntax
	}
	d, err := parseDraw(args[2:], "")
	if err != nil {
		return err
	}
	s, err := open[collection.Set](c, args[1])
	if err != nil {
		return err
	}
	return d.reply(c, s, nil)
}

func hrandField(c *client, args []string) error {
	d, err := parseDraw(args[2:], "withvalues")
	if err != nil {
		return err
	}
	h, err := open[collection.Hash](c, args[1])
	if err != nil {
		return err
	}
	return d.reply(c, h, func(name string) { replyField(c, h, name) })
}

func zrandMember(c *client, args []string) error {
	d, err := parseDraw(args[2:], "withscores")
	if err != nil {
		return err
	}
	s, err := open[collection.SortedSet](c, args[1])
	if err != nil {
		return err
	}
	if d.hasCount && d.count >= s.Len() { // Redis gives a whole set from the top
		replyScored(c, s.Descending(s.Len()-1, s.Len()), d.paired)
		return nil
	}
	return d.reply(c, s, func(member string) { replyScore(c, s, member) })
}
