package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func init() {
	register([]command{
		{"time", 1, other, serverTime},
		{"info", -1, other, info},
		{"config", -2, other, nil},
		{"config|get", -3, other, configGet},
		{"config|set", -4, other, configSet},
	})
}

func serverTime(c *Client, _ []string) error {
	now := c.engine.clock.now()
	c.out.Bulks([]string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
	return nil
}

// info gives the fields that are true of the fake, and makes up no statistics.
func info(c *Client, args []string) error {
	e := c.engine
	var keyspace []string
	for i := range e.dbs {
		if d := &e.dbs[i]; len(d.keys) > 0 {
			keyspace = append(keyspace, fmt.Sprintf("db%d:keys=%d,expires=%d,avg_ttl=0,subexpiry=0", i, len(d.keys), d.expiries.Len()))
		}
	}
	var report []string
	for _, section := range []struct {
		name   string
		fields []string
	}{
		{"Server", []string{"redis_version:" + redisVersion, "redis_mode:standalone"}},
		{"Clients", []string{fmt.Sprint("connected_clients:", len(e.clients)), fmt.Sprint("blocked_clients:", len(e.blocked))}},
		{"Persistence", []string{"loading:0"}},
		{"Replication", []string{"role:master", "connected_slaves:0"}},
		{"Cluster", []string{"cluster_enabled:0"}},
		{"Keyspace", keyspace},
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
	c.out.Text(strings.Join(report, "\r\n"))
	return nil
}

var lackingInfo = strings.Fields("memory threads stats cpu modules commandstats errorstats latencystats keysizes")

const sparseMaxSetting = "hll-sparse-max-bytes"

// settings returns the configuration. All but one setting are fixed.
func (e *Engine) settings() map[string]string {
	return map[string]string{
		sparseMaxSetting:          strconv.FormatInt(e.sparseMax, 10),
		"appendonly":              "no",
		"databases":               strconv.Itoa(numDatabases),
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

func configGet(c *Client, args []string) error {
	settings := c.engine.settings()
	found := map[string]string{} // how each setting was first spelled
	for _, pattern := range args[2:] {
		if strings.ContainsAny(pattern, "[*?") {
			fits := func(name string) bool { return matches(lower(pattern), name) }
			names := slices.DeleteFunc(slices.Collect(maps.Keys(settings)), func(name string) bool { return !fits(name) })
			if len(names) == 0 && hasSetting(fits) {
				return errLacks("config get " + pattern)
			}
			for _, name := range names {
				found[name] = cmp.Or(found[name], name)
			}
		} else if _, ok := settings[lower(pattern)]; ok {
			found[lower(pattern)] = cmp.Or(found[lower(pattern)], pattern)
		} else if isLacking("config:" + lower(pattern)) {
			return errLacks("config get " + pattern)
		}
	}
	c.out.Map(len(found))
	for _, name := range slices.Sorted(maps.Keys(found)) {
		c.out.Key(found[name]).Bulk(settings[name])
	}
	return nil
}

func configSet(c *Client, args []string) error {
	if len(args)%2 != 0 {
		return errSyntax
	}
	const failed = "CONFIG SET failed (possibly related to argument '%s') - %s"
	settings, given := c.engine.settings(), map[string]string{}
	for pair := range slices.Chunk(args[2:], 2) {
		name := lower(pair[0])
		_, repeated := given[name]
		switch current, known := settings[name]; {
		case !known && !isLacking("config:"+name):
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
		c.engine.sparseMax = size
	}
	c.out.OK()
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
