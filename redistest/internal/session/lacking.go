package session

import (
	_ "embed"
	"slices"
	"strings"
)

// redisNames lists Redis 8.8's commands, the subcommands of those that we have,
// and its settings, as COMMAND LIST and CONFIG GET * give them.
//
//go:embed redis-names.txt
var redisNames string

// InRedis tells a name that only the fake lacks from one that Redis would
// refuse too, which gets Redis's own error. A setting is like "config:save".
func InRedis(name string) bool { return slices.Contains(strings.Fields(redisNames), name) }

// HasSetting reports whether Redis has a setting whose name fits.
func HasSetting(fits func(name string) bool) bool {
	return slices.ContainsFunc(strings.Fields(redisNames), func(name string) bool {
		setting, ok := strings.CutPrefix(name, "config:")
		return ok && fits(setting)
	})
}
