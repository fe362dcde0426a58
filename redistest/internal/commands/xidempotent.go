package commands

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
)

// An idempotence is XADD's IDMP or IDMPAUTO option. The zero one is neither.
type idempotence struct {
	producer string
	token    string // empty for IDMPAUTO, until the fields are known
}

// parse takes the option off the front of opts, and reports whether it was there.
func (o *idempotence) parse(opts *options) (ok bool, err error) {
	name := keyword((*opts)[0])
	values := map[string]int{"idmp": 2, "idmpauto": 1}[name]
	if values == 0 || len(*opts) <= values {
		return false, nil
	}
	if o.producer != "" {
		return false, errorf("syntax error, IDMP/IDMPAUTO specified multiple times")
	}
	opts.next()
	o.producer = opts.next()
	if o.producer == "" {
		return false, errorf("syntax error, %s requires a non-empty producer ID", strings.ToUpper(name))
	}
	if name == "idmp" {
		o.token = opts.next()
		if o.token == "" {
			return false, errorf("syntax error, IDMP requires a non-empty idempotent ID")
		}
	}
	return true, nil
}

// tokenOf is IDMPAUTO's ID for an entry, in which the order of the pairs does not
// matter. It is not the hash that Redis uses, which shows only in a DUMP.
func tokenOf(fields []string) string {
	var pairs []string
	for pair := range slices.Chunk(fields, 2) {
		pairs = append(pairs, fmt.Sprintf("%q", pair))
	}
	slices.Sort(pairs)
	sum := sha256.Sum256([]byte(strings.Join(pairs, "")))
	return string(sum[:])
}

// producersOf returns what s still remembers of idempotent adds.
func producersOf(c *client, s *streamcore.Stream) *streamcore.Producers {
	p := s.Producers()
	p.Expire(c.Now())
	return p
}

// A producerSetting is an option of XCFGSET.
type producerSetting struct {
	most  int64
	unit  string
	value int64
	given bool
}

func xcfgset(c *client, args []string) error {
	s, err := existingStream(c, args[1])
	if err != nil {
		return err
	}
	opts, p := options(args[2:]), s.Producers()
	if !opts.more() {
		return errorf("At least one parameter must be specified")
	}
	duration := &producerSetting{most: 86400, unit: "seconds", value: p.Duration}
	maxSize := &producerSetting{most: 10000, unit: "entries", value: p.MaxSize}
	settings := map[string]*producerSetting{"idmp-duration": duration, "idmp-maxsize": maxSize}
	for opts.more() {
		name := opts.name()
		if settings[name] == nil || !opts.more() {
			return errSyntax
		}
		if err := settings[name].set(strings.ToUpper(name), opts.next()); err != nil {
			return err
		}
	}
	p.Configure(duration.value, maxSize.value)
	c.Out.OK()
	return nil
}

func (s *producerSetting) set(name, text string) error {
	value, err := parseInt(text)
	switch {
	case s.given:
		return errorf("%s specified multiple times", name)
	case err != nil:
		return err
	case value < 1 || value > s.most:
		return errorf("%s must be between 1 and %d %s", name, s.most, s.unit)
	}
	s.value, s.given = value, true
	return nil
}

func xidmprecord(c *client, args []string) error {
	producer, token := args[2], args[3]
	id, err := parseID(args[4])
	switch {
	case err != nil:
		return err
	case producer == "":
		return errorf("producer ID must be non-empty")
	case token == "":
		return errorf("idempotent ID must be non-empty")
	}
	s, err := existingStream(c, args[1])
	if err != nil {
		return err
	}
	if s.Range(id, id, 1) == nil {
		return errorf("No such message in stream")
	}
	p := producersOf(c, s)
	first, known := p.Find(producer, token)
	if known && first != id {
		return errorf("IID already exists for this producer with a different stream ID")
	}
	if !known {
		p.Remember(producer, token, id)
	}
	c.Out.OK()
	return nil
}
