package run

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Path is a chain of functions from the root, which is 0. A child has a larger
// number than its parent.
type Path int32

// A Site is a path together with the source lines along it. The root is 0.
type Site int32

// A Line is one of a source file. It is none if its number is 0.
type Line struct {
	File   string
	Number int
}

func (l Line) String() string { return fmt.Sprintf("%s:%d", l.File, l.Number) }

// A Tree holds the paths and sites of a run.
type Tree struct {
	Paths []PathNode
	Sites []SiteNode
}

// A PathNode is the last function of a path.
type PathNode struct {
	Parent   Path
	Function string
}

// A SiteNode is the last link of a site.
type SiteNode struct {
	Parent Site
	Path   Path
	// Line is the one that made the call, or else the function's first.
	Line Line
}

// Unknown stands for the functions between the root and a stack that was recorded in part.
const Unknown = "..."

// PathOf returns the path of a site.
func (t *Tree) PathOf(s Site) Path { return t.Sites[s].Path }

// Functions returns those of a path, from the root.
func (t *Tree) Functions(p Path) (names []string) {
	for ; p != 0; p = t.Paths[p].Parent {
		names = append(names, t.Paths[p].Function)
	}
	names = append(names, t.Paths[0].Function)
	slices.Reverse(names)
	return names
}

// PathName joins the functions of a path with slashes.
func (t *Tree) PathName(p Path) string { return strings.Join(t.Functions(p), "/") }

// Place names a site's function and line, as in "MPI_Recv (solve.c:24)", or else its caller.
func (t *Tree) Place(s Site) string {
	node := t.Paths[t.PathOf(s)]
	if line := t.Sites[s].Line; line.Number != 0 {
		return fmt.Sprintf("%s (%v)", node.Function, line)
	}
	if caller := t.Paths[node.Parent].Function; node.Parent != 0 && caller != Unknown {
		return fmt.Sprintf("%s (from %s)", node.Function, caller)
	}
	return node.Function
}

// A grower adds to a tree for all the threads that are being read.
type grower struct {
	mu    sync.Mutex
	tree  *Tree
	paths map[PathNode]Path
	sites map[SiteNode]Site
}

func newGrower(t *Tree, root string) *grower {
	t.Paths, t.Sites = []PathNode{{Function: root}}, []SiteNode{{}}
	return &grower{tree: t, paths: map[PathNode]Path{}, sites: map[SiteNode]Site{}}
}

// A frame is a function of a stack. Without a name it is only a line of the one before.
type frame struct {
	function string
	line     Line
}

// extend returns the site of some frames, outermost first, below another.
func (g *grower) extend(site Site, frames ...frame) Site {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, f := range frames {
		path := g.tree.PathOf(site)
		if f.function != "" {
			path = intern(&g.tree.Paths, g.paths, PathNode{path, f.function})
		}
		if f != (frame{}) {
			site = intern(&g.tree.Sites, g.sites, SiteNode{site, path, f.line})
		}
	}
	return site
}

func intern[N comparable, ID ~int32](nodes *[]N, ids map[N]ID, node N) ID {
	id, known := ids[node]
	if !known {
		id = ID(len(*nodes))
		*nodes, ids[node] = append(*nodes, node), id
	}
	return id
}

// functions returns those of a site while the tree may still grow.
func (g *grower) functions(s Site) []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.tree.Functions(g.tree.PathOf(s))
}

// shared returns the site of the innermost caller of one call that is also a
// caller of another, or else the root.
func (g *grower) shared(call, other Site) Site {
	callers := g.functions(other)
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.tree
	for s := t.Sites[call].Parent; s != 0; s = t.Sites[s].Parent {
		if name := t.Paths[t.PathOf(s)].Function; name != Unknown && slices.Contains(callers, name) {
			return s
		}
	}
	return 0
}
