//go:build linux

package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// No test can cut the power, but the system refuses to sync a pipe.
func TestSyncReachesTheSystem(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	if err := (&osFile{File: w}).Sync(); !errors.Is(err, syscall.EINVAL) {
		t.Errorf("syncing a pipe gives %v, want the system's refusal", err)
	}
	dir := must(OS{}.OpenDir("/proc"))
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) {
		t.Errorf("syncing /proc gives %v, want the system's refusal", err)
	}
}

func openEmpty(path string) (*Log, error) {
	return OpenLog(path, Config{Name: "test", Magic: "TEST"}, refusingSink{}, func(*Saver) error { return nil })
}

func TestFilesKeepTheirOwnerAndMode(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make a file that is another user's")
	}
	const service, other, mode = 1234, 4321, 0o640
	dir := t.TempDir()
	path := filepath.Join(dir, "journal")
	want := func(path string, owner uint32, mode fs.FileMode) {
		t.Helper()
		info := must(os.Stat(path))
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != owner || stat.Gid != owner || info.Mode() != mode {
			t.Errorf("%s is %d:%d, %v; want %d, %v", path, stat.Uid, stat.Gid, info.Mode(), owner, mode)
		}
	}
	must(0, os.Chown(dir, service, service))
	l := must(openEmpty(path))
	defer l.Close()
	want(path, service, fileMode)
	want(path+".lock", service, fileMode)

	must(0, errors.Join(os.Chown(path, other, other), os.Chmod(path, mode), l.Compact(t.Context())))
	want(path, other, mode)
}

func TestEveryLinkIsLockedOut(t *testing.T) {
	dir := t.TempDir()
	path, symbolic, hard := filepath.Join(dir, "journal"), filepath.Join(dir, "symbolic"), filepath.Join(dir, "hard")
	must(0, os.Symlink("journal", symbolic))
	l := must(openEmpty(symbolic)) // which dangles until now
	defer l.Close()
	must(0, errors.Join(l.Compact(t.Context()), os.Link(path, hard)))
	for _, name := range []string{path, symbolic, hard} {
		if _, err := openEmpty(name); !errors.Is(err, ErrLocked) {
			t.Errorf("opening %s gives %v, want ErrLocked", name, err)
		}
	}
	if _, err := os.Readlink(symbolic); err != nil {
		t.Error("a checkpoint has replaced the link:", err)
	}
}

func TestRemovedFileStopsWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	l := must(openEmpty(path))
	defer l.Close()
	must(0, os.Remove(path))
	write := Write{Records: AppendRecord(nil, []byte("key"), []byte("data")), Count: 1}
	if err := l.Wait(must(l.Append(write))); !errors.Is(err, ErrRemoved) {
		t.Errorf("a write gives %v, want ErrRemoved", err)
	}
	if _, err := l.Append(write); !errors.Is(err, ErrRemoved) {
		t.Errorf("the next gives %v, want ErrRemoved", err)
	}
}
