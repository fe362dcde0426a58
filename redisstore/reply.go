package redisstore

import (
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/stream"
)

// A reply is part of a command's raw answer, in RESP2 or RESP3. A part of the
// wrong shape reads as zero, and makes err report the whole answer.
type reply struct {
	value any
	cmd   *redis.Cmd
	bad   *bool
}

// replyOf returns the answer to cmd, which is nil if it was never queued.
func replyOf(cmd *redis.Cmd) reply {
	r := reply{cmd: cmd, bad: new(bool)}
	if cmd != nil {
		r.value = cmd.Val()
	}
	return r
}

func (r reply) err() error {
	if *r.bad {
		return unexpected(r.cmd)
	}
	return nil
}

func (r reply) part(value any) reply { return reply{value, r.cmd, r.bad} }

func as[T any](r reply) T {
	v, ok := r.value.(T)
	*r.bad = *r.bad || !ok
	return v
}

func (r reply) text() string { return as[string](r) }

func (r reply) id() stream.ID {
	id, err := stream.ParseID(r.text())
	*r.bad = *r.bad || err != nil
	return id
}

func (r reply) optionalInt() *int64 {
	if r.value == nil {
		return nil
	}
	return new(as[int64](r))
}

func (r reply) list() []reply {
	var items []reply
	for _, item := range as[[]any](r) {
		items = append(items, r.part(item))
	}
	return items
}

func (r reply) texts() []string {
	var texts []string
	for _, item := range as[[]any](r) {
		texts = append(texts, r.part(item).text())
	}
	return texts
}

func (r reply) at(i int) reply {
	if items := as[[]any](r); i < len(items) {
		return r.part(items[i])
	}
	return r.part(nil)
}

// field looks name up in a map, which RESP2 sends as a list of pairs.
func (r reply) field(name string) reply {
	if fields, ok := r.value.(map[any]any); ok {
		return r.part(fields[name])
	}
	for pairs := as[[]any](r); len(pairs) >= 2; pairs = pairs[2:] {
		if pairs[0] == name {
			return r.part(pairs[1])
		}
	}
	return r.part(nil)
}
