package commands

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/session"
)

func pubsubCommands() []command {
	const subscribing = noScript | whileSubscribed
	return []command{
		{"subscribe", -2, subscribing, nil, channels.subscribe},
		{"psubscribe", -2, subscribing, nil, patterns.subscribe},
		{"ssubscribe", -2, subscribing, allKeys, shardChannels.subscribe},
		{"unsubscribe", -1, subscribing, nil, channels.unsubscribe},
		{"punsubscribe", -1, subscribing, nil, patterns.unsubscribe},
		{"sunsubscribe", -1, subscribing, allKeys, shardChannels.unsubscribe},
		{"publish", 3, mayReplicate, nil, channels.publish},
		{"spublish", 3, mayReplicate, firstKey, shardChannels.publish},
		{"pubsub", -2, 0, nil, nil},
		{"pubsub|channels", -2, 0, nil, channels.list},
		{"pubsub|shardchannels", -2, 0, nil, shardChannels.list},
		{"pubsub|numsub", -2, 0, nil, channels.countSubscribers},
		{"pubsub|shardnumsub", -2, 0, nil, shardChannels.countSubscribers},
		{"pubsub|numpat", 2, 0, nil, countPatterns},
	}
}

// A topic is a kind of subscription, with the handlers for it.
type topic session.Topic

const (
	channels      = topic(session.Channel)
	patterns      = topic(session.Pattern)
	shardChannels = topic(session.ShardChannel)
)

func (t topic) subscribe(c *client, args []string) error {
	if t == shardChannels && c.InTransaction() {
		return errorf("SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
	}
	c.Subscribe(session.Topic(t), args[1:])
	return nil
}

func (t topic) unsubscribe(c *client, args []string) error {
	c.Unsubscribe(session.Topic(t), args[1:])
	return nil
}

func (t topic) publish(c *client, args []string) error {
	c.Out.Count(c.Server.Publish(session.Topic(t), args[1], args[2]))
	return nil
}

func (t topic) list(c *client, args []string) error {
	if len(args) > 3 {
		return errSubcommand(args)
	}
	names := c.Server.Subscriptions(session.Topic(t))
	if len(args) == 3 {
		names = slices.DeleteFunc(names, func(name string) bool { return !glob.Match(args[2], name) })
	}
	c.Out.Bulks(names)
	return nil
}

func (t topic) countSubscribers(c *client, args []string) error {
	names := args[2:]
	c.Out.Array(2 * len(names))
	for _, name := range names {
		c.Out.Key(name).Count(c.Server.Subscribers(session.Topic(t), name))
	}
	return nil
}

func countPatterns(c *client, _ []string) error {
	c.Out.Count(len(c.Server.Subscriptions(session.Pattern)))
	return nil
}
