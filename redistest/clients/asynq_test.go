package clients

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/footfall/footfall/redistest"
)

// startAsynq starts a fake and a worker on it, which polls often and retries at once.
func startAsynq(t *testing.T, handle asynq.HandlerFunc) (*asynq.Client, *asynq.Inspector) {
	t.Parallel()
	const often = 20 * time.Millisecond
	conn := asynq.RedisClientOpt{Addr: must(redistest.Start(t).Listen()), ReadTimeout: patience}
	worker := asynq.NewServer(conn, asynq.Config{
		Concurrency:              1,
		TaskCheckInterval:        often,
		DelayedTaskCheckInterval: often,
		RetryDelayFunc:           func(int, error, *asynq.Task) time.Duration { return 0 },
		GroupMaxSize:             3,
		GroupGracePeriod:         time.Second,
		GroupAggregator:          asynq.GroupAggregatorFunc(joinPayloads),
		LogLevel:                 asynq.ErrorLevel,
	})
	check(t, worker.Start(handle))
	client, inspector := asynq.NewClient(conn), asynq.NewInspector(conn)
	t.Cleanup(func() {
		worker.Shutdown()
		client.Close()
		inspector.Close()
	})
	return client, inspector
}

func joinPayloads(_ string, tasks []*asynq.Task) *asynq.Task {
	var parts []string
	for _, task := range tasks {
		parts = append(parts, string(task.Payload()))
	}
	slices.Sort(parts)
	return asynq.NewTask("digest", []byte(strings.Join(parts, "+")))
}

func awaitState(t *testing.T, inspector *asynq.Inspector, task *asynq.TaskInfo, want asynq.TaskState) *asynq.TaskInfo {
	t.Helper()
	eventually(t, task.Type+" is "+want.String(), func() bool {
		task = must(inspector.GetTaskInfo(task.Queue, task.ID))
		return task.State == want
	})
	return task
}

func TestAsynqLifeCycle(t *testing.T) {
	client, inspector := startAsynq(t, func(ctx context.Context, task *asynq.Task) error {
		retries, _ := asynq.GetRetryCount(ctx)
		if task.Type() == "doomed" || task.Type() == "flaky" && retries < 2 {
			return errors.New("no luck")
		}
		_, err := task.ResultWriter().Write([]byte("did " + string(task.Payload())))
		return err
	})
	enqueue := func(kind string, options ...asynq.Option) (*asynq.TaskInfo, error) {
		return client.Enqueue(asynq.NewTask(kind, []byte(kind), asynq.Retention(time.Hour)), options...)
	}

	flaky := must(enqueue("flaky"))
	doomed := must(enqueue("doomed", asynq.MaxRetry(1)))
	later := must(enqueue("later", asynq.ProcessIn(time.Hour), asynq.Unique(time.Hour)))
	if _, err := enqueue("later", asynq.Unique(time.Hour)); !errors.Is(err, asynq.ErrDuplicateTask) {
		t.Errorf("enqueueing a unique task again: %v", err)
	}

	if done := awaitState(t, inspector, flaky, asynq.TaskStateCompleted); done.Retried != 2 || string(done.Result) != "did flaky" {
		t.Errorf("the flaky task gave %q after %d retries", done.Result, done.Retried)
	}
	awaitState(t, inspector, doomed, asynq.TaskStateArchived)
	queue := must(inspector.GetQueueInfo("default"))
	got := []int{queue.Scheduled, queue.Completed, queue.Archived, queue.ProcessedTotal, queue.FailedTotal}
	if want := []int{1, 1, 1, 5, 4}; !slices.Equal(got, want) {
		t.Errorf("scheduled, completed, archived, processed and failed are %v, want %v", got, want)
	}

	check(t, inspector.RunTask(later.Queue, later.ID))
	awaitState(t, inspector, later, asynq.TaskStateCompleted)
	if n := must(inspector.DeleteAllCompletedTasks("default")); n != 2 {
		t.Errorf("deleted %d completed tasks, want 2", n)
	}
	eventually(t, "the worker is listed", func() bool { return len(must(inspector.Servers())) == 1 })
}

// TestAsynqCancel covers pub/sub, which carries the cancellation.
func TestAsynqCancel(t *testing.T) {
	ended := make(chan error, 1)
	client, inspector := startAsynq(t, func(ctx context.Context, _ *asynq.Task) error {
		<-ctx.Done()
		ended <- ctx.Err()
		return ctx.Err()
	})
	task := must(client.Enqueue(asynq.NewTask("endless", nil, asynq.MaxRetry(0))))
	eventually(t, "the task is cancelled", func() bool {
		check(t, inspector.CancelProcessing(task.ID)) // lost, if it comes before the task starts
		return len(ended) > 0
	})
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the task ended with %v", err)
	}
}

func TestAsynqGroup(t *testing.T) {
	digests := make(chan string, 1)
	client, _ := startAsynq(t, func(_ context.Context, task *asynq.Task) error {
		digests <- string(task.Payload())
		return nil
	})
	for _, note := range []string{"a", "b", "c"} {
		must(client.Enqueue(asynq.NewTask("note", []byte(note)), asynq.Group("inbox")))
	}
	var notes []string
	for len(notes) < 3 { // a slow machine may close the group early
		notes = append(notes, strings.Split(receive(t, digests), "+")...)
	}
	if want := []string{"a", "b", "c"}; !slices.Equal(notes, want) {
		t.Errorf("the digests held %v, want %v", notes, want)
	}
}
