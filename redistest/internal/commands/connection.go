package commands

import (
	"fmt"
	"math"
	"strings"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func connectionCommands() []command {
	return []command{
		{"hello", -1, noScript | noAuth, nil, hello},
		{"auth", -2, noScript | noAuth, nil, auth},
		{"ping", -1, whileSubscribed, nil, ping},
		{"echo", 2, 0, nil, echo},
		{"select", 2, 0, nil, selectDB},
		{"quit", -1, noScript | noAuth | immediate | whileSubscribed, nil, quit},
		{"client", -2, 0, nil, nil},
		{"client|id", 2, noScript, nil, clientID},
		{"client|getname", 2, noScript, nil, clientGetName},
		{"client|setname", 3, noScript, nil, clientSetName},
		{"client|setinfo", 4, noScript, nil, clientSetInfo},
		{"client|info", 2, noScript, nil, clientInfo},
		{"client|list", -2, noScript, nil, clientList},
		{"client|no-evict", 3, noScript, nil, clientSwitch},
		{"client|no-touch", 3, noScript, nil, clientSwitch},
	}
}

const redisVersion = "8.8.0"

func hello(c *client, args []string) (err error) {
	version, name, user := protocolOf(c), c.Name, defaultUser
	opts := options(args[1:])
	if opts.more() {
		if version, err = parseIntOr(opts.next(), "ERR Protocol version is not an integer or out of range"); err != nil {
			return err
		}
		if version != 2 && version != 3 {
			return replyError("NOPROTO unsupported protocol version")
		}
	}
	for opts.more() {
		switch option := opts.next(); {
		case keyword(option) == "auth" && len(opts) >= 2:
			user = opts.take(2)[0]
		case keyword(option) == "setname" && opts.more():
			name = opts.next()
			if err := checkName("Client names", name); err != nil {
				return err
			}
		default:
			return errorf("Syntax error in HELLO option '%s'", cString(option))
		}
	}
	if user != defaultUser {
		return errWrongPass
	}
	c.Name, c.Out.RESP3 = name, version == 3
	c.Out.Map(7)
	c.Out.Key("server").Bulk("redis")
	c.Out.Key("version").Bulk(redisVersion)
	c.Out.Key("proto").Int(version)
	c.Out.Key("id").Int(c.ID)
	c.Out.Key("mode").Bulk("standalone")
	c.Out.Key("role").Bulk("master")
	c.Out.Key("modules").Array(0)
	return nil
}

func protocolOf(c *client) int64 {
	if c.Out.RESP3 {
		return 3
	}
	return 2
}

// The server has one user, who needs no password.
const (
	defaultUser             = "default"
	errWrongPass replyError = "WRONGPASS invalid username-password pair or user is disabled."
)

func auth(c *client, args []string) error {
	switch {
	case len(args) > 3:
		return errSyntax
	case len(args) == 2:
		return errorf("AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	case args[1] != defaultUser:
		return errWrongPass
	}
	c.Out.OK()
	return nil
}

func ping(c *client, args []string) error {
	switch len(args) {
	case 1:
		c.Out.Status("PONG")
		return nil
	case 2:
		return echo(c, args)
	}
	return errArity("ping")
}

func echo(c *client, args []string) error {
	c.Out.Bulk(args[1])
	return nil
}

func selectDB(c *client, args []string) error {
	d, err := parseDB(c, args[1])
	if err != nil {
		return err
	}
	c.DB = d
	c.Out.OK()
	return nil
}

func parseDB(c *client, s string) (*keyspace.DB, error) {
	switch n, err := parseInt(s); {
	case err != nil:
		return nil, err
	case n < math.MinInt32 || n > math.MaxInt32:
		return nil, errorf("value is out of range, value must between %d and %d", math.MinInt32, math.MaxInt32)
	case n < 0 || n >= keyspace.Databases:
		return nil, errorf("DB index is out of range")
	default:
		return c.Server.Space.DB(int(n)), nil
	}
}

func quit(c *client, _ []string) error {
	c.Quit()
	c.Out.OK()
	return nil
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

func clientInfo(c *client, _ []string) error {
	c.Out.Text(describe(c))
	return nil
}

func clientList(c *client, args []string) error {
	if len(args) > 2 {
		return errLacks("client list with a filter")
	}
	var list strings.Builder
	for _, other := range c.Server.Clients() {
		list.WriteString(describe(other))
	}
	c.Out.Text(list.String())
	return nil
}

func describe(c *client) string {
	return fmt.Sprintf("id=%d name=%s db=%d user=%s resp=%d lib-name=%s lib-ver=%s\n",
		c.ID, c.Name, c.DB.Index(), defaultUser, protocolOf(c), c.LibName, c.LibVersion)
}

// clientSwitch sets an option about eviction, which the fake never does.
func clientSwitch(c *client, args []string) error {
	if state := keyword(args[2]); state != "on" && state != "off" {
		return errSyntax
	}
	c.Out.OK()
	return nil
}
