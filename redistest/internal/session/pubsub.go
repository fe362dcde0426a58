package session

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// A Topic is a kind of thing to subscribe to.
type Topic int

// The topics.
const (
	Channel Topic = iota
	Pattern
	ShardChannel
	numTopics
)

// prefix returns the letter that a topic adds to "subscribe" and "message".
func (t Topic) prefix() string { return [...]string{Channel: "", Pattern: "p", ShardChannel: "s"}[t] }

// Subscribe subscribes c to each name, and confirms it.
func (c *Client) Subscribe(t Topic, names []string) {
	s := c.Server
	if c.subscriptions[t] == nil {
		c.subscriptions[t] = map[string]bool{}
	}
	if s.subscribers[t] == nil {
		s.subscribers[t] = map[string]clientSet{}
	}
	for _, name := range names {
		if s.subscribers[t][name] == nil {
			s.subscribers[t][name] = clientSet{}
		}
		s.subscribers[t][name][c] = true
		c.subscriptions[t][name] = true
		c.confirm(t, "subscribe", &name)
	}
}

// Unsubscribe undoes Subscribe, and confirms it. No names means all of them.
func (c *Client) Unsubscribe(t Topic, names []string) {
	if len(names) == 0 {
		names = c.Subscriptions(t)
	}
	if len(names) == 0 {
		c.confirm(t, "unsubscribe", nil)
	}
	for _, name := range names {
		c.leave(t, name)
		c.confirm(t, "unsubscribe", &name)
	}
}

func (c *Client) leave(t Topic, name string) {
	subscribers := c.Server.subscribers[t]
	delete(c.subscriptions[t], name)
	delete(subscribers[name], c)
	if len(subscribers[name]) == 0 {
		delete(subscribers, name)
	}
}

func (c *Client) leaveAll() {
	for t := range numTopics {
		for name := range c.subscriptions[t] {
			c.leave(t, name)
		}
	}
}

// confirm writes the push that stands in for a reply. Its count takes channels
// and patterns together.
func (c *Client) confirm(t Topic, verb string, name *string) {
	c.muted = false
	c.Out.Push(3)
	c.Out.Bulk(t.prefix() + verb)
	if name == nil {
		c.Out.Null()
	} else {
		c.Out.Bulk(*name)
	}
	if t == ShardChannel {
		c.Out.Count(len(c.subscriptions[t]))
	} else {
		c.Out.Count(len(c.subscriptions[Channel]) + len(c.subscriptions[Pattern]))
	}
}

// Subscriptions returns the names that c subscribes to, in order.
func (c *Client) Subscriptions(t Topic) []string { return slices.Sorted(maps.Keys(c.subscriptions[t])) }

// Subscribed reports whether c has any subscription.
func (c *Client) Subscribed() bool {
	return len(c.subscriptions[Channel])+len(c.subscriptions[Pattern])+len(c.subscriptions[ShardChannel]) > 0
}

// Subscriptions returns the names that have a subscriber, in order.
func (s *Server) Subscriptions(t Topic) []string { return slices.Sorted(maps.Keys(s.subscribers[t])) }

// Subscribers returns how many clients subscribe to name.
func (s *Server) Subscribers(t Topic, name string) int { return len(s.subscribers[t][name]) }

// Publish sends a message on a Channel or a ShardChannel, and returns how many
// copies went out.
func (s *Server) Publish(t Topic, channel, message string) (copies int) {
	send := func(to clientSet, items ...string) {
		for c := range to {
			w := c.push(len(items))
			for _, item := range items {
				w.Bulk(item)
			}
		}
		copies += len(to)
	}
	send(s.subscribers[t][channel], t.prefix()+"message", channel, message)
	if t == ShardChannel {
		return copies
	}
	var patterns []string
	for pattern := range s.subscribers[Pattern] {
		if glob.Match(pattern, channel) {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	for _, pattern := range patterns {
		send(s.subscribers[Pattern][pattern], "pmessage", pattern, channel, message)
	}
	return copies
}

// notify publishes a keyspace event, if the settings ask for it.
func (s *Server) notify(key keyspace.Key, event keyspace.Event) {
	wanted := s.Settings.Events
	if wanted.Classes&event.Class == 0 {
		return
	}
	db := strconv.Itoa(key.DB.Index())
	if wanted.ByKey {
		s.Publish(Channel, "__keyspace@"+db+"__:"+key.Name, event.Name)
	}
	if wanted.ByEvent {
		s.Publish(Channel, "__keyevent@"+db+"__:"+event.Name, key.Name)
	}
	if len(event.Fields) > 0 {
		s.notifyFields(db, key.Name, event)
	}
}

// notifyFields publishes an event on the channels that name the fields of a hash.
func (s *Server) notifyFields(db, key string, event keyspace.Event) {
	wanted := s.Settings.Events
	if wanted.FieldsByKey {
		s.Publish(Channel, "__subkeyspace@"+db+"__:"+key, event.Name+"|"+withLengths(event.Fields...))
	}
	if wanted.FieldsByEvent {
		s.Publish(Channel, "__subkeyevent@"+db+"__:"+event.Name, withLengths(key)+"|"+withLengths(event.Fields...))
	}
	// A line break parts the key from the field, so a key that has one is left out.
	if wanted.ByField && !strings.Contains(key, "\n") {
		for _, field := range event.Fields {
			s.Publish(Channel, "__subkeyspaceitem@"+db+"__:"+key+"\n"+field, event.Name)
		}
	}
	if wanted.FieldsByKeyAndEvent {
		s.Publish(Channel, "__subkeyspaceevent@"+db+"__:"+event.Name+"|"+key, withLengths(event.Fields...))
	}
}

// withLengths lists names like this: 1:a,2:bc.
func withLengths(names ...string) string {
	items := make([]string, len(names))
	for i, name := range names {
		items[i] = strconv.Itoa(len(name)) + ":" + name
	}
	return strings.Join(items, ",")
}
