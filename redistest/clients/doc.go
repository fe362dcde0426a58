// Package clients tests redistest with the newest go-redis, rueidis and redigo,
// and with libraries that apps build on them: asynq, redislock, redsync and
// watermill-redisstream. It is a module of its own, to keep them out of the
// library's go.mod.
package clients
