package redistest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

const (
	blockingPop = `( ( BLPOP | BRPOP ) { ( L1 | L2 | $collection ) } 0 | BLMPOP 0 2 $list $list ( LEFT | RIGHT ) [ COUNT 2 ]
		| BLMOVE ( L1 | L2 ) ( L1 | L2 | $collection ) ( LEFT | RIGHT ) ( LEFT | RIGHT ) 0 | BRPOPLPUSH $list $list 0
		| ( BZPOPMIN | BZPOPMAX ) { ( z1 | z2 | L1 ) } 0 | BZMPOP 0 2 z2 z1 ( MIN | MAX ) [ COUNT 2 ] )`
	feedingWrite = `( ( LPUSH | RPUSH ) $list $item [ $item ] | RPUSH $list $item | ZADD ( z1 | z2 | L1 ) $small $item [ 1 $item ]
		| ( DEL ( L1 | L2 | z1 ) | SET ( L1 | L2 | z1 ) v | FLUSHALL | RENAME $collection $collection | COPY $collection $collection REPLACE )
		| ( RPUSH S1 $item $item | SORT S1 ALPHA STORE $list | ZUNIONSTORE z1 1 z2 | LMOVE S1 $list LEFT LEFT | LPOP $list ) )`
)

// TestDifferentialBlockingPops checks which blocked pops each write serves, and with what.
func TestDifferentialBlockingPops(t *testing.T) {
	addr, srv := realredis.Redis(t).Options().Addr, redistest.Start(t)
	for seed := range uint64(max(*commandsFlag/1000, 15)) {
		const readers = 6
		fake := newCrowd(readers, func() *wire { return dialFake(t, srv) })
		redis := newCrowd(readers, func() *wire { return dialTCP(t, addr) })
		g := newGenerator(*seedFlag + seed)
		var history []string
		for range 60 {
			if reader := g.IntN(readers + 2); reader < readers && !redis.waiting[reader] {
				args := g.expand(strings.Fields(blockingPop))
				history = append(history, fmt.Sprint(reader, ": ", join(args)))
				fake.startRead(reader, args)
				redis.startRead(reader, args)
			} else {
				for _, args := range g.feed() {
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

// feed draws a write, or a transaction of them. It deletes the target of a STORE
// first: if that overwrites a key of another type, Redis forgets to wake anyone.
func (g *generator) feed() (commands [][]string) {
	for _, args := range g.transaction(feedingWrite) {
		switch args[0] {
		case "SORT":
			commands = append(commands, []string{"DEL", args[len(args)-1]})
		case "ZUNIONSTORE":
			commands = append(commands, []string{"DEL", args[1]})
		}
		commands = append(commands, args)
	}
	return commands
}
