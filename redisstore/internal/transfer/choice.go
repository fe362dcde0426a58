package transfer

import "strings"

// A choice is the names of one kind that the caller has asked for, and which have been seen.
type choice struct {
	wanted    []string
	whole     map[string]bool
	wildcards [][]string // each is cut at its stars
	matched   map[string]bool
}

func newChoice(wanted []string) *choice {
	c := &choice{wanted: wanted, whole: map[string]bool{}, matched: map[string]bool{}}
	for _, name := range wanted {
		if strings.Contains(name, "*") {
			c.wildcards = append(c.wildcards, strings.Split(name, "*"))
		} else {
			c.whole[name] = true
		}
	}
	return c
}

// takes reports whether name is wanted, and notes what it has matched.
func (c *choice) takes(name string) bool {
	taken := c.whole[name]
	if taken {
		c.matched[name] = true
	}
	for _, parts := range c.wildcards {
		if matches(parts, name) {
			c.matched[strings.Join(parts, "*")], taken = true, true
		}
	}
	return taken
}

// matches reports whether name is two or more parts, with any text between them.
func matches(parts []string, name string) bool {
	last := len(parts) - 1
	rest, ok := strings.CutPrefix(name, parts[0])
	for _, part := range parts[1:last] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[last])
}

// unmatched returns what was asked for in vain.
func (c *choice) unmatched() (names []string) {
	for _, name := range c.wanted {
		if !c.matched[name] {
			names = append(names, name)
		}
	}
	return names
}
