package wire

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Command returns a command whose reply is left raw. Its name is in lower case.
func Command(ctx context.Context, args ...any) *redis.Cmd {
	cmd := redis.NewCmd(ctx, args...)
	// Unless it is told, a cluster client can take the second word for the key, and
	// pick the wrong node.
	if at := keyAt(args); at < len(args) {
		cmd.SetFirstKeyPos(int8(at))
	}
	return cmd
}

// Script returns the arguments that run some Lua.
func Script(source string, keys []string, args ...any) []any {
	return append(With([]any{"eval", source, len(keys)}, keys), args...)
}

// With appends a list to a command's arguments.
func With[T any](args []any, list []T) []any {
	for _, item := range list {
		args = append(args, item)
	}
	return args
}

// KeyOf returns the first key of one of our commands.
func KeyOf(cmd redis.Cmder) string {
	args := cmd.Args()
	if at := keyAt(args); at < len(args) {
		key, _ := args[at].(string)
		return key
	}
	return ""
}

func keyAt(args []any) int {
	switch args[0] {
	case "bitop", "xgroup", "xinfo":
		return 2
	case "eval":
		return 3
	case "xread", "xreadgroup":
		return len(args) - 2
	}
	return 1
}

// A Trip gathers the commands of one round trip, or of one transaction.
type Trip struct {
	ctx  context.Context
	Cmds []redis.Cmder
}

// NewTrip returns a Trip with no commands.
func NewTrip(ctx context.Context) *Trip { return &Trip{ctx: ctx} }

// Add adds a command. Its reply can be read once the commands have been sent.
func (t *Trip) Add(args ...any) *redis.Cmd {
	cmd := Command(t.ctx, args...)
	t.Cmds = append(t.Cmds, cmd)
	return cmd
}

// Each sends, in one round trip, the command that args gives for each item. It must be
// safe to repeat.
func Each[T any](ctx context.Context, c *Client, items []T, args func(T) []any) ([]Reply, error) {
	t := NewTrip(ctx)
	cmds := make([]*redis.Cmd, len(items))
	for i, item := range items {
		cmds[i] = t.Add(args(item)...)
	}
	if err := c.Send(ctx, t.Cmds...); err != nil {
		return nil, err
	}
	replies := make([]Reply, len(cmds))
	for i, cmd := range cmds {
		replies[i] = ReplyOf(cmd)
	}
	return replies, nil
}

// Int sends one command that is safe to repeat, and whose reply is an integer.
func (c *Client) Int(ctx context.Context, args ...any) (int64, error) {
	r, err := c.Do(ctx, args...)
	if err != nil {
		return 0, err
	}
	n := r.Int()
	return n, r.Err()
}

func unexpected(cmd *redis.Cmd) error {
	return fmt.Errorf("unexpected reply to %s: %.200s", cmd.Name(), fmt.Sprint(cmd.Val()))
}
