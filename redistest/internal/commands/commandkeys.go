package commands

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/redisinfo"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func commandGetKeys(c *client, args []string) error {
	_, keys, err := keysOfCall(c, args[2:])
	if err == nil {
		c.Out.Bulks(keys)
	}
	return err
}

func commandGetKeysAndFlags(c *client, args []string) error {
	call := args[2:]
	spec, keys, err := keysOfCall(c, call)
	if err != nil {
		return err
	}
	c.Out.Array(len(keys))
	for i, key := range keys {
		flags := redisinfo.KeyFlags(spec.Name, i)
		if choose := variableKeyFlags[spec.Name]; choose != nil {
			flags = choose(call)
		}
		c.Out.Array(2)
		c.Out.Bulk(key)
		c.Out.Set(len(flags))
		for _, flag := range flags {
			c.Out.Status(flag)
		}
	}
	return nil
}

// keysOfCall returns the command that call names, and its keys.
func keysOfCall(c *client, call []string) (*session.Spec, []string, error) {
	spec, err := c.Server.Resolve(call)
	switch {
	case spec == nil:
		return nil, nil, errorf("Invalid command specified")
	case spec.Keys == nil || isPubSub(spec):
		return nil, nil, errorf("The command has no key arguments")
	case err != nil:
		return nil, nil, errorf("Invalid number of arguments specified for command")
	}
	keys := spec.KeysOf(call)
	if len(keys) == 0 && !hasRedisFlag(spec, "no_mandatory_keys") {
		return nil, nil, errorf("Invalid arguments specified for command")
	}
	return spec, keys, nil
}

// isPubSub reports whether a command's arguments are channels, which have slots
// but are no keys.
func isPubSub(spec *session.Spec) bool { return hasRedisFlag(spec, "pubsub") }

func hasRedisFlag(spec *session.Spec, flag string) bool {
	return slices.ContainsFunc(redisinfo.Command(spec.Name)[redisinfo.Flags].Items, func(r resp.Reply) bool { return r.Text == flag })
}

// variableKeyFlags has the commands whose options decide how they use their key.
var variableKeyFlags = map[string]func(call []string) []string{
	"set":      setKeyFlags,
	"delex":    delexKeyFlags,
	"bitfield": bitfieldKeyFlags,
}

func setKeyFlags(call []string) []string {
	switch opts := call[3:]; {
	case mentions(opts, "get"):
		return []string{"RW", "access", "update"}
	case hasValueCondition(opts):
		return []string{"RW", "update"}
	}
	return []string{"OW", "update"}
}

func delexKeyFlags(call []string) []string {
	if hasValueCondition(call[2:]) {
		return []string{"RW", "delete"}
	}
	return []string{"RM", "delete"}
}

func bitfieldKeyFlags(call []string) []string {
	if mentions(call[2:], "set", "incrby") {
		return []string{"RW", "access", "update"}
	}
	return []string{"RO", "access"}
}

func hasValueCondition(opts []string) bool { return mentions(opts, "ifeq", "ifne", "ifdeq", "ifdne") }

// mentions reports whether any of opts is one of the keywords.
func mentions(opts []string, keywords ...string) bool {
	return slices.ContainsFunc(opts, func(opt string) bool { return slices.Contains(keywords, keyword(opt)) })
}
