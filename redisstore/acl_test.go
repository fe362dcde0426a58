package redisstore

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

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

// contractUnderACL makes every call as the manual's user, who here may have any key.
func contractUnderACL(t *testing.T, c *redisproc.Cluster) {
	for _, s := range slices.Concat(c.Masters, c.Replicas) {
		grantACL(t, nodeOf(t, s), "~*")
	}
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs(), Username: "footfall", Password: "password", ReadOnly: true, ReadTimeout: patience})
	t.Cleanup(func() { _ = client.Close() })
	contractOnCluster(t, client, clusterAt(c.Addrs()).client(t).(*redis.ClusterClient))
}

// grantACL makes the manual's user, and checks at the end of the test that nothing was refused. A
// refusal need not show as an error: a count can fetch its days instead.
func grantACL(t *testing.T, admin *redis.Client, more ...any) {
	wantErr(t, nil, admin.Do(t.Context(), append(documentedACL(t), more...)...).Err())
	t.Cleanup(func() {
		for _, refusal := range must(admin.ACLLog(context.Background(), 100).Result()) {
			if refusal.Object == "client|setname" || !strings.HasPrefix(refusal.Object, "client|") { // a client's own greetings
				t.Errorf("the ACL refused %s", refusal.Object)
			}
		}
	})
}

func TestDocumentedACL(t *testing.T) {
	t.Parallel()
	ctx, admin := t.Context(), nodeOf(t, realredis.Start(t, redisproc.Redis))
	grantACL(t, admin)
	client := redis.NewClient(&redis.Options{Addr: admin.Options().Addr, Username: "footfall", Password: "password", ClientName: "app", DB: 2, ReadTimeout: patience})
	defer client.Close()
	wantErr(t, nil, client.Info(ctx, "cluster").Err()) // as the footfall command does
	for name, err := range calls(ctx, must(New(client, Config{Prefix: "app:"}))) {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// TestACLWithoutTransactions holds the manual's warning to the server.
func TestACLWithoutTransactions(t *testing.T) {
	t.Parallel()
	ctx, admin := t.Context(), nodeOf(t, realredis.Start(t, redisproc.Redis))
	wantErr(t, nil, admin.Do(ctx, append(documentedACL(t), "-@transaction")...).Err())
	client := redis.NewClient(&redis.Options{Addr: admin.Options().Addr, Username: "footfall", Password: "password", ReadTimeout: patience})
	defer client.Close()
	_, err := jobsOn(must(New(client, Config{Prefix: "app:"})), atNoon, 0).streaks.CheckIn(ctx, "1", day)
	if err == nil || !strings.Contains(err.Error(), "may have happened") {
		t.Errorf("the error is %v", err)
	}
	eventually(t, "the check-in is stored", func() bool { return admin.Exists(ctx, "app:streak:{1}:202401").Val() == 1 })
}
