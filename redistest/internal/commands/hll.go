package commands

import (
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func hllCommands() []command {
	return []command{
		{"pfadd", -2, write, firstKey, pfAdd},
		{"pfcount", -2, readOnly | mayReplicate, allKeys, pfCount},
		{"pfmerge", -2, write, allKeys, pfMerge},
	}
}

// findSketches returns the sketch at each key, or nil for one that is missing.
func findSketches(c *client, keys []string) ([]*hllcore.Sketch, error) {
	sketches := make([]*hllcore.Sketch, len(keys))
	for i, key := range keys {
		s, err := lookup[*str](c, key)
		if err == nil {
			sketches[i], err = s.asSketch()
		}
		if err != nil {
			return nil, err
		}
	}
	return sketches, nil
}

// orNewSketch returns sketch or, if it is nil, a new one at key.
func orNewSketch(c *client, key string, sketch *hllcore.Sketch) *hllcore.Sketch {
	if sketch == nil {
		sketch = new(hllcore.Sketch)
		c.DB.Put(key, &str{sketch: sketch}, keyspace.NoExpiry)
	}
	return sketch
}

func pfAdd(c *client, args []string) error {
	found, err := findSketches(c, args[1:2])
	if err != nil {
		return err
	}
	raised := orNewSketch(c, args[1], found[0]).Add(toInt(c.Server.Settings.HLLSparseMaxBytes), args[2:]...)
	changed := raised || found[0] == nil
	if changed {
		c.DB.Changed(args[1], keyspace.String.Event("pfadd"))
	}
	c.Out.Bool(changed)
	return nil
}

func pfCount(c *client, args []string) error {
	found, err := findSketches(c, args[1:])
	if err != nil {
		return err
	}
	if len(found) > 1 || found[0] == nil {
		c.Out.Int(hllcore.Reply(hllcore.UnionCount(found...)))
		return nil
	}
	n, refreshed := found[0].CachedCount()
	if refreshed {
		c.DB.Changed(args[1], keyspace.Event{}) // its bytes have, but Redis publishes no event
	}
	c.Out.Int(n)
	return nil
}

func pfMerge(c *client, args []string) error {
	found, err := findSketches(c, args[1:])
	if err != nil {
		return err
	}
	orNewSketch(c, args[1], found[0]).Merge(toInt(c.Server.Settings.HLLSparseMaxBytes), found[1:]...)
	c.DB.Changed(args[1], keyspace.String.Event("pfadd"))
	c.Out.OK()
	return nil
}
