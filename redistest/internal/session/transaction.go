package session

import "github.com/footfall/footfall/redistest/internal/keyspace"

// A transaction is one client's MULTI and WATCH state.
type transaction struct {
	open    bool
	queue   []queued
	refused bool // a command could not be queued
	watched []keyspace.Key
	spoiled bool // a watched key has changed
}

type queued struct {
	spec  *Spec
	args  []string
	reply []byte // a hook's, if spec is stubbed
}

// InTransaction reports whether c is between MULTI and the end of EXEC.
func (c *Client) InTransaction() bool { return c.tx.open }

// BeginTransaction makes c queue its commands.
func (c *Client) BeginTransaction() { c.tx.open = true }

// Exec runs the queued commands, replies, and ends the transaction.
func (c *Client) Exec() error {
	defer c.EndTransaction()
	switch {
	case c.tx.refused:
		return Error("EXECABORT Transaction discarded because of previous errors.")
	case c.tx.spoiled:
		c.Out.NullArray()
		return nil
	}
	c.Out.Array(len(c.tx.queue))
	for _, q := range c.tx.queue {
		if q.spec == stubbed {
			c.Out.Buf = append(c.Out.Buf, q.reply...)
		} else {
			c.call(q.spec, q.args)
		}
	}
	return nil
}

// EndTransaction drops the queue, and stops watching.
func (c *Client) EndTransaction() {
	c.Unwatch()
	c.tx = transaction{}
}

// Watch makes c's next transaction fail if a key changes first.
func (c *Client) Watch(name string) {
	key, watchers := keyspace.Key{DB: c.DB, Name: name}, c.Server.watchers
	if watchers[key] == nil {
		watchers[key] = clientSet{}
	}
	if !watchers[key][c] {
		watchers[key][c] = true
		c.tx.watched = append(c.tx.watched, key)
	}
}

// Unwatch undoes each Watch.
func (c *Client) Unwatch() {
	watchers := c.Server.watchers
	for _, key := range c.tx.watched {
		delete(watchers[key], c)
		if len(watchers[key]) == 0 {
			delete(watchers, key)
		}
	}
	c.tx.watched, c.tx.spoiled = nil, false
}

func (s *Server) spoilWatchers(key keyspace.Key) {
	for c := range s.watchers[key] {
		c.tx.spoiled = true
	}
}
