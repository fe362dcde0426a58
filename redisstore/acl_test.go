package redisstore

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
)

// documentedACL returns the ACL SETUSER command in the manual.
func documentedACL(t *testing.T) []any {
	text := regexp.MustCompile("ACL SETUSER [^`]+").Find(must(os.ReadFile("../docs/scaling.md")))
	if text == nil {
		t.Fatal("the manual has no ACL")
	}
	var command []any
	for word := range strings.FieldsSeq(string(text)) {
		command = append(command, word)
	}
	return command
}

func TestDocumentedACL(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Server", "Cluster"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var admin *redis.Client
			o := &redis.UniversalOptions{Username: "footfall", Password: "password", ClientName: "app", DB: 2, ReadTimeout: patience}
			var client redis.UniversalClient
			if kind == "Cluster" {
				admin = oneShard(t, redisproc.Redis)
				o.Addrs = []string{admin.Options().Addr}
				o.ReadOnly = true
				client = redis.NewClusterClient(o.Cluster())
			} else {
				admin = nodeOf(t, realredis.Start(t, redisproc.Redis))
				o.Addrs = []string{admin.Options().Addr}
				client = redis.NewClient(o.Simple())
			}
			defer client.Close()
			wantErr(t, nil, admin.Do(t.Context(), documentedACL(t)...).Err())
			wantErr(t, nil, client.Info(t.Context(), "cluster").Err()) // as the footfall command does
			useEverything(t, must(New(client, Config{Prefix: "app:"})))

			// A refusal need not show as an error: a count can fetch its days instead.
			for _, refusal := range replyOf(admin.Do(t.Context(), "acl", "log", 100)).list() {
				if command := refusal.field("object").text(); !strings.HasPrefix(command, "client|") { // a client's own greetings
					t.Errorf("the ACL refused %s", command)
				}
			}
		})
	}
}

// TestACLWithoutTransactions holds the manual's warning to the server.
func TestACLWithoutTransactions(t *testing.T) {
	t.Parallel()
	ctx, admin := t.Context(), nodeOf(t, realredis.Start(t, redisproc.Redis))
	wantErr(t, nil, admin.Do(ctx, append(documentedACL(t), "-@transaction")...).Err())
	client := redis.NewClient(&redis.Options{Addr: admin.Options().Addr, Username: "footfall", Password: "password", ReadTimeout: patience})
	defer client.Close()
	_, err := jobsAt(must(New(client, Config{Prefix: "app:"})), 0).streaks.CheckIn(ctx, "1", day)
	if err == nil || !strings.Contains(err.Error(), "may have happened") {
		t.Errorf("the error is %v", err)
	}
	eventually(t, "the check-in is stored", func() bool { return admin.Exists(ctx, "app:streak:{1}:202401").Val() == 1 })
}

// useEverything sends every command that db has, on keys that start with its Prefix.
func useEverything(t *testing.T, db *DB) {
	ctx, prefix := t.Context(), db.keys.Prefix
	for name, err := range calls(ctx, db) {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	home := inMemory()
	fill(t, home, prefix)
	wantErr(t, nil, home.PushStream(ctx, prefix+"busy", busyStream(t)))
	o := CopyOptions{Now: atNoon.Now}
	wantErr(t, nil, Copy(ctx, db, home, o), Copy(ctx, db, home, o), Copy(ctx, inMemory(), db, o))
	j := jobsAt(db, 0)
	wantErr(t, nil, errOf(db.Roster().Forget(ctx, "user1")), j.actives.Forget(ctx, "7", 1), j.visitors.Forget(ctx, "7"))
	contract.Fleet(t, func(*testing.T) fleet.Store { return db.Fleet(unique()) })
	contract.Indexes(t, func() contract.Index { return db.Index(prefix + unique()) })
	contract.Stream(t, func(*testing.T) contract.StreamCalls { return db.Stream(prefix + unique()) })
}
