package commands

import (
	"errors"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func xaddCommands() []command {
	return []command{
		{"xadd", -5, write, firstKey, xadd},
		{"xtrim", -4, write, firstKey, xtrim},
		{"xsetid", -3, write, firstKey, xsetid},
		{"xcfgset", -2, write, firstKey, xcfgset},
		{"xidmprecord", 5, write, firstKey, xidmprecord},
	}
}

// trimOptions are the options that XADD and XTRIM share.
type trimOptions struct {
	streamcore.Trim
	hasLimit, hasPolicy bool
}

// parse takes one option off the front of opts, and reports whether it could.
func (t *trimOptions) parse(opts *options) (ok bool, err error) {
	name, hasValue := keyword((*opts)[0]), len(*opts) > 1
	policy, isPolicy := policies[name]
	switch {
	case (name == "maxlen" || name == "minid") && hasValue:
		opts.next()
		err = t.parseThreshold(name, opts)
	case name == "limit" && hasValue:
		t.hasLimit = true
		t.Limit, err = parseInt(opts.take(2)[1])
		if t.Limit < 0 {
			err = errorf("The LIMIT argument must be >= 0.")
		}
	case isPolicy && !t.hasPolicy:
		opts.next()
		t.Policy, t.hasPolicy = policy, true
	default:
		return false, nil
	}
	return true, err
}

func (t *trimOptions) parseThreshold(name string, opts *options) (err error) {
	if t.Strategy != streamcore.NoTrim {
		return errorf("syntax error, MAXLEN and MINID options at the same time are not compatible")
	}
	threshold := opts.next()
	if mark := cString(threshold); (mark == "~" || mark == "=") && opts.more() {
		t.Approx, threshold = mark == "~", opts.next()
	}
	if name == "minid" {
		t.Strategy = streamcore.ByMinID
		t.MinID, err = parseID(threshold)
		return err
	}
	t.Strategy = streamcore.ByMaxLen
	t.MaxLen, err = parseInt(threshold)
	if t.MaxLen < 0 {
		return errorf("The MAXLEN argument must be >= 0.")
	}
	return err
}

// finish checks the options as a whole.
func (t *trimOptions) finish(c *client, needsStrategy bool) error {
	switch {
	case t.Limit != 0 && t.Strategy == streamcore.NoTrim:
		return errorf("syntax error, LIMIT cannot be used without specifying a trimming strategy")
	case needsStrategy && t.Strategy == streamcore.NoTrim:
		return errorf("syntax error, XTRIM must be called with a trimming strategy")
	case t.hasLimit && !t.Approx:
		return errorf("syntax error, LIMIT cannot be used without the special ~ option")
	case !t.hasLimit && t.Approx:
		const nodesPerTrim = 100
		t.Limit = nodesPerTrim * c.Server.Settings.StreamNodeMaxEntries
	}
	return nil
}

type addOptions struct {
	trimOptions
	once     idempotence
	noCreate bool
	id       streamcore.NewID
	fields   []string
}

func parseAdd(c *client, opts options) (o addOptions, err error) {
	for opts.more() {
		took, err := o.parseOption(&opts)
		if err != nil {
			return o, err
		}
		if took {
			continue
		}
		o.id, err = parseNewID(opts.next())
		if err != nil {
			return o, err
		}
		if o.id.HasMs && o.once.producer != "" {
			return o, errorf("syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs")
		}
		break
	}
	if err := o.finish(c, false); err != nil {
		return o, err
	}
	if len(opts) == 0 || len(opts)%2 != 0 {
		return o, errArity("xadd")
	}
	o.fields = opts
	if o.once.producer != "" && o.once.token == "" {
		o.once.token = tokenOf(o.fields)
	}
	return o, nil
}

// parseOption takes one option off the front of opts, and reports whether it could.
func (o *addOptions) parseOption(opts *options) (ok bool, err error) {
	if keyword((*opts)[0]) == "nomkstream" {
		opts.next()
		o.noCreate = true
		return true, nil
	}
	ok, err = o.once.parse(opts)
	if ok || err != nil {
		return ok, err
	}
	return o.parse(opts)
}

func parseNewID(s string) (n streamcore.NewID, err error) {
	if cString(s) == "*" {
		return n, nil
	}
	if ms, partial := strings.CutSuffix(cString(s), "-*"); partial {
		s = ms + "-0"
	} else {
		n.HasSeq = true
	}
	n.HasMs = true
	n.ID, err = parseID(s)
	return n, err
}

func xadd(c *client, args []string) error {
	o, err := parseAdd(c, args[2:])
	if err != nil {
		return err
	}
	if o.id.HasSeq && o.id.ID == (streamcore.ID{}) {
		return errorf("The ID specified in XADD must be greater than 0-0")
	}
	s, err := findStream(c, args[1])
	switch {
	case err != nil:
		return err
	case s == nil && o.noCreate:
		c.Out.Null()
		return nil
	case s == nil:
		s = newStream(c, args[1])
	}
	if o.once.producer != "" {
		p := producersOf(c, s)
		if first, repeated := p.Find(o.once.producer, o.once.token); repeated {
			p.Duplicates++
			replyID(c, first)
			return nil
		}
	}
	id, err := s.Resolve(o.id, c.Now())
	if errors.Is(err, streamcore.ErrExhausted) {
		return errorf("The stream has exhausted the last possible ID, unable to add more items")
	} else if err != nil {
		return errorf("The ID specified in XADD is equal or smaller than the target stream top item")
	}
	s.LimitNodes(uint8(c.Server.Settings.StreamNodeMaxEntries))
	s.AppendAsRedis(id, o.fields)
	if o.once.producer != "" {
		s.Producers().Remember(o.once.producer, o.once.token, id)
	}
	c.DB.Changed(args[1], keyspace.Event{Class: keyspace.Stream, Name: "xadd", Wakes: true})
	if s.Trim(o.Trim) > 0 {
		c.DB.Changed(args[1], keyspace.Stream.Event("xtrim"))
	}
	replyID(c, id)
	return nil
}

func newStream(c *client, key string) *streamcore.Stream {
	s := new(streamcore.Stream)
	s.Producers().Configure(c.Server.Settings.StreamIdmpDuration, c.Server.Settings.StreamIdmpMaxSize)
	c.DB.Put(key, stream{s}, keyspace.NoExpiry)
	return s
}

func xtrim(c *client, args []string) error {
	var t trimOptions
	for opts := options(args[2:]); opts.more(); {
		if took, err := t.parse(&opts); err != nil {
			return err
		} else if !took {
			return errSyntax
		}
	}
	if err := t.finish(c, true); err != nil {
		return err
	}
	s, err := findStream(c, args[1])
	if err != nil {
		return err
	}
	removed := 0
	if s != nil {
		removed = s.Trim(t.Trim)
	}
	if removed > 0 {
		c.DB.Changed(args[1], keyspace.Stream.Event("xtrim"))
	}
	c.Out.Count(removed)
	return nil
}

func parseSetID(opts options) (o streamcore.SetID, err error) {
	o.EntriesAdded = streamcore.Unknown
	o.Last, err = parseID(opts.next())
	for err == nil && opts.more() {
		switch name := opts.name(); {
		case name == "entriesadded" && opts.more():
			o.EntriesAdded, err = parseInt(opts.next())
			if o.EntriesAdded < 0 {
				err = errorf("entries_added must be positive")
			}
		case name == "maxdeletedid" && opts.more():
			o.MaxDeleted, err = parseID(opts.next())
			if err == nil && o.Last.Less(o.MaxDeleted) {
				err = errorf("The ID specified in XSETID is smaller than the provided max_deleted_entry_id")
			}
		default:
			err = errSyntax
		}
	}
	return o, err
}

func xsetid(c *client, args []string) error {
	o, err := parseSetID(args[2:])
	if err != nil {
		return err
	}
	s, err := existingStream(c, args[1])
	if err != nil {
		return err
	}
	switch err := s.CheckSetID(o); {
	case errors.Is(err, streamcore.ErrBelowDeleted):
		return errorf("The ID specified in XSETID is smaller than current max_deleted_entry_id")
	case errors.Is(err, streamcore.ErrBelowTop):
		return errorf("The ID specified in XSETID is smaller than the target stream top item")
	case err != nil:
		return errorf("The entries_added specified in XSETID is smaller than the target stream length")
	}
	s.SetID(o)
	c.DB.Changed(args[1], keyspace.Stream.Aside("xsetid").Counting(1))
	c.Out.OK()
	return nil
}

// existingStream is findStream, but a missing one is an error.
func existingStream(c *client, key string) (*streamcore.Stream, error) {
	s, err := findStream(c, key)
	if s == nil && err == nil {
		err = errNoKey
	}
	return s, err
}
