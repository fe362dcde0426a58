package commands

import (
	"math"
	"strings"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func connectionCommands() []command {
	return []command{
		{"hello", -1, noScript | noAuth, nil, hello},
		{"auth", -2, noScript | noAuth, nil, auth},
		{"ping", -1, whileSubscribed, nil, ping},
		{"echo", 2, 0, nil, echo},
		{"select", 2, 0, nil, selectDB},
		{"quit", -1, noScript | noAuth | immediate | whileSubscribed, nil, quit},
		{"reset", 1, noScript | noAuth | immediate | whileSubscribed, nil, reset},
	}
}

func hello(c *client, args []string) (err error) {
	version, name := c.Protocol(), c.Name
	var credentials []string
	opts := options(args[1:])
	if opts.more() {
		version, err = parseIntOr(opts.next(), "ERR Protocol version is not an integer or out of range")
		if err != nil {
			return err
		}
		if version != 2 && version != 3 {
			return replyError("NOPROTO unsupported protocol version")
		}
	}
	for opts.more() {
		option := opts.next()
		switch {
		case keyword(option) == "auth" && len(opts) >= 2:
			credentials = opts.take(2)
		case keyword(option) == "setname" && opts.more():
			name = opts.next()
			if err := checkName("Client names", name); err != nil {
				return err
			}
		default:
			return errorf("Syntax error in HELLO option '%s'", cString(option))
		}
	}
	if credentials != nil {
		if err := c.Authenticate(credentials[0], credentials[1]); err != nil {
			return err
		}
	}
	if c.NeedsAuth() {
		return replyError("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> " +
			"option can be used to authenticate the client and select the RESP protocol version at the same time")
	}
	c.Name, c.Out.RESP3 = name, version == 3
	if isSentinel(c.Server) {
		c.Out.Map(6)
	} else {
		c.Out.Map(7)
	}
	c.Out.Key("server").Bulk("redis")
	c.Out.Key("version").Bulk(redisVersion)
	c.Out.Key("proto").Int(version)
	c.Out.Key("id").Int(c.ID)
	c.Out.Key("mode").Bulk(serverMode(c.Server))
	switch {
	case isSentinel(c.Server):
	case c.Server.Master != "":
		c.Out.Key("role").Bulk("replica")
	default:
		c.Out.Key("role").Bulk("master")
	}
	c.Out.Key("modules").Array(0)
	return nil
}

func auth(c *client, args []string) error {
	user, password := session.DefaultUser, args[len(args)-1]
	switch {
	case len(args) > 3:
		return errSyntax
	case len(args) == 3:
		user = args[1]
	case !c.Server.HasPasswords():
		return errorf("AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	}
	if err := c.Authenticate(user, password); err != nil {
		return err
	}
	c.Out.OK()
	return nil
}

func ping(c *client, args []string) error {
	switch {
	case len(args) > 2:
		return errArity("ping")
	case c.Subscribed() && !c.Out.RESP3 && !c.InScript():
		c.Out.Bulks([]string{"pong", strings.Join(args[1:], "")})
	case len(args) == 2:
		c.Out.Bulk(args[1])
	default:
		c.Out.Status("PONG")
	}
	return nil
}

func echo(c *client, args []string) error {
	c.Out.Bulk(args[1])
	return nil
}

func selectDB(c *client, args []string) error {
	if n, _ := resp.ParseInt(args[1]); c.Server.Cluster && n != 0 && n == int64(int32(n)) {
		return errorf("SELECT is not allowed in cluster mode")
	}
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
	case n < 0 || n >= keyspace.Databases || n > 0 && c.Server.Cluster:
		return nil, errorf("DB index is out of range")
	default:
		return c.Server.Space.DB(int(n)), nil
	}
}

func quit(c *client, _ []string) error {
	c.Kill()
	c.Out.OK()
	return nil
}

func reset(c *client, _ []string) error {
	c.Reset()
	c.Out.Status("RESET")
	return nil
}
