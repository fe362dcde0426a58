package engine

import (
	"maps"
	"slices"
	"strings"
)

func init() {
	register([]command{
		{"client|tracking", -3, other, clientTracking},
		{"client|caching", 3, other, clientCaching},
	})
}

// cache is one client's CLIENT TRACKING state.
type cache struct {
	on, broadcast, optIn, optOut, noLoop bool

	prefixes []string
	changed  map[string][]string // under BCAST, the keys to announce for each prefix
	opted    bool                // CLIENT CACHING came just before this command or transaction
}

// tracking is who must hear when keys change. As in Redis, it goes by the names
// of keys, whatever their database.
type tracking struct {
	clients clientSet
	readers map[string]map[int64]bool // IDs, which as in Redis outlast TRACKING OFF
	pending []invalidation            // held back, so as not to land inside a reply
}

type invalidation struct {
	client *Client
	keys   []string // nil: every key
}

func clientTracking(c *Client, args []string) error {
	next := cache{on: true}
	for opts := options(args[3:]); opts.more(); {
		switch name := opts.name(); {
		case name == "bcast":
			next.broadcast = true
		case name == "optin":
			next.optIn = true
		case name == "optout":
			next.optOut = true
		case name == "noloop":
			next.noLoop = true
		case name == "prefix" && opts.more():
			next.prefixes = append(next.prefixes, opts.next())
		case name == "redirect" && opts.more():
			return errLacks("client tracking redirect")
		default:
			return errSyntax
		}
	}
	switch keyword(args[2]) {
	case "off":
		c.stopTracking()
	case "on":
		if err := c.startTracking(next); err != nil {
			return err
		}
	default:
		return errSyntax
	}
	c.out.OK()
	return nil
}

func (c *Client) startTracking(next cache) error {
	const switching = "You can't switch %s before disabling tracking for this client, and then re-enabling it with a different mode."
	switch old := &c.cache; {
	case !next.broadcast && len(next.prefixes) > 0:
		return errorf("PREFIX option requires BCAST mode to be enabled")
	case old.on && old.broadcast != next.broadcast:
		return errorf(switching, "BCAST mode on/off")
	case next.broadcast && (next.optIn || next.optOut):
		return errorf("OPTIN and OPTOUT are not compatible with BCAST")
	case next.optIn && next.optOut:
		return errorf("You can't specify both OPTIN mode and OPTOUT mode")
	case next.optIn && old.optOut || next.optOut && old.optIn:
		return errorf(switching, "OPTIN/OPTOUT mode")
	}
	for i, prefix := range next.prefixes {
		const overlap = "Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
		overlaps := func(p string) bool { return strings.HasPrefix(p, prefix) || strings.HasPrefix(prefix, p) }
		if j := slices.IndexFunc(c.cache.prefixes, overlaps); j >= 0 {
			return errorf(overlap, prefix, "an existing", c.cache.prefixes[j])
		}
		if j := slices.IndexFunc(next.prefixes[i+1:], overlaps); j >= 0 {
			return errorf(overlap, prefix, "another provided", next.prefixes[i+1+j])
		}
	}
	if next.broadcast && len(next.prefixes) == 0 {
		next.prefixes = []string{""}
	}
	next.prefixes = append(next.prefixes, c.cache.prefixes...)
	slices.Sort(next.prefixes)
	next.prefixes, next.opted, next.changed = slices.Compact(next.prefixes), c.cache.opted, map[string][]string{}
	maps.Copy(next.changed, c.cache.changed)
	c.cache = next

	t := &c.engine.tracking
	if t.clients == nil {
		t.clients, t.readers = clientSet{}, map[string]map[int64]bool{}
	}
	t.clients[c] = true
	return nil
}

func (c *Client) stopTracking() {
	c.cache = cache{}
	delete(c.engine.tracking.clients, c)
}

func clientCaching(c *Client, args []string) error {
	switch answer := keyword(args[2]); {
	case !c.cache.on:
		return errorf("CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case answer == "yes" && !c.cache.optIn:
		return errorf("CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case answer == "no" && !c.cache.optOut:
		return errorf("CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case answer != "yes" && answer != "no":
		return errSyntax
	}
	c.cache.opted = true
	c.out.OK()
	return nil
}

// rememberReads notes that c may have cached keys.
func (c *Client) rememberReads(keys []string) {
	if s := &c.cache; !s.on || s.broadcast || s.optIn && !s.opted || s.optOut && s.opted {
		return
	}
	readers := c.engine.tracking.readers
	for _, key := range keys {
		if readers[key] == nil {
			readers[key] = map[int64]bool{}
		}
		readers[key][c.id] = true
	}
}

// invalidate queues a message for each client that may have cached key.
func (e *Engine) invalidate(key string) {
	t := &e.tracking
	for c := range t.clients {
		switch {
		case c.cache.noLoop && c == e.current:
		case c.cache.broadcast:
			for _, prefix := range c.cache.prefixes {
				if strings.HasPrefix(key, prefix) {
					c.cache.changed[prefix] = append(c.cache.changed[prefix], key)
				}
			}
		case t.readers[key][c.id]:
			t.pending = append(t.pending, invalidation{c, []string{key}})
		}
	}
	delete(t.readers, key)
}

// queueBroadcasts queues one message for each prefix under which keys have changed.
func (t *tracking) queueBroadcasts() {
	for c := range t.clients {
		for _, prefix := range c.cache.prefixes {
			if keys := c.cache.changed[prefix]; keys != nil {
				slices.Sort(keys)
				t.pending = append(t.pending, invalidation{c, slices.Compact(keys)})
				delete(c.cache.changed, prefix)
			}
		}
	}
}

func (e *Engine) invalidateAll() {
	t := &e.tracking
	for c := range t.clients {
		t.pending = append(t.pending, invalidation{client: c})
	}
	clear(t.readers)
}

// sendInvalidations sends the queued messages. Those for except go behind its
// reply, and are left for the caller to flush.
func (e *Engine) sendInvalidations(except *Client) {
	e.tracking.queueBroadcasts()
	for _, m := range e.tracking.pending {
		c := m.client
		if !c.out.RESP3 { // RESP2 has no pushes
			continue
		}
		c.out.Push(2)
		c.out.Bulk("invalidate")
		if m.keys == nil {
			c.out.Null()
		} else {
			c.out.Bulks(m.keys)
		}
		if c != except {
			c.flush()
		}
	}
	e.tracking.pending = nil
}
