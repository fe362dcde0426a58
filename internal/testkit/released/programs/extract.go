package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A program is a whole main package that the docs show.
type program struct {
	name      string
	source    []byte
	runs      bool // it has an output to check
	output    string
	unordered bool
}

// readmeOutput is what the comments in the README's program say that it prints.
const readmeOutput = "tea house 440.8 m\ntrue 1"

// programsOf returns the README's program and the Examples of a release.
func programsOf(release string) ([]program, error) {
	readme, err := readmeProgram(filepath.Join(release, "README.md"))
	if err != nil {
		return nil, err
	}
	programs := []program{readme}
	err = filepath.WalkDir(release, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		examples, err := examplesOf(path)
		programs = append(programs, examples...)
		return err
	})
	return programs, err
}

func readmeProgram(path string) (program, error) {
	readme, err := os.ReadFile(path)
	if err != nil {
		return program{}, err
	}
	_, rest, found := bytes.Cut(readme, []byte("```go\n"))
	if !found {
		return program{}, errors.New("the README has no program")
	}
	source, _, _ := bytes.Cut(rest, []byte("```"))
	return program{name: "README", source: source, runs: true, output: readmeOutput}, nil
}

// examplesOf returns each Example of a file as pkg.go.dev shows it, with only the
// declarations that it uses.
func examplesOf(path string) (programs []program, err error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, e := range doc.Examples(file) {
		name := strings.TrimSuffix(file.Name.Name, "_test") + ".Example" + e.Name
		if e.Play == nil {
			return nil, fmt.Errorf("%s cannot be run apart from its package", name)
		}
		var source bytes.Buffer
		if err := format.Node(&source, files, e.Play); err != nil {
			return nil, err
		}
		programs = append(programs, program{
			name: name, source: source.Bytes(),
			runs: e.Output != "" || e.EmptyOutput, output: e.Output, unordered: e.Unordered,
		})
	}
	return programs, nil
}
