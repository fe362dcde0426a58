package clients

import (
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-redisstream/pkg/redisstream"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/footfall/footfall/redistest"
)

// TestWatermill has one subscriber of a group refuse a message and later die
// holding another, which a second subscriber claims.
func TestWatermill(t *testing.T) {
	t.Parallel()
	const topic, group = "orders", "billing"
	srv, quiet := redistest.Start(t), watermill.NopLogger{}
	subscribe := func(consumer string) (*redisstream.Subscriber, <-chan *message.Message) {
		subscriber := must(redisstream.NewSubscriber(redisstream.SubscriberConfig{
			Client:        connect(t, srv),
			Consumer:      consumer,
			ConsumerGroup: group,
			ClaimInterval: 20 * time.Millisecond,
			MaxIdleTime:   time.Hour,
		}, quiet))
		t.Cleanup(func() { subscriber.Close() })
		return subscriber, must(subscriber.Subscribe(t.Context(), topic))
	}
	expect := func(messages <-chan *message.Message, id string) *message.Message {
		t.Helper()
		m := receive(t, messages)
		if m.UUID != id || string(m.Payload) != "order "+id || m.Metadata.Get("shop") != "north" {
			t.Fatalf("got message %s with %q and %v, want message %s", m.UUID, m.Payload, m.Metadata, id)
		}
		return m
	}

	first, messages := subscribe("first")
	publisher := must(redisstream.NewPublisher(redisstream.PublisherConfig{Client: connect(t, srv)}, quiet))
	for _, id := range []string{"1", "2"} {
		m := message.NewMessage(id, []byte("order "+id))
		m.Metadata.Set("shop", "north")
		check(t, publisher.Publish(topic, m))
	}
	expect(messages, "1").Nack()
	expect(messages, "1").Ack()
	expect(messages, "2")
	check(t, first.Close())

	srv.Advance(2 * time.Hour)
	_, messages = subscribe("second")
	expect(messages, "2").Ack()
	rdb := connect(t, srv)
	eventually(t, "nothing is pending", func() bool { return must(rdb.XPending(t.Context(), topic, group).Result()).Count == 0 })
}
