package clients

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// leftOut is the names of miniredis that we lack. docs/testing.md lists them too.
var leftOut = []string{
	"server.DisconnectHandler", "server.ErrProtocol", "server.ParseReply", "server.Peer.SwitchResp3", "server.Server.Dispatch", "server.Simple",
}

func TestMiniredisAPIIsWhole(t *testing.T) {
	t.Parallel()
	manual := string(must(os.ReadFile("../../docs/testing.md")))
	var missing []string
	for _, sub := range []string{"", "/server"} {
		ours := exported("github.com/footfall/footfall/redistest/miniredis" + sub)
		for name, want := range exported("github.com/alicebob/miniredis/v2" + sub) {
			if got, ok := ours[name]; !ok {
				missing = append(missing, name)
			} else if got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	}
	slices.Sort(missing)
	if !slices.Equal(missing, leftOut) {
		t.Errorf("missing %v, where the list has %v", missing, leftOut)
	}
	for _, name := range leftOut {
		if !strings.Contains(manual, "`"+strings.TrimPrefix(name, "server.")+"`") {
			t.Errorf("the manual does not mention %s", name)
		}
	}
}

// exported returns the type of each exported name, field and method of a package,
// from its compiled form.
func exported(path string) map[string]string {
	compiled := func(path string) (io.ReadCloser, error) {
		file := must(exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output())
		return os.Open(strings.TrimSpace(string(file)))
	}
	pkg := must(importer.ForCompiler(token.NewFileSet(), "gc", compiled).Import(path))
	api := map[string]string{}
	add := func(prefix string, object types.Object) {
		if object.Exported() {
			api[prefix+"."+object.Name()] = describe(object.Type())
		}
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		add(pkg.Name(), object)
		if _, isType := object.(*types.TypeName); !isType || !object.Exported() {
			continue
		}
		prefix, withMethods := pkg.Name()+"."+name, types.Type(types.NewPointer(object.Type()))
		switch underlying := object.Type().Underlying().(type) {
		case *types.Struct:
			for field := range underlying.Fields() {
				add(prefix, field)
			}
		case *types.Interface:
			withMethods = underlying
		case *types.Signature:
			api[prefix] = describe(underlying)
		}
		for method := range types.NewMethodSet(withMethods).Methods() {
			add(prefix, method.Obj())
		}
	}
	return api
}

var (
	parameterName  = regexp.MustCompile(`(\(|, )\w+ `)
	loneResult     = regexp.MustCompile(`\) \(([^,()]*)\)$`)
	unexportedType = regexp.MustCompile(`\bserver\.[a-z]\w*`)
)

// describe returns what a caller's code can tell of a type.
func describe(t types.Type) string {
	text := strings.ReplaceAll(types.TypeString(t, (*types.Package).Name), "interface{}", "any")
	text = parameterName.ReplaceAllString(text, "$1")
	text = loneResult.ReplaceAllString(text, ") $1")
	return unexportedType.ReplaceAllString(text, "unexported")
}
