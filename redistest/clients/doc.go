// Package clients tests redistest with the newest go-redis, rueidis and redigo.
// It is a module of its own, to keep them out of the library's go.mod.
package clients
