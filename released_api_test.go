package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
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

func TestReleasedAPI(t *testing.T) {
	api := describeAPI(publicPackages(t))
	checkReleased(t, "api.txt", api.lines, api.normalize)
}

// publicPackages returns the types of the packages that other modules can import.
func publicPackages(t *testing.T) []*types.Package {
	var paths []string
	for folder := range packages(t) {
		if !isInternal(folder) {
			paths = append(paths, module+folder)
		}
	}
	slices.Sort(paths)

	// The compiler's export data is in the build cache already, since this test links the same packages.
	list := exec.Command("go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exportFiles := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exportFiles[path] = file
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportFiles[path])
	})

	var public []*types.Package
	for _, path := range paths {
		p, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, p)
	}
	return public
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// An api describes some packages, with a line for each fact that a user's code can rely on.
// The lines leave out what may change freely: the names of parameters, and the
// package in which an aliased type is declared.
type api struct {
	lines []string
	// names holds the name by which the lines call each declared type: its first public one.
	names map[*types.TypeName]string
	// synonyms maps the other public names of a type to that name.
	synonyms map[string]string
}

func describeAPI(public []*types.Package) *api {
	a := &api{names: map[*types.TypeName]string{}, synonyms: map[string]string{}}
	var exported []types.Object
	for _, p := range public {
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				exported = append(exported, p.Scope().Lookup(name))
			}
		}
	}
	for _, object := range exported {
		a.nameType(object)
	}
	for _, object := range exported {
		a.describe(object)
	}
	return a
}

func qualified(object types.Object) string {
	return strings.TrimPrefix(object.Pkg().Path(), module) + "." + object.Name()
}

// nameType records the public name of a type, if the object is one.
func (a *api) nameType(object types.Object) {
	_, isType := object.(*types.TypeName)
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	if !isType || !isNamed || named.TypeArgs().Len() > 0 {
		return
	}
	if first, found := a.names[named.Obj()]; found {
		a.synonyms[qualified(object)] = first
		return
	}
	a.names[named.Obj()] = qualified(object)
}

var qualifiedName = regexp.MustCompile(`[a-z][a-z0-9/]*\.[A-Z]\w*`)

// normalize gives each type in a line the name that it has in today's lines,
// so that a type may become an alias of an identical one.
func (a *api) normalize(line string) string {
	return qualifiedName.ReplaceAllStringFunc(line, func(name string) string {
		if first, found := a.synonyms[name]; found {
			return first
		}
		return name
	})
}

func (a *api) add(format string, args ...any) {
	a.lines = append(a.lines, fmt.Sprintf(format, args...))
}

func (a *api) describe(object types.Object) {
	name := qualified(object)
	spelled := a.spell(object.Type())
	switch object := object.(type) {
	case *types.Const:
		a.add("%s const %s = %s", name, spelled, object.Val().ExactString())
	case *types.Var:
		a.add("%s var %s", name, spelled)
	case *types.Func:
		a.add("%s %s", name, spelled)
	case *types.TypeName:
		if spelled != name {
			a.add("%s = %s", name, spelled)
			return
		}
		a.describeType(name, types.Unalias(object.Type()).(*types.Named))
	}
}

func (a *api) describeType(name string, t *types.Named) {
	declaration := name + " type" + a.spellTypeParams(t.TypeParams())
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		a.add("%s struct", declaration)
		for field := range underlying.Fields() {
			if field.Exported() {
				a.add("%s.%s field %s", name, field.Name(), a.spell(field.Type()))
			}
		}
	default:
		// An interface is one line, since a new method breaks the types that implement it.
		a.add("%s %s", declaration, a.spell(underlying))
	}
	a.describeMethods(name, "method", t)
	a.describeMethods(name, "pointer method", types.NewPointer(t))
}

func (a *api) describeMethods(name, kind string, receiver types.Type) {
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			a.add("%s.%s %s %s", name, method.Obj().Name(), kind, a.spell(method.Type()))
		}
	}
}

