package commands

import (
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func xgroupCommands() []command {
	return []command{
		{"xgroup", -2, 0, nil, nil},
		{"xgroup|create", -5, write, keyRange(2, 2, 1), xgroupCreate},
		{"xgroup|setid", -5, write, keyRange(2, 2, 1), xgroupSetID},
		{"xgroup|destroy", 4, write, keyRange(2, 2, 1), xgroupDestroy},
		{"xgroup|createconsumer", 5, write, keyRange(2, 2, 1), xgroupCreateConsumer},
		{"xgroup|delconsumer", 5, write, keyRange(2, 2, 1), xgroupDelConsumer},
	}
}

const errNeedsStream replyError = "ERR The XGROUP subcommand requires the key to exist. " +
	"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically."

// parseGroupOptions reads the options of CREATE or, without MKSTREAM, of SETID.
func parseGroupOptions(args []string, mayMake bool) (mkStream bool, entriesRead int64, err error) {
	entriesRead = streamcore.Unknown
	for opts := options(args[5:]); err == nil && opts.more(); {
		switch name := opts.name(); {
		case name == "mkstream" && mayMake:
			mkStream = true
		case name == "entriesread" && opts.more():
			entriesRead, err = parseInt(opts.next())
			if entriesRead < streamcore.Unknown {
				err = errorf("value for ENTRIESREAD must be positive or -1")
			}
		default:
			err = errSubcommand(args)
		}
	}
	return mkStream, entriesRead, err
}

func xgroupCreate(c *client, args []string) error {
	mkStream, entriesRead, err := parseGroupOptions(args, true)
	if err != nil {
		return err
	}
	s, err := findStream(c, args[2])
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
	event := keyspace.Stream.Aside("xgroup-create").Counting(1)
	if s == nil {
		s = newStream(c, args[2])
		event.Unwatched = false
	}
	if s.CreateGroup(args[3], last, entriesRead) == nil {
		return replyError("BUSYGROUP Consumer Group name already exists")
	}
	c.DB.Changed(args[2], event)
	c.Out.OK()
	return nil
}

// namedGroup returns the group that a subcommand of XGROUP names.
func namedGroup(c *client, args []string) (*streamcore.Stream, *streamcore.Group, error) {
	switch s, err := findStream(c, args[2]); {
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

func xgroupSetID(c *client, args []string) error {
	_, entriesRead, err := parseGroupOptions(args, false)
	if err != nil {
		return err
	}
	s, g, err := namedGroup(c, args)
	if err != nil {
		return err
	}
	if len(args) > 7 {
		return errSubcommand(args)
	}
	last := s.LastID()
	if cString(args[4]) != "$" {
		last, err = parseLooseID(args[4], 0)
		if err != nil {
			return err
		}
	}
	g.SetID(last, entriesRead)
	c.DB.Changed(args[2], keyspace.Stream.Aside("xgroup-setid").Counting(1))
	c.Out.OK()
	return nil
}

func xgroupDestroy(c *client, args []string) error {
	s, _, err := namedGroup(c, args)
	if s == nil {
		return err
	}
	destroyed := s.DestroyGroup(args[3])
	if destroyed {
		c.DB.Changed(args[2], keyspace.Event{Class: keyspace.Stream, Name: "xgroup-destroy", Changes: 1, Wakes: true, Unwatched: true})
	}
	c.Out.Bool(destroyed)
	return nil
}

func xgroupCreateConsumer(c *client, args []string) error {
	_, g, err := namedGroup(c, args)
	if err == nil {
		c.Out.Bool(createConsumer(c, args[2], g, args[4]))
	}
	return err
}

// createConsumer adds a consumer to a group of the stream at key, and reports
// whether it is new. Reads and claims do so too.
func createConsumer(c *client, key string, g *streamcore.Group, name string) bool {
	created := g.CreateConsumer(name, c.Now())
	if created {
		c.DB.Changed(key, keyspace.Stream.Aside("xgroup-createconsumer").Counting(1))
	}
	return created
}

func xgroupDelConsumer(c *client, args []string) error {
	_, g, err := namedGroup(c, args)
	if err != nil {
		return err
	}
	existed := g.Consumer(args[4]) != nil
	c.Out.Count(g.DeleteConsumer(args[4]))
	if existed {
		c.DB.Changed(args[2], keyspace.Stream.Aside("xgroup-delconsumer").Counting(1))
	}
	return nil
}
