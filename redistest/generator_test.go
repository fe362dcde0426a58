package redistest_test

import (
	"cmp"
	"embed"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/redistest/internal/resp"
)

//go:embed testdata/grammar*.txt
var grammarFiles embed.FS

var grammarFlag = flag.String("grammar", "*", "draw only from the files testdata/grammar-PATTERN.txt; \"base\" is grammar.txt")

// grammar returns the rules that -grammar picks. A file whose name ends in
// "large" is only for the episodes that start from large values.
func grammar(large bool) string {
	var rules strings.Builder
	files, _ := grammarFiles.ReadDir("testdata")
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file.Name(), "grammar"), ".txt")
		name, isLarge := strings.CutSuffix(name, "-large")
		wanted, _ := filepath.Match(*grammarFlag, cmp.Or(strings.TrimPrefix(name, "-"), "base"))
		if wanted && isLarge == large {
			text, _ := grammarFiles.ReadFile("testdata/" + file.Name())
			rules.WriteString(string(text) + "\n")
		}
	}
	return rules.String()
}

// A family is what the differential test must know of some commands, beyond
// their grammar. Any field may be left out.
type family struct {
	keys        map[string][]string // more of keysByKind
	pools       map[string][]string
	loosenesses []looseness
	fill        map[string]int // rules that make large values, and how often to draw each
	dumps       []string       // commands that show all of a value, with $key for its key
	// adjust may change a command that was drawn. It reports whether Redis
	// defines the reply, at once and whatever the time.
	adjust func(g *generator, args []string) bool
}

var families []family

// addFamily is for a test file to call, as: var _ = addFamily(family{...}).
func addFamily(f family) bool { //nolint:unparam // the result lets a declaration call it
	families = append(families, f)
	maps.Copy(keysByKind, f.keys)
	maps.Copy(pools, f.pools)
	for _, keys := range f.keys {
		pools["$key"] = append(pools["$key"], keys...)
	}
	loosenesses = append(loosenesses, f.loosenesses...)
	return true
}

var keysByKind = map[string][]string{
	"$str": {"s1", "s2"}, "$bits": {"b1", "b2", "b3"}, "$hll": {"h1", "h2"},
	"$zset": {"z1", "z2"}, "$geo": {"g1", "g1", "g2"}, "$stream": {"x1", "x1", "x2"},
}

var pools = map[string][]string{
	"$key":      split("s1 s2 b1 b2 b3 h1 h2 z1 z2 g1 g2 x1 x2 none"),
	"$text":     split(`a hello "" 10 -3 1.5 007 "a b" "\xff\xff" "\x00\x01" "+OK\r\n" 9223372036854775807`),
	"$member":   split(`a b c d e f g h i j k l m n ab "" 10 "\xff"`),
	"$score":    split("0 1 1 2 3 -1 2.5 0.1 -0.25 1e3 1e-5 123456789.125 1e17 inf -inf 3471579339700058 0x10"),
	"$bound":    split("-inf +inf -inf +inf 0 1 2 (1 (2.5 (inf 1e3 ("),
	"$lex":      split("- + - + [a (a [c (f [k [ (ab"),
	"$pattern":  split(`* * ?1 [a-h]* [^b]? *2 \\a [g- a* *?*? [z-b]1`),
	"$unit":     split("m km km KM ft mi"),
	"$size":     split("0 1 5 30 300 2000 2000 100000 inf"),
	"$count":    split("1 2 3 5 8 100"),
	"$type":     split("u1 u4 u8 u13 u32 u63 i1 i5 i8 i16 i63 i64"),
	"$wide":     split("0 1 -1 7 100 -128 255 65536 -9223372036854775808 9223372036854775807"),
	"$group":    split("g g h"),
	"$consumer": split("ann bo cy"),
	"$policy":   split("KEEPREF DELREF ACKED"),
	"$idle":     split("0 0 0 1000000"),
	"$ttl":      split("1 1 1 1 1 1 0 -1"), // see untime
}

