package engine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

func init() {
	register([]command{
		{"hello", -1, other, hello},
		{"auth", -2, other, auth},
		{"ping", -1, other, ping},
		{"echo", 2, other, echo},
		{"select", 2, other, selectDB},
		{"quit", -1, control, quit},
		{"client", -2, other, nil},
		{"client|id", 2, other, clientID},
		{"client|getname", 2, other, clientGetName},
		{"client|setname", 3, other, clientSetName},
		{"client|setinfo", 4, other, clientSetInfo},
		{"client|info", 2, other, clientInfo},
		{"client|list", -2, other, clientList},
		{"client|no-evict", 3, other, clientSwitch},
		{"client|no-touch", 3, other, clientSwitch},
	})
}

const redisVersion = "8.8.0"

func hello(c *Client, args []string) (err error) {
	version, name, user := c.protocol(), c.name, defaultUser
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
	c.name, c.out.RESP3 = name, version == 3
	c.out.Map(7)
	c.out.Key("server").Bulk("redis")
	c.out.Key("version").Bulk(redisVersion)
	c.out.Key("proto").Int(version)
	c.out.Key("id").Int(c.id)
	c.out.Key("mode").Bulk("standalone")
	c.out.Key("role").Bulk("master")
	c.out.Key("modules").Array(0)
	return nil
}

func (c *Client) protocol() int64 {
	if c.out.RESP3 {
		return 3
	}
	return 2
}

// The server has one user, who needs no password.
const (
	defaultUser             = "default"
	errWrongPass replyError = "WRONGPASS invalid username-password pair or user is disabled."
)

func auth(c *Client, args []string) error {
	switch {
	case len(args) > 3:
		return errSyntax
	case len(args) == 2:
		return errorf("AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	case args[1] != defaultUser:
		return errWrongPass
	}
	c.out.OK()
	return nil
}

func ping(c *Client, args []string) error {
	switch len(args) {
	case 1:
		c.out.Status("PONG")
		return nil
	case 2:
		return echo(c, args)
	}
	return errArity("ping")
}

func echo(c *Client, args []string) error {
	c.out.Bulk(args[1])
	return nil
}

func selectDB(c *Client, args []string) error {
	d, err := c.engine.parseDB(args[1])
	if err != nil {
		return err
	}
	c.db = d
	c.out.OK()
	return nil
}

func (e *Engine) parseDB(s string) (*db, error) {
	switch n, err := parseInt(s); {
	case err != nil:
		return nil, err
	case n < math.MinInt32 || n > math.MaxInt32:
		return nil, errorf("value is out of range, value must between %d and %d", math.MinInt32, math.MaxInt32)
	case n < 0 || n >= numDatabases:
		return nil, errorf("DB index is out of range")
	default:
		return &e.dbs[n], nil
	}
}

func quit(c *Client, _ []string) error {
	c.quit = true
	c.out.OK()
	return nil
}

func clientID(c *Client, _ []string) error {
	c.out.Int(c.id)
	return nil
}

func clientGetName(c *Client, _ []string) error {
	if c.name == "" {
		c.out.Null()
	} else {
		c.out.Bulk(c.name)
	}
	return nil
}

func clientSetName(c *Client, args []string) error {
	return c.setLabel(&c.name, "Client names", args[2])
}

func clientSetInfo(c *Client, args []string) error {
	switch keyword(args[2]) {
	case "lib-name":
		return c.setLabel(&c.libName, args[2], args[3])
	case "lib-ver":
		return c.setLabel(&c.libVersion, args[2], args[3])
	}
	return errorf("Unrecognized option '%s'", cString(args[2]))
}

func (c *Client) setLabel(label *string, what, text string) error {
	if err := checkName(what, text); err != nil {
		return err
	}
	*label = text
	c.out.OK()
	return nil
}

func checkName(what, name string) error {
	if strings.ContainsFunc(cString(name), func(r rune) bool { return r < '!' || r > '~' }) {
		return errorf("%s cannot contain spaces, newlines or special characters.", what)
	}
	return nil
}

func clientInfo(c *Client, _ []string) error {
	c.out.Text(c.describe())
	return nil
}

func clientList(c *Client, args []string) error {
	if len(args) > 2 {
		return errLacks("client list with a filter")
	}
	var list strings.Builder
	for _, id := range slices.Sorted(maps.Keys(c.engine.clients)) {
		list.WriteString(c.engine.clients[id].describe())
	}
	c.out.Text(list.String())
	return nil
}

func (c *Client) describe() string {
	return fmt.Sprintf("id=%d name=%s db=%d user=%s resp=%d lib-name=%s lib-ver=%s\n",
		c.id, c.name, c.db.index, defaultUser, c.protocol(), c.libName, c.libVersion)
}

// clientSwitch sets an option about eviction, which the fake never does.
func clientSwitch(c *Client, args []string) error {
	if state := keyword(args[2]); state != "on" && state != "off" {
		return errSyntax
	}
	c.out.OK()
	return nil
}
