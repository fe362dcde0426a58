// Programs checks that a release's README program and Examples still work with
// the checkout in the current directory. Its argument is a directory that holds
// the release's files. The script .ci/gate runs it.
//
// Each becomes a program of its own, in a module that requires the checkout as a
// user's would. So one that breaks takes no other with it, and none needs the
// release's tests. As with "go test", an Example with no output comment is
// compiled and not run.
//
// A program is left out if CHANGELOG.md names it in backquotes, under "Upgrading"
// in "Unreleased". Its name is like bitmap.ExampleBitmap_Fields, or is README.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const module = "github.com/footfall/footfall"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: programs RELEASE-DIRECTORY")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(release string) error {
	programs, err := programsOf(release)
	if err != nil {
		return err
	}
	changelog, err := os.ReadFile("CHANGELOG.md")
	if err != nil {
		return err
	}
	upgrading := section(section(string(changelog), "## Unreleased"), "### Upgrading")

	user, err := os.MkdirTemp("", "programs")
	if err != nil {
		return err
	}
	defer os.RemoveAll(user)
	if err := makeModule(user); err != nil {
		return err
	}

	var failures []error
	excused := 0
	for _, p := range programs {
		if strings.Contains(upgrading, "`"+p.name+"`") {
			excused++
		} else if err := p.check(user); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	log.Printf("of %d programs, %d are broken, and CHANGELOG.md excuses %d more", len(programs), len(failures), excused)
	return errors.Join(failures...)
}

// section returns the text under a Markdown heading, up to the next of its level.
func section(text, heading string) string {
	_, rest, _ := strings.Cut(text, "\n"+heading+"\n")
	level, _, _ := strings.Cut(heading, " ")
	body, _, _ := strings.Cut(rest, "\n"+level+" ")
	return "\n" + body
}

// makeModule makes dir a module with the checkout's requirements, and the checkout.
func makeModule(dir string) error {
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return err
		}
	}
	_, err = output(dir, "go", "mod", "edit", "-module=user", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
	return err
}

// check builds and runs p, in a directory of its own in the module at user.
func (p program) check(user string) error {
	dir, err := os.MkdirTemp(user, "program")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "main.go"), p.source, 0o600); err != nil {
		return err
	}
	binary := filepath.Join(dir, "program.exe")
	if _, err := output(dir, "go", "build", "-mod=mod", "-ldflags=-s -w", "-o", binary); err != nil || !p.runs {
		return err
	}
	got, err := output(dir, binary)
	if err != nil {
		return err
	}
	if !slices.Equal(p.lines(got), p.lines(p.output)) {
		return fmt.Errorf("it printed\n%s\nin place of\n%s", got, p.output)
	}
	return nil
}

func (p program) lines(output string) []string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if p.unordered {
		slices.Sort(lines)
	}
	return lines
}

// output runs a command in dir, and returns its standard output.
func output(dir, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(name), err, &stderr)
	}
	return string(stdout), nil
}