// junk is what a mutation puts in.
var junk = split(`"" x 0 1 -1 +1 01 -0 " 1" "1 " 1.5 1e400 1e-400 nan inf -inf 1_0 0x1p4 200 4294967296 9223372036854775807
	-9223372036854775808 9223372036854775808 18446744073709551615 #1 #-1 U8 u64 i0 - + $ > ( (5 ~ 5- -5 1-2-3 0-0 0-* COUNT NX "a\r\nb"`)

// A generator makes commands, most of them valid.
type generator struct {
	*rand.Rand
	rules [][]string
	large bool
	place geo.Point
	ms    int // rises slowly, so that stream IDs mostly go forward and often meet
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.place = pick(g, []geo.Point{{Lon: 121.47, Lat: 31.23}, {}, {Lon: 179.99, Lat: -17}, {Lon: 25, Lat: 70}, {Lon: -63, Lat: -83}})
	g.learn(grammar(false))
	return g
}

func (g *generator) learn(grammar string) {
	for line := range strings.Lines(grammar) {
		rule, weight := strings.Fields(line), 1
		if len(rule) == 0 || rule[0] == "#" {
			continue
		}
		if n, err := strconv.Atoi(rule[0]); err == nil {
			rule, weight = rule[1:], n
		}
		g.rules = append(g.rules, slices.Repeat([][]string{rule}, weight)...)
	}
}

// enlarge returns commands that fill keys past the sizes at which Redis changes
// its encodings, and makes g draw commands to suit them.
func (g *generator) enlarge() (fill [][]string) {
	g.large = true
	g.learn(grammar(true))
	add := func(n int, rule string) {
		for range n {
			fill = append(fill, g.expand(strings.Fields(rule)))
		}
	}
	add(150, "ZADD $zset { $rank $many }")
	add(80, "ZADD lex { 0 $many }")
	add(200, "GEOADD $geo { $lon $lat $many }")
	add(30, "SETBIT $bits $far 1")
	add(20, "PFADD $hll { { { { { { $element } } } } } }")
	add(700, "XADD $stream $newid "+pick(g, []string{"f $wide", "f $long", "{ $member ( $text | $wide | $long ) }"}))
	add(4, "XGROUP CREATE $stream $group 0")
	add(6, "XREADGROUP GROUP $group $consumer COUNT 40 STREAMS $stream >")
	for _, f := range families {
		for _, rule := range slices.Sorted(maps.Keys(f.fill)) {
			add(f.fill[rule], rule)
		}
	}
	return fill
}

