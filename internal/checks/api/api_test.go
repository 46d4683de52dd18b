// Package api holds the test that keeps the promise made by every exported Go name.
package api

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new names to the baseline; none is ever removed")

const (
	module   = "github.com/retick/retick"
	baseline = "testdata/go.txt"
)

func TestTheAPIMatchesItsBaseline(t *testing.T) {
	stored, err := os.ReadFile(baseline)
	if err != nil {
		t.Fatal(err)
	}
	promised, now := strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' || r == '\r' }), features(t)
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("removed or changed, which breaks users' programs: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(promised, line) && !*update {
			t.Errorf("new; if it is to be kept for good, run this test with -update: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(baseline, []byte(strings.Join(now, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// features lists, a line each, all that a program outside the module can rely on.
func features(t *testing.T) []string {
	out, err := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if f := strings.SplitN(strings.TrimSpace(line), " ", 3); len(f) == 3 && f[1] != "main" && !strings.Contains(f[0], "/internal/") {
			exports[f[0]] = f[2]
		}
	}
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var lines []string
	for path := range exports {
		pkg, err := from.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		l := lister{pkg: pkg}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				l.object(pkg.Scope().Lookup(name))
			}
		}
		lines = append(lines, l.lines...)
	}
	slices.Sort(lines)
	return lines
}

type lister struct {
	pkg   *types.Package
	lines []string
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, strings.TrimPrefix(l.pkg.Path(), module+"/")+": "+fmt.Sprintf(format, args...))
}

// text leaves out the names of parameters, which callers cannot rely on.
func (l *lister) text(t types.Type) string {
	s, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(p *types.Package) string {
			if p == l.pkg {
				return ""
			}
			return strings.TrimPrefix(p.Path(), module+"/")
		})
	}
	list := func(tuple *types.Tuple, variadic bool) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, l.text(v.Type()))
		}
		if variadic {
			parts[len(parts)-1] = "..." + strings.TrimPrefix(parts[len(parts)-1], "[]")
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	return "func" + l.typeParams(s.TypeParams()) + list(s.Params(), s.Variadic()) + strings.TrimSuffix(" "+list(s.Results(), false), " ()")
}

func (l *lister) typeParams(params *types.TypeParamList) string {
	var parts []string
	for p := range params.TypeParams() {
		parts = append(parts, p.Obj().Name()+" "+l.text(p.Constraint()))
	}
	return strings.TrimSuffix("["+strings.Join(parts, ", ")+"]", "[]")
}

func (l *lister) object(o types.Object) {
	named, isNamed := o.Type().(*types.Named)
	_, isType := o.(*types.TypeName)
	switch c, isConst := o.(*types.Const); {
	case isConst:
		l.add("const %s %s = %s", o.Name(), l.text(o.Type()), c.Val().ExactString())
	case isType && isNamed:
		l.named(named)
	case isType:
		l.add("type %s = %s", o.Name(), l.text(types.Unalias(o.Type())))
	default:
		l.add("%s %s", o.Name(), l.text(o.Type()))
	}
}

func (l *lister) named(t *types.Named) {
	name := t.Obj().Name()
	if s, ok := t.Underlying().(*types.Struct); ok {
		l.add("type %s%s struct", name, l.typeParams(t.TypeParams()))
		l.fields(name, s)
	} else { // An interface stands on one line, since a further method breaks those who implement it.
		l.add("type %s%s %s", name, l.typeParams(t.TypeParams()), l.text(t.Underlying()))
	}
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m.Obj().Exported() {
			l.add("method %s.%s %s", name, m.Obj().Name(), l.text(m.Type()))
		}
	}
}

func (l *lister) fields(owner string, s *types.Struct) {
	for f := range s.Fields() {
		if f.Exported() {
			l.add("field %s.%s %s", owner, f.Name(), l.text(f.Type()))
		} else if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() {
			l.fields(owner, inner)
		}
	}
}
