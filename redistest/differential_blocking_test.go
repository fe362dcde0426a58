package redistest_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/resp"
)

const (
	blockingRead = `( XREAD [ COUNT 1 ] BLOCK 0 STREAMS ( $stream ( $ | + | $id | 9999 ) | $stream $stream ( $ | + ) $ )
		| XREADGROUP GROUP $group $consumer [ COUNT 1 ] [ NOACK ] BLOCK 0 STREAMS ( $stream > | $stream $stream > > ) )`
	wakingWrite = `( XADD $stream $newid f v | XADD $stream $newid f v | XADD $stream $newid f v | XADD $stream MAXLEN 0 $newid f v
		| XGROUP CREATE $stream $group ( 0 | $ ) MKSTREAM | XGROUP CREATE $stream $group $ MKSTREAM | XGROUP SETID $stream $group ( 0 | $ )
		| XGROUP ( DESTROY $stream $group | DELCONSUMER $stream $group $consumer ) | XDEL $stream $id $id
		| ( DEL $stream | SET $stream v | FLUSHALL | PEXPIRE $stream 0 | DEL $stream | SET other v )
		| ( RENAME $stream $stream | COPY $stream $stream REPLACE ) )`
)

// A crowd is some connections to one server that may block, and one that never does.
type crowd struct {
	*wire
	readers []*wire
	waiting map[int]bool
	answers chan readerAnswer
}

type readerAnswer struct {
	reader int
	reply  resp.Reply
}

func newCrowd(readers int, dial func() *wire) *crowd {
	c := &crowd{wire: dial(), waiting: map[int]bool{}, answers: make(chan readerAnswer, readers)}
	for i := range readers {
		c.readers = append(c.readers, dial())
		c.readers[i].do("HELLO", strconv.Itoa(2+i%2))
	}
	c.do("FLUSHALL")
	return c
}

func (c *crowd) startRead(reader int, args []string) {
	c.waiting[reader] = true
	c.readers[reader].send(args...)
	go func() {
		reply, _ := c.readers[reader].in.Reply() // it fails when the episode ends
		c.answers <- readerAnswer{reader, reply}
	}()
}

var blockedClients = regexp.MustCompile(`blocked_clients:(\d+)`)

// settle waits until each read is blocked or answered, and returns the answers.
func (c *crowd) settle() map[int]string {
	answers := map[int]string{}
	for blockedClients.FindStringSubmatch(c.do("INFO", "clients").Text)[1] != strconv.Itoa(len(c.waiting)) {
		select {
		case a := <-c.answers:
			answers[a.reader] = a.reply.String()
			delete(c.waiting, a.reader)
		case <-time.After(50 * time.Microsecond):
		}
	}
	return answers
}

func (c *crowd) disperse() {
	for _, w := range append(c.readers, c.wire) {
		w.Close()
	}
}

// TestDifferentialBlocking checks which blocked reads each write wakes, and with what.
func TestDifferentialBlocking(t *testing.T) {
	addr, srv := realredis.Redis(t).Options().Addr, redistest.Start(t)
	for seed := range uint64(max(*commandsFlag/1000, 30)) {
		const readers = 5
		fake := newCrowd(readers, func() *wire { return dialFake(t, srv) })
		redis := newCrowd(readers, func() *wire { return dialTCP(t, addr) })
		g := newGenerator(*seedFlag + seed)
		var history []string
		for range 60 {
			if reader := g.IntN(2 * readers); reader < readers && !redis.waiting[reader] {
				args := g.expand(strings.Fields(blockingRead))
				history = append(history, fmt.Sprint(reader, ": ", join(args)))
				fake.startRead(reader, args)
				redis.startRead(reader, args)
			} else {
				for _, args := range g.transaction(wakingWrite) {
					history = append(history, join(args))
					fake.do(args...)
					redis.do(args...)
				}
			}
			if got, want := fmt.Sprint(fake.settle()), fmt.Sprint(redis.settle()); got != want {
				t.Errorf("seed %d:\n got %s\nwant %s\nafter:\n%s", *seedFlag+seed, got, want, strings.Join(history, "\n"))
				break
			}
		}
		fake.disperse()
		redis.disperse()
	}
}

// transaction draws one command from rule or, now and then, a few within MULTI.
func (g *generator) transaction(rule string) [][]string {
	draw := func() []string { return g.expand(strings.Fields(rule)) }
	if g.IntN(5) > 0 {
		return [][]string{draw()}
	}
	return [][]string{{"MULTI"}, draw(), draw(), draw(), {"EXEC"}}
}
