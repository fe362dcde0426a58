package commands

import (
	"math"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// These commands involve two databases, which a cluster does not have.
func databaseCommands() []command {
	return []command{
		{"move", 3, write, firstKey, move},
		{"swapdb", 3, write, nil, swapDB},
	}
}

func move(c *client, args []string) error {
	if c.Server.Cluster {
		return errorf("MOVE is not allowed in cluster mode")
	}
	target, err := parseDB(c, args[2])
	if err != nil {
		return err
	}
	if target == c.DB {
		return errorf("source and destination objects are the same")
	}
	key := args[1]
	v := c.DB.Get(key)
	moves := v != nil && !target.Has(key)
	if moves {
		target.Put(key, v, c.DB.Expiry(key))
		c.DB.Remove(key)
		c.DB.Changed(key, keyspace.Generic.Event("move_from"))
		target.Changed(key, keyspace.Generic.Event("move_to"))
		c.Server.Changes-- // the two events are one change
	}
	c.Out.Bool(moves)
	return nil
}

func swapDB(c *client, args []string) error {
	if c.Server.Cluster {
		return errorf("SWAPDB is not allowed in cluster mode")
	}
	for i, ordinal := range []string{"first", "second"} {
		n, err := parseInt(args[1+i])
		if err != nil || n < math.MinInt32 || n > math.MaxInt32 {
			return errorf("invalid %s DB index", ordinal)
		}
	}
	first, err := parseDB(c, args[1])
	if err != nil {
		return err
	}
	second, err := parseDB(c, args[2])
	if err != nil {
		return err
	}
	c.Server.Space.Swap(first, second)
	c.Server.Changes++
	c.Out.OK()
	return nil
}
