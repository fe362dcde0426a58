package commands

import (
	"maps"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/session"
)

func clientCommands() []command {
	return []command{
		{"client", -2, 0, nil, nil},
		{"client|id", 2, noScript, nil, clientID},
		{"client|getname", 2, noScript, nil, clientGetName},
		{"client|setname", 3, noScript, nil, clientSetName},
		{"client|setinfo", 4, noScript, nil, clientSetInfo},
		{"client|no-evict", 3, noScript, nil, func(c *client, args []string) error { return setSwitch(c, &c.NoEvict, args[2]) }},
		{"client|no-touch", 3, noScript, nil, func(c *client, args []string) error { return setSwitch(c, &c.NoTouch, args[2]) }},
		{"client|reply", 3, noScript, nil, clientReply},
		{"client|info", 2, noScript, nil, clientInfo},
		{"client|list", -2, noScript, nil, clientList},
		{"client|kill", -3, noScript, nil, clientKill},
		{"client|unblock", -3, noScript, nil, clientUnblock},
		{"client|pause", -3, noScript, nil, clientPause},
		{"client|unpause", 2, noScript, nil, clientUnpause},
	}
}

func clientID(c *client, _ []string) error {
	c.Out.Int(c.ID)
	return nil
}

func clientGetName(c *client, _ []string) error {
	if c.Name == "" {
		c.Out.Null()
	} else {
		c.Out.Bulk(c.Name)
	}
	return nil
}

func clientSetName(c *client, args []string) error {
	return setLabel(c, &c.Name, "Client names", args[2])
}

func clientSetInfo(c *client, args []string) error {
	switch keyword(args[2]) {
	case "lib-name":
		return setLabel(c, &c.LibName, args[2], args[3])
	case "lib-ver":
		return setLabel(c, &c.LibVersion, args[2], args[3])
	}
	return errorf("Unrecognized option '%s'", cString(args[2]))
}

func setLabel(c *client, label *string, what, text string) error {
	if err := checkName(what, text); err != nil {
		return err
	}
	*label = text
	c.Out.OK()
	return nil
}

func checkName(what, name string) error {
	if strings.ContainsFunc(cString(name), func(r rune) bool { return r < '!' || r > '~' }) {
		return errorf("%s cannot contain spaces, newlines or special characters.", what)
	}
	return nil
}

func setSwitch(c *client, on *bool, arg string) error {
	state := keyword(arg)
	if state != "on" && state != "off" {
		return errSyntax
	}
	*on = state == "on"
	c.Out.OK()
	return nil
}

func clientReply(c *client, args []string) error {
	switch keyword(args[2]) {
	case "on":
		c.SetReplies(session.RepliesOn)
	case "off":
		c.SetReplies(session.RepliesOff)
	case "skip":
		c.SetReplies(session.SkipNextReply)
	default:
		return errSyntax
	}
	c.Out.OK()
	return nil
}

func clientInfo(c *client, _ []string) error {
	c.Out.Text(c.Describe())
	return nil
}

// A clientFilter picks clients for CLIENT LIST or KILL.
type clientFilter = func(*client) bool

func parseClientType(name string) (clientFilter, error) {
	switch keyword(name) {
	case "normal":
		return func(c *client) bool { return !c.Subscribed() }, nil
	case "pubsub":
		return (*client).Subscribed, nil
	case "master", "replica", "slave":
		return func(*client) bool { return false }, nil
	}
	return nil, errorf("Unknown client type '%s'", cString(name))
}

