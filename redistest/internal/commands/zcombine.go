package commands

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/collection"
)

func zcombineCommands() []command {
	return []command{
		{"zunion", -3, readOnly, countedKeys(1), combination{op: union}.reply},
		{"zinter", -3, readOnly, countedKeys(1), combination{op: intersection}.reply},
		{"zdiff", -3, readOnly, countedKeys(1), combination{op: difference}.reply},
		{"zunionstore", -4, write, bothKeys(firstKey, countedKeys(2)), combination{op: union, stores: true}.store},
		{"zinterstore", -4, write, bothKeys(firstKey, countedKeys(2)), combination{op: intersection, stores: true}.store},
		{"zdiffstore", -4, write, bothKeys(firstKey, countedKeys(2)), combination{op: difference, stores: true}.store},
		{"zintercard", -3, readOnly, countedKeys(1), combination{op: intersection, counts: true}.count},
	}
}

type combinator int

const (
	union combinator = iota
	intersection
	difference
)

var storeEvents = [...]string{union: "zunionstore", intersection: "zinterstore", difference: "zdiffstore"}

var aggregates = map[string]collection.Aggregate{
	"sum": collection.Sum, "min": collection.Min, "max": collection.Max, "count": collection.Count,
}

// A combination is ZUNION or one of its like.
type combination struct {
	op             combinator
	stores, counts bool

	inputs     []collection.Input
	aggregate  collection.Aggregate
	withScores bool
	limit      int
}

// parse reads the arguments of the named command from numkeys on.
func (q *combination) parse(c *client, command string, opts options) error {
	numKeys, err := parseInt(opts.next())
	switch {
	case err != nil:
		return err
	case numKeys < 1:
		return errorf("at least 1 input key is needed for '%s' command", lower(command))
	case numKeys > int64(len(opts)):
		return errSyntax
	}
	for _, key := range opts.take(int(numKeys)) {
		source, err := openSource(c, key)
		if err != nil {
			return err
		}
		q.inputs = append(q.inputs, collection.Input{Source: source, Weight: 1})
	}
	for opts.more() {
		if err := q.parseOption(&opts); err != nil {
			return err
		}
	}
	return nil
}

// openSource returns the set or sorted set at key.
func openSource(c *client, key string) (collection.Source, error) {
	switch v := c.DB.Get(key).(type) {
	case nil:
		return new(collection.Set), nil
	case collection.Source:
		return v, nil
	}
	return nil, errWrongType
}

func (q *combination) parseOption(opts *options) (err error) {
	weighs := q.op != difference && !q.counts
	name := opts.name()
	switch {
	case name == "weights" && weighs && len(*opts) >= len(q.inputs):
		for i := range q.inputs {
			q.inputs[i].Weight, err = parseFloat(opts.next())
			if err != nil {
				return errorf("weight value is not a float")
			}
		}
	case name == "aggregate" && weighs && opts.more():
		aggregate, ok := aggregates[opts.name()]
		if !ok {
			return errSyntax
		}
		q.aggregate = aggregate
	case name == "withscores" && !q.stores && !q.counts:
		q.withScores = true
	case name == "limit" && q.counts && opts.more():
		q.limit, err = parseCardLimit(opts.next())
	default:
		return errSyntax
	}
	return err
}

// result returns the entries of the result, in no order.
func (q *combination) result() []collection.Scored {
	switch q.op {
	case union:
		return q.aggregate.Union(q.inputs)
	case intersection:
		return slices.Collect(q.aggregate.Intersection(q.inputs))
	default:
		return collection.Subtract(q.inputs)
	}
}

func (q combination) reply(c *client, args []string) error {
	if err := q.parse(c, args[0], args[1:]); err != nil {
		return err
	}
	items := q.result()
	slices.SortFunc(items, collection.Scored.Compare)
	replyScored(c, items, q.withScores)
	return nil
}

func (q combination) store(c *client, args []string) error {
	if err := q.parse(c, args[0], args[2:]); err != nil {
		return err
	}
	storeScored(c, args[1], q.result(), storeEvents[q.op])
	return nil
}

func (q combination) count(c *client, args []string) error {
	if err := q.parse(c, args[0], args[1:]); err != nil {
		return err
	}
	c.Out.Count(countUpTo(q.aggregate.Intersection(q.inputs), q.limit))
	return nil
}
