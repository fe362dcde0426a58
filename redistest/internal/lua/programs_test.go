package lua_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest/internal/lua"
	"github.com/footfall/footfall/redistest/internal/resp"
)

var (
	programCount = flag.Int("programs", 2000, "how many generated programs to run")
	programSeed  = flag.Uint64("seed", 1, "the seed of the generated programs")
)

// A grammar has, for each name, the texts that may replace <name>.
type grammar map[string][]string

func readGrammar(t testing.TB) grammar {
	text, err := os.ReadFile("testdata/programs.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := grammar{}
	for line := range strings.Lines(string(text)) {
		name, choices, ok := strings.Cut(strings.TrimSpace(line), " = ")
		if ok && !strings.HasPrefix(name, "#") {
			g[name] = append(g[name], strings.Split(choices, " | ")...)
		}
	}
	return g
}

var placeholder = regexp.MustCompile(`<[a-z]+>`)

// expand replaces a placeholder. At the bottom it takes first choices, which end.
func (g grammar) expand(r *rand.Rand, name string, depth int) string {
	const bottom = 7
	choices := g[strings.Trim(name, "<>")]
	text := choices[0]
	if depth < bottom {
		text = choices[r.IntN(len(choices))]
	}
	return placeholder.ReplaceAllStringFunc(text, func(inner string) string { return g.expand(r, inner, depth+1) })
}

// noServer is a host that has no commands, and stops a script after some polls.
type noServer struct{ polls int }

func (*noServer) Call([]string, bool) resp.Reply { return resp.Reply{Kind: '-', Text: "ERR no server"} }
func (*noServer) Check([]string) error           { return nil }

func (h *noServer) Poll() error {
	h.polls++
	if h.polls > 200 {
		return errors.New("stopped")
	}
	return nil
}

// eval returns a script's reply as a client of RESP2 would get it.
func eval(t testing.TB, scripts *lua.Scripts, source string) string {
	var reply resp.Reply
	script, err := scripts.Load(source)
	if err == nil {
		reply, err = scripts.Run(script, lua.Run{Host: &noServer{}})
	}
	if err != nil {
		reply = resp.Reply{Kind: '-', Text: err.Error()}
	}
	var out resp.Writer
	out.Reply(reply)
	reply, err = resp.NewReader(strings.NewReader(string(out.Buf))).Reply()
	if err != nil {
		t.Fatal(err)
	}
	return reply.String()
}

// unsignedNaN drops the sign of a NaN, which depends on the processor.
func unsignedNaN(s string) string { return strings.ReplaceAll(s, "-nan", "nan") }

func TestGeneratedProgramsMatchRedis(t *testing.T) {
	conn, err := net.Dial("tcp", realredis.Redis(t).Options().Addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	in := resp.NewReader(conn)
	g, r := readGrammar(t), rand.New(rand.NewPCG(*programSeed, 0))
	var scripts lua.Scripts
	for i, differences := 0, 0; i < *programCount && differences < 20; i++ {
		program := g.expand(r, "program", 0)
		var out resp.Writer
		out.Bulks([]string{"EVAL", program, "0"})
		if _, err := conn.Write(out.Buf); err != nil {
			t.Fatal(err)
		}
		want, err := in.Reply()
		if err != nil {
			t.Fatal(err)
		}
		if got := eval(t, &scripts, program); unsignedNaN(got) != unsignedNaN(want.String()) {
			t.Errorf("seed %d: %s\n got %s\nwant %s", *programSeed, program, got, want)
			differences++
		}
	}
}

func TestRunawayScriptsEndInAnError(t *testing.T) {
	var scripts lua.Scripts
	for source, want := range map[string]string{
		"while true do end":                                                 "stopped",
		"repeat until false":                                                "stopped",
		"for i = 1, math.huge do end":                                       "stopped",
		"local function f() return f() end f()":                             "stopped",
		"while true do pcall(function() while true do end end) end":         "stopped",
		"coroutine.resume(coroutine.create(function() while 1 do end end))": "stopped",
		"string.find(('a'):rep(99), ('a*'):rep(20) .. 'b')":                 "stopped",
		"local t = {} t[1], t[2] = t, t return t":                           "stopped",
		"local t = {} for i = 1, 9 do t[i] = t end cmsgpack.pack(t)":        "stopped",

		"local function f() return 1 + f() end f()":                                      "stack overflow",
		"local function f() error(select(2, pcall(f)), 0) end f()":                       "C stack overflow",
		"local function f() coroutine.wrap(f)() end f()":                                 "C stack overflow",
		"local function f() string.gsub('a', 'a', f) end f()":                            "C stack overflow",
		"return setmetatable({}, {__index = function(t) return t.x end}).x":              "C stack overflow",
		"local t = setmetatable({}, {__lt = function(a) return a < a end}) return t < t": "stack overflow",
		"return " + strings.Repeat("not ", 1e5) + "1":                                    "too many syntax levels",
		"cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e6))":                       "too many nested",
		"cmsgpack.unpack(('\\145'):rep(1e6))":                                            "stack overflow",
		"return ('x'):rep(2e9)":                                                          "not enough memory",

		"return io":          "nonexistent global variable 'io'",
		"return require":     "nonexistent global variable 'require'",
		"return dofile":      "nonexistent global variable 'dofile'",
		"os.execute('true')": "attempt to call field 'execute'",
	} {
		if got := eval(t, &scripts, source); !strings.HasPrefix(got, "-") || !strings.Contains(got, want) {
			t.Errorf("%.80s: got %.200s, want an error with %q", source, got, want)
		}
		if got := eval(t, &scripts, "return 1 + 1"); got != ":2" {
			t.Fatalf("after %.80s: got %s", source, got)
		}
	}
}

// FuzzScript checks that no source and no input to a decoder reaches a fault in Go.
func FuzzScript(f *testing.F) {
	g, r := readGrammar(f), rand.New(rand.NewPCG(1, 0))
	for range 20 {
		f.Add(g.expand(r, "program", 0))
	}
	f.Add(`{"a":[1,"\ud83d\ude00"]}`)
	f.Add("\x92\x01\xa1a")
	f.Fuzz(func(t *testing.T, text string) {
		var scripts lua.Scripts
		quoted := "[====[" + text + "]====]"
		for _, source := range []string{
			text,
			"return cjson.decode" + quoted,
			"return cmsgpack.unpack" + quoted,
			"local s = " + quoted + " return struct.unpack(s, s)",
			"local s = " + quoted + " return s:gsub(s, s)",
		} {
			if got := eval(t, &scripts, source); strings.Contains(got, "runtime error") && !strings.Contains(text, "runtime") {
				t.Errorf("%q: %s", source, got)
			}
		}
	})
}
