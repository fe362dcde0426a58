package engine

func init() {
	register([]command{
		{"multi", 1, control, multi},
		{"exec", 1, control, exec},
		{"discard", 1, control, discard},
		{"watch", -2, control, watch},
		{"unwatch", 1, other, unwatch},
	})
}

type transaction struct {
	open    bool
	queue   []queued
	refused bool // a command could not be queued
	watched []dbKey
	spoiled bool // a watched key has changed
}

type queued struct {
	cmd  *command
	args []string
}

func multi(c *Client, _ []string) error {
	if c.tx.open {
		return errorf("MULTI calls can not be nested")
	}
	c.tx.open = true
	c.out.OK()
	return nil
}

func exec(c *Client, _ []string) error {
	if !c.tx.open {
		return errorf("EXEC without MULTI")
	}
	defer c.endTransaction()
	switch {
	case c.tx.refused:
		return replyError("EXECABORT Transaction discarded because of previous errors.")
	case c.tx.spoiled:
		c.out.NullArray()
	default:
		c.out.Array(len(c.tx.queue))
		for _, q := range c.tx.queue {
			c.call(q.cmd, q.args)
		}
	}
	return nil
}

func discard(c *Client, _ []string) error {
	if !c.tx.open {
		return errorf("DISCARD without MULTI")
	}
	c.endTransaction()
	c.out.OK()
	return nil
}

func (c *Client) endTransaction() {
	c.unwatch()
	c.tx = transaction{}
}

func watch(c *Client, args []string) error {
	if c.tx.open {
		return errorf("WATCH inside MULTI is not allowed")
	}
	for _, key := range args[1:] {
		if c.db.watchers[key] == nil {
			c.db.watchers[key] = clientSet{}
		}
		if !c.db.watchers[key][c] {
			c.db.watchers[key][c] = true
			c.tx.watched = append(c.tx.watched, dbKey{c.db, key})
		}
	}
	c.out.OK()
	return nil
}

func unwatch(c *Client, _ []string) error {
	c.unwatch()
	c.out.OK()
	return nil
}

func (c *Client) unwatch() {
	for _, w := range c.tx.watched {
		if delete(w.db.watchers[w.key], c); len(w.db.watchers[w.key]) == 0 {
			delete(w.db.watchers, w.key)
		}
	}
	c.tx.watched, c.tx.spoiled = nil, false
}
