package redisstore

import (
	"errors"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A stream is the plain key of its name. Its replies are read raw, since go-redis's typed ones
// lose the order of an entry's fields.

func (s streamKeys) plan(w *step, op engine.Op) bool {
	key := s.layout.Name(engine.HeadOf(op).Key)
	w.explain = func(err error) error { return explainStream(err, "") }
	switch op := op.(type) {
	case *streams.Add:
		w.then(w.Add(addArgs(key, op)...), func(r wire.Reply) { op.Added = idIn(r) })
	case *streams.Trim:
		w.then(w.Add(trimArgs(key, op.Trim)...), func(r wire.Reply) { op.Removed = int(r.Int()) })
	case *streams.Delete:
		w.then(w.Add(deleteArgs(key, op.Policy, nil, op.IDs)...), func(r wire.Reply) { op.Outcomes = outcomesIn(r) })
	case *streams.SetID:
		w.Add(wire.Script(setIDScript, []string{key}, setIDArgs(op.To)...)...)
	case *streams.Push:
		w.alone = func() error { return s.replace(w.ctx, w.space, "stream", []string{key}, streamParts(op.From)) }
	default:
		group, known := planOnGroup(w, key, op)
		w.explain = func(err error) error { return explainStream(err, group) }
		return known
	}
	return true
}

func planOnGroup(w *step, key string, op engine.Op) (group string, known bool) {
	switch op := op.(type) {
	case *streams.CreateGroup:
		w.Add(append([]any{"xgroup", "create", key, op.Group}, positionArgs(op.Start, "mkstream")...)...)
		return op.Group, true
	case *streams.MoveGroup:
		w.Add(append([]any{"xgroup", "setid", key, op.Group}, positionArgs(op.To)...)...)
		return op.Group, true
	case *streams.DestroyGroup:
		w.flag(&op.Existed, w.Add(wire.Script(destroyScript, []string{key}, op.Group)...))
		return op.Group, true
	case *streams.CreateConsumer:
		w.flag(&op.Created, w.Add("xgroup", "createconsumer", key, op.Group, op.Consumer))
		return op.Group, true
	case *streams.DeleteConsumer:
		w.then(w.Add("xgroup", "delconsumer", key, op.Group, op.Consumer), func(r wire.Reply) { op.Pending = int(r.Int()) })
		return op.Group, true
	case *streams.Ack:
		w.frees = true
		w.Add(groupProbe(key, op.Group)...) // XACK does not refuse a missing group
		if op.Acked = 0; len(op.IDs) > 0 {
			w.then(w.Add(withIDs([]any{"xack", key, op.Group}, op.IDs)...), func(r wire.Reply) { op.Acked = int(r.Int()) })
		}
		return op.Group, true
	case *streams.AckDelete:
		w.then(w.Add(deleteArgs(key, op.Policy, &op.Group, op.IDs)...), func(r wire.Reply) { op.Outcomes = outcomesIn(r) })
		return op.Group, true
	}
	return planDelivery(w, key, op)
}

func planDelivery(w *step, key string, op engine.Op) (group string, known bool) {
	switch op := op.(type) {
	case *streams.Read:
		w.then(w.Add(readNewArgs(key, op)...), func(r wire.Reply) { op.Entries = newEntriesIn(r, key) })
		return op.Group, true
	case *streams.ReadPending:
		w.then(w.Add(readPendingArgs(key, op)...), func(r wire.Reply) { op.Entries = deliveredIn(r) })
		return op.Group, true
	case *streams.Claim:
		w.then(w.Add(claimArgs(key, op)...), func(r wire.Reply) { op.Entries = deliveredIn(r) })
		return op.Group, true
	case *streams.AutoClaim:
		args := []any{"XAUTOCLAIM", key, op.Group, op.Consumer, op.MinIdle, op.Start.String(), "count", min(op.Count, mostClaimed)}
		if op.JustID {
			args = append(args, "justid")
		}
		w.then(w.Add(deliverArgs(key, op.Group, args)...), func(r wire.Reply) {
			op.Entries, op.Next, op.Deleted = deliveredIn(r), idIn(r.At(2).At(0)), nil
			for _, id := range r.At(2).At(2).List() {
				op.Deleted = append(op.Deleted, idIn(id))
			}
		})
		return op.Group, true
	}
	return "", false
}

// mostClaimed bounds XAUTOCLAIM's COUNT, for which the server allocates room at once.
const mostClaimed = 1 << 20

// groupProbe returns a cheap read that fails if a group is missing.
func groupProbe(key, group string) []any { return []any{"xpending", key, group, "-", "+", 0} }

func withIDs(args []any, ids []streamcore.ID) []any {
	for _, id := range ids {
		args = append(args, id.String())
	}
	return args
}

func withCount(args []any, count int) []any {
	if count > 0 {
		return append(args, "count", count)
	}
	return args
}

func positionArgs(p streamcore.Position, options ...any) []any {
	args := append([]any{p.After.String()}, options...)
	if p.AtEnd {
		args[0] = "$"
	}
	if p.EntriesRead != streamcore.Unknown {
		args = append(args, "entriesread", p.EntriesRead)
	}
	return args
}

func setIDArgs(to streamcore.SetID) []any {
	args := []any{to.Last.String()}
	if to.EntriesAdded != streamcore.Unknown {
		args = append(args, "entriesadded", to.EntriesAdded)
	}
	if to.MaxDeleted != (streamcore.ID{}) {
		args = append(args, "maxdeletedid", to.MaxDeleted.String())
	}
	return args
}

var policyWords = map[streamcore.Policy]string{streamcore.KeepRef: "KEEPREF", streamcore.DelRef: "DELREF", streamcore.Acked: "ACKED"}

func thresholdArgs(t streamcore.Trim) []any {
	switch t.Strategy {
	case streamcore.ByMaxLen:
		return []any{"MAXLEN", t.MaxLen}
	case streamcore.ByMinID:
		return []any{"MINID", t.MinID.String()}
	default:
		return []any{"MINID", "0-0"} // which keeps all
	}
}

func trimArgs(key string, t streamcore.Trim) []any {
	if t.Policy == streamcore.KeepRef {
		return append([]any{"xtrim", key}, thresholdArgs(t)...)
	}
	return wire.Script(trimScript, []string{key}, append(thresholdArgs(t), policyWords[t.Policy])...)
}

func addArgs(key string, op *streams.Add) []any {
	entry := wire.With([]any{op.ID.String()}, op.Fields)
	switch {
	case op.Trim.Strategy == streamcore.NoTrim:
		return append([]any{"xadd", key}, entry...)
	case op.Trim.Policy == streamcore.KeepRef:
		return slices.Concat([]any{"xadd", key}, thresholdArgs(op.Trim), entry)
	}
	return wire.Script(addScript, []string{key}, slices.Concat(thresholdArgs(op.Trim), []any{policyWords[op.Trim.Policy]}, entry)...)
}

// deleteArgs is XDELEX or, given a group, XACKDEL.
func deleteArgs(key string, p streamcore.Policy, group *string, ids []streamcore.ID) []any {
	args := []any{policyWords[p], false, ""}
	if group != nil {
		args[1], args[2] = true, *group
	}
	return wire.Script(deleteScript, []string{key}, withIDs(args, ids)...)
}

func readNewArgs(key string, op *streams.Read, options ...any) []any {
	args := withCount([]any{"xreadgroup", "group", op.Group, op.Consumer}, op.Count)
	if op.NoAck {
		args = append(args, "noack")
	}
	return append(append(args, options...), "streams", key, ">")
}

// deliverArgs returns the script that runs a command, and adds each entry's count of deliveries.
func deliverArgs(key, group string, command []any) []any {
	return wire.Script(deliverScript, []string{key}, append([]any{group}, command...)...)
}

func readPendingArgs(key string, op *streams.ReadPending) []any {
	if op.After == streamcore.MaxID { // which XREADGROUP takes for ">"
		return claimArgs(key, &streams.Claim{Taker: op.Taker, Options: streamcore.NewClaim(0)})
	}
	args := withCount([]any{"XREADGROUP", "group", op.Group, op.Consumer}, op.Count)
	return deliverArgs(key, op.Group, append(args, "streams", key, op.After.String()))
}

func claimArgs(key string, op *streams.Claim) []any {
	o, ids := op.Options, op.IDs
	if len(ids) == 0 {
		ids = []streamcore.ID{{}} // XCLAIM needs one, and no entry has this
	}
	args := withIDs([]any{"XCLAIM", key, op.Group, op.Consumer, o.MinIdle}, ids)
	if o.Time >= 0 && o.Time <= op.At {
		args = append(args, "idle", op.At-o.Time) // so the server's clock need not agree
	}
	if o.RetryCount >= 0 {
		args = append(args, "retrycount", o.RetryCount)
	}
	if o.Force {
		args = append(args, "force")
	}
	if o.JustID {
		args = append(args, "justid")
	}
	return deliverArgs(key, op.Group, append(args, "lastid", o.LastID.String()))
}

// streamRefusals has the start of each refusal that has an error of its own in memory.
var streamRefusals = []struct {
	start string
	err   error
}{
	{"BUSYGROUP", streams.ErrGroupExists},
	{"ERR The ID specified in XADD must be greater than 0-0", streams.ErrID},
	{"ERR The ID specified in X", streams.ErrOrder},
	{"ERR The stream has exhausted", streams.ErrOrder},
	{"ERR Elements are too large", streamcore.ErrFields},
	{"ERR The entries_added specified", streamcore.ErrOption},
	{"ERR this server lacks", errors.ErrUnsupported},
}

// explainStream turns the refusal of a command on a stream into the error that memory gives.
func explainStream(err error, group string) error {
	if wire.RefusedWith(err, "NOGROUP") || wire.RefusedWith(err, "ERR The XGROUP subcommand requires the key") {
		return fmt.Errorf("%w: %w", streams.NoGroup(group), err)
	}
	for _, refusal := range streamRefusals {
		if wire.RefusedWith(err, refusal.start) {
			return fmt.Errorf("stream: %w: %w", refusal.err, err)
		}
	}
	return err
}
