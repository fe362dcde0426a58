package commands

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/redisinfo"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func configCommands() []command {
	return []command{
		{"config", -2, 0, nil, nil},
		{"config|get", -3, noScript, nil, configGet},
		{"config|set", -4, noScript, nil, configSet},
		{"config|resetstat", 2, noScript, nil, configResetStat},
		{"config|rewrite", 2, noScript, nil, configRewrite},
	}
}

// changedSettings is the text of each setting that CONFIG SET has changed.
type changedSettings map[string]string

const (
	eventsSetting   = "notify-keyspace-events"
	passwordSetting = "requirepass"
)

// getSetting returns a setting, given a name that is no alias.
func getSetting(s *session.Server, name string) string {
	switch {
	case name == passwordSetting:
		return s.Password(session.DefaultUser)
	case name == "cluster-enabled" && s.Cluster:
		return "yes"
	case name == "databases" && s.Cluster:
		return "1"
	}
	value, changed := (*session.State[changedSettings](s))[name]
	switch {
	case !changed:
		return redisinfo.Settings()[name].Default
	case name == eventsSetting:
		return printEvents(value)
	}
	return value
}

// putSetting stores what parseSetting returned, and puts it into effect.
func putSetting(s *session.Server, name, value string) {
	changed := session.State[changedSettings](s)
	if *changed == nil {
		*changed = changedSettings{}
	}
	(*changed)[name] = value
	switch number := numberSetting(&s.Settings, name); {
	case number != nil:
		*number, _ = resp.ParseInt(value)
	case name == eventsSetting:
		s.Settings.Events, _ = parseEvents(value)
	case name == passwordSetting:
		s.SetPassword(session.DefaultUser, value)
	case name == "replica-read-only":
		s.Settings.WritableReplica = value == "no"
	}
}

// numberSetting returns where handlers read a setting, or nil if none does.
func numberSetting(s *session.Settings, name string) *int64 {
	return map[string]*int64{
		"hash-max-listpack-entries": &s.HashMaxListpackEntries,
		"hash-max-listpack-value":   &s.HashMaxListpackValue,
		"list-max-listpack-size":    &s.ListMaxListpackSize,
		"set-max-intset-entries":    &s.SetMaxIntsetEntries,
		"set-max-listpack-entries":  &s.SetMaxListpackEntries,
		"set-max-listpack-value":    &s.SetMaxListpackValue,
		"zset-max-listpack-entries": &s.ZSetMaxListpackEntries,
		"zset-max-listpack-value":   &s.ZSetMaxListpackValue,
		"hll-sparse-max-bytes":      &s.HLLSparseMaxBytes,
		"stream-idmp-duration":      &s.StreamIdmpDuration,
		"stream-idmp-maxsize":       &s.StreamIdmpMaxSize,
		"stream-node-max-entries":   &s.StreamNodeMaxEntries,
		"maxmemory":                 &s.MaxMemory,
		"busy-reply-threshold":      &s.BusyReplyThreshold,
	}[name]
}

// isLackingSetting reports whether a change would alter Redis's answers in a way
// that the fake cannot follow.
func isLackingSetting(name, value string) bool {
	switch name {
	case "maxmemory-clients", "maxclients", "timeout", "min-replicas-to-write", "appendonly",
		"proto-max-bulk-len", "client-query-buffer-limit", "client-output-buffer-limit", "tracking-table-max-keys",
		"stream-node-max-bytes", "locale-collate", "bind", "port", "tls-port",
		"cluster-announce-ip", "cluster-announce-port", "cluster-announce-hostname", "cluster-preferred-endpoint-type":
		return value != redisinfo.Settings()[name].Default
	case "stream-node-max-entries":
		entries, _ := resp.ParseInt(value)
		return entries < 1 || entries > streamcore.MaxNodeEntries
	case "maxmemory-policy":
		return strings.HasSuffix(value, "-lfu") // it changes OBJECT's answers
	}
	return false
}

func configGet(c *client, args []string) error {
	settings := redisinfo.Settings()
	found := map[string]string{} // how each setting was first spelled
	for _, pattern := range args[2:] {
		folded := lower(pattern)
		if _, ok := settings[folded]; ok {
			found[folded] = cmp.Or(found[folded], pattern)
		} else if strings.ContainsAny(pattern, "[*?") {
			for name := range settings {
				if glob.Match(folded, name) {
					found[name] = cmp.Or(found[name], name)
				}
			}
		}
	}
	c.Out.Map(len(found))
	for _, name := range slices.Sorted(maps.Keys(found)) {
		c.Out.Key(found[name]).Bulk(getSetting(c.Server, settings[name].Name))
	}
	return nil
}

// configSet checks all the names, then all the values, and only then changes any.
func configSet(c *client, args []string) error {
	if len(args)%2 != 0 {
		return errSyntax
	}
	const failed = "CONFIG SET failed (possibly related to argument '%s') - %s"
	pairs, seen := slices.Chunk(args[2:], 2), map[string]bool{}
	for pair := range pairs {
		name := lower(pair[0])
		switch setting, known := redisinfo.Settings()[name]; {
		case !known:
			return errorf("Unknown option or number of arguments for CONFIG SET - '%s'", cString(pair[0]))
		case setting.Kind == redisinfo.Immutable || setting.Kind == redisinfo.Protected:
			return errorf(failed, pair[0], "can't set "+string(setting.Kind)+" config")
		case seen[name]:
			return errorf(failed, pair[0], "duplicate parameter")
		}
		seen[name] = true
	}
	values := map[string]string{}
	for pair := range pairs {
		setting := redisinfo.Settings()[lower(pair[0])]
		value, err := parseSetting(setting, pair[1])
		if err != nil {
			return errorf(failed, lower(pair[0]), err)
		}
		if isLackingSetting(setting.Name, value) {
			return errLacks("config set " + setting.Name + " to this value")
		}
		values[setting.Name] = value
	}
	for name, value := range values {
		putSetting(c.Server, name, value)
	}
	c.Out.OK()
	return nil
}

func configResetStat(c *client, _ []string) error {
	c.Server.Stats = session.Stats{}
	c.Server.Space.ExpiredKeys = 0
	c.Out.OK()
	return nil
}

func configRewrite(*client, []string) error {
	return errorf("The server is running without a config file")
}
