package commands

import (
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/redisinfo"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func commandCommands() []command {
	return []command{
		{"command", -1, 0, nil, commandInfo},
		{"command|info", -2, 0, nil, commandInfo},
		{"command|count", 2, 0, nil, commandCount},
		{"command|list", -2, 0, nil, commandList},
		{"command|getkeys", -3, 0, nil, commandGetKeys},
		{"command|getkeysandflags", -3, 0, nil, commandGetKeysAndFlags},
	}
}

// helpCommands returns a HELP for each of the rows that has subcommands.
func helpCommands(rows []command) []command {
	var helps []command
	for _, row := range rows {
		parent, _, ok := strings.Cut(row.name, "|")
		name := parent + "|help"
		if ok && !slices.ContainsFunc(helps, func(h command) bool { return h.name == name }) {
			helps = append(helps, command{name, 2, 0, nil, help(parent)})
		}
	}
	return helps
}

func help(parent string) session.Handler {
	return func(c *client, _ []string) error {
		if parent == "cluster" && !c.Server.Cluster {
			return errNoCluster
		}
		lines := []string{strings.ToUpper(parent) + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:"}
		for _, name := range subcommandsOf(c.Server.Table, parent) {
			lines = append(lines, strings.ToUpper(strings.TrimPrefix(name, parent+"|")))
		}
		replyEach(c, lines, c.Out.Status)
		return nil
	}
}

func topLevelCommands(t *session.Table) []string {
	return slices.DeleteFunc(slices.Clone(t.Names()), func(name string) bool { return strings.Contains(name, "|") })
}

func subcommandsOf(t *session.Table, parent string) []string {
	names := t.Names()
	first, _ := slices.BinarySearch(names, parent+"|")
	end, _ := slices.BinarySearch(names, parent+"}") // the byte after "|"
	return names[first:end]
}

func commandCount(c *client, _ []string) error {
	c.Out.Count(len(topLevelCommands(c.Server.Table)))
	return nil
}

func commandInfo(c *client, args []string) error {
	names := topLevelCommands(c.Server.Table)
	if len(args) > 2 {
		names = args[2:]
	}
	replyEach(c, names, func(name string) { replyCommand(c, lower(name)) })
	return nil
}

func replyCommand(c *client, name string) {
	if c.Server.Table.Spec(name) == nil {
		c.Out.Null()
		return
	}
	items := redisinfo.Command(name)
	c.Out.Array(len(items) + 1)
	for _, item := range items {
		replyRecorded(&c.Out, item)
	}
	if subcommands := subcommandsOf(c.Server.Table, name); len(subcommands) > 0 {
		replyEach(c, subcommands, func(sub string) { replyCommand(c, sub) })
	} else {
		c.Out.Set(0)
	}
}

// replyRecorded writes part of a reply that Redis gave in RESP3, in w's protocol.
func replyRecorded(w *resp.Writer, r resp.Reply) {
	switch r.Kind {
	case '+':
		w.Status(r.Text)
	case '$':
		w.Bulk(r.Text)
	case ':':
		n, _ := resp.ParseInt(r.Text)
		w.Int(n)
	case '~':
		w.Set(len(r.Items))
	case '%':
		w.Map(len(r.Items) / 2)
	default:
		w.Array(len(r.Items))
	}
	for _, item := range r.Items {
		replyRecorded(w, item)
	}
}

func commandList(c *client, args []string) error {
	var wanted func(name string) bool
	switch opts := args[2:]; {
	case len(opts) == 0:
		wanted = func(string) bool { return true }
	case len(opts) != 3 || keyword(opts[0]) != "filterby":
		return errSyntax
	case keyword(opts[1]) == "module":
		wanted = func(string) bool { return false }
	case keyword(opts[1]) == "pattern":
		wanted = func(name string) bool { return glob.Match(lower(opts[2]), name) }
	case keyword(opts[1]) == "aclcat":
		isCategory := func(r resp.Reply) bool { return r.Text == "@"+keyword(opts[2]) }
		wanted = func(name string) bool {
			return slices.ContainsFunc(redisinfo.Command(name)[redisinfo.Categories].Items, isCategory)
		}
	default:
		return errSyntax
	}
	c.Out.Bulks(slices.DeleteFunc(slices.Clone(c.Server.Table.Names()), func(name string) bool { return !wanted(name) }))
	return nil
}
