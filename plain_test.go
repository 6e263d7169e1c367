package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"testing"
)

// TestConditionsHideNoSideEffects keeps out lines such as "if x = f(); x > 0", in
// which a reader who skims the conditions misses that x changes.
func TestConditionsHideNoSideEffects(t *testing.T) {
	paths := goFiles(t)
	if len(paths) == 0 {
		t.Fatal("found no Go files")
	}
	files := token.NewFileSet()
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range hiddenSideEffects(file) {
			t.Errorf("%s: put the statement before the semicolon on a line of its own", files.Position(statement.Pos()))
		}
	}
}

// goFiles returns the repository's Go files, for every system and tag, with the tests.
func goFiles(t *testing.T) (paths []string) {
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && isOutsideBuild(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && filepath.Ext(path) == ".go":
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// hiddenSideEffects returns the statements that open an if or a switch and are not declarations.
func hiddenSideEffects(file *ast.File) (found []ast.Stmt) {
	for node := range ast.Preorder(file) {
		statement := initStatement(node)
		if statement != nil && !isDeclaration(statement) {
			found = append(found, statement)
		}
	}
	return found
}

// initStatement returns what an if or a switch has before its semicolon, or nil.
func initStatement(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

func TestWhatHidesASideEffect(t *testing.T) {
	for code, want := range map[string]int{
		"if x > 0 {}":                          0,
		"if x := f(); x > 0 {}":                0,
		"switch x := f(); x {}":                0,
		"switch x := y.(type) {}":              0,
		"for x = 0; x < 9; x++ {}":             0,
		"if x = f(); x > 0 {}":                 1,
		"if x += 2; x > 0 {}":                  1,
		"if x++; x > 0 {}":                     1,
		"if <-done; x > 0 {}":                  1,
		"if x > 0 {} else if f(); x > 0 {}":    1,
		"switch f(); {}":                       1,
		"switch f(); y.(type) {}":              1,
		"go func() { if c <- 1; x > 0 {} }() ": 1,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+code+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(hiddenSideEffects(file)); got != want {
			t.Errorf("%s: found %d, want %d", code, got, want)
		}
	}
}
