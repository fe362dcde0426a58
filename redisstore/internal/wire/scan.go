package wire

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// followCursor calls visit with each page of a SCAN, HSCAN or ZSCAN, whose arguments go before
// and after the cursor. The Client must be pinned: a cursor is valid only in the process that
// gave it, and any other would accept it and skip data.
func (c *Client) followCursor(ctx context.Context, before, after []any, visit func([]string) error) error {
	for cursor := uint64(0); ; {
		page := redis.NewScanCmd(ctx, nil, slices.Concat(before, []any{cursor, "count", MaxItems}, after)...)
		if err := c.Send(ctx, page); err != nil {
			return err
		}
		items, next := page.Val()
		if err := visit(items); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// ScanPairs calls visit with each member of a sorted set and its score, or each field of a
// hash and its value. The command is "zscan" or "hscan". It finds all that exist
// throughout, perhaps twice, or fails. A connection is held meanwhile.
func (c *Client) ScanPairs(ctx context.Context, command, key string, visit func(name, value string) error) error {
	return c.Pin(ctx, key, func(node *Client) error {
		return node.followCursor(ctx, []any{command, key}, nil, func(pairs []string) error {
			for ; len(pairs) >= 2; pairs = pairs[2:] {
				if err := visit(pairs[0], pairs[1]); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// ScanKeys calls visit with batches of the keys that match glob, and with the node that holds
// them. It finds every key that exists throughout, perhaps twice, or fails. If ofType is not
// empty, only keys of that TYPE count. It is SCAN.
//
// A connection is held meanwhile, so visit should send through node alone. If it waited for
// another, enough scans at once would empty the pool.
func (c *Client) ScanKeys(ctx context.Context, glob, ofType string, visit func(node *Client, keys []string) error) error {
	options := []any{"match", glob}
	if ofType != "" {
		options = append(options, "type", ofType)
	}
	return c.EachMaster(ctx, func(node *Client) error {
		return node.followCursor(ctx, []any{"scan"}, options, func(keys []string) error { return visit(node, keys) })
	})
}

// CountKeys is DBSIZE, over all masters.
func (c *Client) CountKeys(ctx context.Context) (int64, error) {
	if err := c.Ready(ctx); err != nil {
		return 0, err
	}
	n, err := c.client.DBSize(ctx).Result()
	return n, c.diagnose(ctx, err, nil)
}