func clientList(c *client, args []string) error {
	var listed []*client
	switch opts := args[2:]; {
	case len(opts) == 0:
		listed = c.Server.Clients()
	case len(opts) == 2 && keyword(opts[0]) == "type":
		wanted, err := parseClientType(opts[1])
		if err != nil {
			return err
		}
		listed = slices.DeleteFunc(c.Server.Clients(), func(other *client) bool { return !wanted(other) })
	case len(opts) >= 2 && keyword(opts[0]) == "id":
		for _, text := range opts[1:] {
			id, err := parseIntOr(text, "ERR Invalid client ID")
			if err != nil {
				return err
			}
			if other := c.Server.Client(id); other != nil {
				listed = append(listed, other)
			}
		}
	default:
		return errSyntax
	}
	var lines strings.Builder
	for _, other := range listed {
		lines.WriteString(other.Describe())
	}
	c.Out.Text(lines.String())
	return nil
}

func clientKill(c *client, args []string) error {
	if len(args) == 3 { // the old form, which takes an address
		if killClients(c, func(other *client) bool { return other.Addr == args[2] }) == 0 {
			return errorf("No such client")
		}
		c.Out.OK()
		return nil
	}
	filters := map[string]clientFilter{"skipme": func(other *client) bool { return other != c }}
	for pair := range slices.Chunk(args[2:], 2) {
		if len(pair) < 2 {
			return errSyntax
		}
		name := keyword(pair[0])
		filter, err := parseKillFilter(c, name, pair[1])
		if err != nil {
			return err
		}
		filters[name] = filter
	}
	c.Out.Count(killClients(c, slices.Collect(maps.Values(filters))...))
	return nil
}

func parseKillFilter(c *client, name, value string) (clientFilter, error) {
	switch name {
	case "id":
		id, err := parseInt(value)
		if err != nil || id < 1 {
			return nil, errorf("client-id should be greater than 0")
		}
		return func(other *client) bool { return other.ID == id }, nil
	case "maxage":
		age, err := parseIntOr(value, "ERR maxage is not an integer or out of range")
		if err == nil && age < 1 {
			err = errorf("maxage should be greater than 0")
		}
		return func(other *client) bool { return other.Age() >= age }, err
	case "type":
		return parseClientType(value)
	case "addr":
		return func(other *client) bool { return other.Addr == value }, nil
	case "laddr":
		return func(other *client) bool { return other.LocalAddr == value }, nil
	case "user":
		if value != session.DefaultUser && c.Server.Password(value) == "" {
			return nil, errorf("No such user '%s'", cString(value))
		}
		return func(other *client) bool { return other.User == value }, nil
	case "skipme":
		if answer := keyword(value); answer == "yes" || answer == "no" {
			return func(other *client) bool { return answer == "no" || other != c }, nil
		}
	}
	return nil, errSyntax
}

// killClients kills those that pass every filter, and returns how many did.
func killClients(c *client, filters ...clientFilter) int {
	doomed := c.Server.Clients()
	for _, passes := range filters {
		doomed = slices.DeleteFunc(doomed, func(other *client) bool { return !passes(other) })
	}
	for _, other := range doomed {
		other.Kill()
	}
	return len(doomed)
}

func clientUnblock(c *client, args []string) error {
	var reason error
	switch {
	case len(args) > 4:
		return errSubcommand(args)
	case len(args) == 3 || keyword(args[3]) == "timeout":
	case keyword(args[3]) == "error":
		reason = replyError("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return errorf("CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id, err := parseInt(args[2])
	if err != nil {
		return err
	}
	other := c.Server.Client(id)
	blocked := other != nil && other.Blocked()
	if blocked {
		other.Unblock(reason)
	}
	c.Out.Bool(blocked)
	return nil
}

func clientPause(c *client, args []string) error {
	if len(args) > 4 {
		return errSubcommand(args)
	}
	mode := "all"
	if len(args) == 4 {
		mode = keyword(args[3])
	}
	if mode != "all" && mode != "write" {
		return errorf("CLIENT PAUSE mode must be WRITE or ALL")
	}
	timeout, err := parseTimeout(c, args[2])
	if err != nil {
		return err
	}
	c.Server.Pause(timeout, mode == "all")
	c.Out.OK()
	return nil
}

func clientUnpause(c *client, _ []string) error {
	c.Server.Unpause()
	c.Out.OK()
	return nil
}
