package engine

import "github.com/footfall/footfall/internal/streamcore"

func init() {
	register([]command{
		{"xgroup", -2, other, nil},
		{"xgroup|create", -5, other, xgroupCreate},
		{"xgroup|setid", -5, other, xgroupSetID},
		{"xgroup|destroy", 4, other, xgroupDestroy},
		{"xgroup|createconsumer", 5, other, xgroupCreateConsumer},
		{"xgroup|delconsumer", 5, other, xgroupDelConsumer},
	})
}

const errNeedsStream replyError = "ERR The XGROUP subcommand requires the key to exist. " +
	"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically."

// parseGroupOptions reads the options of CREATE or SETID.
func parseGroupOptions(args []string) (mkStream bool, entriesRead int64, err error) {
	entriesRead = streamcore.Unknown
	for opts := options(args[5:]); err == nil && opts.more(); {
		switch name := opts.name(); {
		case name == "mkstream" && keyword(args[1]) == "create":
			mkStream = true
		case name == "entriesread" && opts.more():
			if entriesRead, err = parseInt(opts.next()); entriesRead < streamcore.Unknown {
				err = errorf("value for ENTRIESREAD must be positive or -1")
			}
		default:
			err = errSubcommand(args)
		}
	}
	return mkStream, entriesRead, err
}

func xgroupCreate(c *Client, args []string) error {
	mkStream, entriesRead, err := parseGroupOptions(args)
	if err != nil {
		return err
	}
	s, err := c.stream(args[2])
	var last streamcore.ID
	switch {
	case err != nil:
	case s == nil && !mkStream:
		err = errNeedsStream
	case len(args) > 8:
		err = errSubcommand(args)
	case cString(args[4]) != "$":
		last, err = parseID(args[4])
	case s != nil:
		last = s.LastID()
	}
	if err != nil {
		return err
	}
	if s == nil {
		s = c.newStream(args[2])
	}
	if s.CreateGroup(args[3], last, entriesRead) == nil {
		return replyError("BUSYGROUP Consumer Group name already exists")
	}
	c.out.OK()
	return nil
}

// namedGroup returns the group that a subcommand of XGROUP names.
func (c *Client) namedGroup(args []string) (*streamcore.Stream, *streamcore.Group, error) {
	switch s, err := c.stream(args[2]); {
	case err != nil:
		return nil, nil, err
	case s == nil:
		return nil, nil, errNeedsStream
	case s.Group(args[3]) == nil:
		return s, nil, errNoGroup(args[2], args[3])
	default:
		return s, s.Group(args[3]), nil
	}
}

func xgroupSetID(c *Client, args []string) error {
	_, entriesRead, err := parseGroupOptions(args)
	if err != nil {
		return err
	}
	s, g, err := c.namedGroup(args)
	if err != nil {
		return err
	}
	if len(args) > 7 {
		return errSubcommand(args)
	}
	last := s.LastID()
	if cString(args[4]) != "$" {
		if last, err = parseLooseID(args[4], 0); err != nil {
			return err
		}
	}
	g.SetID(last, entriesRead)
	c.out.OK()
	return nil
}

func xgroupDestroy(c *Client, args []string) error {
	s, _, err := c.namedGroup(args)
	if s == nil {
		return err
	}
	destroyed := s.DestroyGroup(args[3])
	if destroyed {
		c.db.signal(args[2]) // but no touch: to WATCH, groups are not the key
	}
	c.out.Bool(destroyed)
	return nil
}

func xgroupCreateConsumer(c *Client, args []string) error {
	_, g, err := c.namedGroup(args)
	if err == nil {
		c.out.Bool(g.CreateConsumer(args[4], c.engine.now))
	}
	return err
}

func xgroupDelConsumer(c *Client, args []string) error {
	_, g, err := c.namedGroup(args)
	if err == nil {
		c.out.Count(g.DeleteConsumer(args[4]))
	}
	return err
}
