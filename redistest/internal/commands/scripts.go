package commands

import (
	"strings"

	"github.com/footfall/footfall/redistest/internal/lua"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func scriptCommands() []command {
	return []command{
		{"eval", -3, noScript | mayReplicate, countedKeys(2), mayWrite.eval},
		{"eval_ro", -3, readOnly | noScript, countedKeys(2), onlyReads.eval},
		{"evalsha", -3, noScript | mayReplicate, countedKeys(2), mayWrite.evalSHA},
		{"evalsha_ro", -3, readOnly | noScript, countedKeys(2), onlyReads.evalSHA},
		{"script", -2, 0, nil, nil},
		{"script|load", 3, noScript, nil, scriptLoad},
		{"script|exists", -3, noScript, nil, scriptExists},
		{"script|flush", -2, noScript, nil, scriptFlush},
		{"script|kill", 2, noScript | whileBusy, nil, killScript(session.Script)},
		{"script|debug", 3, noScript, nil, scriptDebug},
	}
}

const (
	errNoScript    replyError = "NOSCRIPT No matching script. Please use EVAL."
	errWritingCode replyError = "ERR Can not execute a script with write flag using *_ro command."
)

// scripting is a server's scripts and functions.
type scripting struct {
	scripts   lua.Scripts
	functions lua.Functions
	running   *functionCall // nil unless FCALL is in progress
}

func scriptingOf(c *client) *scripting { return session.State[scripting](c.Server) }

// A scriptMode tells the _RO commands from the others.
type scriptMode bool

const (
	mayWrite  scriptMode = false
	onlyReads scriptMode = true
)

func (m scriptMode) eval(c *client, args []string) error {
	return m.runScript(c, args, scriptingOf(c).scripts.Load)
}

func (m scriptMode) evalSHA(c *client, args []string) error {
	const shaLength = 40
	if len(args[1]) != shaLength {
		return errNoScript
	}
	return m.runScript(c, args, func(sha string) (*lua.Script, error) {
		if script := scriptingOf(c).scripts.Find(sha); script != nil {
			return script, nil
		}
		return nil, errNoScript
	})
}

func (m scriptMode) runScript(c *client, args []string, find func(string) (*lua.Script, error)) error {
	run, err := splitKeys(args[2:], errNotInteger)
	if err != nil {
		return err
	}
	script, err := find(args[1])
	if err != nil {
		return err
	}
	host := &scriptHost{client: c, mode: m}
	if script.Declared {
		if err := host.holdTo(script.Flags, run.Keys); err != nil {
			return err
		}
	}
	scripts := &scriptingOf(c).scripts
	run.Host = host
	return host.run(session.Script, func() (resp.Reply, error) { return scripts.Run(script, run) })
}

// declaredEffect returns a command's [session.Spec.Declared]. A script without
// flags has no effect of its own: each of its commands is judged as it comes.
func declaredEffect(command string) func(*session.Server, []string) session.Effect {
	command = strings.TrimSuffix(command, "_ro")
	if command != "eval" && command != "evalsha" && command != "fcall" {
		return nil
	}
	return func(s *session.Server, args []string) session.Effect {
		flags, declared := session.State[scripting](s).flagsOf(command, args[1])
		writes := declared && flags&lua.NoWrites == 0
		return session.Effect{Writes: writes, Grows: writes && flags&lua.AllowOOM == 0}
	}
}

// flagsOf returns the flags of the code that a command's first argument stands for.
func (s *scripting) flagsOf(command, code string) (flags lua.Flags, declared bool) {
	switch command {
	case "eval":
		return lua.FlagsOf(code)
	case "evalsha":
		if script := s.scripts.Find(code); script != nil {
			return script.Flags, script.Declared
		}
	case "fcall":
		if function := s.functions.Find(code); function != nil {
			return function.Flags, true
		}
	}
	return 0, false
}

// splitKeys reads a number of keys, the keys, and the other arguments.
func splitKeys(args []string, notNumber replyError) (lua.Run, error) {
	n, err := parseIntOr(args[0], notNumber)
	rest := args[1:]
	switch {
	case err != nil:
		return lua.Run{}, err
	case n > int64(len(rest)):
		return lua.Run{}, errorf("Number of keys can't be greater than number of args")
	case n < 0:
		return lua.Run{}, errorf("Number of keys can't be negative")
	}
	return lua.Run{Keys: rest[:n], Args: rest[n:]}, nil
}

func scriptLoad(c *client, args []string) error {
	script, err := scriptingOf(c).scripts.Load(args[2])
	if err == nil {
		c.Out.Bulk(script.SHA)
	}
	return err
}

func scriptExists(c *client, args []string) error {
	c.Out.Array(len(args) - 2)
	for _, sha := range args[2:] {
		c.Out.Bool(scriptingOf(c).scripts.Find(sha) != nil)
	}
	return nil
}

// isFlushMode reports whether opts is SYNC, ASYNC or nothing.
func isFlushMode(opts []string) bool {
	return len(opts) == 0 || len(opts) == 1 && (keyword(opts[0]) == "sync" || keyword(opts[0]) == "async")
}

func scriptFlush(c *client, args []string) error {
	if !isFlushMode(args[2:]) {
		return errorf("SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	scriptingOf(c).scripts = lua.Scripts{}
	c.Out.OK()
	return nil
}

func killScript(kind session.ScriptKind) session.Handler {
	return func(c *client, _ []string) error {
		err := c.Server.KillScript(kind)
		if err == nil {
			c.Out.OK()
		}
		return err
	}
}

func scriptDebug(c *client, args []string) error {
	switch mode := keyword(args[2]); mode {
	case "no":
		c.Out.OK()
		return nil
	case "yes", "sync":
		return errLacks("script debug " + mode)
	}
	return errorf("Use SCRIPT DEBUG YES/SYNC/NO")
}
