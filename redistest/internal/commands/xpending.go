package commands

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
)

func xpendingCommands() []command {
	return []command{
		{"xpending", -3, readOnly, firstKey, xpending},
		{"xclaim", -6, write, firstKey, xclaim},
		{"xautoclaim", -6, write, firstKey, xautoclaim},
		{"xnack", -7, write, firstKey, xnack},
	}
}

func xpending(c *client, args []string) (err error) {
	opts := options(args[3:])
	if !opts.more() {
		return pendingSummary(c, args)
	}
	if len(opts) < 3 || len(opts) > 6 {
		return errSyntax
	}
	var q streamcore.PendingQuery
	if keyword(opts[0]) == "idle" {
		q.MinIdle, err = parseInt(opts.take(2)[1])
		if err != nil {
			return err
		}
		if len(opts) < 3 {
			return errSyntax
		}
	}
	limit, err := parseInt(opts[2])
	if err != nil {
		return err
	}
	q.Start, q.End, err = parseInterval(opts[0], opts[1])
	if err != nil {
		return err
	}
	g, err := existingGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	if len(opts) > 3 {
		q.Consumer = g.Consumer(opts[3])
		if q.Consumer == nil {
			limit = 0
		}
	}
	var pending []streamcore.Pending
	q.Count = toInt(limit)
	if limit > 0 {
		pending = g.Pending(q, c.Now())
	}
	replyEach(c, pending, func(p streamcore.Pending) {
		c.Out.Array(4)
		replyID(c, p.ID)
		c.Out.Bulk(p.Consumer)
		if p.Released {
			c.Out.Int(-1)
		} else {
			c.Out.Int(max(c.Now()-p.Time, 0))
		}
		c.Out.Int(p.Deliveries)
	})
	return nil
}

func pendingSummary(c *client, args []string) error {
	g, err := existingGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	c.Out.Array(4)
	c.Out.Count(g.NumPending())
	if g.NumPending() == 0 {
		c.Out.Null()
		c.Out.Null()
		c.Out.NullArray()
		return nil
	}
	first, last := g.PendingBounds()
	replyID(c, first)
	replyID(c, last)
	busy := slices.DeleteFunc(slices.Clone(g.Consumers()), func(k *streamcore.Consumer) bool { return k.NumPending() == 0 })
	replyEach(c, busy, func(k *streamcore.Consumer) { c.Out.Bulks([]string{k.Name, strconv.Itoa(k.NumPending())}) })
	return nil
}

func xclaim(c *client, args []string) error {
	g, err := existingGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	minIdle, err := parseIntOr(args[4], "ERR Invalid min-idle-time argument for XCLAIM")
	if err != nil {
		return err
	}
	var ids []streamcore.ID
	opts := options(args[5:])
	for ; opts.more(); opts.next() {
		id, err := parseID(opts[0])
		if err != nil {
			break // the options start at the first argument that is no ID
		}
		ids = append(ids, id)
	}
	claim := streamcore.NewClaim(max(minIdle, 0))
	if err := parseClaim(c, &claim, opts); err != nil {
		return err
	}
	createConsumer(c, args[1], g, args[3])
	replyClaimed(c, g.Claim(args[3], ids, claim, c.Now()), claim.JustID)
	return nil
}

func parseClaim(c *client, claim *streamcore.Claim, opts options) (err error) {
	for err == nil && opts.more() {
		option := opts.next()
		number := func() (int64, error) {
			return parseIntOr(opts.next(), replyError("ERR Invalid "+strings.ToUpper(cString(option))+" option argument for XCLAIM"))
		}
		switch name := keyword(option); {
		case name == "force":
			claim.Force = true
		case name == "justid":
			claim.JustID = true
		case name == "idle" && opts.more():
			claim.Time, err = number()
			claim.Time = c.Now() - claim.Time
		case name == "time" && opts.more():
			claim.Time, err = number()
		case name == "retrycount" && opts.more():
			claim.RetryCount, err = number()
		case name == "lastid" && opts.more():
			claim.LastID, err = parseID(opts.next())
		default:
			err = errorf("Unrecognized XCLAIM option '%s'", cString(option))
		}
	}
	return err
}

func replyClaimed(c *client, entries []streamcore.Entry, justID bool) {
	c.Server.Changes += int64(len(entries))
	if justID {
		replyEach(c, entries, func(e streamcore.Entry) { replyID(c, e.ID) })
	} else {
		replyEntries(c, entries)
	}
}

func xautoclaim(c *client, args []string) error {
	minIdle, err := parseIntOr(args[4], "ERR Invalid min-idle-time argument for XAUTOCLAIM")
	if err != nil {
		return err
	}
	start, err := lowEnd.parse(args[5])
	if err != nil {
		return err
	}
	limit, justID := int64(100), false
	for opts := options(args[6:]); opts.more(); {
		switch name := opts.name(); {
		case name == "justid":
			justID = true
		case name == "count" && opts.more():
			limit, err = parseInt(opts.next())
			if err != nil || limit < 1 || limit > math.MaxInt64/16 {
				return errorf("COUNT must be > 0")
			}
		default:
			return errSyntax
		}
	}
	g, err := existingGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	createConsumer(c, args[1], g, args[3])
	claimed, deleted, next := g.AutoClaim(args[3], start, toInt(limit), max(minIdle, 0), justID, c.Now())
	c.Out.Array(3)
	replyID(c, next)
	replyClaimed(c, claimed, justID)
	replyEach(c, deleted, func(id streamcore.ID) { replyID(c, id) })
	return nil
}
