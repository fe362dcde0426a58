package commands

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/redisinfo"
	"github.com/footfall/footfall/redistest/internal/session"
)

const redisVersion = "8.8.0"

// info fills in Redis's own list of fields. Those that are not the fake's to
// count, such as memory and processor time, stay zero.
func info(c *client, args []string) error {
	figures := infoFigures(c.Server)
	var sections []string
	for _, section := range infoSections(c.Server) {
		lines := strings.Split(section, "\n")
		name := lower(strings.TrimPrefix(lines[0], "# "))
		if !wantsSection(args[1:], name) {
			continue
		}
		for i, line := range lines {
			field, _, _ := strings.Cut(line, ":")
			if figure, ok := figures[field]; ok {
				lines[i] = field + ":" + figure
			}
		}
		lines = append(lines, infoRows(c.Server, name)...)
		sections = append(sections, crlfLines(lines))
	}
	c.Out.Text(strings.Join(sections, "\r\n"))
	return nil
}

// infoSections returns the blank sections that a server in s's role has.
func infoSections(s *session.Server) []string {
	text := strings.TrimSpace(redisinfo.Info)
	if s.Master != "" {
		host, port := splitAddress(s.Master)
		text = strings.Replace(text, "role:master", fmt.Sprintf(replicaInfo, host, port), 1)
	}
	sections := strings.Split(text, "\n\n")
	if !isSentinel(s) {
		return sections
	}
	sections = slices.DeleteFunc(sections, func(section string) bool {
		title, _, _ := strings.Cut(section, "\n")
		return !slices.Contains([]string{"# Server", "# Clients", "# Stats", "# CPU"}, title)
	})
	return append(sections, sentinelInfo(s))
}

// replicaInfo is the fields that clients read of a replica.
const replicaInfo = `role:slave
master_host:%s
master_port:%d
master_link_status:up
master_last_io_seconds_ago:0
master_sync_in_progress:0
slave_repl_offset:0
slave_priority:100`

func crlfLines(lines []string) string { return strings.Join(lines, "\r\n") + "\r\n" }

func wantsSection(asked []string, name string) bool {
	byDefault := name != "commandstats" && name != "latencystats"
	if len(asked) == 0 {
		return byDefault
	}
	return slices.ContainsFunc(asked, func(arg string) bool {
		arg = keyword(arg)
		return arg == name || arg == "all" || arg == "everything" || arg == "default" && byDefault
	})
}

// infoFigures returns the fields that change.
func infoFigures(s *session.Server) map[string]string {
	figures := map[string]string{"redis_mode": serverMode(s), "run_id": nodeID, "maxmemory_policy": getSetting(s, "maxmemory-policy")}
	put := func(field string, n int64) { figures[field] = strconv.FormatInt(n, 10) }
	putCount := func(field string, n int) { put(field, int64(n)) }

	const day = 24 * time.Hour
	uptime := max(s.Time().Sub(s.Started), 0)
	put("server_time_usec", s.Time().UnixMicro())
	put("uptime_in_seconds", int64(uptime/time.Second))
	put("uptime_in_days", int64(uptime/day))
	put("maxmemory", s.Settings.MaxMemory)
	if s.Cluster {
		put("cluster_enabled", 1)
	}

	clients := s.Clients()
	putCount("connected_clients", len(clients))
	putCount("blocked_clients", count(clients, (*client).Blocked)+count(clients, (*client).Paused))
	putCount("pubsub_clients", count(clients, (*client).Subscribed))
	putCount("watching_clients", count(clients, (*client).Watching))
	putCount("tracking_clients", count(clients, func(c *client) bool { return c.Tracking().On }))
	watched, blockedOn, tracked := s.KeysAwaited()
	putCount("total_watched_keys", watched)
	putCount("total_blocking_keys", blockedOn)
	putCount("total_blocking_keys_on_nokey", s.KeysAwaitedByGroups())
	putCount("tracking_total_keys", tracked)
	putCount("pubsub_channels", len(s.Subscriptions(session.Channel)))
	putCount("pubsub_patterns", len(s.Subscriptions(session.Pattern)))
	putCount("pubsubshard_channels", len(s.Subscriptions(session.ShardChannel)))

	code := session.State[scripting](s)
	putCount("number_of_cached_scripts", code.scripts.Len())
	putCount("number_of_functions", code.functions.Len())
	putCount("number_of_libraries", len(code.functions.Libraries()))

	var calls, failures int64
	for _, stats := range s.Stats.Commands {
		calls += stats.Calls
	}
	for _, n := range s.Stats.Errors {
		failures += n
	}
	put("total_commands_processed", calls)
	put("total_error_replies", failures)
	put("total_connections_received", s.Stats.Connections)
	put("keyspace_hits", s.Stats.Hits)
	put("keyspace_misses", s.Stats.Misses)
	put("expired_keys", s.Space.ExpiredKeys)
	put("rdb_changes_since_last_save", s.Changes)
	return figures
}

// infoRows returns the lines of a section that has one for each of something.
func infoRows(s *session.Server, section string) []string {
	var rows []string
	switch section {
	case "commandstats":
		for spec, n := range s.Stats.Commands {
			const row = "cmdstat_%s:calls=%d,usec=0,usec_per_call=0.00,rejected_calls=%d,failed_calls=%d"
			rows = append(rows, fmt.Sprintf(row, spec.Name, n.Calls, n.Rejected, n.Failed))
		}
		slices.Sort(rows)
	case "errorstats":
		for _, code := range slices.Sorted(maps.Keys(s.Stats.Errors)) {
			rows = append(rows, fmt.Sprintf("errorstat_%s:count=%d", code, s.Stats.Errors[code]))
		}
	case "keyspace":
		for i := range keyspace.Databases {
			if db := s.Space.DB(i); db.Len() > 0 {
				expiring, withFields := db.Expiring()
				rows = append(rows, fmt.Sprintf("db%d:keys=%d,expires=%d,avg_ttl=0,subexpiry=%d", i, db.Len(), expiring, withFields))
			}
		}
	}
	return rows
}
