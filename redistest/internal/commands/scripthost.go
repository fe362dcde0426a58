package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/lua"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// A scriptHost lets one run of a script call commands as its client.
type scriptHost struct {
	client *client
	mode   scriptMode
	ctx    context.Context // ends when the script must

	declared    bool     // it has flags, even if none is set
	oneSlot     bool     // in a cluster, all its keys must share a slot
	earlierKeys []string // some that it has declared or used
}

// holdTo applies the flags that a script declares, or says why it may not run.
func (h *scriptHost) holdTo(flags lua.Flags, keys []string) error {
	h.declared = true
	h.oneSlot, h.earlierKeys = flags&lua.AllowCrossSlotKeys == 0, keys
	switch {
	case flags&lua.NoCluster != 0 && h.client.Server.Cluster:
		return errorf("Can not run script on cluster, 'no-cluster' flag is set.")
	case flags&lua.NoWrites != 0:
		h.mode = onlyReads
	case h.mode == onlyReads:
		return errWritingCode
	}
	return nil
}

// run calls script, and writes its reply.
func (h *scriptHost) run(kind session.ScriptKind, script func() (resp.Reply, error)) error {
	var reply resp.Reply
	err := h.client.RunScript(kind, h.declared, func(ctx context.Context) (err error) {
		h.ctx = ctx
		reply, err = script()
		return err
	})
	if err == nil {
		h.client.Out.Reply(reply)
	}
	return err
}

func (h *scriptHost) Call(args []string, resp3 bool) resp.Reply {
	if reply, answered := h.client.Intercept(args, resp3); answered {
		return reply
	}
	spec, err := h.client.Server.Resolve(args)
	switch {
	case spec == nil && strings.HasPrefix(err.Error(), "ERR unknown"):
		err = errorf("Unknown Redis command called from script")
	case spec == nil: // Redis has it, and the error says that the fake does not
	case err != nil:
		err = errorf("Wrong number of args calling Redis command from script")
	case spec.Is(noScript):
		err = errorf("This Redis command is not allowed from script")
	case h.mode == onlyReads && spec.Is(write|mayReplicate):
		err = errorf("Write commands are not allowed from read-only scripts.")
	case h.client.Server.Cluster:
		err = h.checkSlots(spec.Name, spec.KeysOf(args))
	}
	if err != nil {
		return resp.Reply{Kind: '-', Text: err.Error()}
	}
	return h.client.Call(spec, args, resp3)
}

// checkSlots holds the keys of one command to a cluster's rules.
func (h *scriptHost) checkSlots(command string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	slot := session.Slot(keys[0])
	elsewhere := func(key string) bool { return session.Slot(key) != slot }
	switch {
	case slices.ContainsFunc(keys, elsewhere):
		return errorf("Command '%s' in script attempted to access keys that don't hash to the same slot", command)
	case h.oneSlot && slices.ContainsFunc(h.earlierKeys, elsewhere):
		return errorf("Script attempted to access keys that do not hash to the same slot")
	}
	h.earlierKeys = keys[:1]
	return nil
}

func (h *scriptHost) Check(args []string) error {
	switch spec, err := h.client.Server.Resolve(args); {
	case spec == nil:
		return errorf("Invalid command passed to redis.acl_check_cmd()")
	case err != nil:
		return errorf("Wrong number of args for redis.acl_check_cmd()")
	}
	return nil
}

func (h *scriptHost) Poll() error { return context.Cause(h.ctx) }
