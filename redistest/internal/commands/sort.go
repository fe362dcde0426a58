package commands

import (
	"cmp"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/session"
)

func sortCommands() []command {
	return []command{
		{"sort", -2, write, sortKeys, sortQuery{mayStore: true}.run},
		{"sort_ro", -2, readOnly, firstKey, sortQuery{}.run},
	}
}

// sortKeys finds the source of a SORT, and its target if it has one.
func sortKeys(args []string) []string {
	q := sortQuery{mayStore: true}
	if q.parse(args, false) == nil && q.stores {
		return []string{args[1], q.target}
	}
	return firstKey(args)
}

// A sortQuery is SORT or SORT_RO.
type sortQuery struct {
	mayStore bool

	by            string // the pattern of the weights; empty: each element is its own
	unsorted      bool   // a BY pattern had no star
	gets          []string
	alpha, desc   bool
	offset, limit int64
	stores        bool
	target        string
}

// A sortItem is an element, with what it is sorted by.
type sortItem struct {
	element string
	weight  maybeText
	score   float64 // the weight as a number
}

// A maybeText is what a pattern finds, which may be nothing.
type maybeText struct {
	text  string
	found bool
}

// parse reads the options. In a cluster, it refuses a pattern that may lead to another slot.
func (q *sortQuery) parse(args []string, cluster bool) (err error) {
	key, opts := args[1], options(args[2:])
	q.limit = -1
	for opts.more() && err == nil {
		name := opts.name()
		switch {
		case name == "asc", name == "desc":
			q.desc = name == "desc"
		case name == "alpha":
			q.alpha = true
		case name == "limit" && len(opts) >= 2:
			q.offset, q.limit, err = parseInts(opts.next(), opts.next())
		case name == "store" && opts.more() && q.mayStore:
			q.stores, q.target = true, opts.next()
		case name == "by" && opts.more():
			q.by = opts.next()
			if !strings.Contains(cString(q.by), "*") {
				q.unsorted = true
			} else if cluster {
				err = checkSlot("BY", q.by, key)
			}
		case name == "get" && opts.more():
			pattern := opts.next()
			q.gets = append(q.gets, pattern)
			if cluster && pattern != "#" {
				err = checkSlot("GET", pattern, key)
			}
		default:
			err = errSyntax
		}
	}
	return err
}