func pick[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

func (g *generator) command() []string {
	for {
		args := g.expand(pick(g, g.rules))
		// Mutating how "lex" is written would give it unequal scores.
		for g.IntN(5) == 0 && (args[0] != "ZADD" || !slices.Contains(args, "lex")) {
			args = g.mutate(args)
		}
		g.untime(args)
		refuses := func(f family) bool { return f.adjust != nil && !f.adjust(g, args) }
		if isDeterminate(args) && !slices.ContainsFunc(families, refuses) {
			if g.IntN(10) == 0 {
				args[0] = strings.ToLower(args[0])
			}
			return args
		}
	}
}

func (g *generator) expand(rule []string) (args []string) {
	for len(rule) > 0 {
		token := rule[0]
		if !isOneOf(token, "([{") {
			args, rule = append(args, g.word(token)), rule[1:]
			continue
		}
		var choices [][]string
		choices, rule = alternatives(rule)
		for range map[string]int{"(": 1, "[": g.IntN(2), "{": 1 + g.IntN(4)}[token] {
			args = append(args, g.expand(pick(g, choices))...)
		}
	}
	return args
}

func isOneOf(token, marks string) bool { return len(token) == 1 && strings.Contains(marks, token) }

// alternatives splits the bracket that rule starts with.
func alternatives(rule []string) (choices [][]string, rest []string) {
	depth, start := 0, 1
	for i, token := range rule {
		if depth == 1 && isOneOf(token, "|)]}") {
			choices, start = append(choices, rule[start:i]), i+1
		}
		if isOneOf(token, "([{") {
			depth++
		} else if isOneOf(token, ")]}") {
			depth--
			if depth == 0 {
				return choices, rule[i+1:]
			}
		}
	}
	panic(fmt.Sprint("unclosed bracket in ", rule))
}

func (g *generator) word(token string) string {
	if keys := keysByKind[token]; keys != nil && g.IntN(25) > 0 {
		return pick(g, keys)
	} else if keys != nil {
		token = "$key"
	}
	if pool := pools[token]; pool != nil {
		return pick(g, pool)
	}
	spread := pick(g, []float64{0, 0.001, 0.02, 0.02, 0.02, 1, 40})
	switch token {
	case "$int":
		return strconv.Itoa(g.IntN(pick(g, []int{4, 8, 80})) * pick(g, []int{1, 1, -1}))
	case "$offset":
		return strconv.Itoa(g.IntN(pick(g, []int{8, 64, 64, 300})))
	case "$field":
		return pick(g, []string{"", "#"}) + strconv.Itoa(g.IntN(20))
	case "$element":
		return strconv.Itoa(g.IntN(5000))
	case "$many":
		return "m" + strconv.Itoa(g.IntN(400))
	case "$rank":
		return strconv.Itoa(g.IntN(500) - 50)
	case "$far":
		return strconv.Itoa(g.IntN(3)<<16 + g.IntN(pick(g, []int{8, 5000})))
	case "$long":
		return strings.Repeat("v", pick(g, []int{5, 5, 5, 20, 63, 64, 126, 300, g.IntN(5000)}))
	case "$old":
		return fmt.Sprint(g.IntN(g.ms+1), pick(g, []string{"", "-0", "-1"}))
	case "$lon":
		return fmt.Sprintf("%.6f", math.Remainder(g.place.Lon+spread*(2*g.Float64()-1), 360))
	case "$lat":
		return fmt.Sprintf("%.6f", g.place.Lat+spread*(2*g.Float64()-1))
	case "$newid":
		g.ms += g.IntN(2)
		return fmt.Sprint(g.ms, pick(g, []string{"-*", "-*", "-*", "", "-1"}))
	case "$id":
		return fmt.Sprint(max(g.ms-g.IntN(12), 0), pick(g, []string{"", "-0", "-1"}))
	case "$end":
		return pick(g, []string{"-", "+", "-", "+", g.word("$id"), "(" + g.word("$id")})
	}
	return token
}

func (g *generator) mutate(args []string) []string {
	i := 1 + g.IntN(len(args))
	if i == len(args) {
		return append(args, pick(g, junk))
	}
	switch g.IntN(6) {
	case 0:
		return slices.Delete(args, i, i+1)
	case 1:
		return args[:i]
	case 2:
		return append(args, args[i:]...)
	case 3:
		return slices.Insert(args, i, pick(g, junk))
	}
	args[i] = pick(g, junk)
	return args
}

// untime replaces each number that could be a TTL with one so large and so
// random that neither server's clock can decide a reply.
func (g *generator) untime(args []string) {
	if name := args[0]; name == "SET" && len(args) > 3 || strings.HasSuffix(name, "EX") && name[0] != 'X' && name[0] != 'Z' || strings.Contains(name, "EXPIRE") {
		for i, arg := range args {
			if n, _ := resp.ParseInt(arg); 0 < n && n < 1<<62 {
				args[i] = fmt.Sprint(pick(g, []int64{1e7, 4e12, 4e12}) + g.Int64N(1e9))
			}
		}
	}
}

// isDeterminate reports whether Redis defines the reply to args, at once and
// whatever the time.
func isDeterminate(args []string) bool {
	name := args[0]
	for i, arg := range args[1:] {
		n, isInt := resp.ParseInt(arg)
		isIdle := args[i] == "IDLE" || i+1 == 4 && strings.HasSuffix(name, "CLAIM")
		if isIdle && 0 < n && n < 1e6 || args[i] == "BLOCK" && isInt && 0 <= n && n < 1<<62 {
			return false
		}
	}
	switch {
	case strings.HasSuffix(name, "LEX") && name[0] == 'Z', name == "ZLEXCOUNT", slices.Contains(args, "BYLEX"):
		return len(args) < 2 || args[1] == "lex" // the order is defined only if all scores are equal
	case name == "SCAN":
		return len(args) < 2 || args[1] == "0" && slices.Index(args, "1000") == 3 && !slices.Contains(args[4:], "COUNT") // one whole page
	}
	return true
}