// spell writes a type much as Go does, but with aliases resolved and parameters unnamed.
func (a *api) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String() // byte is uint8
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			return a.nameOf(t.Origin()) + "[" + a.spellAll(slices.Collect(t.TypeArgs().Types())) + "]"
		}
		return a.nameOf(t)
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), a.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", a.spell(t.Key()), a.spell(t.Elem()))
	case *types.Chan:
		keywords := map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}
		return keywords[t.Dir()] + a.spell(t.Elem())
	case *types.Signature:
		return a.spellSignature(t)
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name()+" "+a.spell(field.Type()))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		return a.spellInterface(t)
	default:
		return t.String()
	}
}

// nameOf returns the name of a declared type. Users cannot write the name of an
// internal type, so that may change.
func (a *api) nameOf(t *types.Named) string {
	object := t.Obj()
	if name, found := a.names[object]; found {
		return name
	}
	if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) {
		name, _, _ := strings.Cut(t.String(), "[") // without the type parameters
		return name
	}
	return "internal"
}

func (a *api) spellAll(list []types.Type) string {
	var spelled []string
	for _, t := range list {
		spelled = append(spelled, a.spell(t))
	}
	return strings.Join(spelled, ", ")
}

func (a *api) spellTuple(tuple *types.Tuple) string {
	var list []types.Type
	for variable := range tuple.Variables() {
		list = append(list, variable.Type())
	}
	return a.spellAll(list)
}

func (a *api) spellTypeParams(params *types.TypeParamList) string {
	if params.Len() == 0 {
		return ""
	}
	var constraints []types.Type
	for param := range params.TypeParams() {
		constraints = append(constraints, param.Constraint())
	}
	return "[" + a.spellAll(constraints) + "]"
}

func (a *api) spellSignature(s *types.Signature) string {
	params := a.spellTuple(s.Params())
	if s.Variadic() {
		params += "..."
	}
	text := "func" + a.spellTypeParams(s.TypeParams()) + "(" + params + ")"
	if s.Results().Len() > 0 {
		text += " (" + a.spellTuple(s.Results()) + ")"
	}
	return text
}

func (a *api) spellInterface(t *types.Interface) string {
	if !t.IsMethodSet() {
		return t.String() // a constraint
	}
	var methods []string
	for method := range t.Methods() {
		if !method.Exported() {
			return "sealed interface" // only we can implement it, so it may grow
		}
		methods = append(methods, method.Name()+" "+a.spell(method.Type()))
	}
	return "interface{" + strings.Join(methods, "; ") + "}"
}

func TestWhatBreaksTheAPI(t *testing.T) {
	const released = `package p
		const Limit = 3
		type Span struct{ From, To int64 }
		func (s Span) Len() int64
		type Reader interface{ Read(s Span) error }
		func Open(path string, spans ...Span) (Reader, error)`
	for _, c := range []struct {
		name, old, new string
		breaks         bool
	}{
		{name: "a new function", old: "const", new: "func Close(); const"},
		{name: "a new field", old: "From, To", new: "From, To, Step"},
		{name: "a renamed parameter", old: "path string", new: "name string"},
		{name: "an alias of a hidden type", old: "type Span", new: "type Span = span; type span"},
		{name: "an alias of a public type", old: "type Span", new: "type Span = Range; type Range"},
		{name: "a renamed function", old: "Open", new: "Load", breaks: true},
		{name: "another constant", old: "3", new: "4", breaks: true},
		{name: "a lost field", old: "From, To", new: "From", breaks: true},
		{name: "a field of another type", old: "To int64", new: "To int", breaks: true},
		{name: "a pointer receiver", old: "func (s Span)", new: "func (s *Span)", breaks: true},
		{name: "a slice for variadic parameters", old: "...Span", new: "[]Span", breaks: true},
		{name: "a wider interface", old: "interface{", new: "interface{ Close();", breaks: true},
	} {
		before := describeSource(t, released)
		after := describeSource(t, strings.Replace(released, c.old, c.new, 1))
		lost := missing(before.lines, after.lines, after.normalize)
		if breaks := len(lost) > 0; breaks != c.breaks {
			t.Errorf("%s: breaks is %t, want %t; lost %q", c.name, breaks, c.breaks, lost)
		}
	}
}

func describeSource(t *testing.T, source string) *api {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{IgnoreFuncBodies: true}
	p, err := config.Check(module+"p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return describeAPI([]*types.Package{p})
}
