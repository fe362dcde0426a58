package wire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// ErrSlotsMoving is the error of a scan during which keys may have changed masters.
var ErrSlotsMoving = errors.New("the cluster is moving slots or failing over, so a scan could miss keys: run it again afterwards")

// EachMaster calls visit with a Client pinned to each master in turn. If it returns
// nil, no key has moved from one to another meanwhile.
func (c *Client) EachMaster(ctx context.Context, visit func(node *Client) error) error {
	clustered, err := c.isCluster(ctx)
	if err != nil {
		return err
	}
	if !clustered {
		return c.eachServer(ctx, visit)
	}
	during, err := c.eachShard(ctx, visit)
	if err != nil {
		return err
	}
	after, err := c.eachShard(ctx, func(*Client) error { return nil })
	if err == nil && !slices.Equal(during, after) {
		return ErrSlotsMoving
	}
	return err
}

// isCluster asks the server, since an app's wrapper hides the client's type, and
// a plain client can be of a cluster's node. No ACL can refuse HELLO.
func (c *Client) isCluster(ctx context.Context) (bool, error) {
	hello, err := c.Do(ctx, "hello")
	if RefusedWith(err, "ERR") { // a proxy, which shows its servers as one
		return false, nil
	}
	if err != nil {
		return false, err
	}
	mode, _ := hello.Field("mode").OptionalText()
	return mode == "cluster", nil
}

// eachServer is EachMaster for servers that are not a cluster. There is one,
// unless the app has given a cluster client a map of slots of its own.
func (c *Client) eachServer(ctx context.Context, visit func(node *Client) error) error {
	several, ok := c.client.(interface {
		ForEachMaster(context.Context, func(context.Context, *redis.Client) error) error
	})
	if !ok {
		// With no key, only a client of one server lends a connection. So a wrapper
		// that hides several is an error.
		return c.pinThrough(ctx, c.client, visit)
	}
	var turn sync.Mutex
	var failed error
	return several.ForEachMaster(ctx, func(ctx context.Context, server *redis.Client) error {
		turn.Lock()
		defer turn.Unlock()
		if failed == nil {
			failed = c.pinThrough(ctx, server, visit)
		}
		return failed
	})
}

// eachShard visits the master of the first slot that none has claimed, until all
// are claimed, and returns the claims. It takes each master's own word, since a
// client's map of the slots can be out of date.
func (c *Client) eachShard(ctx context.Context, visit func(node *Client) error) ([]claim, error) {
	var claims []claim
	var covered [Slots]bool
	for slot := range uint16(Slots) {
		if covered[slot] {
			continue
		}
		err := c.Pin(ctx, c.unusedKey(slot), func(node *Client) error {
			own, err := node.ownClaim(ctx)
			if err != nil {
				return err
			}
			if err := own.cover(&covered); err != nil {
				return err
			}
			if !covered[slot] { // the node has just lost it, or become a replica
				return ErrSlotsMoving
			}
			claims = append(claims, own)
			return visit(node)
		})
		if err != nil {
			return nil, err
		}
	}
	return claims, nil
}

// A claim is what a node says of itself in CLUSTER NODES.
type claim struct {
	id, epoch string
	slots     string // such as "0-5460 5462", and "[5461->-id]" for one that is moving
}

func (c *Client) ownClaim(ctx context.Context) (claim, error) {
	const idAt, flagsAt, epochAt, slotsAt = 0, 2, 6, 8
	nodes, err := c.Do(ctx, "cluster", "nodes")
	if err != nil {
		return claim{}, err
	}
	for line := range strings.Lines(nodes.Text()) {
		fields := strings.Fields(line)
		if len(fields) >= slotsAt && strings.Contains(fields[flagsAt], "myself") {
			return claim{fields[idAt], fields[epochAt], strings.Join(fields[slotsAt:], " ")}, nil
		}
	}
	return claim{}, fmt.Errorf("unexpected reply to CLUSTER NODES: %.200q", nodes.Text())
}

// cover marks the slots of c.
func (c claim) cover(covered *[Slots]bool) error {
	if strings.Contains(c.slots, "[") {
		return ErrSlotsMoving
	}
	for span := range strings.FieldsSeq(c.slots) {
		ends := strings.Split(span, "-")
		first, firstErr := strconv.ParseUint(ends[0], 10, 16)
		last, lastErr := strconv.ParseUint(ends[len(ends)-1], 10, 16)
		if firstErr != nil || lastErr != nil || last >= Slots {
			return fmt.Errorf("unexpected slots in CLUSTER NODES: %.200q", span)
		}
		for slot := first; slot <= last; slot++ {
			covered[slot] = true
		}
	}
	return nil
}
