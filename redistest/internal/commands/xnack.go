package commands

import (
	"math"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

var nackModes = map[string]streamcore.NackMode{
	"silent": streamcore.NackSilent, "fail": streamcore.NackFail, "fatal": streamcore.NackFatal,
}

func xnack(c *client, args []string) error {
	g, err := existingGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	nack, texts, err := parseNack(args[3:])
	if err != nil {
		return err
	}
	ids, err := parseIDs(texts)
	if err != nil {
		return err
	}
	released := count(ids, func(id streamcore.ID) bool { return g.Nack(id, nack) })
	if released > 0 {
		c.DB.Changed(args[1], keyspace.Event{Changes: released, Wakes: true, Unwatched: true})
	}
	c.Out.Count(released)
	return nil
}

func parseNack(opts options) (nack streamcore.Nack, ids []string, err error) {
	mode, known := nackModes[opts.name()]
	if !known {
		return nack, nil, errorf("mode must be SILENT, FAIL, or FATAL")
	}
	nack = streamcore.Nack{Mode: mode, RetryCount: streamcore.Unknown}
	for opts.more() {
		option := opts.next()
		switch name := keyword(option); {
		case name == "force":
			nack.Force = true
		case name == "retrycount" && opts.more():
			nack.RetryCount, err = parseInt(opts.next())
			if nack.RetryCount < 0 {
				err = errorf("Invalid RETRYCOUNT value, must be >= 0")
			}
		case name == "ids" && opts.more():
			ids, err = takeNackIDs(&opts)
		default:
			err = errorf("Unrecognized XNACK option '%s'", cString(option))
		}
		if err != nil {
			return nack, nil, err
		}
	}
	if ids == nil {
		return nack, nil, errorf("syntax error, expected IDS keyword")
	}
	return nack, ids, nil
}

// takeNackIDs takes a count, and that many arguments.
func takeNackIDs(opts *options) ([]string, error) {
	n, err := parseInt(opts.next())
	switch {
	case err != nil || n < 1 || n > math.MaxInt32:
		return nil, errorf("numids must be a positive integer")
	case n > int64(len(*opts)):
		return nil, errorf("number of IDs doesn't match numids")
	}
	return opts.take(int(n)), nil
}
