package miniredis

import (
	"cmp"
	"slices"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/memconn"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// Publish sends a message, and returns how many copies went out.
func (m *Miniredis) Publish(channel, message string) int {
	return countOf(m.ask("PUBLISH", channel, message))
}

// PubSubChannels returns the channels that have a subscriber and match pattern, in
// order. An empty pattern matches all.
func (m *Miniredis) PubSubChannels(pattern string) []string {
	return textsOf(m.ask("PUBSUB", "CHANNELS", cmp.Or(pattern, "*")))
}

// PubSubNumSub returns how many subscribers each channel has.
func (m *Miniredis) PubSubNumSub(channels ...string) map[string]int {
	counts := map[string]int{}
	for pair := range slices.Chunk(m.ask(with(channels, "PUBSUB", "NUMSUB")...).Items, 2) {
		counts[pair[0].Text] = countOf(pair[1])
	}
	return counts
}

// PubSubNumPat returns how many subscriptions to patterns there are.
func (m *Miniredis) PubSubNumPat() (n int) {
	m.core.Step(func() {
		for _, pattern := range m.core.Subscriptions(session.Pattern) {
			n += m.core.Subscribers(session.Pattern, pattern)
		}
	})
	return n
}

func countOf(reply resp.Reply) int {
	n, _ := resp.ParseInt(reply.Text)
	return int(n)
}

// A PubsubMessage is a message for a subscription to a channel.
type PubsubMessage struct {
	Channel string
	Message string
}

// A PubsubPmessage is a message for a subscription to a pattern.
type PubsubPmessage struct {
	Pattern string
	Channel string
	Message string
}

// A Subscriber receives messages in the test itself. They wait for it in order,
// so a publisher never does.
type Subscriber struct {
	client      *session.Client
	sink, queue *memconn.Conn // the two ends of the connection that its pushes take
	messages    chan PubsubMessage
	pmessages   chan PubsubPmessage
}

// NewSubscriber returns a Subscriber with no subscription. It lasts until it is
// closed, or m is.
func (m *Miniredis) NewSubscriber() *Subscriber {
	s := &Subscriber{messages: make(chan PubsubMessage), pmessages: make(chan PubsubPmessage)}
	s.sink, s.queue = memconn.New()
	s.client = m.core.Direct(s.sink)
	go s.deliver()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers = append(m.subscribers, s)
	return s
}

func (s *Subscriber) deliver() {
	defer close(s.messages)
	defer close(s.pmessages)
	for r := resp.NewReader(s.queue); !s.queue.Closed(); {
		push, err := r.Reply()
		if err != nil {
			return
		}
		if words := textsOf(push); words[0] == "message" {
			send(s.messages, PubsubMessage{words[1], words[2]}, s.queue.Ended())
		} else {
			send(s.pmessages, PubsubPmessage{words[1], words[2], words[3]}, s.queue.Ended())
		}
	}
}

func send[T any](to chan<- T, message T, closed <-chan struct{}) {
	select {
	case to <- message:
	case <-closed:
	}
}

// Close ends the subscriptions, and closes the channels of Messages and Pmessages.
// Messages that have not been received are dropped.
func (s *Subscriber) Close() {
	s.client.Server.Step(s.client.Reset)
	_ = s.queue.Close() // it never fails
}

// Messages returns the channel of the messages for [Subscriber.Subscribe].
func (s *Subscriber) Messages() <-chan PubsubMessage { return s.messages }

// Pmessages returns the channel of the messages for [Subscriber.Psubscribe].
func (s *Subscriber) Pmessages() <-chan PubsubPmessage { return s.pmessages }

// Subscribe adds a channel, and returns [Subscriber.Count].
func (s *Subscriber) Subscribe(c string) int { return s.change("SUBSCRIBE", c) }

// Unsubscribe removes a channel, and returns [Subscriber.Count].
func (s *Subscriber) Unsubscribe(c string) int { return s.change("UNSUBSCRIBE", c) }

// Psubscribe adds a pattern, and returns [Subscriber.Count].
func (s *Subscriber) Psubscribe(pat string) int { return s.change("PSUBSCRIBE", pat) }

// Punsubscribe removes a pattern, and returns [Subscriber.Count].
func (s *Subscriber) Punsubscribe(pat string) int { return s.change("PUNSUBSCRIBE", pat) }

func (s *Subscriber) change(command, name string) (count int) {
	s.client.Server.Step(func() { count = countOf(s.client.Ask(command, name).Items[2]) })
	return count
}

// Channels returns its channels, in order.
func (s *Subscriber) Channels() []string { return s.names(session.Channel) }

// Patterns returns its patterns, in order.
func (s *Subscriber) Patterns() []string { return s.names(session.Pattern) }

// Count returns how many channels and patterns it has.
func (s *Subscriber) Count() int { return len(s.Channels()) + len(s.Patterns()) }

func (s *Subscriber) names(t session.Topic) (names []string) {
	s.client.Server.Step(func() { names = s.client.Subscriptions(t) })
	return names
}

// Publish sends a message to s alone, and returns how many copies it got.
func (s *Subscriber) Publish(c, msg string) (copies int) {
	var out resp.Writer
	if slices.Contains(s.Channels(), c) {
		out.Bulks([]string{"message", c, msg})
		copies++
	}
	for _, pattern := range s.Patterns() {
		if glob.Match(pattern, c) {
			out.Bulks([]string{"pmessage", pattern, c, msg})
			copies++
		}
	}
	_, _ = s.sink.Write(out.Buf) // only the other end ever closes
	return copies
}