// checkSlot refuses the pattern of an option, unless all that it matches lies in the slot of key.
func checkSlot(option, pattern, key string) error {
	hashed := pattern // as far as its slot depends on it
	prefix, rest, _ := strings.Cut(pattern, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		hashed = prefix + tag
	}
	if strings.ContainsAny(hashed, `*?[\`) || session.Slot(pattern) != session.Slot(key) {
		return errorf("%s option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.", option)
	}
	return nil
}

func (q sortQuery) run(c *client, args []string) error {
	if err := q.parse(args, c.Server.Cluster); err != nil {
		return err
	}
	elements, err := q.elements(c, args[1])
	if err != nil {
		return err
	}
	if len(q.gets) == 0 {
		q.gets = []string{"#"}
	}
	if q.stores {
		q.store(c, elements)
		return nil
	}
	c.Out.Array(len(elements) * len(q.gets))
	for _, element := range elements {
		for _, pattern := range q.gets {
			if value := follow(c, pattern, element); value.found {
				c.Out.Bulk(value.text)
			} else {
				c.Out.Null()
			}
		}
	}
	return nil
}

func (q *sortQuery) store(c *client, elements []string) {
	l := new(collection.List)
	for _, element := range elements {
		for _, pattern := range q.gets {
			l.Push(collection.Right, follow(c, pattern, element).text)
		}
	}
	l.Expect(nil, listNodeSize(c))
	storeResult(c, q.target, l, "sortstore", l.Len())
}

// page returns the part of n elements that LIMIT picks.
func (q *sortQuery) page(n int) span {
	from := min(max(toInt(q.offset), 0), n)
	if q.limit < 0 {
		return span{from, n}
	}
	return span{from, min(from+toInt(q.limit), n)}
}

// elements returns the page of what key holds, in its final order.
func (q *sortQuery) elements(c *client, key string) ([]string, error) {
	switch v := c.DB.Get(key).(type) {
	case nil:
		return nil, nil
	case *collection.List:
		return q.arrangeSequence(c, v.Len(), v.At)
	case *collection.SortedSet:
		v.Enlarge() // as Redis does, though it only reads
		return q.arrangeSequence(c, v.Len(), func(rank int) string { return v.At(rank).Member() })
	case *collection.Set:
		// A set has no order, and what is stored or scripted must not vary by replica.
		if q.unsorted && (q.stores || c.InScript()) {
			q.unsorted, q.alpha, q.by = false, true, ""
		}
		return q.arrange(c, slices.Collect(v.Members()))
	}
	return nil, errWrongType
}

// arrangeSequence is arrange for n elements that have an order of their own. If
// that is the order wanted, it reads only the page.
func (q *sortQuery) arrangeSequence(c *client, n int, at func(int) string) ([]string, error) {
	wanted := span{0, n}
	if q.unsorted {
		wanted = q.page(n)
	}
	elements := make([]string, 0, wanted.len())
	for i := wanted.from; i < wanted.to; i++ {
		if q.unsorted && q.desc {
			elements = append(elements, at(n-1-i))
		} else {
			elements = append(elements, at(i))
		}
	}
	if q.unsorted {
		return elements, nil
	}
	return q.arrange(c, elements)
}

// arrange sorts elements in place, and returns the page.
func (q *sortQuery) arrange(c *client, elements []string) ([]string, error) {
	if !q.unsorted {
		items, err := q.weigh(c, elements)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(items, q.compare)
		for i, item := range items {
			elements[i] = item.element
		}
	}
	page := q.page(len(elements))
	return elements[page.from:page.to], nil
}

func (q *sortQuery) weigh(c *client, elements []string) ([]sortItem, error) {
	items := make([]sortItem, len(elements))
	for i, element := range elements {
		item := sortItem{element: element, weight: follow(c, cmp.Or(q.by, "#"), element)}
		if item.weight.found && !q.alpha {
			score, err := parseFloat(item.weight.text)
			if err != nil {
				return nil, errorf("One or more scores can't be converted into double")
			}
			item.score = score
		}
		items[i] = item
	}
	return items, nil
}

func (q *sortQuery) compare(a, b sortItem) int {
	if q.desc {
		a, b = b, a
	}
	switch {
	case !q.alpha:
		return cmp.Or(cmp.Compare(a.score, b.score), strings.Compare(a.element, b.element))
	case a.weight.found && !b.weight.found:
		return 1
	case b.weight.found && !a.weight.found:
		return -1
	case q.stores:
		return strings.Compare(a.weight.text, b.weight.text)
	}
	return strings.Compare(cString(a.weight.text), cString(b.weight.text)) // strcoll, in the C locale
}

// follow returns what a pattern finds for an element: the element for "#", the
// string at a key for "key*", and a field of a hash for "key*->field".
func follow(c *client, pattern, element string) maybeText {
	if cString(pattern) == "#" {
		return maybeText{element, true}
	}
	if !strings.Contains(cString(pattern), "*") {
		return maybeText{}
	}
	prefix, suffix, _ := strings.Cut(pattern, "*")
	if keyEnd, field, _ := strings.Cut(suffix, "->"); field != "" {
		h, ok := c.DB.Get(prefix + element + keyEnd).(*collection.Hash)
		if !ok {
			return maybeText{}
		}
		text, found := h.Get(field)
		return maybeText{text, found}
	}
	s, ok := c.DB.Get(prefix + element + suffix).(*str)
	if !ok {
		return maybeText{}
	}
	return maybeText{string(s.bytes()), true}
}
