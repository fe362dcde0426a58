package server_test

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest/miniredis"
	"github.com/footfall/footfall/redistest/miniredis/server"
)

func ExampleServer_Register() {
	m, err := miniredis.Run()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer m.Close()
	rdb := redis.NewClient(&redis.Options{Addr: m.Addr()})
	defer rdb.Close()

	fmt.Println(m.Server().Register("BF.EXISTS", func(c *server.Peer, _ string, args []string) {
		if len(args) == 2 && args[1] == "ann" {
			c.WriteInt(1)
		} else {
			c.WriteInt(0)
		}
	}))
	fmt.Println(rdb.Do(context.Background(), "BF.EXISTS", "seen", "ann").Result())
	// Output:
	// <nil>
	// 1 <nil>
}
