package commands

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/session"
)

func serverCommands() []command {
	return []command{
		{"time", 1, 0, nil, serverTime},
		{"info", -1, 0, nil, info},
		{"config", -2, 0, nil, nil},
		{"config|get", -3, noScript, nil, configGet},
		{"config|set", -4, noScript, nil, configSet},
	}
}

func serverTime(c *client, _ []string) error {
	now := c.Server.Time()
	c.Out.Bulks([]string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
	return nil
}

// info gives the fields that are true of the fake, and makes up no statistics.
func info(c *client, args []string) error {
	clients := c.Server.Clients()
	var databases []string
	for i := range keyspace.Databases {
		if d := c.Server.Space.DB(i); d.Len() > 0 {
			expiring, _ := d.Expiring()
			databases = append(databases, fmt.Sprintf("db%d:keys=%d,expires=%d,avg_ttl=0,subexpiry=0", i, d.Len(), expiring))
		}
	}
	var report []string
	for _, section := range []struct {
		name   string
		fields []string
	}{
		{"Server", []string{"redis_version:" + redisVersion, "redis_mode:standalone"}},
		{"Clients", []string{fmt.Sprint("connected_clients:", len(clients)), fmt.Sprint("blocked_clients:", count(clients, (*client).Blocked))}},
		{"Persistence", []string{"loading:0"}},
		{"Replication", []string{"role:master", "connected_slaves:0"}},
		{"Cluster", []string{"cluster_enabled:0"}},
		{"Keyspace", databases},
	} {
		wants := func(arg string) bool {
			return slices.Contains([]string{lower(section.name), "default", "all", "everything"}, keyword(arg))
		}
		if len(args) == 1 || slices.ContainsFunc(args[1:], wants) {
			report = append(report, strings.Join(append([]string{"# " + section.name}, section.fields...), "\r\n")+"\r\n")
		}
	}
	for _, arg := range args[1:] {
		if slices.Contains(lackingInfo, keyword(arg)) {
			return errLacks("info " + arg)
		}
	}
	c.Out.Text(strings.Join(report, "\r\n"))
	return nil
}

var lackingInfo = strings.Fields("memory threads stats cpu modules commandstats errorstats latencystats keysizes")

const sparseMaxSetting = "hll-sparse-max-bytes"

// settings returns the configuration. All but one setting are fixed.
func currentSettings(c *client) map[string]string {
	return map[string]string{
		sparseMaxSetting:          strconv.FormatInt(c.Server.Settings.HLLSparseMaxBytes, 10),
		"appendonly":              "no",
		"databases":               strconv.Itoa(keyspace.Databases),
		"maxmemory":               "0",
		"maxmemory-policy":        "noeviction",
		"notify-keyspace-events":  "",
		"proto-max-bulk-len":      "536870912",
		"save":                    "",
		"stream-node-max-bytes":   "4096",
		"stream-node-max-entries": "100",
		"timeout":                 "0",
	}
}

func configGet(c *client, args []string) error {
	settings := currentSettings(c)
	found := map[string]string{} // how each setting was first spelled
	for _, pattern := range args[2:] {
		if strings.ContainsAny(pattern, "[*?") {
			fits := func(name string) bool { return glob.Match(lower(pattern), name) }
			names := slices.DeleteFunc(slices.Collect(maps.Keys(settings)), func(name string) bool { return !fits(name) })
			if len(names) == 0 && session.HasSetting(fits) {
				return errLacks("config get " + pattern)
			}
			for _, name := range names {
				found[name] = cmp.Or(found[name], name)
			}
		} else if _, ok := settings[lower(pattern)]; ok {
			found[lower(pattern)] = cmp.Or(found[lower(pattern)], pattern)
		} else if session.InRedis("config:" + lower(pattern)) {
			return errLacks("config get " + pattern)
		}
	}
	c.Out.Map(len(found))
	for _, name := range slices.Sorted(maps.Keys(found)) {
		c.Out.Key(found[name]).Bulk(settings[name])
	}
	return nil
}

func configSet(c *client, args []string) error {
	if len(args)%2 != 0 {
		return errSyntax
	}
	const failed = "CONFIG SET failed (possibly related to argument '%s') - %s"
	settings, given := currentSettings(c), map[string]string{}
	for pair := range slices.Chunk(args[2:], 2) {
		name := lower(pair[0])
		_, repeated := given[name]
		switch current, known := settings[name]; {
		case !known && !session.InRedis("config:"+name):
			return errorf("Unknown option or number of arguments for CONFIG SET - '%s'", cString(pair[0]))
		case name == "databases":
			return errorf(failed, pair[0], "can't set immutable config")
		case repeated:
			return errorf(failed, pair[0], "duplicate parameter")
		case name != sparseMaxSetting && (!known || pair[1] != current):
			return errLacks("config set " + name)
		}
		given[name] = pair[1]
	}
	if text, ok := given[sparseMaxSetting]; ok {
		size, ok := parseMemory(text)
		if !ok {
			return errorf(failed, sparseMaxSetting, "argument must be a memory value")
		}
		if size < 0 {
			return errorf(failed, sparseMaxSetting, "argument must be between 0 and 9223372036854775807 inclusive")
		}
		c.Server.Settings.HLLSparseMaxBytes = size
	}
	c.Out.OK()
	return nil
}

// parseMemory parses a size such as 3000 or 2kb. As in Redis, it may wrap.
func parseMemory(s string) (int64, bool) {
	units := map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}
	suffix := strings.TrimLeft(s, "0123456789")
	n, _ := strconv.ParseUint("0"+strings.TrimSuffix(s, suffix), 10, 64) // out of range, it saturates
	unit, ok := units[lower(suffix)]
	return int64(n) * unit, ok
}
