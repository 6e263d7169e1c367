package run

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/producer"
)

// A Path is a chain of functions from the root, which is 0. A child has a larger
// number than its parent.
type Path int32

// A Site is a path together with the source lines along it. The root is 0, and
// a child has a larger number than its parent.
type Site int32

// A Line is one of a source file. It is none if its number is 0.
type Line = producer.Line

// A Tree holds the paths, sites and regions of a run.
type Tree struct {
	Paths   []PathNode
	Sites   []SiteNode
	Regions []Region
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
	// Region is the one that computation at the site belongs to.
	Region RegionID
	// IsSampled marks the end of a sample's stack.
	IsSampled bool
}

// Missing stands for the functions between the root and a stack that was recorded in part.
const Missing = "..."

// PathOf returns the path of a site.
func (t *Tree) PathOf(s Site) Path { return t.Sites[s].Path }

// Function returns the innermost function of a site.
func (t *Tree) Function(s Site) string { return t.Paths[t.PathOf(s)].Function }

// Functions returns those of a path, from the root.
func (t *Tree) Functions(p Path) []string {
	var names []string
	for ; p != 0; p = t.Paths[p].Parent {
		names = append(names, t.Paths[p].Function)
	}
	names = append(names, t.Paths[0].Function)
	slices.Reverse(names)
	return names
}

// PathsByName returns all paths, depth first and by name. Unlike their numbers, that order is the same in every read of a trace.
func (t *Tree) PathsByName() (order []Path) {
	children := make([][]Path, len(t.Paths))
	for path := 1; path < len(t.Paths); path++ {
		parent := t.Paths[path].Parent
		children[parent] = append(children[parent], Path(path))
	}
	var visit func(Path)
	visit = func(path Path) {
		order = append(order, path)
		slices.SortFunc(children[path], func(a, b Path) int { return strings.Compare(t.Paths[a].Function, t.Paths[b].Function) })
		for _, child := range children[path] {
			visit(child)
		}
	}
	visit(0)
	return order
}

// PathName joins the functions of a path with slashes.
func (t *Tree) PathName(p Path) string { return strings.Join(t.Functions(p), "/") }

// Place names a site's function and line, as in "MPI_Recv (solve.c:24)", or else its caller.
func (t *Tree) Place(s Site) string {
	node := t.Paths[t.PathOf(s)]
	name := ShortName(node.Function)
	if line := t.Sites[s].Line; line.Number != 0 {
		return fmt.Sprintf("%s (%v)", name, line)
	}
	caller := node.Parent
	for t.IsWork(s) && caller != 0 && producer.DeviceCallDetail(t.Paths[caller].Function) != producer.NoDetail {
		caller = t.Paths[caller].Parent // The code that launches a kernel says more than the call.
	}
	if function := t.Paths[caller].Function; caller != 0 && function != Missing {
		return fmt.Sprintf("%s (from %s)", name, ShortName(function))
	}
	return name
}

// IsWork reports whether a site is that of a kernel or a copy.
func (t *Tree) IsWork(s Site) bool { return t.Regions[t.Sites[s].Region].Kind == KernelRegion }

// declarationEnd matches the end of a function of C++.
var declarationEnd = regexp.MustCompile(`\)( const)?( &+)?( \[clone [^\]]*\])*$`)

// ShortName returns a function's name for use in a sentence: one of C++ loses
// its result, template arguments and parameters.
func ShortName(function string) string {
	if !declarationEnd.MatchString(function) || strings.Contains(function, "operator") || strings.Contains(function, " (") {
		return function
	}
	var short strings.Builder
	depth := 0
	for _, c := range strings.ReplaceAll(function, "(anonymous namespace)::", "") {
		switch {
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth--
		case depth == 0:
			short.WriteRune(c)
		}
	}
	words := slices.DeleteFunc(strings.Fields(short.String()), func(word string) bool { return word == "const" || word == "[clone" })
	for i, word := range words {
		if strings.HasPrefix(word, ".") && i > 0 { // the suffix of a clone, such as ._omp_fn.0]
			return words[i-1] + strings.TrimSuffix(word, "]")
		}
	}
	if len(words) == 0 {
		return function
	}
	return words[len(words)-1]
}

// A treeBuilder adds to a tree for all the threads that are being read.
type treeBuilder struct {
	mu      sync.Mutex
	tree    *Tree
	paths   map[PathNode]Path
	sites   map[SiteNode]Site
	regions map[Region]RegionID
	full    atomic.Bool
}

func newTreeBuilder(t *Tree, root string) *treeBuilder {
	t.Paths = []PathNode{{Function: root}}
	t.Sites = []SiteNode{{}}
	t.Regions = []Region{{Kind: Unnamed, Name: root}}
	return &treeBuilder{tree: t, paths: map[PathNode]Path{}, sites: map[SiteNode]Site{}, regions: map[Region]RegionID{}}
}

// maxSites bounds the tree, which stays in memory. Once it is full, new functions count
// for their callers, new calls lose theirs, and new regions have no names.
const maxSites = 400_000

// isFull needs no lock.
func (b *treeBuilder) isFull() bool { return b.full.Load() }

// regionAt takes the lock.
func (b *treeBuilder) regionAt(site Site) Region {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tree.Regions[b.tree.Sites[site].Region]
}

// A stackFrame is a function of a stack. Without a name it is only a line of the one before.
type stackFrame struct {
	function string
	line     Line
}

// extend returns the site of some frames, outermost first, below another.
// The caller holds the lock, as for all that follows.
func (b *treeBuilder) extend(site Site, frames ...stackFrame) Site {
	for _, f := range frames {
		node := SiteNode{Parent: site, Path: b.tree.PathOf(site), Line: f.line, Region: b.tree.Sites[site].Region}
		if f.function != "" {
			node.Path = intern(&b.tree.Paths, b.paths, PathNode{Parent: node.Path, Function: f.function})
		}
		if f != (stackFrame{}) {
			site = intern(&b.tree.Sites, b.sites, node)
		}
	}
	return site
}

// inRegion returns the site that is like another, but in some region.
func (b *treeBuilder) inRegion(site Site, region Region) Site {
	node := b.tree.Sites[site]
	node.Region = intern(&b.tree.Regions, b.regions, region)
	return intern(&b.tree.Sites, b.sites, node)
}

// asSampled returns the site that is like another, but is the end of a sample's stack.
func (b *treeBuilder) asSampled(site Site) Site {
	node := b.tree.Sites[site]
	node.IsSampled = true
	return intern(&b.tree.Sites, b.sites, node)
}

func intern[N comparable, ID ~int32](nodes *[]N, ids map[N]ID, node N) ID {
	id, known := ids[node]
	if !known {
		id = ID(len(*nodes))
		*nodes = append(*nodes, node)
		ids[node] = id
	}
	return id
}

// nearFrames is how far up a stack is searched. A recorded stack is no deeper, and a recursion may be of any depth.
const nearFrames = 100

// innermost returns a site and its nearest callers, from the innermost, without the root.
func (t *Tree) innermost(s Site) []Site {
	var sites []Site
	for ; s != 0 && len(sites) < nearFrames; s = t.Sites[s].Parent {
		sites = append(sites, s)
	}
	return sites
}

// isInside reports whether a function is the root, or on the stack of a site.
func (t *Tree) isInside(s Site, function string) bool {
	return function == t.Paths[0].Function || slices.ContainsFunc(t.innermost(s), func(s Site) bool { return t.Function(s) == function })
}
