package redistest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

var _ = addFamily(family{
	adjust: func(_ *generator, args []string) bool { return args[0] != "WAIT" || len(args) < 2 || args[1] == "0" },
})

const pubsubRule = `( ( SUBSCRIBE | SSUBSCRIBE | UNSUBSCRIBE | SUNSUBSCRIBE ) ( a | b | ab ) | ( PSUBSCRIBE | PUNSUBSCRIBE ) ( a* | ?b | __key* )
| ( PUBLISH | PUBLISH | SPUBLISH ) ( a | b | ab ) $text | PUBLISH ab $text | PING [ $text ]
| PUBSUB ( NUMPAT | NUMSUB a b | SHARDNUMSUB a ab | CHANNELS ?b | SHARDCHANNELS b* )
| SET k $text | DEL k | GET k | CONFIG SET notify-keyspace-events ( KEA | Eg | K$ | Emn | KAoc | x ) | CONFIG GET notify-keyspace-events )`

// pubsubAlone has what gives several replies, or none, which would tear an EXEC's.
const pubsubAlone = `( ( SUBSCRIBE | SSUBSCRIBE | PSUBSCRIBE | UNSUBSCRIBE ) { ( a | b ) } | UNSUBSCRIBE | PUNSUBSCRIBE | SUNSUBSCRIBE
| RESET | HELLO 3 | HELLO 3 | CLIENT REPLY SKIP )`

// drain returns all that the server has for w so far, less what Redis leaves
// undefined: the order among patterns, and of an unsubscription from everything.
func (w *wire) drain(hideNames bool) []string {
	const marker = "no-such-command"
	w.send("PING") // CLIENT REPLY SKIP may swallow one reply
	w.send(marker)
	var frames []string
	for r := w.read(); !strings.Contains(r.Text, marker); r = w.read() {
		if len(r.Items) > 1 && (hideNames && strings.HasSuffix(r.Items[0].Text, "unsubscribe")) {
			r.Items[1].Text = ""
		}
		if len(r.Items) == 0 || r.Items[0].Text != "server" { // HELLO's reply has the client's ID
			frames = append(frames, r.String())
		}
	}
	isByPattern := func(frame string) bool { return strings.HasPrefix(frame[1:], `[$"pmessage"`) }
	for start := 0; start < len(frames); start++ {
		end := start
		for end < len(frames) && isByPattern(frames[end]) {
			end++
		}
		slices.Sort(frames[start:end])
		start = end
	}
	return frames
}

// TestDifferentialPubSub checks every reply and message that each client gets.
func TestDifferentialPubSub(t *testing.T) {
	addr, srv := realredis.Redis(t).Options().Addr, redistest.Start(t)
	var clients []pair
	for range 3 {
		clients = append(clients, pair{fake: dialFake(t, srv), redis: dialTCP(t, addr)})
	}
	g := newGenerator(*seedFlag)
	var history []string
	for range max(*commandsFlag/100, 1500) {
		sender, batch := g.IntN(len(clients)), g.transaction(pubsubRule)
		if g.IntN(4) == 0 {
			batch = [][]string{g.expand(strings.Fields(pubsubAlone))}
		}
		for _, args := range batch {
			history = append(history, fmt.Sprint(sender, ": ", join(args)))
			clients[sender].fake.send(args...)
			clients[sender].redis.send(args...)
		}
		for i := range clients {
			c, hideNames := clients[(sender+i)%len(clients)], len(batch) == 1 && len(batch[0]) == 1
			if got, want := c.fake.drain(hideNames), c.redis.drain(hideNames); !slices.Equal(got, want) {
				t.Fatalf("client %d:\n got %s\nwant %s\nafter:\n%s", (sender+i)%len(clients), got, want, strings.Join(history[max(len(history)-10, 0):], "\n"))
			}
		}
	}
}

// compareEvents checks the keyspace events that p has heard since the last call.
func (e *episode) compareEvents(p *pair) {
	p.do("PING")
	if got, want := p.fake.events(), p.redis.events(); !e.over && !slices.Equal(got, want) {
		e.t.Errorf("seed %d: events %q, want %q, after:\n%s", e.seed, got, want, strings.Join(e.history[max(len(e.history)-8, 0):], "\n"))
		e.over, e.history = true, nil
	}
}

// events takes the channels and messages of the pushes.
func (w *wire) events() (events []string) {
	for _, push := range w.pushes {
		events = append(events, strings.TrimPrefix(push.Items[2].Text, "__keyevent@")+" "+push.Items[3].Text)
	}
	w.pushes = nil
	return events
}
