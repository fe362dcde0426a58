package redisstore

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

var errSlotsMoving = errors.New("the cluster is moving slots or failing over, so a scan could miss keys: run it again afterwards")

// eachMaster calls visit with a DB pinned to each master in turn. If it returns
// nil, no key has moved from one to another meanwhile.
func (db *DB) eachMaster(ctx context.Context, visit func(node *DB) error) error {
	clustered, err := db.isCluster(ctx)
	if err != nil {
		return err
	}
	if !clustered {
		return db.eachServer(ctx, visit)
	}
	during, err := db.eachShard(ctx, visit)
	if err != nil {
		return err
	}
	after, err := db.eachShard(ctx, func(*DB) error { return nil })
	if err == nil && !slices.Equal(during, after) {
		return errSlotsMoving
	}
	return err
}

// isCluster asks the server, since an app's wrapper hides the client's type, and
// a plain client can be of a cluster's node. No ACL can refuse HELLO.
func (db *DB) isCluster(ctx context.Context) (bool, error) {
	var hello *redis.Cmd
	err := db.send(ctx, func(p redis.Pipeliner) { hello = p.Do(ctx, "hello") })
	if refusedWith(err, "ERR") { // a proxy, which shows its servers as one
		return false, nil
	}
	return err == nil && replyOf(hello).field("mode").value == "cluster", err
}

// eachServer is eachMaster for servers that are not a cluster. There is one,
// unless the app has given a cluster client a map of slots of its own.
func (db *DB) eachServer(ctx context.Context, visit func(node *DB) error) error {
	several, ok := db.client.(interface {
		ForEachMaster(context.Context, func(context.Context, *redis.Client) error) error
	})
	if !ok {
		// With no key, only a client of one server lends a connection. So a wrapper
		// that hides several is an error.
		return db.pinThrough(ctx, db.client, visit)
	}
	var turn sync.Mutex
	var failed error
	return several.ForEachMaster(ctx, func(ctx context.Context, server *redis.Client) error {
		turn.Lock()
		defer turn.Unlock()
		if failed == nil {
			failed = db.pinThrough(ctx, server, visit)
		}
		return failed
	})
}

// eachShard visits the master of the first slot that none has claimed, until all
// are claimed, and returns the claims. It takes each master's own word, since a
// client's map of the slots can be out of date.
func (db *DB) eachShard(ctx context.Context, visit func(node *DB) error) ([]claim, error) {
	var claims []claim
	var covered [slots]bool
	for slot := range uint16(slots) {
		if covered[slot] {
			continue
		}
		err := db.pin(ctx, db.scratchKey(keyInSlot(slot)), func(node *DB) error {
			c, err := node.ownClaim(ctx)
			if err != nil {
				return err
			}
			if err := c.cover(&covered); err != nil {
				return err
			}
			if !covered[slot] { // the node has just lost it, or become a replica
				return errSlotsMoving
			}
			claims = append(claims, c)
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

func (db *DB) ownClaim(ctx context.Context) (claim, error) {
	const idAt, flagsAt, epochAt, slotsAt = 0, 2, 6, 8
	var nodes *redis.StringCmd
	if err := db.send(ctx, func(p redis.Pipeliner) { nodes = p.ClusterNodes(ctx) }); err != nil {
		return claim{}, err
	}
	for line := range strings.Lines(nodes.Val()) {
		fields := strings.Fields(line)
		if len(fields) >= slotsAt && strings.Contains(fields[flagsAt], "myself") {
			return claim{fields[idAt], fields[epochAt], strings.Join(fields[slotsAt:], " ")}, nil
		}
	}
	return claim{}, fmt.Errorf("unexpected reply to CLUSTER NODES: %.200q", nodes.Val())
}

// cover marks the slots of c.
func (c claim) cover(covered *[slots]bool) error {
	if strings.Contains(c.slots, "[") {
		return errSlotsMoving
	}
	for span := range strings.FieldsSeq(c.slots) {
		ends := strings.Split(span, "-")
		first, firstErr := strconv.ParseUint(ends[0], 10, 16)
		last, lastErr := strconv.ParseUint(ends[len(ends)-1], 10, 16)
		if firstErr != nil || lastErr != nil || last >= slots {
			return fmt.Errorf("unexpected slots in CLUSTER NODES: %.200q", span)
		}
		for slot := first; slot <= last; slot++ {
			covered[slot] = true
		}
	}
	return nil
}
