package determinism

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// allow, in a comment on a line, says that the line does not reach the state.
const allow = "retick:allow"

type span struct{ first, last int }

// source gathers findings from syntax trees.
type source struct {
	files    *token.FileSet
	info     types.Info
	exempt   map[string][]span // lines by file, with an entry for each file that was read
	findings []Finding
	computes bool // the package last read adds or subtracts, so something in it may be fused
}

func (s *source) add(f Finding) {
	spans, own := s.exempt[f.File]
	if own && !slices.ContainsFunc(spans, func(s span) bool { return f.Line >= s.first && f.Line <= s.last }) {
		s.findings = append(s.findings, f)
	}
}

func (s *source) read(p listed) error {
	s.files, s.computes = token.NewFileSet(), false
	s.info = types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	var trees []*ast.File
	for _, name := range p.GoFiles {
		tree, err := parser.ParseFile(s.files, filepath.Join(p.Dir, name), nil, parser.ParseComments)
		if err != nil {
			return err
		}
		trees = append(trees, tree)
	}
	// With empty imports the check has errors, but still knows the package's own maps and its imports' names.
	_, _ = (&types.Config{Error: func(error) {}, Importer: emptyImports{}}).Check(p.ImportPath, s.files, trees, &s.info)
	for _, tree := range trees {
		s.exempt[s.files.Position(tree.Pos()).Filename] = s.exemptions(tree)
		ast.Inspect(tree, s.visit)
	}
	return nil
}

type emptyImports struct{}

func (emptyImports) Import(path string) (*types.Package, error) {
	p := types.NewPackage(path, filepath.Base(strings.TrimSuffix(path, "/v2")))
	p.MarkComplete()
	return p, nil
}

// exemptions returns the lines that are allowed, or that lie in a function that draws.
func (s *source) exemptions(tree *ast.File) (spans []span) {
	add := func(n ast.Node) {
		spans = append(spans, span{s.files.Position(n.Pos()).Line, s.files.Position(n.End()).Line})
	}
	for _, group := range tree.Comments {
		for _, c := range group.List {
			if strings.Contains(c.Text, allow) {
				add(c)
			}
		}
	}
	draws := func(f *ast.FuncType) bool {
		return slices.ContainsFunc(f.Params.List, func(p *ast.Field) bool { return types.ExprString(p.Type) == "*sim.Frame" })
	}
	ast.Inspect(tree, func(n ast.Node) bool {
		if f, ok := n.(*ast.FuncDecl); ok && draws(f.Type) {
			add(n)
		} else if f, ok := n.(*ast.FuncLit); ok && draws(f.Type) {
			add(n)
		}
		return true
	})
	return spans
}

// The functions of package math whose last bits differ between CPUs.
var inexact = regexp.MustCompile(`^((Sin|Cos|Tan|Asin|Acos|Atan)h?|Atan2|Sincos|Exp(2|m1)?|Log(2|10|1p)?|Pow|Cbrt|Hypot|Erfc?(inv)?|Gamma|Lgamma|[JY][01n])$`)

func (s *source) visit(n ast.Node) bool {
	found := func(what string, suspect bool) {
		at := s.files.Position(n.Pos())
		s.add(Finding{File: at.Filename, Line: at.Line, What: what, Suspect: suspect})
	}
	switch n := n.(type) {
	case *ast.BinaryExpr:
		s.computes = s.computes || n.Op == token.ADD || n.Op == token.SUB
	case *ast.AssignStmt:
		s.computes = s.computes || n.Tok == token.ADD_ASSIGN || n.Tok == token.SUB_ASSIGN
	case *ast.IncDecStmt:
		s.computes = true
	case *ast.RangeStmt:
		if t := s.info.TypeOf(n.X); t != nil {
			if _, isMap := t.Underlying().(*types.Map); isMap {
				found("a range over a map has a random order; sort the keys", true)
			}
		}
	}
	switch path, name := s.imported(n); {
	case path == "math" && inexact.MatchString(name):
		found("math."+name+" differs between CPUs; use package dmath", false)
	case path == "time" && (name == "Now" || name == "Since" || name == "Until"):
		found("time."+name+" reads the wall clock; count steps instead", false)
	case path == "crypto/rand", strings.HasPrefix(path, "math/rand") && !ownGenerator.MatchString(name):
		found("rand."+name+" draws from a global generator; use the context's Rand", false)
	case path == "maps" && (name == "Keys" || name == "Values" || name == "All"):
		found("maps."+name+" has a random order, unless it is sorted", true)
	}
	return true
}

// The names in math/rand that make or are a generator of the caller's own.
var ownGenerator = regexp.MustCompile(`^(New.*|Rand|Source.*|PCG|ChaCha8|Zipf)$`)

// imported returns the import path and the name of a node such as math.Sin.
func (s *source) imported(n ast.Node) (path, name string) {
	if selector, ok := n.(*ast.SelectorExpr); ok {
		if x, ok := selector.X.(*ast.Ident); ok {
			if p, ok := s.info.Uses[x].(*types.PkgName); ok {
				return p.Imported().Path(), selector.Sel.Name
			}
		}
	}
	return "", ""
}
