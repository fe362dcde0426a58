package miniredis_test

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest/miniredis"
)

func Example() {
	m, err := miniredis.Run() // in a test: miniredis.RunT(t)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer m.Close()
	rdb := redis.NewClient(&redis.Options{Addr: m.Addr()})
	defer rdb.Close()

	rdb.Set(context.Background(), "session", "ann", time.Hour)
	fmt.Println(m.Get("session"))
	m.FastForward(time.Minute)
	fmt.Println(m.TTL("session"))
	m.FastForward(59 * time.Minute)
	fmt.Println(m.Exists("session"))
	// Output:
	// ann <nil>
	// 59m0s
	// false
}
