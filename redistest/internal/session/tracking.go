package session

import (
	"maps"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// Tracking is one client's CLIENT TRACKING state.
type Tracking struct {
	On, Broadcast, OptIn, OptOut, NoLoop bool

	Redirect int64 // the ID of the client that hears instead, or zero
	Prefixes []string
	changed  map[string][]string // under BCAST, the keys to announce for each prefix
	Opted    bool                // CLIENT CACHING came just before this command or transaction
}

// tracking is who must hear when keys change. As in Redis, it goes by the names
// of keys, whatever their database.
type tracking struct {
	clients clientSet
	readers map[string]map[int64]bool // IDs, which as in Redis outlast TRACKING OFF
}

// Tracking returns c's state, which the caller must not change.
func (c *Client) Tracking() Tracking { return c.cache }

// Redirect returns what CLIENT GETREDIR does.
func (c *Client) Redirect() int64 {
	if !c.cache.On {
		return -1
	}
	return c.cache.Redirect
}

// Opt notes a CLIENT CACHING, which applies to the next command or transaction.
func (c *Client) Opt() { c.cache.Opted = true }

// usesUpOpting reports whether a command, which is nil if unknown, ends a CLIENT
// CACHING. As on Redis, all do but CLIENT's subcommands, of which only SETINFO does.
func usesUpOpting(spec *Spec) bool {
	return spec == nil || !strings.HasPrefix(spec.Name, "client|") || spec.Name == "client|setinfo"
}

// StartTracking turns tracking on, or adds to its prefixes.
func (c *Client) StartTracking(next Tracking) error {
	const switching = "You can't switch %s before disabling tracking for this client, and then re-enabling it with a different mode."
	switch old := &c.cache; {
	case !next.Broadcast && len(next.Prefixes) > 0:
		return Errorf("PREFIX option requires BCAST mode to be enabled")
	case old.On && old.Broadcast != next.Broadcast:
		return Errorf(switching, "BCAST mode on/off")
	case next.Broadcast && (next.OptIn || next.OptOut):
		return Errorf("OPTIN and OPTOUT are not compatible with BCAST")
	case next.OptIn && next.OptOut:
		return Errorf("You can't specify both OPTIN mode and OPTOUT mode")
	case next.OptIn && old.OptOut || next.OptOut && old.OptIn:
		return Errorf(switching, "OPTIN/OPTOUT mode")
	}
	for i, prefix := range next.Prefixes {
		const overlap = "Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
		overlaps := func(p string) bool { return strings.HasPrefix(p, prefix) || strings.HasPrefix(prefix, p) }
		if j := slices.IndexFunc(c.cache.Prefixes, overlaps); j >= 0 {
			return Errorf(overlap, prefix, "an existing", c.cache.Prefixes[j])
		}
		if j := slices.IndexFunc(next.Prefixes[i+1:], overlaps); j >= 0 {
			return Errorf(overlap, prefix, "another provided", next.Prefixes[i+1+j])
		}
	}
	if next.Broadcast && len(next.Prefixes) == 0 {
		next.Prefixes = []string{""}
	}
	next.Prefixes = append(next.Prefixes, c.cache.Prefixes...)
	slices.Sort(next.Prefixes)
	next.Prefixes = slices.Compact(next.Prefixes)
	next.Opted = c.cache.Opted
	next.changed = map[string][]string{}
	maps.Copy(next.changed, c.cache.changed)
	c.cache = next

	t := &c.Server.tracking
	if t.clients == nil {
		t.clients, t.readers = clientSet{}, map[string]map[int64]bool{}
	}
	t.clients[c] = true
	return nil
}

// StopTracking turns tracking off.
func (c *Client) StopTracking() {
	c.cache = Tracking{}
	delete(c.Server.tracking.clients, c)
}

// rememberReads notes that c may have cached what a command read.
func (c *Client) rememberReads(spec *Spec, args []string) {
	if s := &c.cache; !s.On || !spec.readsItself() || s.Broadcast || s.OptIn && !s.Opted || s.OptOut && s.Opted {
		return
	}
	readers := c.Server.tracking.readers
	for _, key := range spec.KeysOf(args) {
		if readers[key] == nil {
			readers[key] = map[int64]bool{}
		}
		readers[key][c.ID] = true
	}
}

// invalidate queues a message for each client that may have cached key.
func (s *Server) invalidate(key string) {
	t := &s.tracking
	for c := range t.clients {
		switch {
		case c.cache.NoLoop && c == s.current && (!c.cache.Broadcast || s.script == nil):
		case c.cache.Broadcast:
			for _, prefix := range c.cache.Prefixes {
				if strings.HasPrefix(key, prefix) {
					c.cache.changed[prefix] = append(c.cache.changed[prefix], key)
				}
			}
		case t.readers[key][c.ID]:
			c.pushInvalidation([]string{key})
		}
	}
	delete(t.readers, key)
}

// queueBroadcasts queues one message for each prefix under which keys have changed.
func (s *Server) queueBroadcasts() {
	for c := range s.tracking.clients {
		for _, prefix := range c.cache.Prefixes {
			if keys := c.cache.changed[prefix]; keys != nil {
				slices.Sort(keys)
				c.pushInvalidation(slices.Compact(keys))
				delete(c.cache.changed, prefix)
			}
		}
	}
}

// InvalidateAll tells each tracking client that every key has changed.
func (s *Server) InvalidateAll() {
	t := &s.tracking
	for c := range t.clients {
		c.pushInvalidation(nil)
	}
	clear(t.readers)
	if s.script == nil && !s.current.tx.open {
		s.sendPushes() // this one, Redis sends ahead of the reply
	}
}

// pushInvalidation tells c that keys have changed: all of them, if keys is nil.
func (c *Client) pushInvalidation(keys []string) {
	to := c
	if c.cache.Redirect != 0 {
		to = c.Server.clients[c.cache.Redirect]
	}
	var w *resp.Writer
	switch {
	case to == nil && c.SpeaksRESP3():
		c.push(2).Key("tracking-redir-broken").Int(c.cache.Redirect)
		return
	case to != nil && to.SpeaksRESP3():
		w = to.push(2).Key("invalidate")
	case to != nil && c.cache.Redirect != 0 && to.Subscribed():
		w = to.push(3).Key("message").Key("__redis__:invalidate")
	default:
		return // RESP2 has no other way to push
	}
	if keys == nil {
		w.Null()
	} else {
		w.Bulks(keys)
	}
}
