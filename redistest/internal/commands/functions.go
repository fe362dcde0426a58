package commands

import (
	"errors"
	"slices"
	"time"

	"github.com/footfall/footfall/redistest/internal/dump"
	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/lua"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func functionCommands() []command {
	return []command{
		{"fcall", -3, noScript | mayReplicate, countedKeys(2), mayWrite.fcall},
		{"fcall_ro", -3, readOnly | noScript, countedKeys(2), onlyReads.fcall},
		{"function", -2, 0, nil, nil},
		{"function|load", -3, write | noScript, nil, functionLoad},
		{"function|delete", 3, write | noScript, nil, functionDelete},
		{"function|flush", -2, write | noScript, nil, functionFlush},
		{"function|kill", 2, noScript | whileBusy, nil, killScript(session.Function)},
		{"function|list", -2, noScript, nil, functionList},
		{"function|stats", 2, noScript | whileBusy, nil, functionStats},
		{"function|dump", 2, noScript, nil, functionDump},
		{"function|restore", -3, write | noScript, nil, functionRestore},
	}
}

// A functionCall is an FCALL in progress.
type functionCall struct {
	name    string
	command []string
	started time.Time
}

func (m scriptMode) fcall(c *client, args []string) error {
	state := scriptingOf(c)
	function := state.functions.Find(args[1])
	if function == nil {
		return errorf("Function not found")
	}
	run, err := splitKeys(args[2:], "ERR Bad number of keys provided")
	if err != nil {
		return err
	}
	host := &scriptHost{client: c, mode: m}
	if err := host.holdTo(function.Flags, run.Keys); err != nil {
		return err
	}
	run.Host = host
	state.running = &functionCall{function.Name, args, time.Now()}
	defer func() { state.running = nil }()
	return host.run(session.Function, func() (resp.Reply, error) { return state.functions.Run(function, run) })
}

func functionLoad(c *client, args []string) error {
	opts, code := args[2:len(args)-1], args[len(args)-1]
	for _, option := range opts {
		if keyword(option) != "replace" {
			return errorf("Unknown option given: %s", cString(option))
		}
	}
	name, err := scriptingOf(c).functions.Load(code, len(opts) > 0)
	if err == nil {
		c.Server.Changes++
		c.Out.Bulk(name)
	}
	return err
}

func functionDelete(c *client, args []string) error {
	if !scriptingOf(c).functions.Delete(args[2]) {
		return errorf("Library not found")
	}
	c.Server.Changes++
	c.Out.OK()
	return nil
}

func functionFlush(c *client, args []string) error {
	if len(args) > 3 {
		return errSubcommand(args)
	}
	if !isFlushMode(args[2:]) {
		return errorf("FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	scriptingOf(c).functions = lua.Functions{}
	c.Server.Changes++
	c.Out.OK()
	return nil
}

func functionList(c *client, args []string) error {
	withCode, filtered, pattern := false, false, "*"
	for opts := options(args[2:]); opts.more(); {
		option := opts.next()
		switch name := keyword(option); {
		case name == "withcode" && !withCode:
			withCode = true
		case name == "libraryname" && !filtered && opts.more():
			filtered, pattern = true, lower(opts.next())
		case name == "libraryname" && !filtered:
			return errorf("library name argument was not given")
		default:
			return errorf("Unknown argument %s", cString(option))
		}
	}
	libraries := slices.DeleteFunc(scriptingOf(c).functions.Libraries(), func(library *lua.Library) bool {
		return !glob.Match(pattern, lower(library.Name))
	})
	c.Out.Array(len(libraries))
	for _, library := range libraries {
		replyLibrary(&c.Out, library, withCode)
	}
	return nil
}

func replyLibrary(out *resp.Writer, library *lua.Library, withCode bool) {
	if withCode {
		out.Map(4)
	} else {
		out.Map(3)
	}
	out.Key("library_name").Bulk(library.Name)
	out.Key("engine").Bulk("LUA")
	out.Key("functions").Array(len(library.Functions))
	for _, function := range library.Functions {
		out.Map(3)
		out.Key("name").Bulk(function.Name)
		if function.Description == nil {
			out.Key("description").Null()
		} else {
			out.Key("description").Bulk(*function.Description)
		}
		flags := function.Flags.Names()
		out.Key("flags").Set(len(flags))
		for _, flag := range flags {
			out.Status(flag)
		}
	}
	if withCode {
		out.Key("library_code").Bulk(library.Code)
	}
}

func functionStats(c *client, _ []string) error {
	state, out := scriptingOf(c), &c.Out
	if err := c.Server.BusyUnless(session.Function); err != nil {
		return err
	}
	out.Map(2)
	if call := state.running; call == nil {
		out.Key("running_script").Null()
	} else {
		out.Key("running_script").Map(3)
		out.Key("name").Bulk(call.name)
		out.Key("command").Bulks(call.command)
		out.Key("duration_ms").Int(time.Since(call.started).Milliseconds())
	}
	out.Key("engines").Map(1)
	out.Key("LUA").Map(2)
	out.Key("libraries_count").Count(len(state.functions.Libraries()))
	out.Key("functions_count").Count(state.functions.Len())
	return nil
}

func functionDump(c *client, _ []string) error {
	var codes []string
	for _, library := range scriptingOf(c).functions.Libraries() {
		codes = append(codes, library.Code)
	}
	c.Out.Bytes(dump.EncodeLibraries(codes))
	return nil
}

func functionRestore(c *client, args []string) error {
	if len(args) > 4 {
		return errSubcommand(args)
	}
	policy := "append"
	if len(args) == 4 {
		policy = keyword(args[3])
	}
	if policy != "append" && policy != "replace" && policy != "flush" {
		return errorf("Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
	codes, err := dump.DecodeLibraries(args[2])
	if errors.Is(err, dump.ErrFooter) {
		return errPayloadFooter
	} else if err != nil {
		return errorf("given type is not a function")
	}
	if err := scriptingOf(c).functions.Restore(codes, policy == "flush", policy == "replace"); err != nil {
		return err
	}
	c.Server.Changes++
	c.Out.OK()
	return nil
}
