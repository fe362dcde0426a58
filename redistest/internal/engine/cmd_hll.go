package engine

import "github.com/footfall/footfall/internal/hllcore"

func init() {
	register([]command{
		{"pfadd", -2, other, pfAdd},
		{"pfcount", -2, readAll, pfCount},
		{"pfmerge", -2, other, pfMerge},
	})
}

// sketches returns the sketch at each key, or nil for one that is missing.
func (c *Client) sketches(keys []string) ([]*hllcore.Sketch, error) {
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
func (c *Client) orNewSketch(key string, sketch *hllcore.Sketch) *hllcore.Sketch {
	if sketch == nil {
		sketch = new(hllcore.Sketch)
		c.db.put(key, &str{sketch: sketch}, noExpiry)
	}
	return sketch
}

func pfAdd(c *Client, args []string) error {
	found, err := c.sketches(args[1:2])
	if err != nil {
		return err
	}
	raised := c.orNewSketch(args[1], found[0]).Add(toInt(c.engine.sparseMax), args[2:]...)
	if raised {
		c.db.touch(args[1])
	}
	c.out.Bool(raised || found[0] == nil)
	return nil
}

func pfCount(c *Client, args []string) error {
	found, err := c.sketches(args[1:])
	if err != nil {
		return err
	}
	if len(found) > 1 || found[0] == nil {
		c.out.Int(hllcore.Reply(hllcore.UnionCount(found...)))
		return nil
	}
	n, refreshed := found[0].CachedCount()
	if refreshed {
		c.db.touch(args[1])
	}
	c.out.Int(n)
	return nil
}

func pfMerge(c *Client, args []string) error {
	found, err := c.sketches(args[1:])
	if err != nil {
		return err
	}
	c.orNewSketch(args[1], found[0]).Merge(toInt(c.engine.sparseMax), found[1:]...)
	c.db.touch(args[1])
	c.out.OK()
	return nil
}
